//! A blocking receive with nothing ahead of it needs no request: it watches the rings and copies
//! its message straight out. Anything else that turns up sends it the ordinary way.

use std::hint;

use super::wait::SPINS;
use super::{Channel, Station, Status};
use crate::datatype::Buffer;
use crate::envelope::Pattern;
use crate::error::Call;
use crate::transport::shm::Glance;

impl Station {
    /// `None` if nothing has been received, and the receive must be posted.
    #[inline(always)]
    pub fn receive_directly(
        &'static self,
        call: &'static Call,
        pattern: Pattern,
        buffer: Buffer,
    ) -> Option<Status> {
        // Now and then a whole pass is due, or one busy peer would starve the rest.
        if !self.tasks.is_empty() || !self.skip_pass() {
            return None;
        }
        let mut visit = self.enter_unshared(call)?;
        let Channel { inbound, protocol } = &mut *visit;
        if !protocol.is_quiet() {
            return None;
        }
        for spin in 0..SPINS {
            let glance = inbound.take_whole(
                #[inline(always)]
                |envelope, payload| {
                    (pattern.accepts(envelope) && payload.len() <= buffer.size()).then(|| {
                        buffer.unpack(0, payload);
                        Status::Message { envelope, size: payload.len(), received: payload.len() }
                    })
                },
            );
            match glance {
                Glance::Taken(status) => return Some(status),
                Glance::Other => break,
                Glance::Nothing if spin == 0 && self.engine.is_crowded() => break,
                Glance::Nothing => {
                    protocol.port.prepare();
                    hint::spin_loop();
                }
            }
        }
        None
    }
}
