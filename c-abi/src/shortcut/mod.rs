//! The common case of the calls that a message rate depends on, tried before the call itself.
//!
//! A shortcut does the whole call, or nothing: `None` sends the call the ordinary way, which alone
//! reports errors. With no way to fail or wait, a shortcut keeps its values in registers.

pub mod arguments;

use runnel::comm::Source;
use runnel::datatype::Buffer;
use runnel::envelope::{Rank, StreamIndex, Tag};
use runnel::error::Call;

use crate::abi::MPI_Request;
use crate::arguments::object::Comm;
use crate::arguments::pointer::Out;
use crate::objects::request::{self, SENT};

#[inline(always)]
pub fn send(call: &'static Call, buffer: Buffer, rank: Rank, tag: Tag, comm: Comm) -> Option<()> {
    comm.station(StreamIndex::FIRST).try_send_short(
        call,
        comm.first_destination(rank, tag)?,
        buffer,
    )
}

#[inline(always)]
pub fn isend(
    call: &'static Call,
    buffer: Buffer,
    rank: Rank,
    tag: Tag,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Option<()> {
    send(call, buffer, rank, tag, comm).map(|()| request.set(SENT))
}

#[inline(always)]
pub fn irecv(
    call: &'static Call,
    buffer: Buffer,
    rank: Option<Rank>,
    tag: Option<Tag>,
    comm: Comm,
    request: Out<MPI_Request>,
) -> Option<()> {
    comm.is_complete().then_some(())?;
    let source = Source { rank, tag, from: Some(StreamIndex::FIRST), to: StreamIndex::FIRST };
    let receive =
        comm.station(source.to).try_post(call, comm.pattern(source), buffer, comm.label());
    receive.map(|receive| request.set(request::handle(receive)))
}
