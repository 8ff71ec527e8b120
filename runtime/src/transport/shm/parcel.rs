//! Blocks of shared memory that travel to an inbox and come back to their owner's.

use std::mem::MaybeUninit;

use super::claim::Claim;
use super::frame::Frame;
use super::inbox::Link;
use super::node::{Address, Door};
use super::segment::{LINE, Offset, Segment, Shared};
use crate::error::Result;
use crate::sync::UnsafeCell;
use crate::transport::{Cookie, FRAGMENT};
use crate::valgrind;

const HEAD: usize = 2 * LINE;

/// The payload that a parcel of each class holds.
const CAPACITIES: [usize; 5] = [0, 256, 1024, 4096, FRAGMENT];

#[derive(Clone, Copy)]
pub struct Class(u8);

impl Class {
    pub const BARE: Self = Self(0);

    pub fn holding(payload: usize) -> Self {
        Self(CAPACITIES.partition_point(|&capacity| capacity < payload) as u8)
    }

    /// Head included.
    pub fn bytes(self) -> usize {
        HEAD + CAPACITIES[usize::from(self.0)]
    }
}

#[derive(Clone, Copy)]
pub enum Contents {
    /// To be sent back as `Spent`, and with a ring of the doorbell if `urgent`.
    Frame {
        frame: Frame,
        urgent: bool,
    },
    /// Everything after this comes through that ring. To be sent back as `Spent`.
    Ring(Offset),
    Spent,
    /// A ticket coming back from a receive.
    Answer(Cookie),
    /// A ticket coming back because its offer was withdrawn.
    Void,
    /// From a thread of the channel's own process.
    Knock,
}

#[derive(Clone, Copy)]
pub struct Letter {
    pub sender: Address,
    pub class: Class,
    pub contents: Contents,
}

#[repr(C)]
pub struct Head {
    pub link: Link,
    pub claim: Claim,
    letter: UnsafeCell<MaybeUninit<Letter>>,
}

#[cfg(not(loom))]
const _: () = assert!(size_of::<Head>() <= HEAD);

// SAFETY: only the holder of the `Parcel` reaches the letter.
unsafe impl Sync for Head {}
// SAFETY: atomics, and a cell that may be uninitialised.
unsafe impl Shared for Head {}

/// The right to a parcel's letter and payload, which one channel has at a time.
pub struct Parcel {
    offset: Offset,
    head: &'static Head,
}

impl Parcel {
    /// # Safety
    /// The parcel at `offset` has come into the caller's hands, by its inbox or as a ticket.
    pub unsafe fn receive(segment: &Segment, offset: Offset) -> Self {
        // SAFETY: the caller's.
        Self { offset, head: unsafe { segment.get(offset) } }
    }

    pub fn offset(&self) -> Offset {
        self.offset
    }

    pub fn claim(&self) -> &Claim {
        &self.head.claim
    }

    /// Where the payload goes.
    pub fn place(&self) -> Offset {
        self.offset.plus(HEAD)
    }

    /// # Safety
    /// The parcel came out of an inbox, so `post` has written the letter.
    pub unsafe fn letter(&self) -> Letter {
        self.head.letter.with(|letter| {
            // The last letter that this process wrote here may have had padding anywhere.
            valgrind::note_foreign_write(letter.addr(), size_of::<Letter>());
            // SAFETY: ours to read, and initialised by the caller's word.
            unsafe { (*letter).assume_init() }
        })
    }

    pub fn post(self, letter: Letter, door: &Door) {
        // SAFETY: ours to write until it is pushed.
        self.head.letter.with_mut(|cell| unsafe { cell.write(MaybeUninit::new(letter)) });
        door.inbox.push(self.offset.0, &self.head.link);
    }
}

/// A channel's parcels that are at home. It grows to the most that were ever away at once.
#[derive(Default)]
pub struct Stock([Vec<Parcel>; CAPACITIES.len()]);

impl Stock {
    pub fn take(&mut self, segment: &Segment, class: Class) -> Result<Parcel> {
        match self.0[usize::from(class.0)].pop() {
            Some(parcel) => Ok(parcel),
            // SAFETY: newly allocated, so nobody else has it.
            None => Ok(unsafe { Parcel::receive(segment, segment.allocate(class.bytes())?) }),
        }
    }

    pub fn put(&mut self, parcel: Parcel, class: Class) {
        self.0[usize::from(class.0)].push(parcel);
    }
}
