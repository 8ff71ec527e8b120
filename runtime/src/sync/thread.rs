//! The library's own threads.

use std::io;
use std::mem::MaybeUninit;
use std::thread::{Builder, JoinHandle};

use crate::error;
use crate::error::{Error, Result};
use crate::shortage::explain_start;

/// For a thread that the program has not asked for, and so must not get the program's signals.
pub fn spawn_without_signals(
    name: &str,
    body: impl FnOnce() + Send + 'static,
) -> Result<JoinHandle<()>> {
    without_signals(|| Builder::new().name(name.into()).spawn(body)).map_err(cannot_start_thread)
}

pub fn cannot_start_thread(cause: io::Error) -> Error {
    error!(Other, "cannot start a thread: {}", explain_start(cause))
}

/// Runs `work` with every signal blocked, as they then stay in any thread that it starts.
pub fn without_signals<T>(work: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is written before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), before.as_mut_ptr());
    }
    let result = work();
    // SAFETY: written above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut()) };
    result
}
