//! The collectives that only move data.

use runnel::collective::Collective;
use runnel::datatype::Buffer;
use runnel::envelope::Root;
use runnel::error;
use runnel::error::Result;

use super::{is_intra, is_root, own_block, require_distinct, unless_in_place};
use crate::arguments::collective::{Blocks, Data, block_of};
use crate::arguments::object::Comm;

pub fn barrier(_: Comm) -> Result<Collective> {
    Ok(Collective::Barrier)
}

#[inline(always)]
pub fn broadcast(data: Data, root: Root, _: Comm) -> Result<Collective> {
    let buffer = if matches!(root, Root::NoProcess) { Buffer::EMPTY } else { data.buffer()? };
    Ok(Collective::Broadcast { buffer, root })
}

pub fn gather(send: Data, receive: Data, root: Root, comm: Comm) -> Result<Collective> {
    let (send, receive) = (own_block(send, root, comm)?, adjacent_at_root(receive, root, comm)?);
    check_copy(send, own_adjacent(receive, comm).filter(|_| is_root(root, comm)))?;
    Ok(Collective::Gather { send, receive, root })
}

pub fn gatherv(send: Data, receive: impl Blocks, root: Root, comm: Comm) -> Result<Collective> {
    let (send, receive) = (own_block(send, root, comm)?, listed_at_root(receive, root, comm)?);
    check_copy(send, own_listed(&receive, comm))?;
    Ok(Collective::Gatherv { send, receive, root })
}

pub fn scatter(send: Data, receive: Data, root: Root, comm: Comm) -> Result<Collective> {
    let (send, receive) = (adjacent_at_root(send, root, comm)?, own_block(receive, root, comm)?);
    check_copy(own_adjacent(send, comm).filter(|_| is_root(root, comm)), receive)?;
    Ok(Collective::Scatter { send, receive, root })
}

pub fn scatterv(send: impl Blocks, receive: Data, root: Root, comm: Comm) -> Result<Collective> {
    let (send, receive) = (listed_at_root(send, root, comm)?, own_block(receive, root, comm)?);
    check_copy(own_listed(&send, comm), receive)?;
    Ok(Collective::Scatterv { send, receive, root })
}

pub fn allgather(send: Data, receive: Data, comm: Comm) -> Result<Collective> {
    let (send, receive) = (unless_in_place(send, comm)?, receive.adjacent(comm.peer_count())?);
    check_copy(send, own_adjacent(receive, comm))?;
    Ok(Collective::Allgather { send, receive })
}

pub fn allgatherv(send: Data, receive: impl Blocks, comm: Comm) -> Result<Collective> {
    let (send, receive) = (unless_in_place(send, comm)?, listed(receive, comm)?);
    check_copy(send, own_listed(&receive, comm))?;
    Ok(Collective::Allgatherv { send, receive })
}

#[inline(always)]
pub fn alltoall(send: Data, receive: Data, comm: Comm) -> Result<Collective> {
    let is_in_place = send.is_in_place() && is_intra(comm);
    let send = (!is_in_place).then(|| send.adjacent(comm.peer_count())).transpose()?;
    let receive = receive.adjacent(comm.peer_count())?;
    check_copy(send.and_then(|send| own_adjacent(send, comm)), own_adjacent(receive, comm))?;
    Ok(Collective::Alltoall { send, receive })
}

pub fn alltoallv(send: impl Blocks, receive: impl Blocks, comm: Comm) -> Result<Collective> {
    let is_in_place = send.is_in_place() && is_intra(comm);
    let send = (!is_in_place).then(|| listed(send, comm)).transpose()?;
    let receive = listed(receive, comm)?;
    check_copy(send.as_ref().and_then(|send| own_listed(send, comm)), own_listed(&receive, comm))?;
    Ok(Collective::Alltoallv { send, receive })
}

fn adjacent_at_root(data: Data, root: Root, comm: Comm) -> Result<Buffer> {
    if is_root(root, comm) { data.adjacent(comm.peer_count()) } else { Ok(Buffer::EMPTY) }
}

fn listed(blocks: impl Blocks, comm: Comm) -> Result<Vec<Buffer>> {
    blocks.list(comm.peer_count() as usize)
}

fn listed_at_root(blocks: impl Blocks, root: Root, comm: Comm) -> Result<Vec<Buffer>> {
    if is_root(root, comm) { listed(blocks, comm) } else { Ok(Vec::new()) }
}

#[inline(always)]
fn own_adjacent(all: Buffer, comm: Comm) -> Option<Buffer> {
    is_intra(comm).then(|| block_of(all, comm.size() as usize, comm.rank().index()))
}

fn own_listed(blocks: &[Buffer], comm: Comm) -> Option<Buffer> {
    blocks.get(comm.rank().index()).copied().filter(|_| is_intra(comm))
}

/// Checks the block that a rank sends to itself, if it does.
#[inline(always)]
fn check_copy(send: Option<Buffer>, receive: Option<Buffer>) -> Result<()> {
    let (Some(send), Some(receive)) = (send, receive) else { return Ok(()) };
    let (size, room) = (send.size(), receive.size());
    if size > room {
        return Err(error!(
            Truncate,
            "sendcount makes {size} bytes, but recvcount has room for {room}"
        ));
    }
    require_distinct(send, receive)
}
