//! A pointer, a count and a datatype as one buffer.

use std::ffi::{c_int, c_void};
use std::hint::cold_path;
use std::marker::PhantomData;
use std::ops::Range;

use runnel::branch::aside;
use runnel::channel::Partitions;
use runnel::channel::Room;
use runnel::datatype::{Buffer, Datatype};
use runnel::error;
use runnel::error::{Error, Result};

use super::datatype::committed_datatype;
use super::{Argument, value};
use crate::abi::{MPI_BUFFER_AUTOMATIC, MPI_DATATYPE_NULL, MPI_Datatype, MPI_IN_PLACE, MPI_Status};
use crate::objects::datatype::predefined;

#[inline(always)]
pub unsafe fn send_buffer(
    Argument { name, value }: Argument<*const c_void>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Buffer> {
    // SAFETY: the caller's promise. A send only reads.
    unsafe { receive_buffer(Argument { name, value: value.cast_mut() }, count, datatype) }
}

#[inline(always)]
pub unsafe fn receive_buffer(
    base: Argument<*mut c_void>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Buffer> {
    // SAFETY: the caller's promise.
    unsafe { blocks(base, count, datatype, 1) }
}

pub unsafe fn partitioned_send_buffer(
    Argument { name, value }: Argument<*const c_void>,
    partitions: Argument<c_int>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Partitions> {
    let base = Argument { name, value: value.cast_mut() };
    // SAFETY: the caller's promise. A send only reads.
    unsafe { partitioned_receive_buffer(base, partitions, count, datatype) }
}

pub unsafe fn partitioned_receive_buffer(
    base: Argument<*mut c_void>,
    partitions: Argument<c_int>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Partitions> {
    let partitions = value::length(partitions)?;
    // SAFETY: the caller's promise.
    let buffer = unsafe { blocks(base, count, datatype, partitions as u32) }?;
    Ok(Partitions { buffer, count: partitions })
}

/// So many adjacent blocks of `count` elements each.
#[inline(always)]
pub(super) unsafe fn blocks(
    base: Argument<*mut c_void>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
    blocks: u32,
) -> Result<Buffer> {
    let (name, count) = (count.name, value::count(count)?);
    let total = count.saturating_mul(blocks as usize);
    let elements = if let Some(elements) = predefined(datatype.value) {
        let span = total.saturating_mul(elements.extent().cast_unsigned());
        if span > MPI_Status::MOST_BYTES {
            return Err(too_many(name, count));
        }
        if (base.value.is_null() || base.value == MPI_IN_PLACE) && span > 0 {
            return Err(not_memory(base, name, count));
        }
        elements
    } else {
        cold_path();
        let count = Argument { name, value: count };
        // SAFETY: the caller's promise.
        aside(move || unsafe { checked_derived(base, count, total, datatype) })?
    };
    // SAFETY: the standard has the program leave the buffer alone until the operation is complete,
    // and the engine keeps the datatype for an operation that outlasts its call.
    Ok(unsafe { Buffer::new(base.value.cast(), total, elements) })
}

/// Linux maps nothing below this address.
pub(super) const FIRST_ADDRESS: isize = 4096;

/// The same checks for a datatype that is not predefined, kept off the others' path.
unsafe fn checked_derived<'call>(
    base: Argument<*mut c_void>,
    count: Argument<usize>,
    total: usize,
    datatype: Argument<MPI_Datatype>,
) -> Result<&'call Datatype> {
    // As in MPICH, where nothing is sent nothing need describe it.
    let needless = count.value == 0 && datatype.value == MPI_DATATYPE_NULL;
    // SAFETY: the caller's promise.
    let elements = if needless { Datatype::BYTE } else { unsafe { committed_datatype(datatype) }? };
    let size = total.saturating_mul(elements.size());
    if size > 0 {
        let span = elements.span(total).filter(|_| size <= MPI_Status::MOST_BYTES);
        let span = span.ok_or_else(|| too_many(count.name, count.value))?;
        // A null pointer is `MPI_BOTTOM` if the displacements can be addresses.
        if base.value == MPI_IN_PLACE || (base.value.is_null() && span.start < FIRST_ADDRESS) {
            return Err(not_memory(base, count.name, count.value));
        }
    }
    Ok(elements)
}

#[inline(always)]
fn too_many(name: &str, count: usize) -> Error {
    error!(Count, "{name} is {count}, which is more than any buffer can hold")
}

#[inline(always)]
fn not_memory(
    Argument { name, value }: Argument<*mut c_void>,
    count_name: &str,
    count: usize,
) -> Error {
    if value.is_null() {
        error!(Buffer, "{name} is a null pointer, but {count_name} is {count}")
    } else {
        error!(Buffer, "{name} is MPI_IN_PLACE, which is not allowed here")
    }
}

/// A buffer, and what its elements are.
pub struct Elements<'call> {
    pub buffer: Buffer,
    pub datatype: &'call Datatype,
}

pub unsafe fn input_elements<'call>(
    Argument { name, value }: Argument<*const c_void>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Elements<'call>> {
    // SAFETY: the caller's promise. An input is only read.
    unsafe { output_elements(Argument { name, value: value.cast_mut() }, count, datatype) }
}

pub unsafe fn output_elements<'call>(
    base: Argument<*mut c_void>,
    count: Argument<impl Into<i64>>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Elements<'call>> {
    // SAFETY: the caller's promise.
    unsafe {
        let buffer = receive_buffer(base, count, datatype)?;
        Ok(Elements { buffer, datatype: committed_datatype(datatype)? })
    }
}

/// The bytes that `MPI_Pack` writes, if `WRITABLE`, or that `MPI_Unpack` reads.
pub struct Packed<'call, const WRITABLE: bool> {
    pub size: Argument<usize>,
    start: *mut u8,
    call: PhantomData<&'call [u8]>,
}

impl<const WRITABLE: bool> Packed<'_, WRITABLE> {
    fn new(start: Argument<*mut c_void>, size: Argument<impl Into<i64>>) -> Result<Self> {
        let size = Argument { name: size.name, value: value::count(size)? };
        if start.value.is_null() && size.value > 0 {
            return Err(not_memory(start, size.name, size.value));
        }
        Ok(Self { size, start: start.value.cast(), call: PhantomData })
    }

    /// Lends no more than the call uses, since the rest may hold the program's other data.
    pub fn part(&self, part: Range<usize>) -> Buffer {
        assert!(part.start <= part.end && part.end <= self.size.value);
        // SAFETY: within the bytes, which are the call's, and the standard forbids an alias.
        unsafe { Buffer::new(self.start.wrapping_add(part.start), part.len(), Datatype::BYTE) }
    }
}

pub unsafe fn packed_input<'call>(
    Argument { name, value }: Argument<*const c_void>,
    size: Argument<impl Into<i64>>,
) -> Result<Packed<'call, false>> {
    Packed::new(Argument { name, value: value.cast_mut() }, size)
}

pub unsafe fn packed_output<'call>(
    start: Argument<*mut c_void>,
    size: Argument<impl Into<i64>>,
) -> Result<Packed<'call, true>> {
    Packed::new(start, size)
}

pub fn attached_buffer(
    buffer: Argument<*mut c_void>,
    size: Argument<impl Into<i64>>,
) -> Result<Room> {
    let name = size.name;
    if buffer.value == MPI_BUFFER_AUTOMATIC {
        // The standard has the size ignored.
        return Ok(Room { address: 0, size: None });
    }
    let size = value::length(size)?;
    if buffer.value.is_null() && size > 0 {
        return Err(not_memory(buffer, name, size));
    }
    Ok(Room { address: buffer.value.expose_provenance(), size: Some(size) })
}
