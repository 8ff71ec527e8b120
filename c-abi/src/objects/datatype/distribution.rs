//! One process's share of a distributed array, from the arguments of `MPI_Type_create_darray`.

use std::ffi::c_int;

use runnel::datatype::Distributed;
use runnel::error;
use runnel::error::Result;

use crate::abi::*;

/// One of `size` processes that share an array.
#[derive(Clone, Copy)]
pub struct ProcessInGrid {
    pub size: c_int,
    pub rank: c_int,
}

pub fn distributed_dimensions(
    ProcessInGrid { size, rank }: ProcessInGrid,
    sizes: &[usize],
    kinds: &[c_int],
    blocks: &[c_int],
    grid: &[c_int],
) -> Result<Vec<Distributed>> {
    // The grid of processes is in row-major order, whatever the order of the array.
    let mut later_processes = size;
    let dimension = |index: usize| {
        later_processes /= grid[index];
        let coordinate = (rank / later_processes % grid[index]) as usize;
        let (size, processes) = (sizes[index], grid[index] as usize);
        let block = block_of(index, kinds[index], blocks[index], size, processes)?;
        Ok(Distributed { size, block, processes, coordinate })
    };
    (0..sizes.len()).map(dimension).collect()
}

/// The block of the cyclic distribution that equals the one asked for (MPI 5.0, 5.1.4).
fn block_of(
    index: usize,
    kind: c_int,
    block: c_int,
    size: usize,
    processes: usize,
) -> Result<usize> {
    let share = size.div_ceil(processes).max(1);
    match (kind, block) {
        (MPI_DISTRIBUTE_NONE, _) => Ok(size.max(1)),
        (MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_DFLT_DARG) => Ok(share),
        (MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG) => Ok(1),
        (MPI_DISTRIBUTE_BLOCK | MPI_DISTRIBUTE_CYCLIC, ..=0) => {
            Err(error!(Argument, "array_of_dargs[{index}] is {block}, which is not positive"))
        }
        (MPI_DISTRIBUTE_BLOCK, _) if (block as usize) < share => Err(error!(
            Argument,
            "array_of_dargs[{index}] is {block}, so {processes} blocks do not cover {size} elements"
        )),
        (MPI_DISTRIBUTE_BLOCK | MPI_DISTRIBUTE_CYCLIC, _) => Ok(block as usize),
        _ => {
            Err(error!(Argument, "array_of_distribs[{index}] is {kind}, which is no distribution"))
        }
    }
}
