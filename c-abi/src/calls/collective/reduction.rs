//! The collectives that combine data.

use runnel::collective::{Collective, Operands};
use runnel::datatype::Buffer;
use runnel::envelope::{Rank, Root};
use runnel::error;
use runnel::error::Result;

use super::{is_intra, is_root, own_block, require_distinct, unless_in_place};
use crate::arguments::collective::{Blocks, Integer, Reducing, ReducingVector};
use crate::arguments::object::Comm;

pub fn reduce(given: Reducing, root: Root, comm: Comm) -> Result<Collective> {
    if matches!(root, Root::NoProcess) {
        return Ok(Collective::Bystander);
    }
    let send = own_block(given.send, root, comm)?;
    let receive = if is_root(root, comm) { given.receive.buffer()? } else { Buffer::EMPTY };
    Ok(Collective::Reduce { operands: operands(given, send, receive)?, root })
}

#[inline(always)]
pub fn allreduce(given: Reducing, comm: Comm) -> Result<Collective> {
    whole_operands(given, comm).map(Collective::Allreduce)
}

pub fn reduce_scatter_block(given: Reducing, comm: Comm) -> Result<Collective> {
    let (send, receive) = if given.send.is_in_place() && is_intra(comm) {
        (None, given.receive.adjacent(comm.size())?)
    } else {
        (Some(given.send.adjacent(comm.size())?), given.receive.buffer()?)
    };
    operands(given, send, receive).map(Collective::ReduceScatterBlock)
}

pub fn reduce_scatter(given: ReducingVector<impl Integer>, comm: Comm) -> Result<Collective> {
    let counts = given.counts(comm.size())?;
    let total = counts.iter().fold(0, |total: usize, &count| total.saturating_add(count));
    let own = if given.is_in_place() { total } else { counts[comm.rank().index()] };
    let operands = whole_operands(given.with_counts(total, own), comm)?;
    let sizes = counts.iter().map(|count| count * operands.reduction.element_size()).collect();
    Ok(Collective::ReduceScatter { operands, sizes })
}

pub fn scan(given: Reducing, comm: Comm) -> Result<Collective> {
    require_intra(comm)?;
    whole_operands(given, comm).map(Collective::Scan)
}

/// Rank 0 has no result, so its `recvbuf` counts only if it holds the operand.
pub fn exscan(given: Reducing, comm: Comm) -> Result<Collective> {
    require_intra(comm)?;
    let operands = if comm.rank() == Rank(0) && !given.send.is_in_place() {
        operands(given, Some(given.send.buffer()?), Buffer::EMPTY)
    } else {
        whole_operands(given, comm)
    };
    operands.map(Collective::Exscan)
}

#[inline(always)]
fn whole_operands(given: Reducing, comm: Comm) -> Result<Operands> {
    operands(given, unless_in_place(given.send, comm)?, given.receive.buffer()?)
}

#[inline(always)]
fn operands(given: Reducing, send: Option<Buffer>, receive: Buffer) -> Result<Operands> {
    require_distinct(send.unwrap_or(Buffer::EMPTY), receive)?;
    Ok(Operands { send, receive, reduction: given.reduction()? })
}

fn require_intra(comm: Comm) -> Result<()> {
    let handle = comm.handle;
    if is_intra(comm) {
        return Ok(());
    }
    Err(error!(Communicator, "comm is {handle}, an inter-communicator, which has no scans"))
}
