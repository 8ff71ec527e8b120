//! Temporary buffers.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use super::{Buffer, Datatype};
use crate::error;
use crate::error::Result;
use crate::shortage::try_reserve;

/// As strictly aligned as any basic element.
type Word = MaybeUninit<u128>;
const WORD: usize = size_of::<Word>();

/// A user operation may assign whole structures, and so touch padding that the type map leaves
/// out. Bounds that are further from the data than this are a stride, and not a structure's.
const MOST_PADDING: isize = 4096;

/// The library's own memory for an operation. It must outlive the operation.
pub struct Scratch {
    /// Owned. Raw, because moving a `Box` would invalidate the buffers that point into it.
    memory: NonNull<[Word]>,
    buffer: Buffer,
    _layout: Option<Arc<Datatype>>,
}

// SAFETY: it owns its memory.
unsafe impl Send for Scratch {}

impl Scratch {
    /// Room for `size` bytes without gaps.
    pub fn packed(size: usize) -> Result<Self> {
        Self::new(size, 0, size, Datatype::BYTE)
    }

    /// Room for the same elements, in the same layout, as `model`.
    pub fn like(model: &Buffer) -> Result<Self> {
        let Some(datatype) = model.layout() else { return Self::packed(model.size()) };
        let count = model.size() / datatype.size();
        let span = padded_span(datatype, count)
            .ok_or_else(|| error!(NoMemory, "a temporary copy would be larger than any memory"))?;
        // Each element is aligned as it is in the model.
        let skew = model.base().addr().wrapping_add_signed(span.start) % WORD;
        let origin = skew.cast_signed().wrapping_sub(span.start);
        Self::new(span.len().saturating_add(skew), origin, count, datatype)
    }

    pub fn copy_of(source: &Buffer) -> Result<Self> {
        let scratch = Self::packed(source.size())?;
        scratch.buffer.copy_from(source);
        Ok(scratch)
    }

    /// The elements, with their base at `origin`, lie within the first `bytes` bytes.
    fn new(bytes: usize, origin: isize, count: usize, datatype: &Datatype) -> Result<Self> {
        let (mut memory, words) = (Vec::new(), bytes.div_ceil(WORD));
        try_reserve(&mut memory, words).map_err(|limit| {
            error!(NoMemory, "no memory for a temporary copy of {bytes} bytes; {limit}")
        })?;
        memory.resize_with(words, Word::uninit);
        let memory = NonNull::from(Box::leak(memory.into_boxed_slice()));
        let base = memory.as_ptr().cast::<u8>().wrapping_offset(origin);
        // SAFETY: the memory and the layout live as long as `self`, and so do the buffer's users.
        let buffer = unsafe { Buffer::on_host(base, count, datatype) };
        Ok(Self { memory, buffer, _layout: buffer.keep_layout() })
    }

    /// # Safety
    /// The buffer must not be used once `self` is dropped.
    pub unsafe fn buffer(&self) -> Buffer {
        self.buffer
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // SAFETY: leaked from a `Box` in `new`.
        drop(unsafe { Box::from_raw(self.memory.as_ptr()) });
    }
}

fn padded_span(datatype: &Datatype, count: usize) -> Option<Range<isize>> {
    let (span, data) = (datatype.span(count)?, datatype.true_bounds());
    let before = data.start.saturating_sub(datatype.lower_bound()).clamp(0, MOST_PADDING);
    let after = datatype.upper_bound().saturating_sub(data.end).clamp(0, MOST_PADDING);
    Some(span.start.checked_sub(before)?..span.end.checked_add(after)?)
}
