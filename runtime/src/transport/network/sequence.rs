//! Restores the order of a link's records, which no wire promises.

use std::mem::MaybeUninit;

use rustc_hash::FxHashMap;

use super::record::Record;
use super::window::WINDOW;
use crate::transport::Bytes;
use crate::transport::fabric::Token;

/// A record with a copy of its body.
pub type Kept = (Record, Vec<MaybeUninit<u8>>);

/// How far a record may be ahead of its turn. Those without data are outside the window.
const REACH: u32 = 1 << 20;

/// The most in the bodies of early records: the window's, and the tokens of pushes.
const ROOM: usize = WINDOW + REACH as usize * size_of::<Token>();

#[derive(Default)]
pub struct Sequence {
    next: u32,
    early: FxHashMap<u32, Kept>,
    early_bytes: usize,
}

#[derive(PartialEq, Eq, Debug)]
pub enum Turn {
    Now,
    /// The record has been kept.
    Later,
    /// The number has been used, or cannot have been yet.
    Never,
}

impl Sequence {
    #[inline]
    pub fn turn(&mut self, number: u32, record: Record, body: &Bytes) -> Turn {
        match number.wrapping_sub(self.next) {
            0 => {
                self.next = self.next.wrapping_add(1);
                Turn::Now
            }
            ..REACH if self.early_bytes < ROOM && !self.early.contains_key(&number) => {
                self.early_bytes += body.len();
                self.early.insert(number, (record, body.to_vec()));
                Turn::Later
            }
            _ => Turn::Never,
        }
    }

    /// Counts the record if its turn is now, and no later one has come.
    #[inline(always)]
    pub fn pass(&mut self, number: u32) -> bool {
        let is_next = number == self.next && self.early.is_empty();
        self.next = self.next.wrapping_add(is_next.into());
        is_next
    }

    /// The kept record whose turn has come.
    #[inline]
    pub fn take_due(&mut self) -> Option<Kept> {
        if self.early.is_empty() {
            return None;
        }
        let (record, body) = self.early.remove(&self.next)?;
        self.early_bytes -= body.len();
        self.next = self.next.wrapping_add(1);
        Some((record, body))
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn order_is_restored_across_the_wrap() {
        let mut sequence = Sequence { next: u32::MAX, ..Default::default() };
        assert_eq!(sequence.turn(0, Record::Flush, &[]), Turn::Later);
        assert!(sequence.take_due().is_none());
        assert_eq!(sequence.turn(u32::MAX, Record::Data, &[]), Turn::Now);
        assert_eq!(sequence.take_due().unwrap().0, Record::Flush);
        assert_eq!(sequence.turn(0, Record::Flush, &[]), Turn::Never);
        assert_eq!(sequence.turn(1, Record::Flush, &[]), Turn::Now);
    }

    #[test]
    fn a_withheld_record_does_not_make_memory_grow_for_ever() {
        let (mut sequence, body) = (Sequence::default(), [MaybeUninit::new(0); 1 << 14]);
        let kept = (1..).take_while(|&n| sequence.turn(n, Record::Data, &body) == Turn::Later);
        assert_eq!(kept.count() * body.len(), ROOM);
    }
}
