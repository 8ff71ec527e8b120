//! The modelled twins of the primitives in `shim.rs`.

use std::num::NonZeroU32;
use std::time::Duration;

pub use loom::cell::UnsafeCell;
pub use loom::sync::MutexGuard as LockGuard;
use loom::sync::atomic::fence;
pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering};
use loom::sync::{Condvar, Mutex};
pub use loom::thread::yield_now;

pub struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> LockGuard<'_, T> {
        self.0.lock().unwrap()
    }

    pub fn try_lock(&self) -> Option<LockGuard<'_, T>> {
        self.0.try_lock().ok()
    }
}

pub(super) fn null_pointers<T>(count: usize) -> Box<[AtomicPtr<T>]> {
    (0..count).map(|_| AtomicPtr::new(std::ptr::null_mut())).collect()
}

/// Loom has no clock. What the real pair assumes, that stores become visible within a doze, is
/// modelled as a fence here and one in [`Futex::doze`].
pub(super) fn waker_fence() {
    fence(Ordering::SeqCst);
}

pub(super) fn this_thread() -> u64 {
    loom::thread_local!(static OWN: Box<u8> = Box::new(0));
    OWN.with(|own| std::ptr::from_ref(&**own).addr() as u64)
}

pub fn prepare_fences() {}

/// `membarrier` promises what two full fences do.
pub(super) fn light_fence() {
    fence(Ordering::SeqCst);
}

pub(super) fn heavy_fence() {
    fence(Ordering::SeqCst);
}

/// The kernel's queue of sleepers, with the bits that each listens to.
#[derive(Default)]
pub(super) struct Futex {
    counter: AtomicU32,
    queue: Mutex<Vec<(loom::thread::ThreadId, NonZeroU32)>>,
    changed: Condvar,
}

impl Futex {
    pub fn counter(&self) -> &AtomicU32 {
        &self.counter
    }

    pub fn doze(&self, seen: u32, _bits: NonZeroU32) -> bool {
        fence(Ordering::SeqCst);
        self.counter.load(Ordering::Relaxed) == seen
    }

    /// Never times out, so that a lost wake-up shows as a deadlock.
    pub fn sleep(&self, seen: u32, bits: NonZeroU32, _limit: Option<Duration>) {
        let sleeper = (loom::thread::current().id(), bits);
        let mut queue = self.queue.lock().unwrap();
        if self.counter.load(Ordering::Relaxed) == seen {
            queue.push(sleeper);
            while queue.contains(&sleeper) {
                queue = self.changed.wait(queue).unwrap();
            }
        }
    }

    pub fn wake(&self, bits: NonZeroU32) {
        self.queue.lock().unwrap().retain(|(_, listening)| listening.get() & bits.get() == 0);
        self.changed.notify_all();
    }
}
