//! An `mpiexec` that a process starts for one spawn, when its own launcher cannot serve.
//!
//! It dies with the thread that started it, and takes its job along. So that thread waits for it,
//! and a process that has finalized waits at its exit for those threads.

use super::{Connection, Reply, Request, at_successful_exit};
use crate::error::{flush_output, warn};
use crate::installation::library_path;
use crate::shortage::explain_start;
use parking_lot::Mutex;
use std::path::PathBuf;
use std::process::{self, Child, Command};
use std::thread::JoinHandle;
use std::{io, mem};

/// `mpiexec`'s first argument in this role. The parent's process id follows, and the standard
/// input is a connection to it.
pub const PRIVATE_OPTION: &str = "--for-parent";

pub(super) struct PrivateLauncher {
    // First, so that it is closed before the process is waited for.
    connection: Connection,
    _process: Reaped,
}

struct Reaped(Child);

impl PrivateLauncher {
    pub fn start() -> io::Result<Self> {
        let (file, (connection, theirs)) = (mpiexec()?, Connection::pair()?);
        let mut command = Command::new(&file);
        // The children's environment travels in the order, and what it preloads is not for this.
        command.args([PRIVATE_OPTION, &process::id().to_string()]).env_remove("LD_PRELOAD");
        match command.stdin(theirs).spawn().map_err(explain_start) {
            Ok(process) => Ok(Self { connection, _process: Reaped(process) }),
            Err(cause) => Err(io::Error::other(format!("cannot run {file:?}: {cause}"))),
        }
    }

    pub fn ask(&self, request: Request) -> io::Result<Reply> {
        self.connection.ask(request)
    }

    /// Waits for its end, and returns a status if its job failed. That comes over the connection,
    /// since a program may reap all its children.
    pub fn wait(self) -> Option<u8> {
        if let Ok((Reply::Ended { fatal_status }, _)) = self.connection.await_reply() {
            return fatal_status;
        }
        warn("the mpiexec of a spawned job has died");
        Some(1)
    }
}

impl Drop for Reaped {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// The one that is installed with this library.
pub(super) fn mpiexec() -> io::Result<PathBuf> {
    let prefix = library_path().and_then(|library| library.parent()?.parent());
    let prefix = prefix.ok_or_else(|| io::Error::other("cannot find Runnel's installation"))?;
    Ok(prefix.join("bin/mpiexec"))
}

static THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

/// Notes a thread that may be attending a launcher.
pub(super) fn remember(thread: JoinHandle<()>) {
    let mut threads = THREADS.lock();
    threads.retain(|thread| !thread.is_finished());
    threads.push(thread);
}

/// Not now, since children that have disconnected may be waiting for what this process does next.
pub(super) fn await_at_exit() {
    let threads = mem::take(&mut *THREADS.lock());
    if !threads.is_empty() {
        at_successful_exit(|| {
            flush_output();
            threads.into_iter().for_each(|thread| drop(thread.join()));
        });
    }
}
