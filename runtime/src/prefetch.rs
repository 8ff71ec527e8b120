//! Hints to the processor's cache. They never fault, and change nothing that a program can see.

use std::arch::asm;

pub const LINE: usize = 64;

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
