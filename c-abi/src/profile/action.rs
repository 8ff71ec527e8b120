//! What a call moves, read from its arguments.

use std::ffi::c_int;

use runnel::collective::{Collective, Operands};
use runnel::datatype::Buffer;
use runnel::envelope::{Rank, Root, StreamIndex};

use super::report::{Mailbox, Sender, Target};
use crate::abi::{MPI_Count, MPI_Datatype, MPI_NO_OP, MPI_PROC_NULL};
use crate::arguments::datatype::committed_datatype;
use crate::arguments::object::Comm;
use crate::arguments::{Argument, envelope};
use crate::calls::collective::is_root;
use crate::observe::{Given, Meaning, Observed};

#[derive(Clone, Copy, Default)]
pub struct Action {
    pub sent: u64,
    /// Unless a status will tell.
    pub received: u64,
    pub send: Option<(Mailbox, Sender, Target)>,
    /// With the sender, unless there is a wildcard.
    pub receive: Option<(Mailbox, Option<Sender>)>,
}

impl Action {
    /// Nothing for a call with a bad argument.
    pub fn of(observed: &Observed, comm: Option<Comm>) -> Self {
        let given = observed.given;
        let action = match (observed.chapter, comm) {
            ("window", _) => one_sided(given),
            ("file", _) => Some(file_access(given)),
            ("probe", _) if !given.has(Meaning::message_out) => None,
            (_, Some(comm)) if given.has(Meaning::destination) || given.has(Meaning::source) => {
                messages(observed, comm)
            }
            (_, Some(comm)) => observed.collective().map(|it| collective(&it, comm)),
            _ => None,
        };
        action.unwrap_or_default()
    }

    fn moving(sent: u64, received: u64) -> Self {
        Self { sent, received, ..Self::default() }
    }
}

/// The bytes of data in a buffer.
fn size<P>(
    (_, count, datatype): (Argument<P>, Argument<impl Into<i64>>, Argument<MPI_Datatype>),
) -> Option<u64> {
    match u64::try_from(count.value.into()).ok()? {
        0 => Some(0),
        count => Some(count.saturating_mul(element_size(datatype)?)),
    }
}

fn element_size(datatype: Argument<MPI_Datatype>) -> Option<u64> {
    // SAFETY: the program keeps the datatype during its call.
    Some(unsafe { committed_datatype(datatype) }.ok()?.size() as u64)
}

fn partitioned_size<P>(
    (base, partitions, count, datatype): (
        Argument<P>,
        Argument<c_int>,
        Argument<MPI_Count>,
        Argument<MPI_Datatype>,
    ),
) -> Option<u64> {
    Some(size((base, count, datatype))?.saturating_mul(partitions.value.try_into().ok()?))
}

fn messages(observed: &Observed, comm: Comm) -> Option<Action> {
    let (given, own) = (observed.given, observed.own_index(&comm)?);
    let is_partitioned = observed.chapter == "partitioned";
    let mut action = Action::default();
    if let Some(dest) = given.destination() {
        let dest = envelope::destination(dest, &comm).ok()?;
        let index = |index| envelope::destination_stream_index(index, &comm, &dest).ok();
        let to = given.destination_stream_index().map_or(Some(StreamIndex::FIRST), index)?;
        if let Some(target) = dest.indexed(envelope::send_tag(given.send_tag()?).ok()?, own, to) {
            action.sent = (given.send_buffer().and_then(size))
                .or_else(|| size(given.in_out_buffer()?))
                .or_else(|| partitioned_size(given.partitioned_send_buffer()?))?;
            let (process, context) = comm.peer_context(target.rank, to);
            let mailbox = Mailbox { process: process.0, context: context.0 };
            let (rank, tag) = (target.rank.0, target.tag.0);
            let sender = Sender { rank: comm.rank().0, index: own.0, tag };
            action.send = (!is_partitioned).then_some((mailbox, sender, Target { rank, tag }));
        }
    }
    if let Some(source) = given.source() {
        let source = envelope::source(source, &comm).ok()?;
        let index = |index| envelope::source_stream_index(index, &comm, &source).ok();
        let from = given.source_stream_index().map_or(Some(Some(StreamIndex::FIRST)), index)?;
        let tag = envelope::receive_tag(given.receive_tag()?).ok()?;
        let Some(source) = source.indexed(tag, from, own) else { return Some(action) };
        if is_partitioned {
            action.received = partitioned_size(given.partitioned_receive_buffer()?)?;
            return Some(action);
        }
        let room =
            given.receive_buffer().or_else(|| given.in_out_buffer()).map_or(Some(0), size)?;
        action.received = if observed.is_enqueued { room } else { 0 };
        let mailbox = Mailbox { process: comm.process().0, context: comm.own_context(own).0 };
        let sender = || Some(Sender { rank: source.rank?.0, index: from?.0, tag: tag?.0 });
        action.receive = Some((mailbox, sender()));
    }
    Some(action)
}

/// What the rank gives and what it gets, whichever way the algorithm takes it.
fn collective(collective: &Collective, comm: Comm) -> Action {
    use Collective::*;
    let total = |blocks: &[Buffer]| blocks.iter().map(Buffer::size).sum::<usize>();
    let given = |buffer: &Option<Buffer>, in_place| buffer.map_or(in_place, |it| it.size());
    let real = |blocks: &[(Option<Rank>, Buffer)]| {
        blocks.iter().filter(|(rank, _)| rank.is_some()).map(|(_, block)| block.size()).sum()
    };
    let (rank, ranks) = (comm.rank().index(), comm.size() as usize);
    let reduced = |Operands { send, receive, .. }: &Operands| given(send, receive.size());
    let (sent, received) = match collective {
        Bystander | Barrier => (0, 0),
        Broadcast { buffer, root } if is_root(*root, comm) => (buffer.size(), 0),
        Broadcast { buffer, .. } => (0, buffer.size()),
        Gather { send, receive, .. } => (given(send, receive.size() / ranks), receive.size()),
        Allgather { send, receive } => (given(send, receive.size() / ranks), receive.size()),
        Gatherv { send, receive, .. } | Allgatherv { send, receive } => {
            (given(send, own_block(receive, comm)), total(receive))
        }
        Scatter { send, receive, .. } => (send.size(), given(receive, send.size() / ranks)),
        Scatterv { send, receive, .. } => (total(send), given(receive, own_block(send, comm))),
        Alltoall { send, receive } => (given(send, receive.size()), receive.size()),
        Alltoallv { send, receive } => (total(send.as_ref().unwrap_or(receive)), total(receive)),
        Reduce { operands, .. } | Allreduce(operands) | Scan(operands) | Exscan(operands) => {
            (reduced(operands), operands.receive.size())
        }
        ReduceScatterBlock(operands) => (reduced(operands), reduced(operands) / ranks),
        ReduceScatter { operands, sizes } => (reduced(operands), sizes[rank]),
        Neighborhood(neighborhood) => (real(&neighborhood.sends), real(&neighborhood.receives)),
    };
    // The root of an inter-communicator has no block of its own.
    match collective {
        Gather { root: Root::ThisProcess, .. } | Reduce { root: Root::ThisProcess, .. } => {
            Action::moving(0, received as u64)
        }
        Scatter { root: Root::ThisProcess, .. } => Action::moving(sent as u64, 0),
        _ => Action::moving(sent as u64, received as u64),
    }
}

fn own_block(blocks: &[Buffer], comm: Comm) -> usize {
    let own = blocks.get(comm.rank().index()).filter(|_| comm.remote_size().is_none());
    own.map_or(0, Buffer::size)
}

fn one_sided(given: Given) -> Option<Action> {
    let writes = given.update().is_none_or(|op| op.value != MPI_NO_OP);
    let (target, sent, received) = if let Some((target, ..)) = given.target_buffer() {
        let origin = given.send_buffer().or_else(|| given.operand()).filter(|_| writes);
        let result = given.receive_buffer().or_else(|| given.fetched());
        (target, origin.map_or(Some(0), size)?, result.map_or(Some(0), size)?)
    } else if let Some((_, _, datatype, target, _)) = given.fetch_operands() {
        (target, u64::from(writes) * element_size(datatype)?, element_size(datatype)?)
    } else {
        let (_, _, _, datatype, target, _) = given.swap_operands()?;
        (target, 2 * element_size(datatype)?, element_size(datatype)?)
    };
    (target.value != MPI_PROC_NULL).then(|| Action::moving(sent, received))
}

fn file_access(given: Given) -> Action {
    fn without_offset<O, B, C, D>((_, base, count, datatype): (O, B, C, D)) -> (B, C, D) {
        (base, count, datatype)
    }
    let written = (given.write_at().map(without_offset))
        .or_else(|| given.write_individual())
        .or_else(|| given.write_shared());
    let read = (given.read_at().map(without_offset))
        .or_else(|| given.read_individual())
        .or_else(|| given.read_shared());
    Action::moving(written.and_then(size).unwrap_or(0), read.and_then(size).unwrap_or(0))
}
