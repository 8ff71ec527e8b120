//! Errors, which name the call that failed.

use std::fmt;

use runnel::error::{Call, ErrorClass};

/// A call's failure. It is shown as the call's name and the cause.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(&'static str, runnel::error::Error)>);

/// What every call returns that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(call: &Call, cause: runnel::error::Error) -> Self {
        Self(Box::new((call.name, cause)))
    }

    /// Which of the standard's classes it belongs to.
    pub fn class(&self) -> ErrorClass {
        self.0.1.class()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.0.0, self.0.1)
    }
}

/// The same words, since `main` prints its error in this form.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// Runs a call of this name. The engine also shows the name in the report of a deadlock.
macro_rules! call {
    ($name:literal, |$call:ident| $body:expr) => {
        $crate::error::perform(
            &runnel::error::Call { name: $name },
            #[inline(always)]
            |$call| $body,
        )
    };
}

pub(crate) use call;

#[inline(always)]
pub(crate) fn perform<T>(
    call: &'static Call,
    body: impl FnOnce(&'static Call) -> runnel::error::Result<T>,
) -> Result<T> {
    body(call).map_err(|cause| Error::new(call, cause))
}
