//! What a request handle can name. The requests themselves are the engine's.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use runnel::channel::{Handle, Phase, Request, Task};

use crate::abi::{MPI_REQUEST_NULL, MPI_Request};
use crate::handle::CREATED;
use crate::lifecycle;

/// Every send that was complete on return shares this handle.
pub const SENT: MPI_Request = MPI_Request::from_bits(0x6c00_0001);

/// As does every receive from `MPI_PROC_NULL` this one.
pub const RECEIVED_NOTHING: MPI_Request = MPI_Request::from_bits(0x6c00_0002);

const _: () = assert!(CREATED == !0 << Handle::BITS);

#[derive(Clone, Copy)]
pub enum Named {
    Null,
    Sent,
    ReceivedNothing,
    Inactive(Request),
    /// When it was looked up.
    Active(Request),
    Complete(Request),
}

#[inline(always)]
pub fn handle(request: Request) -> MPI_Request {
    MPI_Request::from_bits(CREATED | request.handle().0)
}

/// A request or a matched message, by the bits of its handle.
#[inline(always)]
pub fn created(bits: u32) -> Option<(Request, Phase)> {
    lifecycle::engine().request(engine_handle(bits))
}

/// Bits that were not created give a handle that is too great to name anything.
#[inline(always)]
pub fn engine_handle(bits: u32) -> Handle {
    Handle(bits.wrapping_sub(CREATED))
}

#[inline(always)]
pub fn look_up(handle: MPI_Request) -> Option<Named> {
    match handle {
        _ if handle.bits().cast_signed() < 0 => match created(handle.bits())? {
            (request, Phase::Inactive) => Some(Named::Inactive(request)),
            (request, Phase::Active) => Some(Named::Active(request)),
            (request, Phase::Complete) => Some(Named::Complete(request)),
            (request, Phase::Dormant) => {
                awaken(request.handle());
                Some(Named::Active(request))
            }
            (_, Phase::Matched) => None,
        },
        SENT => Some(Named::Sent),
        MPI_REQUEST_NULL => Some(Named::Null),
        RECEIVED_NOTHING => Some(Named::ReceivedNothing),
        _ => None,
    }
}

/// The dormant requests, by handle.
static DORMANT: Mutex<BTreeMap<u32, (Request, Task)>> = Mutex::new(BTreeMap::new());

/// Has the first look-up of a new generalized request add `task` to its stream.
pub fn make_dormant(request: Request, task: Task) {
    DORMANT.lock().insert(request.handle().0, (request, task));
    request.set_dormant(true);
}

#[cold]
#[inline(never)]
fn awaken(handle: Handle) {
    // Held throughout, since another thread that looks it up may go on to complete it.
    let mut dormant = DORMANT.lock();
    if let Some((request, task)) = dormant.remove(&handle.0) {
        request.set_dormant(false);
        request.station().add_task(task);
    }
}
