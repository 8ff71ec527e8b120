//! Sizes, bounds, segments and names of datatypes, and the counts in a status.

use std::ptr;

use runnel::datatype::{Datatype, Segment};
use runnel::error;
use runnel::error::Result;

use crate::abi::{MPI_Datatype, MPI_Status, MPIX_Iov};
use crate::arguments::array::MutableArray;
use crate::arguments::datatype::TypeObject;
use crate::arguments::pointer::{Count, Out};
use crate::arguments::text::MeasuredTextOut;
use crate::calls::name::shortened;
use crate::handle::Handle;

pub fn get_count(status: MPI_Status, datatype: &Datatype, count: Out<impl Count>) -> Result<()> {
    let bytes = status.bytes() as usize;
    count.set_count(bytes.is_multiple_of(datatype.size()).then(|| bytes / datatype.size().max(1)));
    Ok(())
}

pub fn get_elements(status: MPI_Status, datatype: &Datatype, count: Out<impl Count>) -> Result<()> {
    count.set_count(datatype.basic_elements(status.bytes() as usize));
    Ok(())
}

pub fn status_set_elements(
    status: &mut MPI_Status,
    datatype: &Datatype,
    count: usize,
) -> Result<()> {
    let bytes =
        datatype.bytes_of_basic_elements(count).filter(|&bytes| bytes <= MPI_Status::MOST_BYTES);
    let bytes = bytes
        .ok_or_else(|| error!(Count, "count is {count}, which is more than a status can hold"))?;
    status.set_bytes(bytes as u64);
    Ok(())
}

pub fn type_size(datatype: &Datatype, size: Out<impl Count>) -> Result<()> {
    size.set_count(Some(datatype.size()));
    Ok(())
}

pub fn type_get_extent(datatype: &Datatype, lower_bound: Out<i64>, extent: Out<i64>) -> Result<()> {
    type_lb(datatype, lower_bound)?;
    type_extent(datatype, extent)
}

pub fn type_extent(datatype: &Datatype, extent: Out<i64>) -> Result<()> {
    extent.set(datatype.extent() as i64);
    Ok(())
}

pub fn type_lb(datatype: &Datatype, lower_bound: Out<i64>) -> Result<()> {
    lower_bound.set(datatype.lower_bound() as i64);
    Ok(())
}

pub fn type_ub(datatype: &Datatype, upper_bound: Out<i64>) -> Result<()> {
    upper_bound.set(datatype.upper_bound() as i64);
    Ok(())
}

pub fn type_get_true_extent(
    datatype: &Datatype,
    lower_bound: Out<i64>,
    extent: Out<i64>,
) -> Result<()> {
    lower_bound.set(datatype.true_bounds().start as i64);
    extent.set_count(Some(datatype.true_bounds().len()));
    Ok(())
}

pub fn type_iov_len(
    datatype: &Datatype,
    limit: usize,
    count: Out<i64>,
    bytes: Out<i64>,
) -> Result<()> {
    let within = datatype.segments_within(limit);
    count.set_count(Some(within.0));
    bytes.set_count(Some(within.1));
    Ok(())
}

/// As in MPICH, an `iov_base` is a displacement, to which the program adds its buffer's address.
pub fn type_iov(
    datatype: &Datatype,
    first: usize,
    vectors: MutableArray<MPIX_Iov>,
    room: usize,
    count: Out<i64>,
) -> Result<()> {
    let mut found = Vec::new();
    datatype.for_each_segment(first, room, |Segment { displacement, length }| {
        let iov_base = ptr::with_exposed_provenance_mut(displacement.cast_unsigned());
        found.push(MPIX_Iov { iov_base, iov_len: length as i64 });
    });
    vectors.write(&found)?;
    count.set_count(Some(found.len()));
    Ok(())
}

pub fn type_set_name(datatype: TypeObject, name: &[u8]) -> Result<()> {
    *datatype.annotations().name.lock() = Some(shortened(name));
    Ok(())
}

/// Since MPI 4.1, the null handle has a name too.
pub fn type_get_name(datatype: Option<TypeObject>, name: MeasuredTextOut) -> Result<()> {
    let given = datatype.and_then(|datatype| datatype.annotations().name.lock().clone());
    let default = datatype.map_or(MPI_Datatype::NULL, |datatype| datatype.handle).name();
    name.set(given.as_deref().unwrap_or(default.unwrap_or_default().as_bytes()));
    Ok(())
}
