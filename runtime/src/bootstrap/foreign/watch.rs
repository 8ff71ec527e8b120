//! Notices that a rank of this host has died, for launchers that let the rest wait for ever, as
//! `srun --mpi=pmi2` does.

use crate::bootstrap::{Connection, Request};
use crate::shortage::explain;
use crate::sync::{Summons, spawn_without_signals};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::{io, mem};

/// The launcher's time to end the job itself. It knows how the rank died, and so says it better.
const GRACE: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };

#[derive(Debug)]
pub(super) struct Neighbour {
    pub rank: u32,
    pub connection: Connection,
}

/// A keeper's neighbours are the other ranks of its host, and a visitor's one is the keeper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Keeper,
    Visitor,
}

/// A thread that sleeps until a neighbour's connection has news.
#[derive(Debug)]
pub(super) struct Watch {
    shared: Arc<(Vec<Neighbour>, Stop)>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Watch {
    /// `on_loss` gets the rank that is gone.
    pub fn start(
        neighbours: Vec<Neighbour>,
        on_loss: impl FnOnce(u32) + Send + 'static,
    ) -> io::Result<Self> {
        let shared = Arc::new((neighbours, Stop::new()?));
        let watched = Arc::clone(&shared);
        let watch = move || {
            if let Ok(Some(rank)) = await_loss(&watched.0, &watched.1) {
                on_loss(rank);
            }
        };
        let thread = (!shared.0.is_empty()).then(|| spawn_without_signals("runnel-host", watch));
        Ok(Self { shared, thread: Mutex::new(thread.transpose().map_err(io::Error::other)?) })
    }

    /// Stops watching, and tells the neighbours that this process may now exit.
    pub fn end(&self) {
        self.shared.1.raise();
        self.take_leave();
        self.await_thread();
    }

    /// The same, but watches on until every rank of the host has called this.
    pub fn end_together(&self, role: Role) {
        match role {
            Role::Keeper => {
                self.await_thread();
                self.take_leave();
            }
            Role::Visitor => {
                self.take_leave();
                self.await_thread();
            }
        }
    }

    fn take_leave(&self) {
        for neighbour in &self.shared.0 {
            // It may have finalized and exited already.
            let _ = neighbour.connection.request(Request::Finalized);
        }
    }

    /// Unless it is stopped, the thread ends when every neighbour has taken leave.
    fn await_thread(&self) {
        if let Some(thread) = self.thread.lock().take() {
            let _ = thread.join();
        }
    }
}

/// Ranks that use sessions leave one by one, so the others are still watched when one has left.
fn await_loss(neighbours: &[Neighbour], stop: &Stop) -> io::Result<Option<u32>> {
    let mut present = Vec::from_iter(neighbours);
    while !present.is_empty() && !stop.wait(present.iter().map(|it| it.connection.as_fd()), None)? {
        for neighbour in mem::take(&mut present) {
            match neighbour.connection.next_request() {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => present.push(neighbour),
                Ok(Some(_)) => {}
                Ok(None) | Err(_) => {
                    return Ok((!stop.wait([], Some(&GRACE))?).then_some(neighbour.rank));
                }
            }
        }
    }
    Ok(None)
}

/// A flag that a thread can sleep for, together with sockets.
#[derive(Debug)]
pub(super) struct Stop(Summons);

impl Stop {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Summons::new().map_err(explain)?))
    }

    pub fn raise(&self) {
        self.0.raise();
    }

    /// Sleeps until the flag is raised, a socket is readable or the time is up. Returns the flag.
    pub fn wait<'a>(
        &'a self,
        sockets: impl IntoIterator<Item = BorrowedFd<'a>>,
        limit: Option<&Timespec>,
    ) -> io::Result<bool> {
        let watched = [self.0.as_fd()].into_iter().chain(sockets);
        let mut watched: Vec<_> =
            watched.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)).collect();
        retry_on_intr(|| poll(&mut watched, limit))?;
        Ok(!watched[0].revents().is_empty())
    }
}
