//! The thread that answers calls, and reads every line.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::io::Errno;
use rustix::net::accept_with;

use super::Gateway;
use super::dialing::{read, write_all};
use super::frame::{Frame, Hello, REFUSED, WELCOME, banner};
use super::listeners::FLAGS;
use super::peer::Peer;
use crate::sync::await_events;
use crate::transport::{Address, as_bytes};

/// Callers that have yet to show a secret: how many may wait, and for how long.
const STRANGER_LIMIT: usize = 64;
const STRANGER_PATIENCE: Duration = Duration::from_secs(10);

/// The most that is read from one line before the others have their turn.
const TURN: usize = 256 << 10;

/// What an event is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Summons,
    Listeners,
    Stranger { socket: RawFd },
    Line { process: u32, socket: RawFd },
}

/// Process 0 is of this job, so it has no line.
impl From<Source> for EventData {
    fn from(source: Source) -> Self {
        let (process, socket) = match source {
            Source::Summons => (0, -1),
            Source::Listeners => (0, -2),
            Source::Stranger { socket } => (0, socket),
            Source::Line { process, socket } => (process, socket),
        };
        Self::new_u64(u64::from(process) << 32 | u64::from(socket.cast_unsigned()))
    }
}

impl From<EventData> for Source {
    fn from(data: EventData) -> Self {
        match ((data.u64() >> 32) as u32, data.u64() as RawFd) {
            (0, -1) => Self::Summons,
            (0, -2) => Self::Listeners,
            (0, socket) => Self::Stranger { socket },
            (process, socket) => Self::Line { process, socket },
        }
    }
}

struct Stranger {
    socket: OwnedFd,
    heard: Vec<u8>,
    deadline: Instant,
}

pub struct Service {
    gateway: &'static Gateway,
    /// Oldest first.
    strangers: VecDeque<Stranger>,
    /// For each line whose last read ended within a frame, what there is of that frame.
    beginnings: FxHashMap<Source, Vec<u8>>,
    /// Once the gateway is closing, the peers that may still have a line.
    remaining: Option<Vec<&'static Peer>>,
}

impl Service {
    pub fn run(gateway: &'static Gateway) {
        let (strangers, beginnings, remaining) = Default::default();
        let (mut service, mut room) =
            (Self { gateway, strangers, beginnings, remaining }, vec![0; TURN]);
        while !service.is_done() {
            if let Err(cause) = service.round(&mut room) {
                gateway.fail(format_args!("cannot serve the connections to other jobs: {cause}"));
            }
        }
    }

    fn is_done(&mut self) -> bool {
        if self.remaining.is_none() && self.gateway.listeners.lock().is_none() {
            while self.dismiss(0).is_some() {}
            self.remaining = Some(self.gateway.peers());
        }
        let Some(remaining) = &mut self.remaining else { return false };
        while remaining.pop_if(|peer| peer.is_quiet()).is_some() {}
        // Answering one peer's last records may have called another again.
        if remaining.is_empty() {
            remaining.extend(self.gateway.peers().into_iter().filter(|peer| !peer.is_quiet()));
        }
        remaining.is_empty()
    }

    fn round(&mut self, room: &mut [u8]) -> io::Result<()> {
        let now = Instant::now();
        while self.strangers.front().is_some_and(|stranger| stranger.deadline <= now) {
            self.dismiss(0);
        }
        let patience = self.strangers.front().map(|it| it.deadline - now);
        let events = match await_events(&self.gateway.poller, patience) {
            Err(Errno::INTR) => return Ok(()),
            outcome => outcome?,
        };
        for source in events.map(Source::from) {
            match source {
                Source::Summons => self.gateway.summons.clear(),
                Source::Listeners => self.answer()?,
                Source::Stranger { socket } => self.hear_stranger(socket)?,
                Source::Line { process, .. } => {
                    let peer = self.gateway.peer(process).expect("a line has a peer");
                    if let Err(cause) = self.read_line(peer, source, room) {
                        peer.end_line(source, cause);
                    }
                }
            }
        }
        Ok(())
    }

    fn answer(&mut self) -> io::Result<()> {
        let gateway = self.gateway;
        for listener in gateway.listeners.lock().iter().flat_map(|listeners| listeners.sockets()) {
            let socket = match accept_with(listener, FLAGS) {
                Ok(socket) => socket,
                Err(cause @ (Errno::MFILE | Errno::NFILE)) => {
                    self.dismiss(0).ok_or_else(|| crate::shortage::explain(cause))?;
                    continue;
                }
                // Nobody is there, or the call has failed on its way.
                Err(_) => continue,
            };
            let (banner, source) = (
                banner(gateway.card.contact.token),
                Source::Stranger { socket: socket.as_raw_fd() },
            );
            if gateway.tune(&socket).is_ok() && say(&socket, &banner) {
                epoll::add(&gateway.poller, &socket, source.into(), EventFlags::IN)?;
                let deadline = Instant::now() + STRANGER_PATIENCE;
                self.strangers.push_back(Stranger { socket, heard: Vec::new(), deadline });
            }
            if self.strangers.len() > STRANGER_LIMIT {
                self.dismiss(0);
            }
        }
        Ok(())
    }

    fn dismiss(&mut self, place: usize) -> Option<OwnedFd> {
        let Stranger { socket, .. } = self.strangers.remove(place)?;
        let _ = epoll::delete(&self.gateway.poller, &socket);
        Some(socket)
    }

    fn hear_stranger(&mut self, socket: RawFd) -> io::Result<()> {
        let place = self.strangers.iter().position(|it| it.socket.as_raw_fd() == socket);
        let Some(place) = place else { return Ok(()) };
        let (Stranger { socket, heard, .. }, mut room) =
            (&mut self.strangers[place], [0; Hello::LENGTH]);
        let Ok(length) = read(socket.as_fd(), &mut room[heard.len()..]) else {
            self.dismiss(place);
            return Ok(());
        };
        heard.extend(&room[heard.len()..][..length]);
        let Some(Hello { secret, caller }) = Hello::decode(heard) else { return Ok(()) };
        let (gateway, socket) = (self.gateway, self.dismiss(place).expect("it was there"));
        let peer = gateway.find(caller).filter(|_| secret == gateway.card.secret);
        let port = gateway.port(secret);
        let is_welcome = peer.is_some() || port.is_some();
        match (say(&socket, &[if is_welcome { WELCOME } else { REFUSED }]), peer, port) {
            (true, Some(peer), _) => peer.add_line(socket)?,
            (true, _, Some(port)) => port.enqueue(socket),
            _ => {}
        }
        Ok(())
    }

    fn read_line(&mut self, peer: &'static Peer, line: Source, room: &mut [u8]) -> io::Result<()> {
        let Some(socket) = peer.attend(line) else { return Ok(()) };
        let beginning = self.beginnings.remove(&line).unwrap_or_default();
        room[..beginning.len()].copy_from_slice(&beginning);
        let length = beginning.len() + read(socket.as_fd(), &mut room[beginning.len()..])?;
        let (mut unread, breach) =
            (&room[..length], || io::Error::other("it has broken the protocol"));
        while let Some((head, rest)) = unread.split_first_chunk() {
            let frame = Frame::decode(head).ok_or_else(breach)?;
            let Some((body, rest)) = rest.split_at_checked(frame.body_length()) else { break };
            self.take(peer, line, frame, body).ok_or_else(breach)?;
            unread = rest;
        }
        if !unread.is_empty() {
            self.beginnings.insert(line, unread.into());
        }
        Ok(())
    }

    /// `None` if the protocol does not allow the frame.
    fn take(&self, peer: &'static Peer, line: Source, frame: Frame, body: &[u8]) -> Option<()> {
        match frame {
            Frame::Record { from, to, record, .. } => {
                let address =
                    |process, door| Address::from_afar(u64::from(process) << 32 | u64::from(door));
                let own = address(self.gateway.card.identity.rank, to)?;
                let link = self.gateway.gate.mailbox(own)?.link_to(address(peer.process, from)?)?;
                link.admit(record, as_bytes(body))?;
            }
            Frame::Reached(milestone) => peer.hear_milestone(milestone),
            Frame::Farewell(farewell) => peer.hear_farewell(line, farewell),
        }
        Some(())
    }
}

/// A new socket has room for a few bytes, so this need not wait.
fn say(socket: &OwnedFd, bytes: &[u8]) -> bool {
    write_all(socket.as_fd(), bytes, &mut || false).is_ok()
}
