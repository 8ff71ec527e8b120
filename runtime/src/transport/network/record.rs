//! What a packet's head says, and its encoding.

use std::num::NonZeroU32;

use super::card::Secret;
use crate::branch::usually;
use crate::envelope::Envelope;
use crate::transport::fabric::{Head, LinkId};
use crate::transport::{Header, Ticket};

const EAGER: u32 = 1;

/// What does not say otherwise has no body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    /// The body is the message's beginning.
    Eager {
        envelope: Envelope,
        size: usize,
    },
    /// The body is the next part of an eager message.
    Continuation,
    /// The body is all of the message or nothing. Only a contiguous one can be pushed.
    Offer {
        envelope: Envelope,
        size: usize,
        ticket: Ticket,
        contiguous: bool,
    },
    /// Asks for the first `size` bytes of an offer, as `Data`.
    Pull {
        ticket: Ticket,
        size: usize,
    },
    /// The body is the next part of the oldest pull.
    Data,
    /// Asks for the first `size` bytes of an offer in bulk. The body is the token.
    Push {
        ticket: Ticket,
        size: usize,
    },
    /// The receiver is done with an offer that was not pushed.
    Answer(Ticket),
    /// The sender would cancel an offer.
    Withdraw(Ticket),
    /// The withdrawal came before any receive.
    Voided(Ticket),
    Throttle(bool),
    /// So many bytes of the window are free again.
    Credit(usize),
    /// Asks for `Flushed`, which shows that all that came before has arrived.
    Flush,
    Flushed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet {
    /// The receiver's, which shows that the sender belongs to its job.
    pub secret: Secret,
    /// As the receiver numbers it.
    pub link: LinkId,
    pub sequence: u32,
    pub record: Record,
}

impl Record {
    #[inline]
    pub fn taking_room(header: Header) -> Self {
        match header {
            Header::Eager { envelope, size } => Self::Eager { envelope, size },
            Header::Continuation => Self::Continuation,
            Header::Offer(offer) => Self::Offer {
                envelope: offer.envelope,
                size: offer.size,
                ticket: offer.ticket,
                contiguous: offer.origin.is_some(),
            },
            Header::Data { .. } => Self::Data,
            _ => unreachable!("{header:?} takes no room"),
        }
    }

    #[inline(always)]
    pub fn to_words(self) -> [u64; 4] {
        let (kind, ticket, size, envelope) = match self {
            Self::Eager { envelope, size } => (EAGER, None, size, Some(envelope)),
            Self::Continuation => (2, None, 0, None),
            Self::Offer { envelope, size, ticket, contiguous } => {
                (3 + u32::from(contiguous), Some(ticket), size, Some(envelope))
            }
            Self::Pull { ticket, size } => (5, Some(ticket), size, None),
            Self::Data => (6, None, 0, None),
            Self::Push { ticket, size } => (7, Some(ticket), size, None),
            Self::Answer(ticket) => (8, Some(ticket), 0, None),
            Self::Withdraw(ticket) => (9, Some(ticket), 0, None),
            Self::Voided(ticket) => (10, Some(ticket), 0, None),
            Self::Throttle(throttled) => (11 + u32::from(throttled), None, 0, None),
            Self::Credit(size) => (13, None, size, None),
            Self::Flush => (14, None, 0, None),
            Self::Flushed => (15, None, 0, None),
        };
        let [first, second] = envelope.map_or([0; 2], Envelope::to_words);
        [pair(kind, ticket.map_or(0, |ticket| ticket.0.get())), size as u64, first, second]
    }

    #[inline(always)]
    pub fn from_words([what, size, first, second]: [u64; 4]) -> Option<Self> {
        let ticket = NonZeroU32::new((what >> 32) as u32).map(Ticket);
        let size = isize::try_from(size).ok()?.cast_unsigned();
        let envelope = || Envelope::from_words([first, second]);
        Some(match what as u32 {
            EAGER => Self::Eager { envelope: envelope()?, size },
            2 => Self::Continuation,
            kind @ (3 | 4) => {
                let (envelope, ticket) = (envelope()?, ticket?);
                Self::Offer { envelope, size, ticket, contiguous: kind == 4 }
            }
            5 => Self::Pull { ticket: ticket?, size },
            6 => Self::Data,
            7 => Self::Push { ticket: ticket?, size },
            8 => Self::Answer(ticket?),
            9 => Self::Withdraw(ticket?),
            10 => Self::Voided(ticket?),
            kind @ (11 | 12) => Self::Throttle(kind == 12),
            13 => Self::Credit(size),
            14 => Self::Flush,
            15 => Self::Flushed,
            _ => return None,
        })
    }
}

impl Packet {
    #[inline(always)]
    pub fn encode(&self) -> Head {
        let [what, size, first, second] = self.record.to_words();
        let words = [self.secret.0, pair(self.link.0, self.sequence), what, size, first, second];
        words.map(u64::to_le_bytes).as_flattened().try_into().expect("a head is six words")
    }

    #[inline(always)]
    pub fn decode(head: &[u8]) -> Option<Self> {
        Self::decode_by(head, Record::from_words)
    }

    /// Like `decode`, but only for a [`Record::Eager`]. The compiler then knows which kind it has.
    #[inline(always)]
    pub fn decode_eager(head: &[u8]) -> Option<Self> {
        Self::decode_by(
            head,
            #[inline(always)]
            |[what, size, first, second]| {
                usually(what == u64::from(EAGER))?;
                Record::from_words([EAGER.into(), size, first, second])
            },
        )
    }

    #[inline(always)]
    fn decode_by(head: &[u8], read: impl FnOnce([u64; 4]) -> Option<Record>) -> Option<Self> {
        let (words, []) = head.as_chunks() else { return None };
        let [secret, place, record @ ..] =
            <[[u8; 8]; 6]>::try_from(words).ok()?.map(u64::from_le_bytes);
        let (link, sequence) = (LinkId(place as u32), (place >> 32) as u32);
        Some(Self { secret: Secret(secret), link, sequence, record: read(record)? })
    }
}

#[inline]
fn pair(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
