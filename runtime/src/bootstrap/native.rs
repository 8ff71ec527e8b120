//! A rank's side of the handshake with Runnel's `mpiexec`.

use super::launcher::{Launcher, Protocol};
use super::message::unintelligible;
use super::{
    Connection, Family, Hosts, Membership, RANK_VARIABLE, Reply, Request, SOCKET_VARIABLE,
    allow_single_copy, lifeline,
};
use crate::config::Mistakes;
use crate::error;
use crate::error::{Result, exit_now, flush_output};
use crate::hang::Testimony;
use crate::shortage::Limit;
use parking_lot::Mutex;
use std::ffi::OsStr;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::{env, io};

/// `name` is that of `mpiexec`'s socket. Returns `None` if this process is to run alone.
pub(super) fn join(name: &OsStr, mistakes: &Mistakes) -> Result<Option<Membership>> {
    let rank = rank_from_environment()?;
    let unreachable = |cause| {
        let name = name.display();
        error!(Other, "rank {rank} cannot reach mpiexec at {SOCKET_VARIABLE}={name}: {cause}")
    };
    let connection = Connection::open(name.as_bytes()).map_err(unreachable)?;
    connection.request(Request::Join { rank }).map_err(unreachable)?;
    match connection.await_reply().map_err(unreachable)? {
        (Reply::Welcome { size, application, universe, parent }, Some(memory)) => {
            allow_single_copy(connection.peer());
            // Without it, only a launcher that is killed whole could leave this process behind.
            let _ = lifeline::hold_on(name.as_bytes());
            confess(&connection, mistakes).map_err(unreachable)?;
            let (connection, socket) = (ManuallyDrop::new(connection), name.as_bytes().into());
            let launcher = Some(Launcher::new(Line { connection, socket, turn: Mutex::new(()) }));
            let family = Family::new(name, parent, Some(universe), launcher.clone(), false);
            Ok(Some(Membership {
                rank,
                size,
                application,
                hosts: Hosts::one(size),
                memory,
                launcher,
                family,
            }))
        }
        (Reply::Welcome { .. }, None) => Err(error!(
            Other,
            "rank {rank} has no descriptor left for the job's memory; {}",
            Limit::on_descriptors()
        )),
        (Reply::Taken, _) => Ok(None),
        (Reply::NoSuchRank { size }, _) => {
            Err(error!(Other, "{RANK_VARIABLE} is {rank}, but the job has {size} ranks"))
        }
        _ => Err(unreachable(unintelligible())),
    }
}

/// Reports the mistakes unless another rank does, and does not return if they are fatal.
fn confess(connection: &Connection, mistakes: &Mistakes) -> io::Result<()> {
    if mistakes.is_empty() {
        return Ok(());
    }
    if connection.ask(Request::Claim { digest: mistakes.digest() })? == Reply::Done {
        mistakes.report();
    } else if mistakes.are_fatal() {
        // An exit could end the job before the report is out. That rank's exit ends this wait.
        flush_output();
        let _ = connection.await_reply();
    }
    if mistakes.are_fatal() { exit_now(1) } else { Ok(()) }
}

fn rank_from_environment() -> Result<u32> {
    let text = env::var(RANK_VARIABLE).unwrap_or_default();
    text.parse().map_err(|_| {
        error!(Other, "{SOCKET_VARIABLE} is set, but {RANK_VARIABLE} is {text:?} and not a rank")
    })
}

/// A rank's line to `mpiexec`.
#[derive(Debug)]
struct Line {
    /// Never closed: while it is open, programs that this one starts cannot take its rank.
    connection: ManuallyDrop<Connection>,
    socket: Vec<u8>,
    /// Held from a request to its reply.
    turn: Mutex<()>,
}

impl Line {
    fn ask(&self, request: Request) -> io::Result<Reply> {
        let _turn = self.turn.lock();
        self.connection.ask(request)
    }

    fn tell(&self, request: Request) {
        // This fails only if the launcher is gone, and then nobody needs the news.
        let _ = self.connection.request(request);
    }
}

impl Protocol for Line {
    fn publish(&self, card: &[u8]) -> io::Result<()> {
        self.connection.request(Request::Publish { card: card.into() })?;
        self.fence()
    }

    fn fetch(&self, process: u32) -> io::Result<Vec<u8>> {
        match self.ask(Request::Fetch { rank: process })? {
            Reply::Card(card) => Ok(card),
            Reply::NoCard => Err(io::Error::other("that rank has published none")),
            _ => Err(unintelligible()),
        }
    }

    fn fence(&self) -> io::Result<()> {
        match self.ask(Request::Fence)? {
            Reply::Released => Ok(()),
            _ => Err(unintelligible()),
        }
    }

    fn finalized(&self) {
        self.tell(Request::Finalized);
    }

    fn set_resting(&self, is_resting: bool) {
        self.tell(if is_resting { Request::Finalized } else { Request::Resumed });
    }

    fn testify(&self, testimony: Option<Testimony>) {
        self.tell(testimony.map_or(Request::Stirred, Request::Stalled));
    }

    fn failed(&self) {}

    fn socket(&self) -> Option<&[u8]> {
        Some(&self.socket)
    }

    fn abort(&self, code: i32) {
        self.tell(Request::Abort { code });
    }
}
