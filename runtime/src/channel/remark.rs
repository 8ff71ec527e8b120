//! What a checked send tells its receiver: which call it is, and its type signature.
//!
//! The remark travels in bits of the context id that no context has. So the message matches no
//! posted receive, and takes the way of an unexpected one. There the remark is taken off, and the
//! message is matched after all. Protocols, transports and the path of other messages know nothing.

use std::num::NonZeroU32;

use super::receive::Arrival;
use super::requests::RequestId;
use super::{Destination, Engine, Protocol};
use crate::datatype::{Cargo, Fingerprint};
use crate::envelope::{ContextId, Envelope, Pattern};
use crate::error::Call;
use crate::misuse;
use crate::transport::Appetite;

/// One of the calls that send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SendCall(u8);

impl SendCall {
    const BITS: u32 = 5;
    const NAMES: [&str; 18] = [
        "MPI_Send",
        "MPI_Isend",
        "MPI_Send_init",
        "MPI_Ssend",
        "MPI_Issend",
        "MPI_Ssend_init",
        "MPI_Rsend",
        "MPI_Irsend",
        "MPI_Rsend_init",
        "MPI_Bsend",
        "MPI_Ibsend",
        "MPI_Bsend_init",
        "MPI_Sendrecv",
        "MPI_Isendrecv",
        "MPI_Sendrecv_replace",
        "MPI_Isendrecv_replace",
        "MPIX_Stream_send",
        "MPIX_Stream_isend",
    ];

    pub fn of(call: &Call) -> Option<Self> {
        let number = Self::NAMES.iter().position(|&name| name == call.plain_name())?;
        Some(Self(number as u8))
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.get(usize::from(self.0)).unwrap_or(&"a send")
    }

    pub(crate) fn to_bits(self) -> u8 {
        self.0
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self((bits % (1 << Self::BITS)) as u8)
    }
}

/// A flag, the call and the fingerprint, from the highest bit down.
#[derive(Clone, Copy)]
pub(super) struct Remark(NonZeroU32);

impl Remark {
    const FLAG: u32 = 1 << (SendCall::BITS + Fingerprint::BITS);
    /// Within a context id. The two bits above the flag say what kind of member has the context.
    const SHIFT: u32 = 27;
    const MASK: u64 = (2 * Self::FLAG as u64 - 1) << Self::SHIFT;

    #[inline(always)]
    pub(super) fn is_on(envelope: Envelope) -> bool {
        envelope.context().0 & u64::from(Self::FLAG) << Self::SHIFT != 0
    }

    fn call(self) -> SendCall {
        SendCall::from_bits((self.0.get() >> Fingerprint::BITS).into())
    }

    fn cargo(self, size: usize) -> Cargo {
        Cargo { size, fingerprint: Fingerprint::from_bits(self.0.get().into()) }
    }
}

fn with_context(envelope: Envelope, context: u64) -> Envelope {
    Envelope::new(ContextId(context), envelope.source(), envelope.index(), envelope.tag())
}

pub(super) fn without_remark(envelope: Envelope) -> Envelope {
    let mask = if Remark::is_on(envelope) { Remark::MASK } else { 0 };
    with_context(envelope, envelope.context().0 & !mask)
}

impl Destination {
    /// Unchanged if the receiver has made so many communicators that the bits are taken.
    pub fn remarked(self, call: SendCall, fingerprint: Fingerprint) -> Self {
        let context = self.envelope.context().0;
        if context & Remark::MASK != 0 {
            return self;
        }
        let call = u32::from(call.0) << Fingerprint::BITS;
        let remark = u64::from(Remark::FLAG | call | u32::from(fingerprint.to_bits()));
        Self { envelope: with_context(self.envelope, context | remark << Remark::SHIFT), ..self }
    }
}

impl Protocol {
    #[cold]
    #[inline(never)]
    pub(super) fn keep_remarked(&mut self, envelope: Envelope, mut arrival: Arrival) -> Appetite {
        let remark = (envelope.context().0 & Remark::MASK) >> Remark::SHIFT;
        let envelope = without_remark(envelope);
        arrival.remark = NonZeroU32::new(remark as u32).map(Remark);
        if let Some(offer) = &mut arrival.offer {
            offer.envelope = envelope;
        }
        let appetite = self.keep(envelope, arrival);
        // A posted receive has left no older message with this envelope.
        if let Some(place) = self.posted.find(envelope)
            && let Some((_, arrival)) = self.take_unexpected(&Pattern::exactly(envelope))
        {
            let id = self.posted.remove(place);
            self.receive_arrival(id, envelope, &arrival);
        }
        appetite
    }

    /// A message that is too long is left to the receive's own error.
    #[cold]
    #[inline(never)]
    pub(super) fn compare(&self, id: RequestId, envelope: Envelope, remark: Remark, size: usize) {
        let buffer = &self.requests[id].buffer;
        let Some((purpose, datatype)) = buffer.purpose().filter(|_| size <= buffer.size()) else {
            return;
        };
        let (sent, expected) = (remark.cargo(size), datatype.cargo(size));
        if !sent.fingerprint.agrees_with(expected.fingerprint) {
            let (source, tag, call) = (envelope.source(), envelope.tag().0, remark.call().name());
            misuse::error(
                self.engine.node.process(),
                format_args!(
                    "type signatures mismatch: rank {source} sends {sent} by {call} with tag {tag}, \
                     but {purpose} takes that for {expected}"
                ),
            );
        }
    }
}

/// A checked send's message that no receive has taken.
pub struct Unreceived {
    pub envelope: Envelope,
    pub call: SendCall,
    pub cargo: Cargo,
}

impl Engine {
    /// Of those that have been polled. No other thread may call.
    pub fn unreceived(&self, call: &'static Call) -> Vec<Unreceived> {
        let mut all = Vec::new();
        for station in self.every_station() {
            let protocol = &mut station.enter(call).protocol;
            protocol.sweep_at = 0;
            protocol.sweep();
            all.extend(protocol.unexpected.iter().filter_map(|(place, arrival)| {
                let (envelope, remark) = (protocol.unexpected.get(place).0, arrival.remark?);
                let cargo = remark.cargo(arrival.size());
                Some(Unreceived { envelope, call: remark.call(), cargo })
            }));
        }
        all
    }
}
