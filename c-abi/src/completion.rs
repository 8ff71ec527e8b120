//! From the end of an operation to a status, and to an error handler if it failed.

use std::ffi::c_int;

use runnel::channel::{Completion, Label};
use runnel::error::Error;

use crate::abi::{MPI_Comm, MPI_ERRORS_RETURN, MPI_Errhandler};
use crate::arguments::status::StatusOut;
use crate::errors::subject::Subject;
use crate::errors::{Failure, Route};
use crate::handle::Handle;

/// The handler comes along in case the communicator is freed before the operation ends.
#[inline(always)]
pub fn label(comm: MPI_Comm, errhandler: MPI_Errhandler) -> Label {
    pack(comm.to_int(), errhandler.to_int())
}

/// Other objects outlive their operations, so a mark of the kind takes the handler's place.
/// No handler has such a small number.
const OF_A_FILE: c_int = 1;
const OF_A_WINDOW: c_int = 2;
const OF_A_SESSION: c_int = 3;

/// For an operation of any object.
pub fn label_of(subject: Subject) -> Label {
    match subject {
        Subject::Comm(comm) => label(comm, MPI_ERRORS_RETURN),
        Subject::File(file) => pack(file.to_int(), OF_A_FILE),
        Subject::Session(session) => pack(session.to_int(), OF_A_SESSION),
        Subject::Win(win) => pack(win.to_int(), OF_A_WINDOW),
    }
}

#[inline(always)]
fn pack(object: c_int, handler: c_int) -> Label {
    Label(u64::from(object.cast_unsigned()) << 32 | u64::from(handler.cast_unsigned()))
}

/// `None` for an operation of another kind of object.
pub fn communicator(Label(bits): Label) -> Option<MPI_Comm> {
    let is_other = matches!(bits as c_int, 0 | OF_A_FILE | OF_A_SESSION | OF_A_WINDOW);
    (!is_other).then(|| Handle::from_int((bits >> 32) as c_int))
}

pub fn route(Label(bits): Label) -> Route {
    let object = (bits >> 32) as c_int;
    match bits as c_int {
        0 => Route::no_object(),
        OF_A_FILE => Route::to(Subject::File(Handle::from_int(object))),
        OF_A_SESSION => Route::to(Subject::Session(Handle::from_int(object))),
        OF_A_WINDOW => Route::to(Subject::Win(Handle::from_int(object))),
        handler => Route::comm_or(Handle::from_int(object), Handle::from_int(handler)),
    }
}

#[cold]
#[inline(never)]
pub fn failure(error: Error, label: Label) -> Failure {
    Failure::routed(error, route(label))
}

#[inline(always)]
pub fn check(completion: Completion) -> Result<(), Failure> {
    completion.status.check().map_err(|error| failure(error, completion.label))
}

#[inline(always)]
pub fn report(completion: Completion, status: StatusOut) -> Result<(), Failure> {
    status.set(completion.status);
    check(completion)
}
