//! The loops that move bytes between scattered runs and a packed buffer.

use std::mem::MaybeUninit;
use std::ptr;

use super::tree::Visitor;
use super::type_map::Bytes;
use crate::prefetch::{LINE, prefetch, prefetch_for_writing};

/// A long loop prefetches so many packed bytes at a time, so far ahead.
const GROUP: usize = 4 * LINE;
const LEAD: usize = 16 * LINE;

/// Copies the runs that it is shown to a packed buffer if `PACKS`, and otherwise from it.
pub(super) struct Mover<const PACKS: bool> {
    packed: *mut u8,
}

impl<const PACKS: bool> Mover<PACKS> {
    /// # Safety
    /// It must be shown only the addresses of memory that it may read if it packs, and write if not.
    /// `packed` must allow the opposite, for as many bytes as it is shown.
    pub unsafe fn new(packed: *mut u8) -> Self {
        Self { packed }
    }

    /// Takes the next `length` packed bytes, and returns the source and the target of their copy.
    #[inline(always)]
    fn advance(packed: &mut *mut u8, at: isize, length: usize) -> (*const u8, *mut u8) {
        // Displacements may lead from one of the program's objects to another, or from `MPI_BOTTOM`.
        let run = ptr::with_exposed_provenance_mut(at.cast_unsigned());
        let here = std::mem::replace(packed, packed.wrapping_add(length));
        if PACKS { (run, here) } else { (here, run) }
    }

    #[inline(always)]
    fn strided(
        &mut self,
        (mut at, length, mut count, stride): (isize, usize, usize, isize),
        copy: unsafe fn(*const u8, *mut u8, usize),
    ) {
        // A local, since the compiler must assume that the copies could change `self`.
        let mut packed = self.packed;
        let mut move_runs = |packed: &mut *mut u8, count| {
            for _ in 0..count {
                let (from, to) = Self::advance(packed, at, length);
                // SAFETY: the promise made to `new`; `runs` chooses a `copy` that suits the length.
                unsafe { copy(from, to, length) };
                at = at.wrapping_add(stride);
            }
        };
        // The packed bytes are often a wire's, and so in another processor's cache. Short moves fill
        // this one's queues while it waits for only a few lines, unless it asks for them early.
        // It asks for none past the end, which the other processor may be using.
        while length <= GROUP / 2 && count * length >= LEAD + GROUP {
            for line in (LEAD..LEAD + GROUP).step_by(LINE) {
                let line = packed.wrapping_add(line);
                if PACKS { prefetch_for_writing(line) } else { prefetch(line) }
            }
            move_runs(&mut packed, GROUP / length);
            count -= GROUP / length;
        }
        move_runs(&mut packed, count);
        self.packed = packed;
    }
}

impl<const PACKS: bool> Visitor<Bytes> for Mover<PACKS> {
    #[inline(always)]
    fn run(&mut self, _: Bytes, at: isize, length: usize) {
        let (from, to) = Self::advance(&mut self.packed, at, length);
        // SAFETY: the promise made to `new`.
        unsafe { copy(from, to, length) }
    }

    /// Chooses the width once for the whole loop, which then has no branch or call for a block.
    fn runs(&mut self, _: Bytes, at: isize, length: usize, count: usize, stride: isize) {
        let runs = (at, length, count, stride);
        match length {
            1 => self.strided(runs, exactly::<1>),
            2 => self.strided(runs, exactly::<2>),
            3 => self.strided(runs, exactly::<3>),
            4 => self.strided(runs, exactly::<4>),
            5..8 => self.strided(runs, ends::<4>),
            8 => self.strided(runs, exactly::<8>),
            9..16 => self.strided(runs, ends::<8>),
            16 => self.strided(runs, exactly::<16>),
            17..=32 => self.strided(runs, ends::<16>),
            33..=64 => self.strided(runs, ends::<32>),
            65..=128 => self.strided(runs, ends::<64>),
            _ => self.strided(runs, ptr::copy),
        }
    }
}

/// The most that [`copy_small`] moves.
pub(super) const SMALL: usize = 64;

/// `memmove` with no call, for code that must keep its registers.
///
/// # Safety
/// Both pointers are valid for `length` bytes, which is at most [`SMALL`].
#[inline(always)]
pub(super) unsafe fn copy_small(from: *const u8, to: *mut u8, length: usize) {
    // SAFETY: the caller's.
    unsafe {
        if (8..=16).contains(&length) {
            return ends::<8>(from, to, length);
        }
        std::hint::cold_path();
        match length {
            0 => {}
            1 => exactly::<1>(from, to, length),
            2..4 => ends::<2>(from, to, length),
            4..8 => ends::<4>(from, to, length),
            8..=32 => ends::<16>(from, to, length),
            _ => ends::<32>(from, to, length),
        }
    }
}

/// `memmove`, without the call for a few bytes.
///
/// # Safety
/// Both pointers are valid for `length` bytes.
#[inline(always)]
pub(super) unsafe fn copy(from: *const u8, to: *mut u8, length: usize) {
    // SAFETY: the caller's.
    unsafe {
        if length <= SMALL { copy_small(from, to, length) } else { ptr::copy(from, to, length) }
    }
}

/// # Safety
/// Both pointers are valid for `WIDTH` bytes.
#[inline(always)]
unsafe fn exactly<const WIDTH: usize>(from: *const u8, to: *mut u8, _length: usize) {
    // SAFETY: the caller's.
    unsafe { ptr::copy(from, to, WIDTH) }
}

/// Two moves that overlap cover any length from `WIDTH` to twice that.
///
/// # Safety
/// Both pointers are valid for `length` bytes, which is at least `WIDTH`.
#[inline(always)]
unsafe fn ends<const WIDTH: usize>(from: *const u8, to: *mut u8, length: usize) {
    let last = length - WIDTH;
    // SAFETY: both ends lie within `length`, and arrays of bytes need no alignment.
    unsafe {
        let head = from.cast::<MaybeUninit<[u8; WIDTH]>>().read();
        let tail = from.add(last).cast::<MaybeUninit<[u8; WIDTH]>>().read();
        to.cast::<MaybeUninit<[u8; WIDTH]>>().write(head);
        to.add(last).cast::<MaybeUninit<[u8; WIDTH]>>().write(tail);
    }
}
