//! Making the next send cheaper while there is nothing to do.

use crate::prefetch::{LINE, prefetch_for_writing};

/// The part of a ring's area that the next message will fill, if it is like the last.
#[derive(Default)]
pub struct Runway {
    area: usize,
    area_size: usize,
    next: usize,
    length: usize,
}

impl Runway {
    /// Few enough that a waiter still notices its message at once.
    const STEP: usize = 16 * LINE;

    pub fn new(area: *const u8, area_size: usize, next: usize, length: usize) -> Self {
        Self { area: area.addr(), area_size, next, length }
    }

    /// Whether it lies in that area, and there has been time for all of it.
    pub fn is_warm(&self, area: *const u8) -> bool {
        self.area == area.addr() && self.length == 0
    }

    /// For a thread with nothing else to do.
    #[inline(always)]
    pub fn warm(&mut self) {
        if self.length > 0 {
            self.take_step();
        }
    }

    #[inline(never)]
    fn take_step(&mut self) {
        let length = self.length.min(Self::STEP);
        self.next %= self.area_size;
        let start = self.area + self.next;
        (start..start + length).step_by(LINE).for_each(|at| prefetch_for_writing(at as *const u8));
        (self.next, self.length) = (self.next + length, self.length - length);
    }
}
