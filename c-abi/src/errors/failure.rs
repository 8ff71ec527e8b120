//! An error on its way to an error handler.

use std::ffi::c_int;
use std::io::Write;

use runnel::error::{Call, Error, exit_now};

use super::handler::{self, Action, HandlerUse};
use super::subject::Subject;
use super::{Route, code};
use crate::abi::{MPI_COMM_NULL, MPI_ERR_ABI, MPI_ERR_IN_STATUS, MPI_SUCCESS};
use crate::preloading;

/// What a call fails with when a plain [`Error`], sent to the handler that its arguments lead to,
/// is not enough. Boxed, so that a `Result` stays in a register.
pub struct Failure(Box<(Cause, Option<Route>)>);

enum Cause {
    Error(Error),
    InStatus(Error),
    /// With what may be the last use of its handler.
    Parting(Error, HandlerUse),
    Requested(c_int),
}

impl From<Error> for Failure {
    #[cold]
    #[inline(never)]
    fn from(error: Error) -> Self {
        Self(Box::new((Cause::Error(error), None)))
    }
}

impl Failure {
    /// An error of a request, which goes to the request's own object.
    #[cold]
    pub fn routed(error: Error, route: Route) -> Self {
        Self(Box::new((Cause::Error(error), Some(route))))
    }

    /// An error of a call that has destroyed the object whose handler is to hear of it.
    #[cold]
    pub fn parting(error: Error, subject: Subject, handler: HandlerUse) -> Self {
        let route = Route::Handler { subject, handler: handler.get() };
        Self(Box::new((Cause::Parting(error, handler), Some(route))))
    }

    /// The first error among several requests. The call returns `MPI_ERR_IN_STATUS` itself, while
    /// the handler is given the code of `error`, as the standard asks.
    #[cold]
    pub fn in_status(error: Error, route: Route) -> Self {
        Self(Box::new((Cause::InStatus(error), Some(route))))
    }

    /// The program asks for its handler to be called with `code`. The call itself succeeds.
    pub fn requested(code: c_int) -> Self {
        Self(Box::new((Cause::Requested(code), None)))
    }

    /// Gives the failure its code and finds its handler.
    pub fn prepare(self, call: &Call, default_route: impl FnOnce() -> Route) -> Delivery {
        let (cause, route) = *self.0;
        let (subject, action) = match route.unwrap_or_else(default_route) {
            Route::Returned => (Subject::Comm(MPI_COMM_NULL), Action::Return),
            // A request may outlive its communicator, and with it a handler that has state.
            Route::Handler { subject, handler } => {
                (subject, handler::lasting_action(handler).unwrap_or(Action::Return))
            }
        };
        let (code, returned) = match cause {
            Cause::Error(error) => (code::record(call, &error), None),
            Cause::Parting(error, _handler) => (code::record(call, &error), None),
            Cause::InStatus(error) => (code::record(call, &error), Some(MPI_ERR_IN_STATUS)),
            Cause::Requested(code) => (code, Some(MPI_SUCCESS)),
        };
        Delivery { action, subject, code, returned }
    }
}

/// All that is left to do once nothing can panic any more.
pub struct Delivery {
    action: Action,
    subject: Subject,
    code: c_int,
    /// What the call returns, if not the code.
    returned: Option<c_int>,
}

impl Delivery {
    /// Runs the handler, and gives what the call is to return.
    pub fn deliver(self) -> c_int {
        let Self { action, subject, mut code, returned } = self;
        match action {
            Action::EndJob => end_job(code),
            Action::Return => {}
            Action::Call(function) => function.call(subject, &mut code),
            // SAFETY: the program gave the two together as a handler.
            Action::CallWithState(function, state) => unsafe {
                function.call(subject, code, state.pointer())
            },
        }
        returned.unwrap_or(code)
    }
}

/// Reports `error` and ends the job, whatever the error handlers are.
#[cold]
#[inline(never)]
pub fn fatal(call: &Call, error: &Error) -> ! {
    end_job(code::record(call, error))
}

fn end_job(code: c_int) -> ! {
    let class = code::class(code);
    let name = code::class_name(code).map_or_else(|| format!("error class {class}"), str::to_owned);
    let line = format!("runnel: {} ({name})\n", String::from_utf8_lossy(&code::message(code)));
    // On the wrong library, a program may fail before it gets as far as the check in `MPI_Init`.
    let line = match preloading::check() {
        Err(cause) if class != MPI_ERR_ABI => format!("{line}runnel: {cause}\n"),
        _ => line,
    };
    // One write, so that the lines of several ranks stay whole. If it fails, the status still tells.
    let _ = std::io::stderr().write_all(line.as_bytes());
    // An exit status has eight bits, and must not read as success.
    exit_now(if (1..=255).contains(&class) { class } else { 1 })
}
