//! Threads that each advance one stream, and sleep when it has nothing to do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use crate::channel::{Lease, Station, wait_until};
use crate::error::{Call, Result, fatal};

const PROGRESS: &Call = &Call { name: "the stream's progress thread" };

pub(super) struct ProgressThread {
    station: &'static Station,
    stopped: AtomicBool,
    /// The stream has been freed or left, so the thread ends once its work does.
    orphaned: AtomicBool,
    handle: Mutex<Option<JoinHandle<()>>>,
}

/// A process's progress threads, so that finalization can end those that nobody else has.
#[derive(Default)]
pub struct ProgressThreads(Mutex<Vec<Arc<ProgressThread>>>);

impl ProgressThreads {
    /// The thread keeps the lease, since it may outlive the stream.
    pub(super) fn start(
        &self,
        call: &'static Call,
        lease: Arc<Lease>,
    ) -> Result<Arc<ProgressThread>> {
        let station = lease.station();
        let (stopped, orphaned) = (false.into(), false.into());
        let started =
            Arc::new(ProgressThread { station, stopped, orphaned, handle: Mutex::new(None) });
        let this = Arc::clone(&started);
        station.share(call);
        let handle = thread::Builder::new().name("runnel-progress".into()).spawn(move || {
            wait_until(PROGRESS, &[station], || this.should_end().then_some(()));
            station.unshare();
            drop(lease);
        });
        *started.handle.lock() = Some(handle.map_err(|cause| {
            station.unshare();
            crate::sync::cannot_start_thread(cause)
        })?);
        let mut threads = self.0.lock();
        threads.retain(|thread| !thread.join_if(JoinHandle::is_finished));
        threads.push(Arc::clone(&started));
        Ok(started)
    }

    pub fn stop_all(&self) {
        // One by one, without the lock: a thread's last task may start another.
        while let Some(thread) = { self.0.lock().pop() } {
            thread.stop();
        }
    }
}

impl ProgressThread {
    /// Returns once the thread has ended, unless one of its own tasks is the caller.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
        self.station.wake();
        self.join_if(|handle| handle.thread().id() != thread::current().id());
    }

    pub fn orphan(&self) {
        self.orphaned.store(true, Ordering::Relaxed);
        self.station.wake();
    }

    fn should_end(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
            || (self.orphaned.load(Ordering::Relaxed) && self.station.is_at_rest(PROGRESS))
    }

    /// Returns whether the thread has now been joined, here or elsewhere.
    fn join_if(&self, should_join: impl FnOnce(&JoinHandle<()>) -> bool) -> bool {
        let mut slot = self.handle.lock();
        let handle = slot.take_if(|handle| should_join(handle));
        let joined = slot.is_none();
        drop(slot);
        if handle.is_some_and(|handle| handle.join().is_err()) {
            fatal("a progress thread failed");
        }
        joined
    }
}
