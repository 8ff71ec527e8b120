//! The constructors of subarrays and distributed arrays.

use std::ffi::c_int;

use runnel::datatype::{Order, Slice};
use runnel::error;
use runnel::error::{Call, ErrorClass, Result};

use super::constructors::{NewType, publish, read_unsigned};
use crate::abi::*;
use crate::arguments::array::Array;
use crate::arguments::datatype::{Distributions, TypeObject};
use crate::objects::datatype::{Contents, ProcessInGrid, distributed_dimensions};

/// As in MPICH, `ndims`, sizes and subsizes may be 0: an array may be a scalar, and a share empty.
pub fn type_create_subarray<T: Copy + Into<i64>>(
    call: &Call,
    count: usize,
    sizes: Array<T>,
    lengths: Array<T>,
    starts: Array<T>,
    (order, order_constant): (Order, c_int),
    old: TypeObject,
    new: NewType,
) -> Result<()> {
    let sizes = read_sizes(sizes, count)?;
    let (lengths, starts) = (read_sizes(lengths, count)?, read_sizes(starts, count)?);
    let slice = |index: usize| {
        let (size, start, length) = (sizes[index], starts[index], lengths[index]);
        if start + length > size {
            return Err(error!(
                Argument,
                "array_of_starts[{index}] is {start} and array_of_subsizes[{index}] is {length}, \
                 but array_of_sizes[{index}] is {size}"
            ));
        }
        Ok(Slice { size, start, length })
    };
    let datatype = old.subarray(&(0..count).map(slice).collect::<Result<Vec<_>>>()?, order)?;
    let contents = Contents::of(call, MPI_COMBINER_SUBARRAY).integers(&[count as c_int]);
    let contents = contents.lengths(&sizes).lengths(&lengths).lengths(&starts);
    publish(datatype, contents.integers(&[order_constant]).datatypes(&[old.handle]), new)
}

pub fn type_create_darray(
    call: &Call,
    ProcessInGrid { size, rank }: ProcessInGrid,
    count: usize,
    sizes: Array<impl Copy + Into<i64>>,
    Distributions { kinds, blocks, processes }: Distributions,
    (order, order_constant): (Order, c_int),
    old: TypeObject,
    new: NewType,
) -> Result<()> {
    let sizes = read_sizes(sizes, count)?;
    let (kinds, blocks, grid) = (kinds.read(count)?, blocks.read(count)?, processes.read(count)?);
    let multiply = |product: c_int, &factor: &c_int| product.checked_mul(factor).filter(|&n| n > 0);
    if grid.iter().try_fold(1, multiply) != Some(size) {
        return Err(error!(Argument, "array_of_psizes is {grid:?}, but size is {size}"));
    }
    let dimensions =
        distributed_dimensions(ProcessInGrid { size, rank }, &sizes, &kinds, &blocks, &grid)?;
    let datatype = old.distributed_array(&dimensions, order)?;
    let contents = Contents::of(call, MPI_COMBINER_DARRAY).integers(&[size, rank, count as c_int]);
    let contents = contents.lengths(&sizes).integers(&kinds).integers(&blocks).integers(&grid);
    publish(datatype, contents.integers(&[order_constant]).datatypes(&[old.handle]), new)
}

fn read_sizes(sizes: Array<impl Copy + Into<i64>>, count: usize) -> Result<Vec<usize>> {
    read_unsigned(sizes, count, ErrorClass::Argument)
}
