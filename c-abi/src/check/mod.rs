//! The observer that `RUNNEL_CHECK` turns on. `docs/checking.md` says what it finds, and how.
//!
//! It makes messages and collectives itself, since they have more to say than usual. Every other
//! call, and any with a bad argument, goes its ordinary way.

mod collectives;
mod flows;
mod ledger;
mod leftovers;
mod messages;
mod overlap;

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ledger::Activity;
pub use leftovers::{Ending, report_leftovers};
use runnel::channel::{Request, Streams};
use runnel::config;
use runnel::error::{Call, Result};

use crate::abi::{MPI_Comm, MPI_SUCCESS};
use crate::errors::{Failure, Route};
use crate::objects::communicator::{Communicator, world};
use crate::objects::request;
use crate::observe::{Observed, Outcome};
use crate::{boundary, lifecycle};

static IS_ON: AtomicBool = AtomicBool::new(false);

/// Returns whether the check is on.
pub fn start() -> Result<bool> {
    IS_ON.store(config::CHECK.get()?, Ordering::Relaxed);
    Ok(is_on())
}

#[inline(always)]
fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

/// What the check does in place of a call's body.
type Body<'call> = Box<dyn FnOnce() -> Result<(), Failure> + 'call>;

/// One call, from its beginning to its end.
#[derive(Default)]
pub struct Check<'call> {
    _claims: overlap::Claims,
    body: Option<Body<'call>>,
    /// Whose handler gets the body's errors.
    comm: Option<MPI_Comm>,
    activity: Activity,
    /// They run beside the call.
    roll_calls: Vec<Request>,
}

impl<'call> Check<'call> {
    /// `None` if the check is off, or has no interest in the call.
    pub fn begin(observed: &Observed<'call>) -> Result<Option<Self>> {
        if !is_on() {
            return Ok(None);
        }
        ledger::note_beginning(observed);
        if !observed.may_communicate {
            return Ok(None);
        }
        let comm = observed.comm().map(|comm| comm.handle);
        let mut check = Self { _claims: overlap::claim(observed), comm, ..Self::default() };
        match observed.chapter {
            _ if observed.is_enqueued => {}
            "point_to_point" | "probe" => drop(messages::plan(observed, &mut check)),
            _ => collectives::plan(observed, &mut check)?,
        }
        Ok(Some(check))
    }

    /// The call's code, if the check has made the call.
    pub fn perform(&mut self, call: &'static Call) -> Option<c_int> {
        let route = || self.comm.map_or_else(Route::no_object, Route::comm);
        Some(boundary::run(call, route, self.body.take()?))
    }

    pub fn end(self, observed: &Observed, outcome: &Outcome) -> Result<()> {
        for roll_call in self.roll_calls {
            if outcome.code == MPI_SUCCESS && outcome.request.is_none() {
                roll_call.wait(observed.call);
            } else {
                roll_call.free(observed.call)?;
            }
        }
        ledger::note_end(observed, self.activity, outcome);
        Ok(())
    }
}

/// For the one call that tells of a completion and is not observed.
#[inline(always)]
pub fn note_known_complete(request: Request) {
    if is_on() {
        ledger::release_buffers(request::handle(request));
    }
}

/// The part of `MPI_Finalize` that needs the other ranks.
pub fn conclude(call: &'static Call, streams: Streams) -> Result<()> {
    if !is_on() {
        return Ok(());
    }
    let process = lifecycle::process();
    for roll_call in collectives::call_last_roll(call)? {
        process.engine().await_everywhere(call, streams, roll_call);
        roll_call.finish(call);
    }
    ledger::take_diary().replay(world(), |collective| process.meet(call, streams, collective))
}

fn own_process() -> u32 {
    world().process().0
}

/// A communicator as a message names it. What the program has called it stays on one line.
fn subject(handle: MPI_Comm, comm: &Communicator) -> Arc<str> {
    match String::from_utf8_lossy(&comm.name.lock()) {
        name if name.is_empty() => format!("communicator {handle}").into(),
        name if name == handle.to_string() => name.into(),
        name => format!("communicator {name:?}").into(),
    }
}
