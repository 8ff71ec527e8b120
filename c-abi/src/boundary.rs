//! What surrounds every call: failures go to an error handler, and panics go no further.
//!
//! On success this compiles to nothing but the return of `MPI_SUCCESS`.

use std::ffi::c_int;
use std::hint::cold_path;
use std::panic::{AssertUnwindSafe, catch_unwind};

use runnel::error;
use runnel::error::{Call, Error};

use crate::abi::MPI_SUCCESS;
use crate::errors::{self, Failure, Route};
use crate::shortcut::Outcome;
use crate::tool;

/// Runs a call that returns an error code.
#[inline(always)]
pub fn run(
    call: &'static Call,
    route: impl FnOnce() -> Route,
    body: impl FnOnce() -> Result<(), Failure>,
) -> c_int {
    match contain_panic(call, body) {
        Ok(()) => MPI_SUCCESS,
        Err(failure) => raise(call, failure, route),
    }
}

/// `None` unless the shortcut has made the call. It finds no communicator unless the library is
/// running unobserved.
#[inline(always)]
pub fn take_shortcut(call: &'static Call, shortcut: impl FnOnce() -> Outcome) -> Outcome {
    if let Some(outcome) = contain_panic(call, shortcut) {
        return Some(outcome);
    }
    // Or the compiler would take the end of so many tests to be the rare case.
    cold_path();
    None
}

/// Reads an argument again after a shortcut has declined. The compiler must keep it in memory until
/// then, and so leaves the registers to the shortcut.
#[inline(always)]
pub fn recall<T: Copy>(argument: &T) -> T {
    // SAFETY: it is a reference.
    unsafe { std::ptr::read_volatile(argument) }
}

/// Runs a call that returns a value. It has no way to return an error, so an error ends the job.
#[inline(always)]
pub fn run_for_value<T>(call: &'static Call, body: impl FnOnce() -> Result<T, Error>) -> T {
    contain_panic(call, body).unwrap_or_else(|error| errors::fatal(call, &error))
}

/// Runs a call of the tool interface, whose errors are bare codes that go to no handler.
pub fn run_tool(call: &'static Call, body: impl FnOnce() -> tool::Result<()>) -> c_int {
    contain_panic(call, body).map_or_else(|tool::Code(code)| code, |()| MPI_SUCCESS)
}

#[cold]
#[inline(never)]
pub fn unsupported(call: &'static Call, route: Route) -> c_int {
    refuse(call, error!(UnsupportedOperation, "Runnel does not have this function yet"), route)
}

#[cold]
#[inline(never)]
pub fn refuse(call: &'static Call, error: Error, route: Route) -> c_int {
    raise(call, error.into(), || route)
}

#[cold]
#[inline(never)]
fn raise(call: &'static Call, failure: Failure, route: impl FnOnce() -> Route) -> c_int {
    // The handler runs outside `catch_unwind`, so that one written in C++ may throw.
    contain_panic(call, || failure.prepare(call, route)).deliver()
}

#[inline(always)]
pub fn contain_panic<T>(call: &'static Call, body: impl FnOnce() -> T) -> T {
    // Nobody sees the state that a panic leaves behind, because the job ends.
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| panicked(call))
}

#[cold]
#[inline(never)]
fn panicked(call: &Call) -> ! {
    errors::fatal(call, &error!(Internal, "internal error; this is a bug in Runnel"))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::abi::MPI_ERR_INTERN;

    /// The panic ends its process, so the test runs itself again as a child.
    #[test]
    fn a_panic_ends_the_job_although_errors_are_returned() {
        const IN_CHILD: &str = "RUNNEL_TEST_PANIC";
        if std::env::var_os(IN_CHILD).is_some() {
            run(&Call { name: "MPI_Send" }, || Route::Returned, || panic!("broken invariant"));
            return;
        }
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_ends_the_job", "--nocapture"])
            .env(IN_CHILD, "1")
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&child.stderr);
        assert_eq!(child.status.code(), Some(MPI_ERR_INTERN), "{report}");
        assert!(report.contains("broken invariant"), "{report}");
        assert!(report.contains("MPI_Send: internal error"), "{report}");
    }
}
