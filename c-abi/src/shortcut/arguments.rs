//! The usual values of each meaning, a subset of those that [`crate::arguments`] accepts.
//!
//! # Safety
//!
//! As there.

use std::ffi::{c_int, c_void};
use std::hint::cold_path;
use std::sync::OnceLock;

use runnel::branch::usually;
use runnel::comm::DirectPeer;
use runnel::cuda;
use runnel::datatype::{Buffer, Datatype};
use runnel::envelope::{ANY_SOURCE, Rank, Tag};
use runnel::reduce::{Operation, Reduction};

use crate::abi::{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_Comm, MPI_Datatype, MPI_IN_PLACE, MPI_Op};
use crate::arguments::object::Comm;
use crate::arguments::pointer::Out;
use crate::objects::communicator::COMMUNICATORS;
use crate::objects::datatype::{self, dense_size};
use crate::objects::operation;

/// It may be incomplete, and its calls may be enqueued. Then it has no [`DirectPeer`].
#[inline(always)]
pub unsafe fn comm<'call>(handle: MPI_Comm) -> Option<Comm<'call>> {
    // SAFETY: the caller's promise.
    let object = unsafe { COMMUNICATORS.get_for_shortcut(handle) }?;
    Some(Comm { handle, object })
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
    usually(!cuda::may_be_loaded())?;
    // SAFETY: the standard has the program leave the buffer alone until the operation is complete.
    Some(unsafe { Buffer::on_host(base.cast(), size, Datatype::BYTE) })
}

pub struct Reducing {
    pub own: Buffer,
    pub result: Buffer,
    pub reduction: &'static Reduction,
}

/// Predefined operations, on buffers like those above.
#[inline(always)]
pub unsafe fn reduction(
    send: *const c_void,
    receive: *mut c_void,
    count: impl Into<i64> + Copy,
    datatype: MPI_Datatype,
    op: MPI_Op,
) -> Option<Reducing> {
    usually(send != receive)?;
    let send = if send == MPI_IN_PLACE { receive } else { send };
    // SAFETY: the caller's promise.
    let (own, result) =
        unsafe { (send_buffer(send, count, datatype)?, receive_buffer(receive, count, datatype)?) };
    Some(Reducing {
        own,
        result,
        reduction: known_reduction(operation::predefined(op)?, datatype)?,
    })
}

/// Choosing a kernel takes as long as the rest of a short reduction, so each choice is kept.
/// The datatype has a [`dense_size`], and so a lowest byte of its own.
#[inline(always)]
fn known_reduction(operation: Operation, handle: MPI_Datatype) -> Option<&'static Reduction> {
    type Row = [OnceLock<Option<Reduction>>; Operation::COUNT];
    static ROWS: [OnceLock<Box<Row>>; 256] = [const { OnceLock::new() }; _];
    let row = ROWS[usize::from(handle.bits() as u8)].get_or_init(Box::default);
    let choose = move || {
        let datatype = datatype::predefined(handle).filter(|it| operation.is_defined_for(it))?;
        Reduction::new(operation, datatype).ok()
    };
    row[operation as usize].get_or_init(choose).as_ref()
}

#[inline(always)]
pub fn destination<'call>(rank: c_int, comm: &Comm<'call>) -> Option<DirectPeer<'call>> {
    comm.object.direct_peer(Rank(rank.cast_unsigned()))
}

/// A rank or [`ANY_SOURCE`], which as an `Option` would be tested again.
#[inline(always)]
pub fn source(source: c_int, comm: &Comm) -> Option<Rank> {
    let rank = Rank(source.cast_unsigned());
    if comm.has_direct_peer(rank) {
        return Some(rank);
    }
    cold_path();
    (comm.is_direct() && source == MPI_ANY_SOURCE).then_some(ANY_SOURCE)
}

#[inline(always)]
pub fn send_tag(tag: c_int) -> Option<Tag> {
    u32::try_from(tag).ok().map(Tag)
}

/// The inner `None` is `MPI_ANY_TAG`.
#[inline(always)]
pub fn receive_tag(tag: c_int) -> Option<Option<Tag>> {
    if tag < 0 {
        cold_path();
        (tag == MPI_ANY_TAG).then_some(())?;
    }
    Some(send_tag(tag))
}

#[inline(always)]
pub unsafe fn out<'call, T>(pointer: *mut T) -> Option<Out<'call, T>> {
    // SAFETY: the caller's promise.
    unsafe { Out::new(pointer) }
}
