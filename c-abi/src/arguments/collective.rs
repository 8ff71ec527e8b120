//! The buffers of collectives.
//!
//! The standard ignores many of these arguments: on ranks that are not the root, beside
//! `MPI_IN_PLACE`, and so on. So a conversion only records them, and a call asks for the buffers
//! that count. Each type here stands for as much memory as the standard says, for the call.

use std::ffi::c_void;
use std::marker::PhantomData;

use runnel::datatype::Buffer;
use runnel::error;
use runnel::error::{Error, Result};
use runnel::reduce::Reduction;

use super::array::{Array, array};
use super::datatype::committed_datatype;
use super::{Argument, buffer, operation, value};
use crate::abi::{MPI_Datatype, MPI_IN_PLACE, MPI_Op};

/// `sendbuf` or `recvbuf`. The library only reads the first.
pub trait Base {
    fn erased(self) -> *mut c_void;
}

impl Base for *const c_void {
    fn erased(self) -> *mut c_void {
        self.cast_mut()
    }
}

impl Base for *mut c_void {
    fn erased(self) -> *mut c_void {
        self
    }
}

fn erased(Argument { name, value }: Argument<impl Base>) -> Argument<*mut c_void> {
    Argument { name, value: value.erased() }
}

/// A count or a displacement, in either form of a call.
pub trait Integer: Into<i64> + Copy {}

impl<T: Into<i64> + Copy> Integer for T {}

/// Arguments that describe a block for each of several ranks.
pub trait Blocks {
    fn is_in_place(&self) -> bool;
    /// `count` must be what the standard says.
    fn list(&self, count: usize) -> Result<Vec<Buffer>>;
}

/// A count and a datatype, of one block or of several adjacent ones.
#[derive(Clone, Copy)]
pub struct Data<'call> {
    base: Argument<*mut c_void>,
    count: Argument<i64>,
    datatype: Argument<MPI_Datatype>,
    call: PhantomData<&'call [u8]>,
}

impl Data<'_> {
    #[inline(always)]
    pub fn buffer(&self) -> Result<Buffer> {
        // SAFETY: the type's invariant.
        unsafe { buffer::receive_buffer(self.base, self.count, self.datatype) }
    }

    /// `count` must be what the standard says.
    #[inline(always)]
    pub fn adjacent(&self, count: u32) -> Result<Buffer> {
        // SAFETY: the type's invariant.
        unsafe { buffer::blocks(self.base, self.count, self.datatype, count) }
    }
}

impl Blocks for Data<'_> {
    fn is_in_place(&self) -> bool {
        self.base.value == MPI_IN_PLACE
    }

    fn list(&self, count: usize) -> Result<Vec<Buffer>> {
        let all = self.adjacent(count as u32)?;
        Ok((0..count).map(|index| block_of(all, count, index)).collect())
    }
}

/// One of `count` adjacent blocks.
#[inline(always)]
pub fn block_of(all: Buffer, count: usize, index: usize) -> Buffer {
    if all.size() < count {
        return Buffer::EMPTY;
    }
    let size = all.size() / count;
    all.part(index * size, size)
}

#[inline(always)]
pub unsafe fn data<'call>(
    base: Argument<impl Base>,
    count: Argument<impl Integer>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Data<'call>> {
    let count = Argument { name: count.name, value: count.value.into() };
    Ok(Data { base: erased(base), count, datatype, call: PhantomData })
}

/// The blocks of a `v` or a `w` call, each with its own count and displacement.
pub struct Vector<'call, C, D> {
    base: Argument<*mut c_void>,
    counts: Array<'call, C>,
    displacements: Array<'call, D>,
    datatypes: Datatypes<'call>,
}

enum Datatypes<'call> {
    /// Displacements are in extents of it.
    One(Argument<MPI_Datatype>),
    /// Displacements are in bytes.
    Each(Array<'call, MPI_Datatype>),
}

impl<C: Integer, D: Integer> Vector<'_, C, D> {
    /// The displacement and the datatype of a block without elements are ignored.
    fn block(&self, count: C, displacement: D, datatype: Argument<MPI_Datatype>) -> Result<Buffer> {
        let count = Argument { name: self.counts.name(), value: count };
        if value::count(count)? == 0 {
            return Ok(Buffer::EMPTY);
        }
        let unit = match self.datatypes {
            // SAFETY: the type's invariant.
            Datatypes::One(_) => unsafe { committed_datatype(datatype) }?.extent() as i64,
            Datatypes::Each(_) => 1,
        };
        let (name, displacement) = (self.displacements.name(), displacement.into());
        let offset = displacement.checked_mul(unit).ok_or_else(|| {
            error!(Argument, "{name} is {displacement}, which is beyond any buffer")
        })?;
        // A null pointer may be `MPI_BOTTOM`, with the address in the displacement.
        let is_null = self.base.value.is_null() && offset < buffer::FIRST_ADDRESS as i64;
        if is_null || self.is_in_place() {
            // SAFETY: the buffer is checked, and never used.
            unsafe { buffer::receive_buffer(self.base, count, datatype) }?;
        }
        let address = self.base.value.expose_provenance().wrapping_add_signed(offset as isize);
        let base = Argument { value: std::ptr::with_exposed_provenance_mut(address), ..self.base };
        // SAFETY: the type's invariant.
        unsafe { buffer::receive_buffer(base, count, datatype) }
    }
}

impl<C: Integer, D: Integer> Blocks for Vector<'_, C, D> {
    fn is_in_place(&self) -> bool {
        self.base.value == MPI_IN_PLACE
    }

    fn list(&self, count: usize) -> Result<Vec<Buffer>> {
        let (counts, displacements) = (self.counts.read(count)?, self.displacements.read(count)?);
        let (name, datatypes) = match &self.datatypes {
            Datatypes::One(datatype) => (datatype.name, vec![datatype.value; count]),
            Datatypes::Each(datatypes) => (datatypes.name(), datatypes.read(count)?),
        };
        let block = |index: usize| {
            let datatype = Argument { name, value: datatypes[index] };
            self.block(counts[index], displacements[index], datatype).map_err(in_block(index))
        };
        (0..count).map(block).collect()
    }
}

fn in_block(index: usize) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.class(), format_args!("in block {index}, {error}"))
}

pub unsafe fn vector<'call, C, D>(
    base: Argument<impl Base>,
    counts: Argument<*const C>,
    displacements: Argument<*const D>,
    datatype: Argument<MPI_Datatype>,
) -> Result<Vector<'call, C, D>> {
    // SAFETY: the caller's promise.
    let (counts, displacements) = unsafe { (array(counts)?, array(displacements)?) };
    Ok(Vector { base: erased(base), counts, displacements, datatypes: Datatypes::One(datatype) })
}

pub unsafe fn mixture<'call, C, D>(
    base: Argument<impl Base>,
    counts: Argument<*const C>,
    displacements: Argument<*const D>,
    datatypes: Argument<*const MPI_Datatype>,
) -> Result<Vector<'call, C, D>> {
    // SAFETY: the caller's promise.
    let (counts, displacements, datatypes) =
        unsafe { (array(counts)?, array(displacements)?, array(datatypes)?) };
    Ok(Vector { base: erased(base), counts, displacements, datatypes: Datatypes::Each(datatypes) })
}

/// Two buffers of one count and datatype, and the operation.
#[derive(Clone, Copy)]
pub struct Reducing<'call> {
    pub send: Data<'call>,
    pub receive: Data<'call>,
    op: Argument<MPI_Op>,
}

impl Reducing<'_> {
    #[inline(always)]
    pub fn reduction(&self) -> Result<Reduction> {
        operation::reduction_of(self.op, self.send.datatype)
    }
}

#[inline(always)]
pub unsafe fn reduction<'call>(
    send: Argument<*const c_void>,
    receive: Argument<*mut c_void>,
    count: Argument<impl Integer>,
    datatype: Argument<MPI_Datatype>,
    op: Argument<MPI_Op>,
) -> Result<Reducing<'call>> {
    // SAFETY: the caller's promise.
    let (send, receive) =
        unsafe { (data(send, count, datatype)?, data(receive, count, datatype)?) };
    Ok(Reducing { send, receive, op })
}

/// The same, with a count for each rank.
pub struct ReducingVector<'call, C> {
    uncounted: Reducing<'call>,
    counts: Array<'call, C>,
}

impl<'call, C: Integer> ReducingVector<'call, C> {
    pub fn is_in_place(&self) -> bool {
        self.uncounted.send.is_in_place()
    }

    /// `ranks` must be the size of the local group.
    pub fn counts(&self, ranks: u32) -> Result<Vec<usize>> {
        let name = self.counts.name();
        let count =
            |(index, value)| value::count(Argument { name, value }).map_err(in_block(index));
        self.counts.read(ranks as usize)?.into_iter().enumerate().map(count).collect()
    }

    /// The buffers must have so many elements, by the standard.
    pub fn with_counts(&self, send: usize, receive: usize) -> Reducing<'call> {
        let counted = |data: Data<'call>, count| Data {
            count: Argument { value: i64::try_from(count).unwrap_or(i64::MAX), ..data.count },
            ..data
        };
        let Reducing { send: from, receive: to, op } = self.uncounted;
        Reducing { send: counted(from, send), receive: counted(to, receive), op }
    }
}

pub unsafe fn vector_reduction<'call, C>(
    send: Argument<*const c_void>,
    receive: Argument<*mut c_void>,
    counts: Argument<*const C>,
    datatype: Argument<MPI_Datatype>,
    op: Argument<MPI_Op>,
) -> Result<ReducingVector<'call, C>> {
    let none = Argument { name: counts.name, value: 0 };
    // SAFETY: the caller's promise.
    let (uncounted, counts) =
        unsafe { (reduction(send, receive, none, datatype, op)?, array(counts)?) };
    Ok(ReducingVector { uncounted, counts })
}
