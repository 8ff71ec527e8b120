//! Neighbourhood collectives. A `v` or `w` call differs only in how it lists its blocks.

use runnel::collective::{Collective, Neighborhood};
use runnel::comm::Neighbors;
use runnel::datatype::Buffer;
use runnel::error;
use runnel::error::Result;

use super::collective::forms;
use crate::arguments::collective::{Blocks, Data};
use crate::arguments::object::Comm;

forms! {
    allgather(send: Data, receive: impl Blocks)
        => neighbor_allgather, ineighbor_allgather, neighbor_allgather_init;
    alltoall(send: impl Blocks, receive: impl Blocks)
        => neighbor_alltoall, ineighbor_alltoall, neighbor_alltoall_init;
}

pub fn allgather(send: Data, receive: impl Blocks, comm: Comm) -> Result<Collective> {
    // A rank that sends to nobody needs no buffer.
    exchange(|count| Ok(vec![send.adjacent(u32::from(count > 0))?; count]), receive, comm)
}

pub fn alltoall(send: impl Blocks, receive: impl Blocks, comm: Comm) -> Result<Collective> {
    exchange(|count| send.list(count), receive, comm)
}

fn exchange(
    send: impl FnOnce(usize) -> Result<Vec<Buffer>>,
    receive: impl Blocks,
    comm: Comm,
) -> Result<Collective> {
    let handle = comm.handle;
    let Neighbors { sources, destinations, is_cartesian } = comm
        .neighbors()
        .ok_or_else(|| error!(Topology, "comm is {handle}, which has no topology"))?;
    let (send, receive) = (send(destinations.len())?, receive.list(sources.len())?);
    Ok(Collective::Neighborhood(Neighborhood {
        sends: destinations.into_iter().zip(send).collect(),
        receives: sources.into_iter().zip(receive).collect(),
        is_cartesian,
    }))
}
