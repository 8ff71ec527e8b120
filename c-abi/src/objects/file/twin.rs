//! A datatype as it would be where the predefined ones have other sizes.
//!
//! The standard defines that by making the same calls again there (MPI 5.0, 15.5.1). So strides and
//! displacements that count elements scale, and those that count bytes do not.

use std::collections::HashMap;
use std::ffi::c_int;
use std::iter;
use std::sync::Arc;

use runnel::datatype::{Block, Datatype, Order, Slice, Unit};
use runnel::error::Result;

use crate::abi::*;
use crate::arguments::Argument;
use crate::arguments::datatype::{TypeObject, type_object};
use crate::objects::datatype::{Contents, ProcessInGrid, distributed_dimensions};

/// Each predefined datatype becomes one basic element of the size that `size_of` gives.
pub fn twin(
    datatype: TypeObject,
    size_of: impl Fn(TypeObject) -> Result<u8>,
) -> Result<Arc<Datatype>> {
    // A loop, since datatypes may be nested more deeply than the stack allows.
    let (mut twins, mut pending) = (HashMap::<_, Arc<Datatype>>::new(), vec![datatype]);
    while let Some(&next) = pending.last() {
        let (contents, waiting) = (next.contents(), pending.len());
        if twins.contains_key(&next.handle) {
            pending.pop();
            continue;
        }
        let olds = contents.datatypes.iter().map(|old| old.handle());
        for value in olds.clone().filter(|old| !twins.contains_key(old)) {
            // SAFETY: the datatype keeps those that it was made from.
            pending.push(unsafe { type_object(Argument { name: "oldtype", value }) }?);
        }
        if pending.len() == waiting {
            let made = match next.size() {
                _ if !contents.is_predefined() => {
                    construct(contents, &Vec::from_iter(olds.map(|old| &*twins[&old])))
                }
                0 => next.duplicate(),
                _ => Datatype::opaque(size_of(next)?),
            };
            twins.insert(next.handle, made?);
        }
    }
    Ok(Arc::clone(&twins[&datatype.handle]))
}

fn construct(contents: &Contents, olds: &[&Datatype]) -> Result<Arc<Datatype>> {
    let (combiner, numbers) = (contents.combiner, arguments(contents));
    let unit = match combiner {
        MPI_COMBINER_VECTOR | MPI_COMBINER_INDEXED | MPI_COMBINER_INDEXED_BLOCK => Unit::Extents,
        _ => Unit::Bytes,
    };
    match (combiner, &numbers[..]) {
        (MPI_COMBINER_DUP, []) => olds[0].duplicate(),
        (MPI_COMBINER_RESIZED, &[lower_bound, extent]) => olds[0].resized(lower_bound, extent),
        (MPI_COMBINER_CONTIGUOUS, &[count]) => olds[0].contiguous(count as usize),
        (MPI_COMBINER_VECTOR | MPI_COMBINER_HVECTOR, &[count, length, stride]) => {
            olds[0].vector(count as usize, length as usize, stride, unit)
        }
        (MPI_COMBINER_INDEXED | MPI_COMBINER_HINDEXED, [_, columns @ ..]) => {
            let [lengths, displacements] = split(columns);
            olds[0].indexed(blocks(lengths, displacements), unit)
        }
        (MPI_COMBINER_INDEXED_BLOCK | MPI_COMBINER_HINDEXED_BLOCK, [_, length, rest @ ..]) => {
            olds[0].indexed(blocks(iter::repeat(length), rest), unit)
        }
        (MPI_COMBINER_STRUCT, [_, columns @ ..]) => {
            let [lengths, displacements] = split(columns);
            Datatype::structure(blocks(lengths, displacements).zip(olds.iter().copied()))
        }
        (MPI_COMBINER_SUBARRAY, &[count, ref columns @ .., order]) => {
            let slice = |index| {
                let [size, length, start] = split(columns).map(|it: &[_]| it[index] as usize);
                Slice { size, start, length }
            };
            olds[0].subarray(&Vec::from_iter((0..count as usize).map(slice)), array_order(order))
        }
        (MPI_COMBINER_DARRAY, &[size, rank, _, ref columns @ .., order]) => {
            let [sizes, rest @ ..] = split::<4>(columns);
            let sizes = Vec::from_iter(sizes.iter().map(|&size| size as usize));
            let [kinds, blocks, grid] =
                rest.map(|it| Vec::from_iter(it.iter().map(|&n| n as c_int)));
            let process = ProcessInGrid { size: size as c_int, rank: rank as c_int };
            let dimensions = distributed_dimensions(process, &sizes, &kinds, &blocks, &grid)?;
            olds[0].distributed_array(&dimensions, array_order(order))
        }
        _ => unreachable!("every constructor is listed"),
    }
}

/// The constructor's numbers in the order of its parameters, whichever form it had.
fn arguments(contents: &Contents) -> Vec<isize> {
    let (before, after) = contents.integers.split_at(match contents.combiner {
        MPI_COMBINER_SUBARRAY => 1,
        MPI_COMBINER_DARRAY => 3,
        _ => 0,
    });
    let [before, after] = [before, after].map(|it| it.iter().map(|&number| number as isize));
    let [large, addresses] = [&contents.large_counts, &contents.addresses]
        .map(|it| it.iter().map(|&number| number as isize));
    before.chain(large).chain(after).chain(addresses).collect()
}

/// Into arrays of equal length.
fn split<const N: usize>(numbers: &[isize]) -> [&[isize]; N] {
    let length = numbers.len() / N;
    std::array::from_fn(|index| &numbers[index * length..][..length])
}

fn blocks<'a>(
    lengths: impl IntoIterator<Item = &'a isize>,
    displacements: &[isize],
) -> impl Iterator<Item = Block> {
    iter::zip(lengths, displacements)
        .map(|(&length, &displacement)| Block { length: length as usize, displacement })
}

fn array_order(constant: isize) -> Order {
    if constant == MPI_ORDER_C as isize { Order::C } else { Order::Fortran }
}
