//! Hints to the processor's cache. They never fault, and change nothing that a program can see.

use std::arch::asm;

use super::segment::LINE;

#[inline(always)]
pub fn prefetch<T>(line: *const T) {
    // SAFETY: a hint.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetcht0 [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pldl1keep, [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
    }
}

/// Takes the line from its last reader, so that a store need not wait for that.
#[inline(always)]
pub fn prefetch_for_writing<T>(line: *const T) {
    // SAFETY: a hint.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetchw [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pstl1keep, [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
    }
}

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
