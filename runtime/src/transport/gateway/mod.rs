//! The transport to processes of other jobs, over Unix sockets or TCP.
//!
//! A process numbers the ones that it is introduced to from its own job's size upwards, so that the
//! layers above see only more addresses. These numbers mean nothing to any other process.
//!
//! All channels share one line to each peer, opened by the first record. A channel writes to it
//! itself, and one thread reads them all.

mod card;
mod dialing;
mod frame;
#[cfg(all(test, not(loom)))]
mod fuzz;
mod line;
mod link;
mod listeners;
mod mailbox;
mod meeting;
mod peer;
mod service;
mod ties;

use std::os::fd::OwnedFd;
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use rustix::event::epoll;

pub use card::{CARD_WORDS, Identity};
use card::{Card, Secret};
pub use frame::Milestone;
pub use link::Link;
use listeners::Listeners;
pub use mailbox::Mailbox;
pub use meeting::{Counterpart, Note, Patience, Reach};
use peer::Peer;
use service::{Service, Source};
pub use ties::{Parting, Ties};

use super::network::Network;
use super::shm::Node;
use super::{Address, random};
use crate::bootstrap::Launcher;
use crate::config::Config;
use crate::error;
use crate::error::{Result, exit_now, fatal, warn};
use crate::shortage::explain;
use crate::sync::{Summons, spawn_without_signals};

/// Between losing a peer and saying so. A launcher that runs both jobs knows the true cause.
const GRACE: Duration = Duration::from_secs(2);

/// All that there is of this transport until it is first needed: no socket, and no thread.
pub struct Gate {
    launcher: Option<&'static Launcher>,
    network: Option<&'static Network>,
    config: Config,
    mailboxes: RwLock<FxHashMap<Address, &'static Mailbox>>,
    /// Of the default stream, where finalization waits.
    first_mailbox: OnceLock<&'static Mailbox>,
    gateway: Mutex<Option<&'static Gateway>>,
}

pub struct Gateway {
    gate: &'static Gate,
    card: Card,
    job_size: u32,
    spans_hosts: bool,
    /// Holds the descriptors that the service sleeps on.
    poller: OwnedFd,
    /// Makes the service look whether it is done.
    summons: Summons,
    /// `None` once the gateway is closing.
    listeners: Mutex<Option<Listeners>>,
    ports: Mutex<FxHashMap<Secret, Arc<meeting::Port>>>,
    peers: RwLock<Peers>,
    service: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Peers {
    by_number: Vec<&'static Peer>,
    by_identity: FxHashMap<Identity, &'static Peer>,
}

impl Gate {
    pub fn new(
        launcher: Option<&'static Launcher>,
        network: Option<&'static Network>,
        config: Config,
    ) -> &'static Self {
        let (mailboxes, first_mailbox, gateway) = Default::default();
        Box::leak(Box::new(Self { launcher, network, config, mailboxes, first_mailbox, gateway }))
    }

    pub fn add_mailbox(&'static self, node: &'static Node, address: Address) -> &'static Mailbox {
        let mailbox: &Mailbox = Box::leak(Box::new(Mailbox::new(self, node, address)));
        self.mailboxes.write().insert(address, mailbox);
        self.first_mailbox.get_or_init(|| mailbox);
        mailbox
    }

    /// Opens the gateway, the first time. That needs nothing of the job's other processes.
    pub fn open(&'static self, node: &Node) -> Result<&'static Gateway> {
        match &mut *self.gateway.lock() {
            Some(gateway) if gateway.listeners.lock().is_none() => {
                Err(error!(Other, "MPI_Finalize has ended this process's dealings with other jobs"))
            }
            Some(gateway) => Ok(gateway),
            none => Ok(none.insert(Gateway::start(self, node)?)),
        }
    }

    pub fn opened(&self) -> Option<&'static Gateway> {
        *self.gateway.lock()
    }

    fn mailbox(&self, address: Address) -> Option<&'static Mailbox> {
        self.mailboxes.read().get(&address).copied()
    }

    fn ring(&self) {
        self.first_mailbox.get().inspect(|mailbox| mailbox.ring());
    }
}

impl Gateway {
    fn start(gate: &'static Gate, node: &Node) -> Result<&'static Self> {
        let job = gate.network.map_or_else(|| Ok(node.job(random()?)), Network::job)?;
        let (token, secret) = (random()?, Secret::draw()?);
        let open = || -> io::Result<_> {
            let poller = epoll::create(epoll::CreateFlags::CLOEXEC)?;
            let summons = Summons::new()?;
            epoll::add(&poller, &summons, Source::Summons.into(), epoll::EventFlags::IN)?;
            Ok((Listeners::open(token, gate.config.listen, &poller)?, poller, summons))
        };
        let ((listeners, contact), poller, summons) = open()
            .map_err(|cause| error!(Other, "cannot listen for other jobs: {}", explain(cause)))?;
        let host_name = rustix::system::uname().nodename().to_string_lossy().into();
        let identity = Identity { job, rank: node.process() };
        let gateway: &Self = Box::leak(Box::new(Self {
            gate,
            card: Card { identity, secret, contact, host_name },
            job_size: node.size(),
            spans_hosts: node.hosts().count() > 1,
            poller,
            summons,
            listeners: Mutex::new(Some(listeners)),
            ports: Mutex::default(),
            peers: RwLock::default(),
            service: Mutex::default(),
        }));
        let service = spawn_without_signals("runnel-gateway", || Service::run(gateway));
        *gateway.service.lock() = Some(service.inspect_err(|_| gateway.stop_listening())?);
        Ok(gateway)
    }

    /// Whoever has it can send to this process, once this one has theirs.
    pub fn card(&self) -> [u64; CARD_WORDS] {
        self.card.to_words()
    }

    /// Takes a process's card, and returns this process's number for it.
    pub fn introduce(&'static self, card: &[u64; CARD_WORDS]) -> Result<u32> {
        let card = Card::from_words(card);
        let card =
            card.ok_or_else(|| error!(Other, "a remote process cannot listen for this one"))?;
        if card.identity.job == self.card.identity.job && card.identity.rank < self.job_size {
            return Ok(card.identity.rank);
        }
        if card.contact.host != self.card.contact.host {
            self.listen_on_network()?;
        }
        let peer = {
            let Peers { by_number, by_identity } = &mut *self.peers.write();
            *by_identity.entry(card.identity).or_insert_with(|| {
                let process = self.job_size + by_number.len() as u32;
                by_number.push(Box::leak(Box::new(Peer::new(self, process, card))));
                by_number[by_number.len() - 1]
            })
        };
        peer.renew();
        Ok(peer.process)
    }

    pub fn identity(&self, process: u32) -> Identity {
        let in_this_job = Identity { rank: process, ..self.card.identity };
        self.peer(process).map_or(in_this_job, |peer| peer.card.identity)
    }

    /// Tells every connected process, after all that has been sent to it. Returns a test of whether
    /// they have all come as far, or have left; the default stream is woken when that may change.
    pub fn reach_milestone(&self, milestone: Milestone) -> impl FnMut() -> bool {
        let mut awaited = self.peers();
        awaited.iter().for_each(|peer| peer.announce(milestone));
        move || {
            while awaited.pop_if(|peer| peer.has_reached(milestone)).is_some() {}
            awaited.is_empty()
        }
    }

    /// Disconnects from every peer, once it has all that was sent to it. It need not be inside MPI.
    pub fn rest(&self) {
        let peers = self.peers();
        peers.iter().for_each(|peer| peer.take_leave());
        peers.iter().for_each(|peer| peer.await_parting());
    }

    /// After `rest`, connects again to the peers of the communicators that are left.
    pub fn resume(&self) {
        self.peers().into_iter().for_each(Peer::resume);
    }

    /// Like `rest`, but for good.
    pub fn close(&self) {
        self.peers().iter().for_each(|peer| peer.take_leave());
        self.stop_listening();
        if self.service.lock().take().is_some_and(|service| service.join().is_err()) {
            fatal("the thread for other jobs failed");
        }
        self.ports.lock().drain().for_each(|(_, port)| port.close());
    }

    fn listen_on_network(&self) -> Result<()> {
        let mut listeners = self.listeners.lock();
        let listeners = listeners.as_mut().expect("nothing follows finalization");
        listeners.listen_on_network(&self.poller).map_err(|cause| {
            error!(
                Other,
                "host {} cannot listen for other hosts: {}",
                self.card.host_name,
                explain(cause)
            )
        })
    }

    fn stop_listening(&self) {
        if let Some(listeners) = self.listeners.lock().take() {
            listeners.close(&self.poller);
        }
        self.summons.raise();
    }

    /// `None` for a process of this job.
    fn peer(&self, process: u32) -> Option<&'static Peer> {
        self.peers.read().by_number.get(process.checked_sub(self.job_size)? as usize).copied()
    }

    fn find(&self, identity: Identity) -> Option<&'static Peer> {
        self.peers.read().by_identity.get(&identity).copied()
    }

    fn peers(&self) -> Vec<&'static Peer> {
        self.peers.read().by_number.clone()
    }

    /// Ends the job, since a message may be lost.
    fn fail(&self, what: impl fmt::Display) -> ! {
        thread::sleep(GRACE);
        warn(format_args!("rank {} {what}", self.card.identity.rank));
        match self.gate.launcher {
            Some(launcher) => launcher.fail(),
            None => exit_now(1),
        }
    }
}
