//! Virtual topologies. Ranks are never reordered, whatever the program allows.

mod cartesian;
mod graph;

use std::ffi::c_int;

pub use cartesian::*;
pub use graph::*;
use runnel::comm::topology::Topology;
use runnel::error::{Call, Result};

use crate::abi::{MPI_CART, MPI_Comm, MPI_DIST_GRAPH, MPI_GRAPH, MPI_UNDEFINED};
use crate::arguments::array::MutableArray;
use crate::arguments::object::{Comm, Intracomm};
use crate::arguments::pointer::Out;

pub fn topo_test(comm: Comm, kind: Out<c_int>) -> Result<()> {
    kind.set(match comm.topology() {
        None => MPI_UNDEFINED,
        Some(Topology::Cartesian(_)) => MPI_CART,
        Some(Topology::Graph(_)) => MPI_GRAPH,
        Some(Topology::DistributedGraph(_)) => MPI_DIST_GRAPH,
    });
    Ok(())
}

pub fn create(
    call: &'static Call,
    Intracomm(comm): Intracomm,
    topology: Topology,
    _reorder: bool,
    created: Out<MPI_Comm>,
) -> Result<()> {
    created.set(comm.offspring().adopt(comm.with_topology(call, topology)?)?);
    Ok(())
}

pub fn map(Intracomm(comm): Intracomm, topology: Topology, mapped: Out<c_int>) -> Result<()> {
    mapped.set_count(topology.has_room_for(comm.rank()).then_some(comm.rank().index()));
    Ok(())
}

/// Writes as many of the numbers as there is room for.
fn write(
    array: MutableArray<c_int>,
    room: usize,
    numbers: impl Iterator<Item = u32>,
) -> Result<()> {
    array.write(&Vec::from_iter(numbers.take(room).map(u32::cast_signed)))
}
