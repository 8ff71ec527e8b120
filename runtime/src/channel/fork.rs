//! A child of `fork` shares its parent's wires, but has only a copy of the places in them. One
//! message that it sent or took would corrupt the parent's traffic, so its stations are sealed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Engine, Station};
use crate::error::{Call, fatal};

static GUARDED: OnceLock<&Engine> = OnceLock::new();
static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Whether this process is a copy of a rank, and has no part in the job.
pub fn is_forked() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

impl Engine {
    /// A process that is alone in its job is left unguarded, for the test frameworks that fork.
    pub(crate) fn guard_against_fork(&'static self) {
        if self.node.size() > 1 && GUARDED.set(self).is_ok() {
            // SAFETY: the handler takes no lock that it would wait for, and allocates nothing.
            unsafe { libc::pthread_atfork(None, None, Some(seal_stations)) };
        }
    }
}

extern "C" fn seal_stations() {
    IS_CHILD.store(true, Ordering::Relaxed);
    if let Some(engine) = GUARDED.get() {
        engine.try_for_each_station(Station::seal);
    }
}

/// Ends a child that has met a sealed station. Its rank goes on.
pub(super) fn refuse_child(rank: u32, call: &str) {
    if is_forked() {
        fatal(format_args!("rank {rank}: {call} was called in a child of fork, which is no rank"))
    }
}

pub(super) const FORK: &Call = &Call { name: "fork" };
