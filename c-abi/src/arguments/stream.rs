//! Streams and their tasks.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use runnel::channel::Station;
use runnel::envelope::StreamIndex;
use runnel::error;
use runnel::error::{ErrorClass, Result};
use runnel::stream::Stream;

use super::object::invalid;
use super::pointer::non_null;
use super::{Argument, value};
use crate::abi::{MPIX_Async_thing, MPIX_STREAM_NULL, MPIX_Stream};
use crate::lifecycle;
use crate::objects::stream::STREAMS;

/// A stream, and the handle that the program knows it by.
#[derive(Clone, Copy)]
pub struct NamedStream<'call> {
    pub handle: MPIX_Stream,
    /// `None` for the default stream.
    pub explicit: Option<&'call Arc<Stream>>,
}

impl NamedStream<'_> {
    /// For the default stream, the first of its stations.
    pub fn station(self) -> &'static Station {
        self.explicit.map_or_else(|| lifecycle::engine().default_stations()[0], |it| it.station())
    }
}

pub unsafe fn stream<'call>(stream: Argument<MPIX_Stream>) -> Result<NamedStream<'call>> {
    // SAFETY: the caller's promise.
    let explicit = (stream.value != MPIX_STREAM_NULL).then(|| unsafe { explicit_stream(stream) });
    Ok(NamedStream { handle: stream.value, explicit: explicit.transpose()? })
}

pub unsafe fn explicit_stream<'call>(
    Argument { name, value }: Argument<MPIX_Stream>,
) -> Result<&'call Arc<Stream>> {
    // SAFETY: the caller's promise.
    let entry = unsafe { STREAMS.get(value) };
    entry
        .map(|entry| &entry.stream)
        .ok_or_else(|| invalid(ErrorClass::Stream, "an explicit stream", name, value))
}

/// No streams means the default one.
pub unsafe fn streams<'call>(
    count: Argument<c_int>,
    array: Argument<*mut MPIX_Stream>,
) -> Result<Vec<NamedStream<'call>>> {
    match value::count(count)? {
        0 => Ok(vec![NamedStream { handle: MPIX_STREAM_NULL, explicit: None }]),
        length if length > StreamIndex::LIMIT => Err(error!(
            Argument,
            "{count}, but a rank can give at most {} streams",
            StreamIndex::LIMIT
        )),
        length => {
            let (name, first) =
                ("an entry of array_of_streams", non_null(array.name, array.value)?);
            // SAFETY: the caller's promise.
            (0..length)
                .map(|at| unsafe { stream(Argument { name, value: first.add(at).read() }) })
                .collect()
        }
    }
}

/// What an `MPIX_Async_thing` points to while its poll function runs.
pub struct AsyncTask {
    pub state: *mut c_void,
    pub station: &'static Station,
}

// SAFETY: the program gave its state to be passed back on whichever thread advances the stream.
unsafe impl Send for AsyncTask {}

pub unsafe fn async_task<'call>(thing: Argument<MPIX_Async_thing>) -> Result<&'call AsyncTask> {
    // SAFETY: the caller's promise.
    Ok(unsafe { non_null(thing.name, thing.value.cast::<AsyncTask>())?.as_ref() })
}
