//! The usual values of each meaning, a subset of those that [`crate::arguments`] accepts.
//!
//! # Safety
//!
//! As there.

use std::ffi::{c_int, c_void};
use std::hint::cold_path;

use runnel::cuda;
use runnel::datatype::{Buffer, Datatype};
use runnel::envelope::{Rank, StreamIndex, Tag};

use crate::abi::{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_Comm, MPI_Datatype, MPI_IN_PLACE};
pub use crate::arguments::envelope::peer as destination;
use crate::arguments::object::Comm;
use crate::arguments::pointer::Out;
use crate::objects::communicator::COMMUNICATORS;
use crate::objects::datatype::dense_size;

/// One whose calls are not enqueued. It may be incomplete.
#[inline(always)]
pub unsafe fn comm<'call>(handle: MPI_Comm) -> Option<Comm<'call>> {
    // SAFETY: the caller's promise.
    let object = unsafe { COMMUNICATORS.get_if_early(handle) }?;
    object.implicit_queue(StreamIndex::FIRST).is_none().then_some(Comm { handle, object })
}

#[inline(always)]
pub unsafe fn send_buffer(
    base: *const c_void,
    count: impl Into<i64>,
    datatype: MPI_Datatype,
) -> Option<Buffer> {
    // SAFETY: the caller's promise. A send only reads.
    unsafe { receive_buffer(base.cast_mut(), count, datatype) }
}

/// Host memory with no gaps.
#[inline(always)]
pub unsafe fn receive_buffer(
    base: *mut c_void,
    count: impl Into<i64>,
    datatype: MPI_Datatype,
) -> Option<Buffer> {
    let size = u32::try_from(count.into()).ok()? as usize * dense_size(datatype)?;
    if base.is_null() || base == MPI_IN_PLACE {
        cold_path();
        (size == 0).then_some(())?;
    }
    if cuda::may_be_loaded() {
        return None;
    }
    // SAFETY: the standard has the program leave the buffer alone until the operation is complete.
    Some(unsafe { Buffer::on_host(base.cast(), size, Datatype::BYTE) })
}

/// The inner `None` is `MPI_ANY_SOURCE`.
#[inline(always)]
pub fn source(source: c_int, comm: &Comm) -> Option<Option<Rank>> {
    if let Some(rank) = destination(source, comm) {
        return Some(Some(rank));
    }
    cold_path();
    (source == MPI_ANY_SOURCE).then_some(None)
}

#[inline(always)]
pub fn send_tag(tag: c_int) -> Option<Tag> {
    u32::try_from(tag).ok().map(Tag)
}

/// The inner `None` is `MPI_ANY_TAG`.
#[inline(always)]
pub fn receive_tag(tag: c_int) -> Option<Option<Tag>> {
    send_tag(tag).map(Some).or((tag == MPI_ANY_TAG).then_some(None))
}

#[inline(always)]
pub unsafe fn out<'call, T>(pointer: *mut T) -> Option<Out<'call, T>> {
    // SAFETY: the caller's promise.
    unsafe { Out::new(pointer) }
}
