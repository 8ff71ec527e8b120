//! Starting, completing and freeing one request.

mod outcome;
mod several;

use std::ffi::c_int;

use runnel::channel::{Request, advance};
use runnel::error::{Call, Error, ErrorClass, Result};
pub use several::*;

use super::{enqueue, generalized_request, session};
use crate::abi::{MPI_REQUEST_NULL, MPI_Request};
use crate::arguments::object::invalid;
use crate::arguments::pointer::{InOut, Out};
use crate::arguments::request::request as look_up;
use crate::arguments::status::StatusOut;
use crate::errors::Failure;
use crate::objects::request::{self, Named};
use crate::{check, completion};
use outcome::settle;

pub(super) const STARTABLE: &str = "an inactive persistent request";

#[inline(always)]
pub fn wait(
    call: &'static Call,
    handle: InOut<MPI_Request>,
    status: StatusOut,
) -> Result<(), Failure> {
    let Some(named) = request::look_up(handle.get()) else {
        return enqueue::wait_implicitly(handle, status);
    };
    if let Named::Active(request) = named {
        request.await_completion(call);
    }
    settle::<true>(call, named, || handle.set(MPI_REQUEST_NULL)).report(status)
}

#[inline(always)]
pub fn test(
    call: &'static Call,
    handle: InOut<MPI_Request>,
    flag: Out<c_int>,
    status: StatusOut,
) -> Result<(), Failure> {
    test_one::<true>(call, look_up(handle.argument())?, flag, status, || {
        handle.set(MPI_REQUEST_NULL)
    })
}

pub fn request_get_status(
    call: &'static Call,
    named: Named,
    flag: Out<c_int>,
    status: StatusOut,
) -> Result<(), Failure> {
    test_one::<false>(call, named, flag, status, || {})
}

pub fn request_is_complete(_call: &'static Call, named: Named) -> Result<c_int> {
    if let Named::Complete(request) = named {
        check::note_known_complete(request);
    }
    Ok((!matches!(named, Named::Active(_))).into())
}

pub fn start(call: &'static Call, handle: InOut<MPI_Request>) -> Result<(), Failure> {
    match request::look_up(handle.get()) {
        Some(Named::Inactive(request)) => start_inactive(call, request),
        Some(_) => Err(refusal(&handle, STARTABLE).into()),
        None => enqueue::start(handle),
    }
}

pub fn cancel(call: &'static Call, handle: InOut<MPI_Request>) -> Result<(), Failure> {
    match look_up(handle.argument())? {
        Named::Null => Err(refusal(&handle, "a request").into()),
        Named::Sent | Named::ReceivedNothing | Named::Inactive(_) => Ok(()),
        Named::Active(request) | Named::Complete(request) => {
            match generalized_request::callbacks(request) {
                Some(callbacks) => Ok(callbacks.cancel(!request.is_active())?),
                None => request.cancel(call).map_err(|error| failure(call, request, error)),
            }
        }
    }
}

pub fn request_free(call: &'static Call, handle: InOut<MPI_Request>) -> Result<(), Failure> {
    let Some(named) = request::look_up(handle.get()) else { return enqueue::free(handle) };
    match named {
        Named::Null => return Err(refusal(&handle, "a request").into()),
        Named::Sent | Named::ReceivedNothing => {}
        Named::Inactive(request) | Named::Active(request) | Named::Complete(request) => {
            if generalized_request::callbacks(request).is_some() {
                handle.set(MPI_REQUEST_NULL);
                return Ok(generalized_request::free(call, request)?);
            }
            let tally = session::tally_for(call, request);
            request
                .free_into(call, tally.as_ref())
                .map_err(|error| failure(call, request, error))?;
        }
    }
    handle.set(MPI_REQUEST_NULL);
    Ok(())
}

#[inline(always)]
fn test_one<const OWNED: bool>(
    call: &'static Call,
    named: Named,
    flag: Out<c_int>,
    status: StatusOut,
    set_null: impl FnOnce(),
) -> Result<(), Failure> {
    if let Named::Active(request) = named {
        advance(call, &[request.station()]);
        if request.is_active() {
            flag.set(0);
            return Ok(());
        }
    }
    flag.set(1);
    settle::<OWNED>(call, named, set_null).report(status)
}

fn start_inactive(call: &'static Call, request: Request) -> Result<(), Failure> {
    request.start(call).map_err(|error| failure(call, request, error))
}

pub(super) fn failure(call: &'static Call, request: Request, error: Error) -> Failure {
    completion::failure(error, request.peek(call).label)
}

fn refusal(handle: &InOut<MPI_Request>, wanted: &str) -> Error {
    invalid(ErrorClass::Request, wanted, handle.argument().name, handle.get())
}
