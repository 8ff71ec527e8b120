//! A child of `fork` shares its parent's wires, but has only a copy of the places in them. One
//! message that it sent or took would corrupt the parent's traffic, so its stations are sealed.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Engine, Station};
use crate::error::{Call, fatal};
use crate::transport::shm::Snapshot;

static GUARDED: OnceLock<&Engine> = OnceLock::new();
static IS_CHILD: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Of the heap, while this thread forks. It has no destructor, so an exit handler may fork too.
    static SNAPSHOT: Cell<Option<ManuallyDrop<Snapshot>>> = const { Cell::new(None) };
}

/// Whether this process is a copy of a rank, and has no part in the job.
pub fn is_forked() -> bool {
    IS_CHILD.load(Ordering::Relaxed)
}

impl Engine {
    /// A process that is alone in its job is left unguarded, for the test frameworks that fork.
    pub(crate) fn guard_against_fork(&'static self) {
        if self.node.size() > 1 && GUARDED.set(self).is_ok() {
            // SAFETY: the child's handler takes no lock that it would wait for, and allocates nothing.
            unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
        }
    }
}

extern "C" fn before() {
    // A child's heap is private already.
    let engine = GUARDED.get().filter(|_| !is_forked());
    SNAPSHOT.set(engine.map(|engine| ManuallyDrop::new(Snapshot::take(&engine.node))));
}

extern "C" fn in_parent() {
    drop(SNAPSHOT.take().map(ManuallyDrop::into_inner));
}

extern "C" fn in_child() {
    SNAPSHOT.take().map(ManuallyDrop::into_inner).into_iter().for_each(Snapshot::adopt);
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
