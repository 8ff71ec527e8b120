//! Runs a job's ranks to their end.
//!
//! `mpiexec` is two processes. The *front* is the one that the user started; it only relays
//! signals and waits. Its child, the *supervisor*, starts the ranks and adopts their orphans.
//! So when either is killed outright, the other is left to end every process of the job, even
//! those behind wrapper scripts. And the supervisor's descendants are exactly the job, whereas
//! the front may have inherited children, as in `mpiexec ... > >(tee log)`.
//!
//! All stay in the process group that they were started in. The terminal therefore treats them as
//! one command: rank 0 reads from it directly, and Ctrl-C and Ctrl-Z reach every rank.

mod ending;
mod exec;
mod family;
mod fault;
mod front;
mod hangs;
mod processes;
mod remains;
mod roster;
mod signals;
mod spawn;
mod supervisor;
pub mod usher;

pub use signals::unblock_signals;

use crate::failure::{Context, Result};
use crate::plan::Plan;
use runnel::bootstrap::{Connection, Order};
use runnel::shortage::{explain, explain_start};
use rustix::process::Pid;
use signals::Signals;
use std::io;
use std::process::ExitCode;

/// Where the first job comes from.
pub enum Start<'a> {
    Plan(&'a Plan),
    /// From a parent that runs under some other launcher, or none.
    Spawn(Order, Connection),
}

/// Returns in both processes, with the status that each should exit with.
pub fn run(start: Start<'_>) -> Result<ExitCode> {
    let signals = Signals::intercept().map_err(explain).cannot("intercept signals")?;
    let (relay_reader, relay_writer) = io::pipe().map_err(explain).cannot("create a pipe")?;
    let stands_in = processes::adopt_orphans_if_childless();
    // SAFETY: this process has one thread, so its copy holds no lock that another thread took.
    match unsafe { libc::fork() } {
        -1 => Err(explain_start(io::Error::last_os_error())).cannot("start the job's supervisor"),
        child => match Pid::from_raw(child) {
            Some(supervisor) => {
                drop(relay_reader);
                front::attend(supervisor, &signals, relay_writer, stands_in)
            }
            None => {
                drop(relay_writer);
                supervisor::supervise(start, &signals, relay_reader)
            }
        },
    }
}
