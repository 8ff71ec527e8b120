//! Joining a job that another launcher started: Hydra, Slurm or Open MPI's.
//!
//! All that such a launcher provides is a [`Store`]. From that, the ranks find out who shares
//! their host (`meeting`), and then keep an eye on those neighbours (`watch`).

mod early_exit;
mod lineage;
mod meeting;
mod pmi;
mod pmix;
mod unknown;
mod watch;

pub(super) use pmi::Pmi;
pub use pmi::services::{
    USHER_OPTION, USHER_VARIABLE, abort_for_rank, abort_unless_finalized, usher_order,
};

use super::launcher::{Launcher, Protocol};
use super::{Family, Membership, allow_single_copy};
use crate::config::Mistakes;
use crate::error;
use crate::error::{Result, exit_now};
use lineage::{Origin, Suspect};
use rustix::fs::{FileType, fstat};
use rustix::io::ioctl_fionread;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fmt, io, thread};
use watch::{Role, Watch};

/// The variables by which a launcher offers PMI-1 or PMIx. `mpiexec` keeps them from its ranks, so
/// a process that has one was started by another launcher, even if that runs under `mpiexec`.
pub const FOREIGN_VARIABLES: [&str; 3] = [pmi::DESCRIPTOR, pmi::PORT, pmix::NAMESPACE];

/// A launcher's table, in which each rank may have one value under each topic.
trait Store: fmt::Debug + Send + Sync {
    /// Every rank calls this, once for a topic. Returns when all values can be read.
    fn exchange(&self, topic: &str, value: Option<&[u8]>) -> io::Result<()>;
    fn get(&self, topic: &str, process: u32) -> io::Result<Vec<u8>>;
    fn fence(&self) -> io::Result<()>;
    fn finalize(&self);
    /// Takes no lock, and ends in a bounded time.
    fn abort(&self, code: i32);

    fn pmi(&self) -> Option<&Pmi> {
        None
    }
}

/// What a launcher tells a process about itself.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    rank: u32,
    size: u32,
    application: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Interface {
    Pmi,
    Pmix,
}

#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Start,
    /// The start of a rank that Hydra has spawned, whose failure concerns its parent.
    Spawn,
    /// A job of one rank, which has run alone so far, has found a use for Hydra.
    Late,
}

/// Returns `None` if this process is to run alone.
pub(super) fn join(mistakes: &Mistakes) -> Result<Option<Membership>> {
    enter(env::var_os(USHER_VARIABLE).map_or(Occasion::Start, |_| Occasion::Spawn), mistakes)
}

/// Hydra, if that started this process as a job of one rank.
pub(super) fn join_late() -> Option<Launcher> {
    // Slurm does not set the second.
    env::var_os(pmi::DESCRIPTOR).and(env::var_os("MPI_LOCALNRANKS"))?;
    enter(Occasion::Late, &Mistakes::default()).ok()??.launcher
}

fn enter(occasion: Occasion, mistakes: &Mistakes) -> Result<Option<Membership>> {
    let mut suspects: Vec<Suspect> = pmi::suspect().into_iter().chain(pmix::suspect()).collect();
    suspects.sort_by_key(|suspect| !suspect.is_reachable);
    let (suspect, daemon) = match lineage::trace(&suspects) {
        Origin::Rank => return Ok(None),
        Origin::Launcher { suspect, daemon } => (suspect, daemon),
        Origin::Unknown => return unknown::refuse(|name| env::var(name).ok()).map(|()| None),
    };
    // Such a job needs nothing of its launcher, and may be a shell that runs many programs.
    if suspect.is_single && occasion == Occasion::Start {
        return Ok(None);
    }
    let (store, place): (Arc<dyn Store>, Place) = match suspect.interface {
        Interface::Pmi => pmi::connect().map(|(store, place)| (Arc::new(store) as _, place))?,
        Interface::Pmix => {
            pmix::connect(daemon).map(|(store, place)| (Arc::new(store) as _, place))?
        }
    };
    let Place { rank, size, application } = place;
    if rank >= size || size > i32::MAX.cast_unsigned() {
        return Err(error!(Other, "the launcher says that this is rank {rank} of {size}"));
    }
    allow_single_copy(daemon);

    let line = Line { store, place };
    let met = meeting::meet(&line.store, rank, size, mistakes).and_then(|meeting| {
        let line = line.clone();
        let watch = Watch::start(meeting.neighbours, move |lost| {
            line.give_up(format_args!("rank {lost} left the job without calling MPI_Finalize"))
        })?;
        Ok((meeting.name, meeting.hosts, meeting.memory, meeting.role, watch))
    });
    // Returning an error would not do: the other ranks wait, and Slurm would let them.
    let (name, hosts, memory, role, watch) = met.unwrap_or_else(|cause| {
        line.give_up(format_args!("MPI_Init: rank {rank} cannot meet the other ranks: {cause}"))
    });
    if mistakes.are_fatal() {
        line.store.abort(1);
        exit_now(1);
    }
    // A late guard would come before a departure that a session has put off until the exit.
    if suspect.interface == Interface::Pmi && occasion != Occasion::Late {
        early_exit::guard(line.clone());
    }
    let launcher = Some(Launcher::new(Foreign { line, interface: suspect.interface, role, watch }));
    let parent = pmi::services::ask_usher();
    let application = parent.as_ref().map_or(application, |parent| parent.application);
    let family = Family::new(name, parent, None, launcher.clone(), hosts.count() > 1);
    Ok(Some(Membership { rank, size, application, hosts, memory, launcher, family }))
}

#[derive(Clone, Debug)]
struct Line {
    store: Arc<dyn Store>,
    place: Place,
}

impl Line {
    fn abort(&self, message: impl fmt::Display, code: i32) {
        // Not through `io::stderr`, which has a lock.
        let _ =
            rustix::io::write(rustix::stdio::stderr(), format!("runnel: {message}\n").as_bytes());
        await_output();
        self.store.abort(code);
    }

    fn give_up(&self, cause: impl fmt::Display) -> ! {
        self.abort(cause, 1);
        exit_now(1)
    }
}

/// Gives the launcher a moment to take what is in the pipes, since it drops that on an abort.
fn await_output() {
    let deadline = Instant::now() + Duration::from_millis(500);
    let is_unread = |output| {
        fstat(output).is_ok_and(|file| FileType::from_raw_mode(file.st_mode) == FileType::Fifo)
            && ioctl_fionread(output).is_ok_and(|bytes| bytes > 0)
    };
    let outputs = [rustix::stdio::stdout(), rustix::stdio::stderr()];
    while outputs.into_iter().any(is_unread) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
}

#[derive(Debug)]
struct Foreign {
    line: Line,
    interface: Interface,
    role: Role,
    watch: Watch,
}

const CARD: &str = "card";

impl Protocol for Foreign {
    fn publish(&self, card: &[u8]) -> io::Result<()> {
        self.line.store.exchange(CARD, Some(card))
    }

    fn fetch(&self, process: u32) -> io::Result<Vec<u8>> {
        if process >= self.line.place.size {
            return Err(io::Error::other("the job has no such rank"));
        }
        self.line.store.get(CARD, process)
    }

    fn fence(&self) -> io::Result<()> {
        self.line.store.fence()
    }

    fn finalized(&self) {
        early_exit::allow();
        match self.interface {
            Interface::Pmi => {
                self.watch.end();
                self.line.store.finalize();
            }
            // A PMIx server that loses a connection ends any open fence without that rank, even one
            // that has finalized. So no wrapper may start its next program, which opens a fence,
            // until the host's ranks have all disconnected.
            Interface::Pmix => {
                self.line.store.finalize();
                self.watch.end_together(self.role);
            }
        }
    }

    fn abort(&self, code: i32) {
        let (rank, status) = (self.line.place.rank, error::abort_status(code));
        self.line.abort(format_args!("rank {rank} aborts the job with code {code}"), status);
    }

    fn pmi(&self) -> Option<&Pmi> {
        self.line.store.pmi()
    }
}

fn malformed(what: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, what.into())
}
