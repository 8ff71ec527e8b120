//! The loop that combines two arrays, compiled once for each set of vector instructions.

use std::mem::MaybeUninit;

use super::number::Operand;
use super::rule::Rule;
use crate::prefetch::{LINE, prefetch, prefetch_for_writing};

/// Takes `left`, `right`, `result` and a count. `result` is either of the others, or apart from
/// both. None need be aligned.
pub type Kernel = unsafe fn(*const u8, *const u8, *mut u8, usize);

/// Bytes that are all read before any is written: two of the widest vectors. The compiler can then
/// use vectors without knowing whether the result replaces an operand.
const BLOCK: usize = 128;

/// Bytes by which prefetching runs ahead. It stops at the end, past which a wire's writer is busy.
const LEAD: usize = 16 * LINE;

/// Only this module makes one, and only if the processor has those instructions.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Level);

#[derive(Clone, Copy, Debug)]
enum Level {
    /// What every processor of the architecture has: SSE2 or NEON.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl InstructionSet {
    #[inline]
    pub fn widest() -> Self {
        Self::available().next().expect("the baseline is always available")
    }

    /// The widest first.
    #[inline]
    pub fn available() -> impl Iterator<Item = Self> {
        let levels = [
            #[cfg(target_arch = "x86_64")]
            (
                Level::Avx512,
                is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl"),
            ),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, is_x86_feature_detected!("avx2")),
            (Level::Baseline, true),
        ];
        levels.into_iter().filter_map(|(level, is_available)| is_available.then_some(Self(level)))
    }

    pub fn kernel<T: Operand, R: Rule<T>>(self) -> Kernel {
        if const { !T::FITS_VECTORS } {
            return combine::<T, R>;
        }
        match self.0 {
            Level::Baseline => combine::<T, R>,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => combine_with_avx2::<T, R>,
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => combine_with_avx512::<T, R>,
        }
    }
}

/// # Safety
/// Each array holds `count` elements, and `result` can be written.
#[inline(always)]
unsafe fn combine<T: Operand, R: Rule<T>>(
    left: *const u8,
    right: *const u8,
    result: *mut u8,
    count: usize,
) {
    let (left, right, result) = (left.cast::<T>(), right.cast::<T>(), result.cast::<T>());
    let (lanes, mut first) = (BLOCK / size_of::<T>(), 0);
    // SAFETY: the caller's, and each lane of a block is written before it is read.
    unsafe {
        while T::FITS_VECTORS && count - first >= lanes {
            // This also keeps the compiler from vectorising across blocks, with gathers and scatters.
            let ahead = (first + LEAD / size_of::<T>()).min(count - lanes);
            for line in (0..BLOCK).step_by(LINE) {
                prefetch(left.add(ahead).byte_add(line));
                prefetch(right.add(ahead).byte_add(line));
                prefetch_for_writing(result.add(ahead).byte_add(line));
            }
            let block = &mut [MaybeUninit::<T>::uninit(); BLOCK][..lanes];
            for (lane, index) in block.iter_mut().zip(first..) {
                lane.write(R::combine(T::load(left.add(index)), T::load(right.add(index))));
            }
            for (lane, index) in block.iter().zip(first..) {
                lane.assume_init().store(result.add(index));
            }
            first += lanes;
        }
        for index in first..count {
            R::combine(T::load(left.add(index)), T::load(right.add(index)))
                .store(result.add(index));
        }
    }
}

/// Defines [`combine`] again, for the compiler to vectorise with further instructions.
macro_rules! combine_with {
    ($name:ident, $features:literal) => {
        /// # Safety
        /// As for [`combine`], and the processor has these instructions.
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = $features)]
        unsafe fn $name<T: Operand, R: Rule<T>>(
            left: *const u8,
            right: *const u8,
            result: *mut u8,
            count: usize,
        ) {
            // SAFETY: the caller's.
            unsafe { combine::<T, R>(left, right, result, count) }
        }
    };
}

combine_with!(combine_with_avx2, "avx2");
combine_with!(combine_with_avx512, "avx512bw,avx512dq,avx512vl");
