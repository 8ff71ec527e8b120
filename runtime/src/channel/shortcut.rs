//! Sends and receives that need no allocation, no search and no wait. `None` means that nothing has
//! been done, and the operation must be started the ordinary way.

use super::requests::{Owner, Stage};
use super::{Destination, Label, Protocol, Request, Station};
use crate::branch::usually;
use crate::datatype::Buffer;
use crate::envelope::Pattern;
use crate::error::Call;
use crate::transport::SHORT;

impl Station {
    /// Makes a whole standard-mode send.
    #[inline(always)]
    pub fn try_send_short(
        &'static self,
        call: &'static Call,
        to: Destination,
        buffer: Buffer,
    ) -> Option<()> {
        usually(buffer.size() <= SHORT)?;
        self.attempt(
            call,
            #[inline(always)]
            |visit| usually(visit.try_send_short(to, &buffer)),
        )
    }

    /// Starts a receive that no message is waiting for.
    #[inline(always)]
    pub fn try_post(
        &'static self,
        call: &'static Call,
        pattern: Pattern,
        buffer: Buffer,
        label: Label,
    ) -> Option<Request> {
        self.attempt(
            call,
            #[inline(always)]
            |visit| {
                let Protocol { requests, posted, unexpected, .. } = &mut visit.protocol;
                usually(unexpected.is_empty())?;
                let (id, sign) = requests.try_open(
                    Owner::Caller,
                    buffer,
                    label,
                    #[inline(always)]
                    |id| posted.try_push(pattern, id).map(Stage::Posted),
                )?;
                Some(visit.hand_out_under(id, sign))
            },
        )
    }
}
