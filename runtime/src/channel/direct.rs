//! A blocking receive with nothing ahead of it needs no request: it watches the wires and copies
//! its message straight out. Anything else that turns up sends it the ordinary way.

use std::{hint, thread};

use super::wait::SPINS;
use super::{Channel, Station, Status};
use crate::datatype::Buffer;
use crate::envelope::{Envelope, Pattern};
use crate::error::Call;
use crate::transport::shm::Served;
use crate::transport::{Appetite, Bytes, Glance};

impl Station {
    /// `None` if nothing has been received, and the receive must be posted.
    #[inline(always)]
    pub fn receive_directly(
        &'static self,
        call: &'static Call,
        pattern: Pattern,
        buffer: Buffer,
    ) -> Option<Status> {
        let mut taken = None;
        self.watch(
            call,
            0,
            #[inline(always)]
            |envelope, payload| {
                (pattern.accepts(envelope) && payload.len() <= buffer.size()).then_some(())?;
                buffer.unpack(0, payload);
                taken = Some((envelope, payload.len()));
                Some(Appetite::Enough)
            },
        );
        taken.map(|(envelope, size)| Status::Message { envelope, size, received: size })
    }

    /// Shows `take` the messages that come, until it has had enough, or refuses one, or the wait
    /// grows long. It gets at most one from each ring. A crowded rank gives up after so many `yields`.
    #[inline(always)]
    pub fn watch(
        &'static self,
        call: &'static Call,
        yields: u32,
        take: impl FnMut(Envelope, &Bytes) -> Option<Appetite>,
    ) {
        // Now and then a whole pass is due, or one busy peer would starve the rest.
        if self.tasks.is_empty() && self.skip_pass() {
            self.attempt(
                call,
                #[inline(always)]
                |visit| if visit.has_requests() { None } else { visit.watch(yields, take) },
            );
        }
    }
}

impl Channel {
    #[inline(always)]
    fn watch(
        &mut self,
        yields: u32,
        mut take: impl FnMut(Envelope, &Bytes) -> Option<Appetite>,
    ) -> Option<()> {
        let Self { inbound, protocol } = self;
        protocol.unexpected.is_empty().then_some(())?;
        let (mut served, mut is_crowded, mut idle) = (Served::default(), false, 0);
        loop {
            let mut glance = inbound.take_whole(protocol, &mut served, &mut take);
            if let Glance::Nothing = glance {
                if idle == 0 {
                    is_crowded = protocol.engine.is_crowded();
                }
                if protocol.port.is_network_quiet() {
                    inbound.has_rings().then(|| protocol.port.prepare())?;
                    hint::spin_loop();
                } else {
                    // A watch that ends before its next poll was served by shared memory.
                    glance =
                        protocol.port.network().take_whole(idle == 0 && !is_crowded, &mut take);
                }
            }
            match glance {
                Glance::Taken(Appetite::Enough) => return Some(()),
                Glance::Taken(Appetite::More) => continue,
                Glance::Other => return None,
                Glance::Nothing if is_crowded => (idle < yields).then(thread::yield_now)?,
                Glance::Nothing => (idle < SPINS).then_some(())?,
            }
            idle += 1;
        }
    }
}
