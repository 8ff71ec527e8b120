//! A process of another job: whether this one is connected to it, and the lines between them.
//!
//! Lines come and go, and the links above them never notice. Frames go out on the oldest line only,
//! and the next takes over once the peer has read all of that one, so they stay in order. There are
//! two lines only if both ends dial at once.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::{fmt, io, mem};

use parking_lot::{Condvar, Mutex};

use super::Gateway;
use super::card::Card;
use super::frame::{Farewell, Frame, Milestone};
use super::line::{Line, Output};
use super::link::Link;
use super::service::Source;
use crate::sync::spawn_without_signals;
use crate::transport::Bytes;

/// Lives for ever, since groups and channels may go on naming it.
pub struct Peer {
    gateway: &'static Gateway,
    /// This process's number for it.
    pub process: u32,
    pub card: Card,
    /// Taken after a link's lock, never before.
    state: Mutex<State>,
    /// A line has closed, or the peer is connected again.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    lines: Vec<Line>,
    is_dialing: bool,
    /// What waits for a line, and whether any of it is a link's.
    held: Output,
    holds_records: bool,
    links: Vec<&'static Link>,
    /// The communicators and constructors here that include the peer.
    ties: usize,
    /// Freeing a communicator leaves its processes connected (MPI 4.1, 11.10.4).
    is_bound: bool,
    /// This process is done with it, whatever ties are left.
    has_taken_leave: bool,
    /// The peer has been told so, or that nothing ties this process to it.
    has_said_parting: bool,
    standing: Standing,
    milestone: Milestone,
}

/// What is known of the peer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    #[default]
    Present,
    /// It has said that it has disconnected or finalized.
    Parted,
    /// It has been found to have ended, when that could do no harm.
    Ended,
}

impl State {
    fn is_connected(&self) -> bool {
        self.ties > 0 || self.is_bound
    }

    /// Whether its end would be a failure.
    fn is_needed(&self) -> bool {
        self.is_connected() && self.standing == Standing::Present
    }

    /// Whether this process wants no line kept open.
    fn is_parting(&self) -> bool {
        self.has_taken_leave || !self.is_connected()
    }

    fn is_quiet(&self) -> bool {
        self.lines.is_empty() && !self.is_dialing
    }

    /// Whether nothing more will ever come from it.
    fn is_gone(&self) -> bool {
        self.standing == Standing::Ended && self.lines.is_empty()
    }

    fn line(&mut self, source: Source) -> Option<&mut Line> {
        self.lines.iter_mut().find(|line| line.source == source)
    }

    fn push(&mut self, frame: Frame, body: &Bytes) {
        match self.lines.first_mut().and_then(Line::output) {
            Some(output) => output.push(frame, body),
            None => {
                self.held.push(frame, body);
                self.holds_records |= matches!(frame, Frame::Record { .. });
            }
        }
    }

    fn take_held(&mut self) -> Output {
        self.holds_records = false;
        mem::take(&mut self.held)
    }
}

impl Peer {
    pub fn new(gateway: &'static Gateway, process: u32, card: Card) -> Self {
        Self { gateway, process, card, state: Mutex::default(), changed: Condvar::new() }
    }

    /// Every change goes through here, and is followed by whatever it has made due.
    fn change<R>(&'static self, change: impl FnOnce(&mut State) -> R) -> R {
        let state = &mut *self.state.lock();
        let result = change(state);
        if state.standing == Standing::Ended {
            state.take_held();
        } else if !state.held.is_empty() && state.lines.first_mut().and_then(Line::output).is_some()
        {
            let held = state.take_held();
            state.lines[0].output().expect("it was there").append(held);
        }
        let is_parting = state.is_parting();
        state.has_said_parting |= is_parting && !state.lines.is_empty();
        for line in &mut state.lines {
            if is_parting {
                line.say(Farewell::Parting);
            } else if line.has_heard_farewell {
                line.say(Farewell::Likewise);
            }
            line.flush_unless_full();
        }
        if state.is_quiet() && !state.held.is_empty() {
            state.is_dialing = true;
            let dialer = spawn_without_signals("runnel-dial", || self.dial());
            drop(dialer.unwrap_or_else(|cause| self.lose(cause)));
        }
        result
    }

    /// Never waits. The frame is dropped if the peer has ended.
    pub fn send(&'static self, frame: Frame, body: &Bytes) {
        self.change(|state| state.push(frame, body));
    }

    /// Returns whether the peer is gone already.
    pub fn add_link(&self, link: &'static Link) -> bool {
        let mut state = self.state.lock();
        state.links.push(link);
        state.is_gone()
    }

    fn dial(&'static self) {
        let socket = self.gateway.dial(&self.card.contact, self.card.secret, &mut || true);
        let failure = socket.and_then(|socket| self.add_line(socket)).err();
        let is_lost = self.change(|state| {
            let is_cut_off = failure.is_some() && state.lines.is_empty();
            // With no line it could not say that it finalized, so only a message makes this fatal.
            if is_cut_off && state.is_needed() && state.holds_records {
                return true;
            } else if is_cut_off && state.holds_records {
                state.standing = Standing::Ended;
            } else if is_cut_off {
                state.take_held();
            }
            state.is_dialing = false;
            false
        });
        match failure {
            Some(cause) if is_lost => self.lose(format_args!("it cannot be reached: {cause}")),
            _ => self.publish(),
        }
    }

    pub fn add_line(&'static self, socket: OwnedFd) -> io::Result<()> {
        self.change(|state| {
            state.lines.push(Line::new(socket, self.process, &self.gateway.poller)?);
            Ok(())
        })
    }

    /// For the service: writes what now has room, and returns the socket to read from.
    pub fn attend(&self, source: Source) -> Option<Arc<OwnedFd>> {
        let mut state = self.state.lock();
        let line = state.line(source)?;
        line.flush();
        Some(Arc::clone(&line.socket))
    }

    pub fn hear_milestone(&self, milestone: Milestone) {
        let mut state = self.state.lock();
        state.milestone = milestone;
        if milestone == Milestone::Running && state.standing == Standing::Parted {
            state.standing = Standing::Present;
        }
        self.gateway.gate.ring();
    }

    pub fn hear_farewell(&'static self, source: Source, farewell: Farewell) {
        self.change(|state| {
            state.line(source).expect("only the service ends a line").has_heard_farewell = true;
            if farewell == Farewell::Parting {
                state.standing = state.standing.max(Standing::Parted);
            }
        });
    }

    /// For the service, when nothing more can be read from a line.
    pub fn end_line(&'static self, source: Source, cause: io::Error) {
        let is_lost = self.change(|state| {
            let is_broken = state.line(source).is_some_and(|line| !line.has_heard_farewell);
            if is_broken && state.is_needed() {
                return true;
            } else if is_broken {
                state.standing = Standing::Ended;
            }
            state.lines.retain(|line| line.source != source);
            false
        });
        if is_lost {
            self.lose(format_args!("{cause}, and has neither disconnected nor finalized"));
        }
        self.publish();
    }

    /// Tells all who may be waiting that a line, or the hope of one, has ended.
    fn publish(&self) {
        let mut state = self.state.lock();
        let links = if state.is_gone() { mem::take(&mut state.links) } else { Vec::new() };
        drop(state);
        links.into_iter().for_each(Link::abandon);
        self.changed.notify_all();
        self.gateway.gate.ring();
        self.gateway.summons.raise();
    }

    fn lose(&self, cause: impl fmt::Display) -> ! {
        let Card { identity, host_name, .. } = &self.card;
        self.gateway.fail(format_args!(
            "has lost rank {} of a connected job, on host {host_name}: {cause}",
            identity.rank
        ))
    }

    /// It has just shown its card again, so what either said on parting no longer holds.
    pub fn renew(&self) {
        let mut state = self.state.lock();
        if state.standing == Standing::Ended {
            drop(state);
            // Its links have been given up, so whatever was sent to it would vanish.
            self.lose("it could not be reached earlier, and cannot be connected again");
        }
        state.standing = Standing::Present;
        (state.has_taken_leave, state.milestone) = (false, Milestone::Running);
    }

    pub fn tie(&self) {
        self.state.lock().ties += 1;
        self.changed.notify_all();
    }

    pub fn untie(&'static self) {
        self.change(|state| state.ties -= 1);
    }

    /// For one who holds a tie.
    pub fn bind(&self) {
        self.state.lock().is_bound = true;
    }

    /// A communicator that is left may yet be freed, with operations under way.
    pub fn unbind_unless_tied(&'static self) {
        self.change(|state| state.is_bound &= state.ties > 0);
    }

    /// Sees to it that there is a line, whose breaking will tell of the peer's death.
    pub fn watch(&'static self) {
        self.change(|state| {
            if state.lines.first_mut().and_then(Line::output).is_none() {
                state.push(Frame::Reached(Milestone::Running), &[]);
            }
        });
    }

    /// If the peer is no longer connected, waits until it has all that was sent, and knows.
    pub fn await_parting(&self) {
        let is_parting = |state: &mut State| state.is_parting() && !state.is_quiet();
        self.changed.wait_while(&mut self.state.lock(), is_parting);
    }

    pub fn announce(&'static self, milestone: Milestone) {
        self.change(|state| {
            if state.is_needed() && !state.has_taken_leave {
                state.push(Frame::Reached(milestone), &[]);
            }
        });
    }

    /// After `announce`, a peer without a line is one that no longer answers.
    pub fn has_reached(&self, milestone: Milestone) -> bool {
        let state = self.state.lock();
        state.milestone >= milestone || state.is_quiet()
    }

    pub fn take_leave(&'static self) {
        self.change(|state| state.has_taken_leave = true);
    }

    /// Takes back `take_leave`, if a communicator has outlived it.
    pub fn resume(&'static self) {
        self.change(|state| {
            if state.ties > 0
                && mem::take(&mut state.has_taken_leave)
                && mem::take(&mut state.has_said_parting)
            {
                state.push(Frame::Reached(Milestone::Running), &[]);
            }
        });
    }

    pub fn is_quiet(&self) -> bool {
        self.state.lock().is_quiet()
    }
}
