//! Streams: serial execution contexts, each with a channel of its own.

mod progress_thread;

use std::sync::Arc;

use parking_lot::Mutex;
use progress_thread::ProgressThread;
pub(crate) use progress_thread::ProgressThreads;

use crate::channel::{Engine, Lease, Station};
use crate::error::{Call, Result};
use crate::event::STREAM_CREATED;
use crate::gpu::{Agents, Queue, Setup};
use crate::sync::without_signals;

/// Communicators share it, so it may be freed before them.
pub struct Stream {
    progress_thread: Mutex<Option<Arc<ProgressThread>>>,
    /// The thread that sees through what the owner left under way.
    caretaker: Mutex<Option<Arc<ProgressThread>>>,
    queue: Option<Arc<Queue>>,
    lease: Arc<Lease>,
}

impl Stream {
    /// Local: peers learn of the stream when a communicator is made with it.
    pub fn new(engine: &'static Engine) -> Result<Self> {
        let lease = engine.lease()?;
        STREAM_CREATED.raise(&[lease.station().stream_number()]);
        let (progress_thread, caretaker) = Default::default();
        Ok(Self { progress_thread, caretaker, queue: None, lease })
    }

    /// A stream whose calls always take a lock, since its agent uses the channel too.
    pub(crate) fn on_gpu(
        call: &'static Call,
        engine: &'static Engine,
        setup: Setup,
        agents: &Agents,
    ) -> Result<Self> {
        let mut stream = Self::new(engine)?;
        stream.queue = Some(Arc::new(Queue::new(call, Arc::clone(&stream.lease), setup, agents)?));
        Ok(stream)
    }

    /// `None` for a host stream.
    pub fn queue(&self) -> Option<&Arc<Queue>> {
        self.queue.as_ref()
    }

    pub fn station(&self) -> &'static Station {
        self.lease.station()
    }

    /// Does nothing if there is one already. While it runs, calls on the stream take a lock.
    pub(crate) fn start_progress_thread(
        &self,
        call: &'static Call,
        threads: &ProgressThreads,
    ) -> Result<()> {
        let mut thread = self.progress_thread.lock();
        if thread.is_none() {
            *thread = Some(threads.start(call, Arc::clone(&self.lease))?);
        }
        Ok(())
    }

    /// Has a thread advance the stream, unless or until it is at rest, or `attend` is called.
    pub(crate) fn leave_unattended(
        &self,
        call: &'static Call,
        threads: &ProgressThreads,
    ) -> Result<()> {
        if !self.station().is_at_rest(call) {
            let caretaker = without_signals(|| threads.start(call, Arc::clone(&self.lease)))?;
            caretaker.orphan();
            *self.caretaker.lock() = Some(caretaker);
        }
        Ok(())
    }

    pub fn attend(&self) {
        let caretaker = self.caretaker.lock().take();
        if let Some(caretaker) = caretaker {
            caretaker.stop();
        }
    }

    pub fn stop_progress_thread(&self) {
        // Joined without the lock, which one of the thread's tasks may want.
        let thread = self.progress_thread.lock().take();
        if let Some(thread) = thread {
            thread.stop();
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Some(thread) = self.progress_thread.get_mut() {
            thread.orphan();
        }
    }
}
