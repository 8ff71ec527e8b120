//! Errors: one of the standard's classes, and the cause in words.

use std::fmt;
use std::io::Write;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

pub use crate::stdio::flush_output;

/// The call that the program made. A `&'static Call` is one word, so it can be stored atomically.
#[derive(Debug)]
pub struct Call {
    pub name: &'static str,
}

impl Call {
    /// Without the `_c` of the form with large counts.
    pub fn plain_name(&self) -> &'static str {
        self.name.strip_suffix("_c").unwrap_or(self.name)
    }
}

/// The error classes that Runnel raises. Each ABI gives them its own numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorClass {
    Abi,
    Access,
    AccessMode,
    Argument,
    BadFile,
    Assert,
    Base,
    Buffer,
    /// One of the program's callbacks returned this code, which the call passes on as it is.
    Callback(i32),
    Communicator,
    Conversion,
    Count,
    Datatype,
    Dimensions,
    DuplicateRepresentation,
    Displacement,
    Errhandler,
    File,
    FileExists,
    FileInUse,
    Group,
    Info,
    InfoKey,
    InfoNoKey,
    InfoValue,
    InputOutput,
    Internal,
    Keyval,
    Name,
    LockType,
    NoMemory,
    NoSpace,
    NoSuchFile,
    NotSame,
    Operation,
    Other,
    Port,
    Quota,
    Rank,
    ReadOnly,
    Request,
    RmaAttach,
    RmaFlavor,
    RmaRange,
    RmaShared,
    RmaSync,
    Root,
    Service,
    Spawn,
    Session,
    Size,
    Stream,
    Tag,
    Topology,
    Truncate,
    UnsupportedOperation,
    UnsupportedRepresentation,
    Window,
}

/// Boxed, so that a `Result` on the message path stays in registers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Error(Box<(ErrorClass, String)>);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(class: ErrorClass, cause: impl fmt::Display) -> Self {
        Self(Box::new((class, cause.to_string())))
    }

    pub fn class(&self) -> ErrorClass {
        self.0.0
    }

    /// For a status, which is plain data. An error that recurs takes no more memory.
    pub fn intern(self) -> &'static Self {
        static KNOWN: LazyLock<Mutex<FxHashSet<&Error>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock();
        let error = known.get(&self).copied().unwrap_or_else(|| Box::leak(Box::new(self)));
        known.insert(error);
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

/// Makes an [`Error`] out of line: `error!(Rank, "dest is {dest}")`.
#[macro_export]
macro_rules! error {
    ($class:ident, $($cause:tt)+) => {
        $crate::error::out_of_line(move || {
            $crate::error::Error::new($crate::error::ErrorClass::$class, format_args!($($cause)+))
        })
    };
}

/// Keeps formatting code, and the spills that it forces, out of the caller.
#[cold]
#[inline(never)]
pub fn out_of_line(make: impl FnOnce() -> Error) -> Error {
    make()
}

/// Ends the process, and so the job, for a fault that no call can return.
#[cold]
pub fn fatal(cause: impl fmt::Display) -> ! {
    warn(cause);
    exit_now(1)
}

#[cold]
pub fn warn(text: impl fmt::Display) {
    // One write, so that the line stays whole beside other threads'.
    let _ = std::io::stderr().write_all(format!("runnel: {text}\n").as_bytes());
}

/// A status has eight bits, and code 256 must not pass for success.
pub(crate) fn abort_status(code: i32) -> i32 {
    if code != 0 && code % 256 == 0 { 1 } else { code }
}

/// Skips the exit handlers, since they may call MPI.
pub fn exit_now(status: i32) -> ! {
    flush_output();
    exit_unflushed(status)
}

pub(crate) fn exit_unflushed(status: i32) -> ! {
    // SAFETY: it takes no pointer and does not return.
    unsafe { libc::_exit(status) }
}
