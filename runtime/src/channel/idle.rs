//! How long a thread has had nothing to do in its waits, for a profile.
//!
//! The clock starts when a waiter gives up spinning, so a short wait never comes here.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

static IS_MEASURED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static TOTAL: Cell<u64> = const { Cell::new(0) };
    static COUNTED_UNTIL: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// From now on, in every thread.
pub fn measure() {
    IS_MEASURED.store(true, Ordering::Relaxed);
}

/// The calling thread's total.
pub fn nanoseconds() -> u64 {
    TOTAL.get()
}

/// Comes before a waiter's first yield.
pub(super) fn begin() {
    if IS_MEASURED.load(Ordering::Relaxed) {
        COUNTED_UNTIL.set(Some(Instant::now()));
    }
}

/// Comes after each yield or sleep.
pub(super) fn extend() {
    if IS_MEASURED.load(Ordering::Relaxed) {
        let now = Instant::now();
        let since = COUNTED_UNTIL.replace(Some(now)).unwrap_or(now);
        TOTAL.set(TOTAL.get() + (now - since).as_nanos() as u64);
    }
}
