//! The common case of the calls that message rates and latencies depend on, tried before the call.
//!
//! A shortcut does the whole call, or nothing: `None` sends the call the ordinary way, which alone
//! reports bad arguments. With so little that can happen, a shortcut keeps its values in registers.

pub mod arguments;

use arguments::Reducing;
use runnel::comm::{DirectPeer, Source};
use runnel::datatype::Buffer;
use runnel::envelope::{Rank, StreamIndex, Tag};
use runnel::error::{Call, Result};

use crate::abi::MPI_Request;
use crate::arguments::object::Comm;
use crate::arguments::pointer::Out;
use crate::objects::request::{self, SENT};

/// `None` if nothing has been done. Only a collective can fail, when its members disagree.
pub type Outcome = Option<Result<()>>;

#[inline(always)]
pub fn send(
    call: &'static Call,
    buffer: Buffer,
    peer: DirectPeer,
    tag: Tag,
    comm: Comm,
) -> Outcome {
    let to = comm.direct_destination(peer, tag);
    comm.station(StreamIndex::FIRST).try_send_short(call, to, buffer).map(Ok)
}

#[inline(always)]
pub fn isend(
    call: &'static Call,
    buffer: Buffer,
    peer: DirectPeer,
    tag: Tag,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    send(call, buffer, peer, tag, comm).inspect(|_| request.set(SENT))
}

#[inline(always)]
pub fn irecv(
    call: &'static Call,
    buffer: Buffer,
    rank: Rank,
    tag: Option<Tag>,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Outcome {
    let source =
        Source { rank: Some(rank), tag, from: Some(StreamIndex::FIRST), to: StreamIndex::FIRST };
    let receive =
        comm.station(source.to).try_post(call, comm.pattern(source), buffer, comm.label())?;
    request.set(request::handle(receive));
    Some(Ok(()))
}

#[inline(always)]
pub fn barrier(call: &'static Call, comm: Comm) -> Outcome {
    comm.try_barrier(call, comm.label())
}

#[inline(always)]
pub fn allreduce(call: &'static Call, given: Reducing, comm: Comm) -> Outcome {
    comm.try_allreduce(call, given.own, given.result, given.reduction, comm.label())
}
