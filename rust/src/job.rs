//! The start and the end of a rank.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use runnel::channel::Streams;
use runnel::config::{self, Config};
use runnel::error::{Call, warn};
use runnel::process::Process;
use runnel::{bootstrap, comm, error, witness};

use crate::error::call;
use crate::{Communicator, Error, Result, listing};

static PROCESS: OnceLock<Process> = OnceLock::new();

/// Joins the job, gives `body` the communicator of all ranks, and finalizes. It can be called once.
///
/// If `body` fails or panics, this rank waits for no other. The whole job then ends as it exits.
pub fn run<T, E: From<Error>>(
    body: impl for<'job> FnOnce(Communicator<'job>) -> Result<T, E>,
) -> Result<T, E> {
    let world = call!("runnel_mpi::run", |call| start(call))?;
    let value = body(Communicator::plain(world, "the world"))?;
    // No other thread can call, since nothing that it could call with outlives `body`.
    call!("the end of runnel_mpi::run", |call| {
        process().finalize(call, Streams::All, || Ok(()), None)
    })?;
    Ok(value)
}

/// Ends every rank, with `code` as the job's status.
pub fn abort(code: i32) -> ! {
    Process::abort(PROCESS.get(), code)
}

pub(crate) fn process() -> &'static Process {
    PROCESS.get().expect("a communicator exists only inside `run`")
}

fn start(call: &'static Call) -> error::Result<comm::Communicator> {
    static HAS_RUN: AtomicBool = AtomicBool::new(false);
    if HAS_RUN.swap(true, Ordering::Relaxed) {
        return Err(error!(Other, "a process can join a job only once"));
    }
    let (membership, config) = (bootstrap::join(call)?, Config::from_environment()?);
    if membership.family.parent().is_some() {
        return Err(error!(UnsupportedOperation, "a Rust program cannot be spawned"));
    }
    let is_observed =
        config::CHECK.get()? || config::PROFILE.get()? || config::TRACE.get()?.is_some();
    if is_observed && membership.rank == 0 {
        warn("the check, the profile and the trace see only the C interface, and not this program");
    }
    // SAFETY: the default stream is shared, and only one thread at a time reaches a `Stream`.
    let (process, predefined) = unsafe { Process::start(call, membership, config, true) }?;
    PROCESS.get_or_init(|| process);
    witness::list_communicators_with(listing::list);
    Ok(predefined.world)
}
