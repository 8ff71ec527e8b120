//! The caller's memory, seen as a stream of packed bytes. Nothing else touches that memory.

use std::mem::MaybeUninit;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;

use super::kernels::{Mover, SMALL, copy, copy_small};
use super::{Datatype, WriteBehind, device};
use crate::branch::usually;
use crate::cuda;
use crate::error::Result;

/// Memory that stays valid until the operation on it completes; see [`Buffer::new`].
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    base: *mut u8,
    size: usize,
    /// The datatype, unless the data is simply `size` bytes of host memory at `base`.
    layout: Option<NonNull<Datatype>>,
    /// Zero without a layout.
    detail: Detail,
}

/// Two things in one word, since buffers are copied on every message's path.
#[derive(Clone, Copy, Debug)]
struct Detail(usize);

impl Detail {
    #[inline(always)]
    const fn new(skip: usize, is_on_device: bool) -> Self {
        Self(skip << 1 | is_on_device as usize)
    }

    /// Bytes of the first element that a [part](Buffer::part) leaves out.
    fn skip(self) -> usize {
        self.0 >> 1
    }

    #[inline(always)]
    fn is_on_device(self) -> bool {
        self.0 & 1 != 0
    }
}

// SAFETY: the promise made to `new` holds whichever thread advances the operation.
unsafe impl Send for Buffer {}

impl Buffer {
    pub const EMPTY: Self =
        Self { base: NonNull::dangling().as_ptr(), size: 0, layout: None, detail: Detail(0) };

    /// The memory may be of any kind. Once the process has loaded CUDA, that costs a question.
    ///
    /// # Safety
    /// Until every operation given this buffer is complete, `count` elements at `base` must be
    /// readable and unchanged, and if it is received into, writable and otherwise untouched.
    /// `base` may be null if they hold no data, or if the displacements are addresses.
    /// Whoever uses the buffer after the datatype's borrow ends must [keep](Self::keep_layout) it.
    #[inline(always)]
    pub unsafe fn new(base: *mut u8, count: usize, datatype: &Datatype) -> Self {
        // SAFETY: the caller's, and the device's memory is marked before anything touches it.
        let mut buffer = unsafe { Self::on_host(base, count, datatype) };
        if cuda::may_be_loaded() && device::holds(base, count, datatype) {
            buffer.layout.get_or_insert(Datatype::BYTE.into());
            buffer.detail = Detail::new(0, true);
        }
        buffer
    }

    /// # Safety
    /// As for [`new`](Self::new), and the host may touch the memory.
    #[inline(always)]
    pub unsafe fn on_host(base: *mut u8, count: usize, datatype: &Datatype) -> Self {
        let layout = (!datatype.is_dense).then(|| datatype.into());
        Self { base, size: count * datatype.size, layout, detail: Detail(0) }
    }

    /// The library's own values, as bytes.
    ///
    /// # Safety
    /// Any bytes are a valid `T`. The values stay where they are, and are left alone, while an
    /// operation has the buffer.
    pub(crate) unsafe fn lend<T: Copy>(values: &mut [T]) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::on_host(values.as_mut_ptr().cast(), size_of_val(values), Datatype::BYTE) }
    }

    /// The same memory, which now remembers its `datatype` and the receive that it is for.
    ///
    /// # Safety
    /// The buffer is whole elements of `datatype`, and not empty. The datatype that is returned
    /// takes that one's place in the promise made to [`new`](Self::new).
    pub unsafe fn with_purpose(
        self,
        datatype: &Datatype,
        purpose: Arc<str>,
    ) -> Result<(Self, Arc<Datatype>)> {
        let whole = datatype.with_purpose(self.size, purpose)?;
        Ok((Self { layout: Some((&*whole).into()), ..self }, whole))
    }

    pub fn purpose(&self) -> Option<(&str, &Datatype)> {
        self.layout().and_then(|datatype| Some((datatype.purpose()?, datatype)))
    }

    /// Whether any of it is in device or managed memory. Pinned memory is the host's.
    #[inline(always)]
    pub fn is_on_device(&self) -> bool {
        self.detail.is_on_device()
    }

    /// Bytes of data.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Names the datatype, if the buffer depends on it. The engine keeps that while it has the
    /// buffer, so that the program may free a datatype as soon as its call returns.
    #[inline(always)]
    pub fn layout_address(&self) -> Option<NonZeroUsize> {
        self.layout.map(NonNull::addr)
    }

    /// Whether it depends on a datatype that the program can free.
    #[inline(always)]
    pub fn has_derived_layout(&self) -> bool {
        self.layout().is_some_and(|datatype| !datatype.is_predefined())
    }

    /// `None` if there is nothing to keep.
    pub fn keep_layout(&self) -> Option<Arc<Datatype>> {
        self.layout()?.keep()
    }

    #[inline(always)]
    pub(super) fn layout(&self) -> Option<&Datatype> {
        // SAFETY: alive by the promise made to `new`.
        self.layout.map(|datatype| unsafe { datatype.as_ref() })
    }

    /// The datatype, and the bytes of its elements at the base that are the data.
    pub(super) fn within_elements(&self) -> (&Datatype, Range<usize>) {
        let skip = self.detail.skip();
        (self.layout().unwrap_or(Datatype::BYTE), skip..skip + self.size)
    }

    /// What the displacements of the first element count from. The data need not begin there, nor
    /// be the host's to touch.
    pub fn base(&self) -> *mut u8 {
        self.base
    }

    /// The data in place, if it is on the host and has no gaps.
    #[inline(always)]
    pub fn contiguous(&self) -> Option<*mut u8> {
        match self.layout {
            None => Some(self.base),
            Some(_) if self.is_on_device() => None,
            Some(_) => self.one_piece(),
        }
    }

    /// Where the data starts if it has no gaps, in memory of any kind.
    #[inline(always)]
    pub(super) fn one_piece(&self) -> Option<*mut u8> {
        let (datatype, data) = self.within_elements();
        start_of_one_piece(self.base, data, datatype)
    }

    /// Lends the data without a copy, if it is on the host and has no gaps.
    #[inline(always)]
    pub fn bytes(&self) -> Option<&[MaybeUninit<u8>]> {
        let Some(start) = NonNull::new(self.contiguous()?) else {
            std::hint::cold_path();
            return Some(&[]);
        };
        // SAFETY: readable by the promise made to `new`; null only when empty.
        Some(unsafe { slice::from_raw_parts(start.as_ptr().cast(), self.size) })
    }

    /// The `size` bytes of data from `offset` on. A part that cuts an element can be sent, received
    /// and copied, but not reduced.
    #[inline(always)]
    pub fn part(&self, offset: usize, size: usize) -> Self {
        self.check(offset, size);
        let (base, detail) = match self.layout() {
            None => (self.base.wrapping_add(offset), self.detail),
            Some(datatype) => start_of_part(self.base, datatype, self.detail, offset),
        };
        Self { base, size, detail, ..*self }
    }

    /// Fills `packed` with the data from `offset` on.
    #[inline(always)]
    pub fn pack(&self, offset: usize, packed: &mut [MaybeUninit<u8>]) {
        let (length, to) = (packed.len(), packed.as_mut_ptr().cast());
        self.check(offset, length);
        // SAFETY: that part of the buffer is readable, and `packed` is as long.
        unsafe {
            match self.layout() {
                None => copy(self.base.wrapping_add(offset), to, length),
                Some(layout) => {
                    move_runs::<true>(self.base, layout, self.detail, offset, to, length)
                }
            }
        }
    }

    /// Stores `packed` as the data from `offset` on.
    #[inline(always)]
    pub fn unpack(&self, offset: usize, packed: &[MaybeUninit<u8>]) {
        let (length, from) = (packed.len(), packed.as_ptr().cast::<u8>().cast_mut());
        self.check(offset, length);
        // SAFETY: that part of the buffer is writable, and `packed` is as long and is only read.
        unsafe {
            match self.layout() {
                None => copy(from, self.base.wrapping_add(offset), length),
                Some(layout) => {
                    move_runs::<false>(self.base, layout, self.detail, offset, from, length);
                }
            }
        }
    }

    /// Stores a few bytes as the first of the data, if they fit and that takes no call.
    #[inline(always)]
    pub fn try_unpack_small(&self, packed: &[MaybeUninit<u8>]) -> bool {
        let fits = || {
            usually(self.layout.is_none())?;
            usually(packed.len() <= SMALL)?;
            usually(packed.len() <= self.size)
        };
        if fits().is_none() {
            return false;
        }
        // SAFETY: so much of the buffer is writable.
        unsafe { copy_small(packed.as_ptr().cast(), self.base, packed.len()) };
        true
    }

    #[inline(always)]
    fn check(&self, offset: usize, length: usize) {
        assert!(offset <= self.size && length <= self.size - offset);
    }

    /// Stores part of the data, which `fill` produces piece by piece from their offset. Stops,
    /// returning false, as soon as `fill` does.
    pub fn fill(
        &self,
        part: Range<usize>,
        mut fill: impl FnMut(usize, &mut [MaybeUninit<u8>]) -> bool,
    ) -> bool {
        const STAGE: usize = 64 << 10;
        let Range { start, end } = part;
        assert!(end <= self.size);
        if part.is_empty() {
            return true;
        }
        if self.is_on_device() {
            let mut target = WriteBehind::new(self.part(start, part.len()));
            return target.fill(part.len(), |offset, piece| fill(start + offset, piece));
        }
        if let Some(base) = self.contiguous() {
            // SAFETY: writable and untouched by others, by the promise made to `new`.
            return fill(start, unsafe {
                slice::from_raw_parts_mut(base.add(start).cast(), part.len())
            });
        }
        let mut stage = Box::new_uninit_slice(part.len().min(STAGE));
        part.step_by(STAGE).all(|offset| {
            let piece = &mut stage[..STAGE.min(end - offset)];
            let filled = fill(offset, piece);
            if filled {
                self.unpack(offset, piece);
            }
            filled
        })
    }

    /// Copies as much of `source` as fits.
    #[inline]
    pub fn copy_from(&self, source: &Self) {
        let size = source.size.min(self.size);
        match source.bytes() {
            Some(bytes) => self.unpack(0, &bytes[..size]),
            None => self.copy_from_pieces(source, size),
        }
    }

    #[inline(never)]
    fn copy_from_pieces(&self, source: &Self, size: usize) {
        if source.is_on_device() && size > 0 {
            return source.part(0, size).copy_from_device_to(&self.part(0, size));
        }
        self.fill(0..size, |offset, piece| {
            source.pack(offset, piece);
            true
        });
    }
}

/// The result may be in another of the program's objects than `base`, which may be `MPI_BOTTOM`.
fn displaced(base: *mut u8, distance: isize) -> *mut u8 {
    ptr::with_exposed_provenance_mut(base.expose_provenance().wrapping_add_signed(distance))
}

#[inline(never)]
fn start_of_part(
    base: *mut u8,
    datatype: &Datatype,
    detail: Detail,
    offset: usize,
) -> (*mut u8, Detail) {
    let start = detail.skip() + offset;
    let elements = (start / datatype.size) as isize;
    let base = displaced(base, elements.wrapping_mul(datatype.extent));
    (base, Detail::new(start % datatype.size, detail.is_on_device()))
}

#[inline(never)]
fn start_of_one_piece(base: *mut u8, data: Range<usize>, datatype: &Datatype) -> Option<*mut u8> {
    let elements_touch = data.end <= datatype.size || datatype.extent == datatype.size as isize;
    (elements_touch && datatype.layout().is_one_piece())
        .then(|| displaced(base, datatype.true_bounds().start).wrapping_add(data.start))
}

/// Takes the buffer's fields one by one, so that its callers can keep them in registers.
///
/// # Safety
/// The buffer's `length` bytes at `offset`, and as many at `packed`, suit [`Mover::new`].
#[inline(never)]
unsafe fn move_runs<const PACKS: bool>(
    base: *mut u8,
    datatype: &Datatype,
    detail: Detail,
    offset: usize,
    packed: *mut u8,
    length: usize,
) {
    if detail.is_on_device() && length > 0 {
        let buffer = Buffer { base, size: offset + length, layout: Some(datatype.into()), detail };
        let (part, packed) = (buffer.part(offset, length), packed.cast());
        // SAFETY: the caller's.
        return unsafe {
            if PACKS {
                part.pack_from_device(slice::from_raw_parts_mut(packed, length));
            } else {
                part.unpack_to_device(slice::from_raw_parts(packed, length));
            }
        };
    }
    // SAFETY: the caller's.
    let mut mover = unsafe { Mover::<PACKS>::new(packed) };
    let (origin, start) = (base.expose_provenance().cast_signed(), detail.skip() + offset);
    datatype.layout().walk_row(origin, datatype.extent, start..start + length, &mut mover);
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::datatype::{Element, Scalar};

    static SHORT_INT: Datatype = Datatype::predefined(Element::Pair(Scalar::I16, Scalar::I32));

    #[test]
    fn unpacking_in_two_pieces_spares_the_gaps() {
        let packed: Vec<_> = (1..=12).map(MaybeUninit::new).collect();
        for cut in 0..=packed.len() {
            let mut memory = [0_u8; 16];
            // SAFETY: two elements fill `memory`, which outlives the buffer.
            let buffer = unsafe { Buffer::new(memory.as_mut_ptr(), 2, &SHORT_INT) };
            buffer.unpack(cut, &packed[cut..]);
            buffer.unpack(0, &packed[..cut]);
            assert_eq!(memory, [1, 2, 0, 0, 3, 4, 5, 6, 7, 8, 0, 0, 9, 10, 11, 12], "cut at {cut}");
        }
    }

    #[test]
    fn every_short_length_is_copied_exactly() {
        let packed: Vec<_> = (1..=70).map(MaybeUninit::new).collect();
        for length in 0..=packed.len() {
            let mut memory = [0_u8; 71];
            // SAFETY: `memory` is long enough, and outlives the buffer.
            let buffer = unsafe { Buffer::new(memory.as_mut_ptr(), length, Datatype::BYTE) };
            buffer.unpack(0, &packed[..length]);
            let expected: Vec<u8> =
                (1..=71).map(|n| if n <= length as u8 { n } else { 0 }).collect();
            assert_eq!(memory[..], expected);
        }
    }
}
