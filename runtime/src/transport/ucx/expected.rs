//! The pushes that a wire has asked for, by their tokens.

use std::hash::{BuildHasher, RandomState};

use rustc_hash::FxHashMap;

use super::pieces::Label;
use crate::transport::Bytes;
use crate::transport::fabric::{LinkId, Region, Token, TransferId};

pub struct Expected {
    pub link: LinkId,
    pub transfer: TransferId,
    pub into: Region,
    /// In pieces so far.
    arrived: usize,
}

/// The sender has broken the protocol, and nothing of this push is stored any more.
pub struct Mismatch {
    pub link: LinkId,
    pub cause: String,
}

impl Expected {
    fn check_length(&self, length: usize) -> Result<(), Mismatch> {
        if length == self.into.length {
            return Ok(());
        }
        Err(self.mismatch(format!("{length} bytes came in place of {}", self.into.length)))
    }

    /// Returns whether that was the last piece.
    fn store(&mut self, label: Label, piece: &Bytes) -> Result<bool, Mismatch> {
        self.check_length(label.length)?;
        let room = self.into.length.saturating_sub(label.offset.max(self.arrived));
        if piece.is_empty() || piece.len() > room {
            let (length, offset) = (piece.len(), label.offset);
            return Err(
                self.mismatch(format!("a piece of {length} bytes at {offset} does not fit"))
            );
        }
        // SAFETY: the piece ends within the region, which is ours by the promise made to `add`.
        unsafe { self.into.start.add(label.offset).copy_from(piece.as_ptr().cast(), piece.len()) };
        self.arrived += piece.len();
        Ok(self.arrived == self.into.length)
    }

    fn mismatch(&self, cause: String) -> Mismatch {
        Mismatch { link: self.link, cause }
    }
}

pub struct Expectations {
    by_token: FxHashMap<Token, Expected>,
    /// Starts at random, so that a token means nothing to another wire.
    next_token: u64,
}

impl Default for Expectations {
    fn default() -> Self {
        Self { by_token: FxHashMap::default(), next_token: RandomState::new().hash_one(()) }
    }
}

impl Expectations {
    /// # Safety
    /// The region may be written until its push has ended or been taken, or this is dropped.
    pub unsafe fn add(&mut self, link: LinkId, transfer: TransferId, into: Region) -> Token {
        let mut token = Token::default();
        token[..8].copy_from_slice(&self.next_token.to_le_bytes());
        self.next_token = self.next_token.wrapping_add(1);
        self.by_token.insert(token, Expected { link, transfer, into, arrived: 0 });
        token
    }

    /// For a push that comes whole. `None` if nobody expects it.
    pub fn take(&mut self, token: &Token, length: usize) -> Option<Result<Expected, Mismatch>> {
        let expected = self.by_token.remove(token)?;
        Some(expected.check_length(length).map(|()| expected))
    }

    /// Pieces may come in any order. `Some` if this one has ended a push.
    pub fn store(&mut self, label: Label, piece: &Bytes) -> Option<Result<TransferId, Mismatch>> {
        let expected = self.by_token.get_mut(&label.token)?;
        let ending = match expected.store(label, piece) {
            Ok(false) => return None,
            stored => stored.map(|_| expected.transfer),
        };
        self.by_token.remove(&label.token);
        Some(ending)
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::transport::as_bytes;

    /// Expects four bytes between two guards, and gives what each piece led to.
    fn receive(pieces: &[(usize, &[u8])]) -> (Vec<Option<bool>>, [u8; 6]) {
        let (mut memory, mut expectations) = ([0; 6], Expectations::default());
        let into = Region { start: memory[1..].as_mut_ptr(), length: 4 };
        // SAFETY: the memory is left alone until the last piece.
        let token = unsafe { expectations.add(LinkId(0), TransferId(0), into) };
        let endings = pieces.iter().map(|&(offset, piece)| {
            let label = Label::decode(&Label { token, length: 4, offset }.encode()).unwrap();
            expectations.store(label, as_bytes(piece)).map(|ending| ending.is_ok())
        });
        (endings.collect(), memory)
    }

    #[test]
    fn a_push_lands_with_its_last_piece_in_any_order() {
        let (endings, memory) = receive(&[(3, &[4]), (0, &[1]), (1, &[2, 3]), (0, &[9])]);
        assert_eq!((endings, memory), (vec![None, None, Some(true), None], [0, 1, 2, 3, 4, 0]));
    }

    #[test]
    fn a_piece_that_does_not_fit_ends_the_push_and_writes_nothing() {
        for wrong in [(3, &[9, 9][..]), (usize::MAX, &[9]), (5, &[]), (0, &[9; 4])] {
            let (endings, memory) = receive(&[(0, &[1]), wrong, (1, &[2, 3, 4])]);
            assert_eq!((endings, memory), (vec![None, Some(false), None], [0, 1, 0, 0, 0, 0]));
        }
    }

    #[test]
    fn a_label_has_one_length() {
        assert!(
            (0..100).all(|length| Label::decode(&[0; 100][..length]).is_some() == (length == 48))
        );
    }
}
