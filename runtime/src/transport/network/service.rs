//! The thread that opens links, tends the wires that their channels leave alone, and watches peers.

use std::mem;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::io::Errno;

use super::berth::OVERDUE;
use super::correspondents::{BEAT, Correspondents, Silence};
use super::exchange::Trouble;
use super::signal::{Datagram, Greeting, Message};
use super::{Berth, Chore, Network, cannot_wait};
use crate::error;
use crate::error::{Result, warn};
use crate::sync::await_events;
use crate::transport::Address;
use crate::transport::fabric::{LinkId, Signal, Signals};

/// A wire that its owner has not attended for this long is lent. Each tick takes a processor from
/// a rank for tens of microseconds.
const TICK: Duration = Duration::from_millis(40);

/// Between losing a peer and ending the job. If the launcher has seen that peer fail, it gets to
/// report the true cause and status; if it is out of reach, the other ranks hear of the end.
const GRACE: Duration = Duration::from_millis(500);

/// Chores, or polls for signals, after which the service sees to the other kind.
const TURN: usize = 64;

pub struct Service {
    network: &'static Network,
    signals: Box<dyn Signals>,
    correspondents: Correspondents,
    watched: Vec<&'static Berth>,
    /// Links that may need another greeting.
    opening: FxHashSet<(Address, LinkId)>,
    next_tick: Instant,
    next_beat: Instant,
    end: Option<Instant>,
    doubt: Option<Doubt>,
    has_warned: bool,
}

/// A link that broke during finalization. Peers that finish first close their ends, so it counts
/// only if this process then does not finish.
struct Doubt {
    process: u32,
    cause: String,
    beats: u32,
}

impl Service {
    pub fn new(network: &'static Network, signals: Box<dyn Signals>) -> Result<Self> {
        // No berth has the address 0, and these two are looked at on every round.
        for descriptor in [signals.descriptor(), network.summons.as_fd()] {
            epoll::add(&network.poller, descriptor, EventData::new_u64(0), EventFlags::IN)
                .map_err(cannot_wait)?;
        }
        let mut service = Self {
            network,
            signals,
            correspondents: Correspondents::default(),
            watched: Vec::new(),
            opening: FxHashSet::default(),
            next_tick: Instant::now(),
            next_beat: Instant::now() + BEAT,
            end: None,
            doubt: None,
            has_warned: false,
        };
        // So every process is watched by another, even if it never sends.
        service.introduce((network.process + 1) % network.size)?;
        Ok(service)
    }

    pub fn run(mut self) {
        loop {
            match self.round() {
                Ok(true) => {}
                Ok(false) => return,
                Err(cause) => {
                    warn(format_args!("rank {}: {cause}", self.network.process));
                    self.network.launcher.fail();
                }
            }
        }
    }

    /// Returns whether to go on.
    fn round(&mut self) -> Result<bool> {
        for (done, chore) in self.network.take_chores().into_iter().enumerate() {
            // Making thousands of wires takes seconds, in which pings must still be answered.
            if done % TURN == TURN - 1 {
                self.read_signals()?;
            }
            match chore {
                Chore::Watch(berth) => self.watch(berth),
                Chore::Tend(berth) => berth.tend_if_lent(),
                Chore::Greet(berth, link) => self.greet(berth, link)?,
                Chore::Report(trouble) => self.report(trouble),
                Chore::Confirm(sender) => _ = sender.send(()),
                Chore::Stop => return Ok(false),
            }
        }
        self.keep_time()?;
        let mut is_armed = false;
        for _ in 0..TURN {
            is_armed = !self.read_signals()? && self.signals.arm();
            if is_armed {
                break;
            }
        }
        self.wait(is_armed)?;
        Ok(true)
    }

    fn wait(&mut self, may_sleep: bool) -> Result<()> {
        let tick = (!self.watched.is_empty()).then_some(self.next_tick);
        let until = tick.into_iter().chain(self.end).fold(self.next_beat, Instant::min);
        let patience = until.saturating_duration_since(Instant::now()) * u32::from(may_sleep);
        match await_events(&self.network.poller, Some(patience)) {
            Ok(events) => {
                for data in events.map(|data| data.u64()) {
                    match Address::from_afar(data & !OVERDUE).and_then(|it| self.network.berth(it))
                    {
                        Some(berth) if data & OVERDUE != 0 => berth.lend(),
                        Some(berth) => berth.tend_if_lent(),
                        None => {}
                    }
                }
                Ok(())
            }
            Err(Errno::INTR) => Ok(()),
            Err(cause) => Err(cannot_wait(cause)),
        }
    }

    fn watch(&mut self, berth: &'static Berth) {
        if self.watched.is_empty() {
            self.next_tick = Instant::now() + TICK;
        }
        self.watched.push(berth);
    }

    fn keep_time(&mut self) -> Result<()> {
        let now = Instant::now();
        if self.end.is_some_and(|end| now >= end) {
            self.network.launcher.fail();
        }
        if now >= self.next_tick {
            self.watched.retain(|berth| berth.tick());
            self.next_tick = now + TICK;
        }
        if now >= self.next_beat {
            self.beat()?;
            self.next_beat = Instant::now() + BEAT;
        }
        Ok(())
    }

    fn beat(&mut self) -> Result<()> {
        for (address, link) in mem::take(&mut self.opening) {
            self.greet(self.network.berth(address).expect("it has greeted before"), link)?;
        }
        let Some(timeout) = self.network.peer_timeout else { return Ok(()) };
        if let Some(Doubt { process, cause, .. }) = self.doubt.take_if(|doubt| {
            doubt.beats += 1;
            BEAT * doubt.beats > timeout
        }) {
            self.lose(process, &cause);
        }
        for (process, silence) in self.correspondents.silences(timeout) {
            match silence {
                Silence::Long => self.send(process, Message::Ping),
                Silence::Fatal => self.lose(
                    process,
                    &format!("it has not answered for {timeout:?} (RUNNEL_PEER_TIMEOUT)"),
                ),
            }
        }
        Ok(())
    }

    fn greet(&mut self, berth: &'static Berth, link: LinkId) -> Result<()> {
        let fabric = &*self.network.fabric;
        if let Some(greeting) = berth.take_over(|exchange| exchange.greet(fabric, link))? {
            self.introduce(greeting.to.process())?;
            self.opening.insert((berth.address, link));
            self.send(greeting.to.process(), Message::Greeting(greeting));
        }
        Ok(())
    }

    fn introduce(&mut self, process: u32) -> Result<()> {
        let theirs = self.correspondents.find(self.network.launcher, process)?;
        let (ours, host) = (self.network.card.route, theirs.host.clone());
        match theirs.route {
            theirs if theirs == ours => Ok(()),
            theirs => Err(error!(
                Other,
                "this rank uses {ours}, but rank {process} on host {host} uses {theirs}; \
                 give every rank the same RUNNEL_TRANSPORT, and every host the same libraries"
            )),
        }
    }

    fn read_signals(&mut self) -> Result<bool> {
        let (network, mut datagrams, mut troubles) = (self.network, Vec::new(), Vec::new());
        let active = self.signals.poll(&mut |signal| match signal {
            Signal::Datagram(bytes) => match Datagram::decode(bytes, network.card.secret) {
                Some(datagram) if datagram.sender < network.size => datagrams.push(datagram),
                _ => troubles.push(Trouble::Stray),
            },
            Signal::Unreachable { process, cause } => {
                troubles.push(Trouble::Lost { process, cause: cause.into() });
            }
        });
        for Datagram { sender, card, message } in datagrams {
            self.correspondents.heard(sender, card);
            match message {
                Message::Greeting(greeting) => self.hear(sender, &greeting)?,
                Message::Ping => self.send(sender, Message::Pong),
                Message::Pong => {}
                Message::End => self.begin_end(),
            }
        }
        troubles.into_iter().for_each(|trouble| self.report(trouble));
        Ok(active)
    }

    fn hear(&mut self, sender: u32, greeting: &Greeting) -> Result<()> {
        let network = self.network;
        let Some(berth) = network.berth(greeting.to).filter(|_| network.carries(sender)) else {
            self.report(Trouble::Stray);
            return Ok(());
        };
        let secret = self.correspondents.find(network.launcher, sender)?.secret;
        let (link, answer) =
            berth.take_over(|exchange| exchange.hear(&*network.fabric, secret, greeting))?;
        if greeting.connected {
            self.opening.remove(&(berth.address, link));
        } else {
            self.opening.insert((berth.address, link));
        }
        if let Some(answer) = answer {
            self.send(sender, Message::Greeting(answer));
        }
        Ok(())
    }

    fn send(&mut self, process: u32, message: Message) {
        let (sender, card) = (self.network.process, self.network.card.clone());
        let receiver = self.correspondents.card(process).expect("it has been introduced");
        let datagram = Datagram { sender, card, message }.encode(receiver.secret);
        if let Err(cause) = self.signals.send(process, &receiver.address, &datagram) {
            self.report(Trouble::Lost { process, cause: cause.to_string() });
        }
    }

    fn report(&mut self, trouble: Trouble) {
        match trouble {
            Trouble::Stray if mem::replace(&mut self.has_warned, true) => {}
            Trouble::Stray => warn(format_args!(
                "rank {} is dropping records that are malformed or from another job",
                self.network.process
            )),
            Trouble::Lost { process, cause } if self.network.is_closing() => {
                self.doubt.get_or_insert(Doubt { process, cause, beats: 0 });
            }
            Trouble::Lost { process, cause } => self.lose(process, &cause),
        }
    }

    fn lose(&mut self, process: u32, cause: &str) {
        if self.end.is_none() {
            let card = self.correspondents.card(process);
            let (rank, host) = (self.network.process, card.map_or("", |card| &card.host));
            warn(format_args!("rank {rank} has lost rank {process} on host {host}: {cause}"));
            self.begin_end();
        }
    }

    fn begin_end(&mut self) {
        if self.end.is_none() {
            self.end = Some(Instant::now() + GRACE);
            self.correspondents.processes().into_iter().for_each(|it| self.send(it, Message::End));
        }
    }
}
