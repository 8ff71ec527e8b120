//! The world model.

use std::ffi::c_int;
use std::mem;
use std::sync::{Arc, OnceLock};

use runnel::channel::is_forked;
use runnel::comm::Region;
use runnel::error;
use runnel::error::{Call, Result};
use runnel::process::{Predefined, Process};

use crate::abi::*;
use crate::arguments::pointer::Out;
use crate::lifecycle::{self, Phase};
use crate::objects::communicator::{COMMUNICATORS, Communicator, parent};
use crate::objects::info::ENVIRONMENT;
use crate::threading::{this_thread, thread_level_name};

/// The level that `MPI_Init` gave, and the thread that called it.
static THREADS: OnceLock<(c_int, libc::pthread_t)> = OnceLock::new();

pub fn init(call: &'static Call, _arguments: ()) -> Result<()> {
    start(call, MPI_THREAD_SINGLE)
}

pub fn init_thread(
    call: &'static Call,
    _arguments: (),
    required: c_int,
    provided: Out<c_int>,
) -> Result<()> {
    start(call, required)?;
    provided.set(required);
    Ok(())
}

fn start(call: &'static Call, thread_level: c_int) -> Result<()> {
    lifecycle::begin_world(call, thread_level, |Predefined { world, own }| {
        let level_name = thread_level_name(thread_level).unwrap_or_default();
        ENVIRONMENT.set(b"thread_level", level_name.as_bytes());
        THREADS.get_or_init(|| (thread_level, this_thread()));
        let handler = parent::initial_handler(lifecycle::process());
        for (handle, members) in [(MPI_COMM_WORLD, world), (MPI_COMM_SELF, own)] {
            let name = handle.to_string();
            COMMUNICATORS
                .predefine(handle, Communicator::new(members, Arc::default(), &name, handler));
        }
    })
}

pub fn finalize(call: &'static Call) -> Result<()> {
    const PREDEFINED: [MPI_Comm; 2] = [MPI_COMM_SELF, MPI_COMM_WORLD];
    // A child of `fork` inherits the exit handlers, and many programs finalize in one.
    if is_forked() {
        return Ok(());
    }
    if Region::any_has_caller() {
        return Err(error!(Other, "this thread has yet to call MPIX_Threadcomm_finish"));
    }
    // Libraries clean up in these callbacks, so all of MPI must still work (MPI 5.0, 11.2.4).
    for handle in PREDEFINED {
        // SAFETY: only this call removes it, and the program makes that once.
        let comm = unsafe { COMMUNICATORS.get(handle) }.ok_or_else(lifecycle::world_not_running)?;
        comm.attributes.delete_all(handle)?;
    }
    // Dropping them could run the destructor of a handler, when it is too late to call MPI.
    lifecycle::end_world(call, || mem::forget(PREDEFINED.map(|it| COMMUNICATORS.remove(it))))
}

/// Ends every rank, as the standard allows, whatever the communicator.
pub fn abort(_comm: MPI_Comm, code: c_int) -> Result<()> {
    Process::abort(lifecycle::if_started().map(|started| &started.process), code)
}

pub fn query_thread(provided: Out<c_int>) -> Result<()> {
    provided.set(threads().0);
    Ok(())
}

pub fn is_thread_main(flag: Out<c_int>) -> Result<()> {
    flag.set((threads().1 == this_thread()).into());
    Ok(())
}

/// Libraries ask even if they were given a session's communicator. With no world model, that is
/// safe at every level.
fn threads() -> (c_int, libc::pthread_t) {
    THREADS.get().copied().unwrap_or((MPI_THREAD_MULTIPLE, lifecycle::started().first_thread))
}

/// Stays true after `MPI_Finalize`. Sessions count neither here nor there.
pub fn initialized(flag: Out<c_int>) -> Result<()> {
    flag.set((!lifecycle::world_is(Phase::Uninitialized)).into());
    Ok(())
}

pub fn finalized(flag: Out<c_int>) -> Result<()> {
    flag.set(lifecycle::world_is(Phase::Finalized).into());
    Ok(())
}
