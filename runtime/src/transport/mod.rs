//! Wires between channels: ordered records, plus a bulk transfer. Nothing here matches.

pub mod fabric;
pub mod gateway;
pub mod network;
mod port;
pub mod shm;
pub mod ucx;
pub mod verbs;

use std::mem::MaybeUninit;
use std::num::{NonZeroU32, NonZeroUsize};
use std::ptr;

use rustix::rand::{GetRandomFlags, getrandom};

use crate::datatype::Buffer;
use crate::envelope::Envelope;
use crate::error;
use crate::error::Result;
pub use port::{Carriage, Connection, Port};
pub use shm::Address;

/// The most payload in one record. Small enough that the two copies of a longer message overlap.
pub const FRAGMENT: usize = 16 << 10;

/// The most payload that a wire can be asked to have room for at once.
pub const BURST: usize = 4 * FRAGMENT;

/// The most payload that shares a cache line with its envelope.
pub const SHORT: usize = 38;

/// Received bytes. Users send padding too, so they are copied and never read.
pub type Bytes = [MaybeUninit<u8>];

fn as_bytes(plain: &[u8]) -> &Bytes {
    // SAFETY: the layout is the same, and nothing can be written through the result.
    unsafe { &*(ptr::from_ref(plain) as *const Bytes) }
}

/// From the kernel, and so fit for a secret.
fn random() -> Result<u64> {
    let mut bytes = [0; 8];
    getrandom(&mut bytes, GetRandomFlags::empty())
        .map_err(|cause| error!(Other, "cannot get random bytes: {cause}"))?;
    Ok(u64::from_le_bytes(bytes))
}

/// The sender's name for an offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cookie(pub u32);

/// What travels with an offer, so that it can be withdrawn, and answered without waiting for room.
/// It is the transport's own name for the offer, and the receiver gives it back once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(NonZeroU32);

#[derive(Clone, Copy, Debug)]
pub enum Header {
    /// A message of `size` bytes. What the payload lacks follows at once in continuations.
    Eager {
        envelope: Envelope,
        size: usize,
    },
    Continuation,
    /// A message whose sender awaits an answer. The payload is all of it if it is [`SHORT`].
    /// Otherwise there is none, or within a node it tells how to reach data on a device.
    Offer(Offer),
    /// Within a node: an offer in place of an eager message, which its sender may recall.
    Loan(Offer),
    /// Within a node: the sender of this record can read its receiver's memory, and so take loans.
    Invitation,
    /// Asks for the first `size` bytes of an offered message.
    Pull {
        send: Cookie,
        size: usize,
    },
    /// The next bytes that were pulled.
    Data {
        send: Cookie,
    },
    /// The offered message has been received, and the sender's buffer is its own again.
    Answer {
        send: Cookie,
    },
    /// Whether the receiver of this record must offer its messages rather than send them eagerly.
    Throttle(bool),
    /// The data that was to come [in bulk](Carriage::Bulk) is in its buffer.
    Landed {
        send: Cookie,
    },
    /// The offer has been withdrawn before any receive claimed it.
    Voided {
        send: Cookie,
    },
    /// Within a node: asks the sender to write the first `size` bytes into the receiver's memory.
    Place {
        send: Cookie,
        target: NonZeroUsize,
        size: usize,
    },
    /// The sender took that task, and has let go of the receiver's memory.
    Placed {
        send: Cookie,
        is_written: bool,
    },
    /// Within a node only.
    Relay {
        send: Cookie,
        step: Relay,
    },
}

/// A step in passing an offered message through the device memory that its sender shares.
#[derive(Clone, Copy, Debug)]
pub enum Relay {
    /// Asks for the first `size` bytes.
    Asked { size: usize },
    /// The sender has no room, so the message must be pulled.
    Refused,
    /// The next chunk is there.
    Shelved { offset: usize },
    /// The oldest chunk's room is free for one that is still to come.
    Taken,
}

impl Header {
    /// The others are few and small, and are never held back.
    fn takes_room(&self) -> bool {
        matches!(
            self,
            Self::Eager { .. }
                | Self::Continuation
                | Self::Offer(_)
                | Self::Loan(_)
                | Self::Data { .. }
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub envelope: Envelope,
    pub size: usize,
    /// Where the data lies in the sender's memory, if it is contiguous.
    pub origin: Option<NonZeroUsize>,
    pub ticket: Ticket,
    pub send: Cookie,
}

/// The part of a buffer that one record carries, packed straight into the wire's memory.
#[derive(Clone, Copy)]
pub struct Payload<'a> {
    pub buffer: &'a Buffer,
    pub offset: usize,
    /// At most [`FRAGMENT`].
    pub length: usize,
}

impl<'a> Payload<'a> {
    /// As much as one record holds of the bytes from `offset` to `end`.
    pub fn fragment(buffer: &'a Buffer, offset: usize, end: usize) -> Self {
        Self { buffer, offset, length: FRAGMENT.min(end - offset) }
    }

    pub fn pack(&self, wire: &mut Bytes) {
        self.buffer.pack(self.offset, &mut wire[..self.length]);
    }
}

/// Whether a recipient wants more from the same peer in this poll.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Appetite {
    More,
    Enough,
}

/// What a receiver found that looked for a whole message, and for nothing else.
pub enum Glance {
    Taken(Appetite),
    Nothing,
    /// Something has come that needs a poll.
    Other,
}

/// What a wire delivers to. Records from one peer come in the order sent, except that those
/// which take no room may have an order of their own.
pub trait Recipient {
    type Peer: Copy;

    fn peer(&mut self, address: Address) -> Self::Peer;

    fn memory(&mut self, peer: Self::Peer) -> (&mut shm::Port, &mut shm::Connection);

    fn network(&mut self) -> &mut network::Port;

    /// Records from other jobs wait in the channel's mailbox.
    fn knock(&mut self, knock: shm::Knock);

    /// An eager message that came whole.
    fn message(&mut self, peer: Self::Peer, envelope: Envelope, payload: &Bytes) -> Appetite;

    fn record(&mut self, peer: Self::Peer, header: &Header, payload: &Bytes) -> Appetite;
}
