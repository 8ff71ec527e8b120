//! Collective communication. One function checks a collective's arguments and describes it, and
//! [`forms`] makes the three calls from that.

pub mod movement;
pub mod reduction;

use runnel::datatype::Buffer;
use runnel::envelope::Root;
use runnel::error;
use runnel::error::Result;

use crate::arguments::collective::{Blocks, Data, Integer, Reducing, ReducingVector};
use crate::arguments::object::Comm;

/// For each `describe(arguments) => blocking, nonblocking, persistent;`, defines those three calls.
/// `describe` also takes the communicator.
macro_rules! forms {
    ($(
        $($describe:ident)::+($($argument:ident: $type:ty),*)
            => $blocking:ident, $nonblocking:ident, $persistent:ident;
    )*) => {
        use runnel::envelope::StreamIndex;
        use runnel::error::Call;

        use $crate::abi::MPI_Request;
        use $crate::arguments::pointer::Out;
        use $crate::calls::enqueue::{self, Form};
        use $crate::errors::Failure;
        use $crate::objects::info::Info;
        use $crate::objects::request;

        $(
            #[inline(always)]
            pub fn $blocking(
                call: &'static Call,
                $($argument: $type,)*
                comm: Comm,
            ) -> Result<(), Failure> {
                let collective = $($describe)::+($($argument,)* comm)?;
                if let Some(queue) = comm.implicit_queue(StreamIndex::FIRST) {
                    return Ok(enqueue::collective(call, queue, collective, comm, Form::WITHOUT_STATUS)?);
                }
                Ok(comm.run_collective(call, collective, comm.label())?)
            }

            pub fn $nonblocking(
                call: &'static Call,
                $($argument: $type,)*
                comm: Comm,
                out: Out<MPI_Request>,
            ) -> Result<()> {
                let collective = $($describe)::+($($argument,)* comm)?;
                if let Some(queue) = comm.implicit_queue(StreamIndex::FIRST) {
                    return enqueue::collective(call, queue, collective, comm, Form::Nonblocking(out));
                }
                out.set(request::handle(comm.start_collective(call, collective, comm.label())?));
                Ok(())
            }

            pub fn $persistent(
                call: &'static Call,
                $($argument: $type,)*
                comm: Comm,
                _hints: Option<&Info>,
                out: Out<MPI_Request>,
            ) -> Result<()> {
                let collective = $($describe)::+($($argument,)* comm)?;
                if let Some(queue) = comm.implicit_queue(StreamIndex::FIRST) {
                    return enqueue::collective(call, queue, collective, comm, Form::Persistent(out));
                }
                out.set(request::handle(comm.prepare_collective(call, collective, comm.label())?));
                Ok(())
            }
        )*
    };
}

pub(super) use forms;

forms! {
    movement::barrier() => barrier, ibarrier, barrier_init;
    movement::broadcast(data: Data, root: Root) => bcast, ibcast, bcast_init;
    movement::gather(send: Data, receive: Data, root: Root) => gather, igather, gather_init;
    movement::gatherv(send: Data, receive: impl Blocks, root: Root)
        => gatherv, igatherv, gatherv_init;
    movement::scatter(send: Data, receive: Data, root: Root) => scatter, iscatter, scatter_init;
    movement::scatterv(send: impl Blocks, receive: Data, root: Root)
        => scatterv, iscatterv, scatterv_init;
    movement::allgather(send: Data, receive: Data) => allgather, iallgather, allgather_init;
    movement::allgatherv(send: Data, receive: impl Blocks)
        => allgatherv, iallgatherv, allgatherv_init;
    movement::alltoall(send: Data, receive: Data) => alltoall, ialltoall, alltoall_init;
    movement::alltoallv(send: impl Blocks, receive: impl Blocks)
        => alltoallv, ialltoallv, alltoallv_init;

    reduction::reduce(given: Reducing, root: Root) => reduce, ireduce, reduce_init;
    reduction::allreduce(given: Reducing) => allreduce, iallreduce, allreduce_init;
    reduction::reduce_scatter_block(given: Reducing)
        => reduce_scatter_block, ireduce_scatter_block, reduce_scatter_block_init;
    reduction::reduce_scatter(given: ReducingVector<impl Integer>)
        => reduce_scatter, ireduce_scatter, reduce_scatter_init;
    reduction::scan(given: Reducing) => scan, iscan, scan_init;
    reduction::exscan(given: Reducing) => exscan, iexscan, exscan_init;
}

#[inline(always)]
pub fn is_root(root: Root, comm: Comm) -> bool {
    match root {
        Root::Rank(rank) => is_intra(comm) && rank == comm.rank(),
        Root::ThisProcess => true,
        Root::NoProcess => false,
    }
}

/// Only an intra-communicator allows `MPI_IN_PLACE`, and has a rank send to itself.
#[inline(always)]
fn is_intra(comm: Comm) -> bool {
    comm.remote_size().is_none()
}

/// `None` for `MPI_IN_PLACE`, where that is allowed.
#[inline(always)]
fn unless_in_place(data: Data, comm: Comm) -> Result<Option<Buffer>> {
    if data.is_in_place() && is_intra(comm) { Ok(None) } else { data.buffer().map(Some) }
}

/// A rank's own block in a rooted collective. `None` if it has none, or has it in place.
fn own_block(data: Data, root: Root, comm: Comm) -> Result<Option<Buffer>> {
    match root {
        Root::Rank(_) if is_root(root, comm) => unless_in_place(data, comm),
        Root::Rank(_) => data.buffer().map(Some),
        Root::ThisProcess | Root::NoProcess => Ok(None),
    }
}

/// Different datatypes may interleave from one base, so only the plain mistake is caught.
#[inline(always)]
fn require_distinct(send: Buffer, receive: Buffer) -> Result<()> {
    let place = |buffer: Buffer| (buffer.base(), buffer.layout_address());
    if place(send) == place(receive) && send.size() > 0 && receive.size() > 0 {
        let base = send.base();
        return Err(error!(
            Buffer,
            "sendbuf is {base:p}, where recvbuf receives it; use MPI_IN_PLACE"
        ));
    }
    Ok(())
}
