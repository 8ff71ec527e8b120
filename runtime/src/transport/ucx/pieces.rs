//! A push as a series of eager messages, for TCP.
//!
//! UCX's rendezvous costs a round trip there, and in 1.13 a copy on the sending side. An eager
//! message that fits a segment goes to the kernel from where it lies.

use std::ptr;

use crate::transport::Bytes;
use crate::transport::fabric::{LinkId, Region, Token, TransferId};

/// Each piece costs system calls, but the receiver copies it twice, so it should stay in a core's cache.
const PIECE: usize = 384 << 10;

/// UCX's setting for a TCP segment with room for a piece and its headers.
pub const SEGMENT: &str = "392k";

/// The head of a piece.
#[derive(Clone, Copy)]
pub struct Label {
    pub token: Token,
    /// Of the whole push.
    pub length: usize,
    pub offset: usize,
}

impl Label {
    pub fn encode(&self) -> [u8; 48] {
        let numbers = [self.length, self.offset].map(|number| (number as u64).to_le_bytes());
        let mut bytes = [0; _];
        let (token, rest) = bytes.split_at_mut(self.token.len());
        token.copy_from_slice(&self.token);
        rest.copy_from_slice(numbers.as_flattened());
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (&token, rest) = bytes.split_first_chunk()?;
        let (&[length, offset], []) = rest.as_chunks() else { return None };
        let number = |bytes| usize::try_from(u64::from_le_bytes(bytes)).ok();
        Some(Self { token, length: number(length)?, offset: number(offset)? })
    }
}

/// What is still to go of a push.
pub struct Remainder {
    pub link: LinkId,
    pub transfer: TransferId,
    token: Token,
    from: Region,
    sent: usize,
}

impl Remainder {
    pub fn new(link: LinkId, transfer: TransferId, token: Token, from: Region) -> Self {
        Self { link, transfer, token, from, sent: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.sent == self.from.length
    }

    /// Pieces are of about one length, so that none is a scrap with a system call to itself.
    pub fn take_piece(&mut self) -> (Label, *const Bytes) {
        let (offset, left) = (self.sent, self.from.length - self.sent);
        let length = left.div_ceil(left.div_ceil(PIECE));
        self.sent += length;
        let piece = ptr::slice_from_raw_parts(self.from.start.wrapping_add(offset).cast(), length);
        (Label { token: self.token, length: self.from.length, offset }, piece)
    }
}
