//! Streams, their communicators and their tasks.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use runnel::channel::advance;
use runnel::cuda;
use runnel::error::{Call, ErrorClass, Result};
use runnel::gpu::Setup;
use runnel::stream::Stream;

use super::communicator::Duplicate;
use super::enqueue::report_unattended;
use crate::abi::{
    MPI_Comm, MPIX_ASYNC_DONE, MPIX_Async_poll_function, MPIX_STREAM_NULL, MPIX_Stream,
};
use crate::arguments::object::{Comm, invalid};
use crate::arguments::pointer::{InOut, Out};
use crate::arguments::stream::{AsyncTask, NamedStream};
use crate::lifecycle;
use crate::objects::info::Info;
use crate::objects::stream::{self, StreamUse};
use crate::objects::stream_hints::{self, Kind};

pub fn stream_create(
    call: &'static Call,
    hints: Option<&Info>,
    created: Out<MPIX_Stream>,
) -> Result<()> {
    let stream = match hints.map_or(Ok(Kind::Host), stream_hints::kind)? {
        Kind::Host => Stream::new(lifecycle::engine())?,
        Kind::Cuda { handle, enqueuing } => {
            // SAFETY: the program gave it as a stream, and enqueues nothing once that is destroyed.
            let stream = unsafe { cuda::Stream::adopt(handle) }?;
            let setup = Setup { stream, enqueuing, unattended: report_unattended };
            lifecycle::process().gpu_stream(call, setup)?
        }
    };
    created.set(stream::insert(stream)?);
    Ok(())
}

pub fn stream_free(stream: InOut<MPIX_Stream>) -> Result<()> {
    let argument = stream.argument();
    if !stream::free(argument.value) {
        return Err(invalid(
            ErrorClass::Stream,
            "an explicit stream",
            argument.name,
            argument.value,
        ));
    }
    stream.set(MPIX_STREAM_NULL);
    Ok(())
}

pub fn stream_comm_create(
    call: &'static Call,
    comm: Comm,
    stream: NamedStream,
    created: Out<MPI_Comm>,
) -> Result<()> {
    stream_comm_create_multiplex(call, comm, vec![stream], created)
}

pub fn stream_comm_create_multiplex(
    call: &'static Call,
    comm: Comm,
    streams: Vec<NamedStream>,
    created: Out<MPI_Comm>,
) -> Result<()> {
    comm.require_processes("a stream communicator")?;
    let uses = streams.iter().map(|stream| StreamUse::new(stream.handle)).collect();
    let child = comm.with_streams(streams.iter().map(|stream| stream.explicit.cloned()).collect());
    Duplicate::new(comm, child, uses).complete(call, comm, created)
}

pub fn comm_get_stream(comm: Comm, index: usize, stream: Out<MPIX_Stream>) -> Result<()> {
    stream.set(comm.streams.get(index).map_or(MPIX_STREAM_NULL, StreamUse::handle));
    Ok(())
}

pub fn stream_progress(call: &'static Call, stream: NamedStream) -> Result<()> {
    advance(call, &[stream.station()]);
    Ok(())
}

pub fn start_progress_thread(call: &'static Call, stream: &Arc<Stream>) -> Result<()> {
    lifecycle::process().start_progress_thread(call, stream)
}

pub fn stop_progress_thread(stream: &Arc<Stream>) -> Result<()> {
    stream.stop_progress_thread();
    Ok(())
}

pub fn async_start(
    poll: MPIX_Async_poll_function,
    state: *mut c_void,
    stream: NamedStream,
) -> Result<()> {
    add_task(poll, AsyncTask { state, station: stream.station() });
    Ok(())
}

/// MPICH ignores `stream` and uses the parent's, so programs pass the null one to mean that.
pub fn async_spawn(
    parent: &AsyncTask,
    poll: MPIX_Async_poll_function,
    state: *mut c_void,
    stream: NamedStream,
) -> Result<()> {
    let station = stream.explicit.map_or(parent.station, |stream| stream.station());
    add_task(poll, AsyncTask { state, station });
    Ok(())
}

pub fn async_get_state(task: &AsyncTask) -> Result<*mut c_void> {
    Ok(task.state)
}

fn add_task(poll: MPIX_Async_poll_function, task: AsyncTask) {
    task.station.add_task(Box::new(move || {
        // SAFETY: the program gave this function to be called so, and `task` outlives the call.
        unsafe { poll(ptr::from_ref(&task).cast_mut().cast()) == MPIX_ASYNC_DONE }
    }));
}
