//! The network transport, over any [`Fabric`].
//!
//! Each channel has a wire of its own, with a link to each channel that it talks to. The channel
//! polls that wire while there is traffic. Otherwise the process's service thread has it, so links
//! open, and what was sent gets out, while the program is outside MPI.

mod batch;
mod berth;
mod card;
mod correspondents;
mod exchange;
pub(super) mod fields;
#[cfg(all(test, not(loom)))]
mod fuzz;
pub(super) mod ledger;
mod link;
mod pace;
mod port;
pub(super) mod record;
mod sequence;
mod service;
mod signal;
#[cfg(all(test, not(loom)))]
mod tests;
pub(super) mod window;

use std::hash::{DefaultHasher, Hasher};
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use rustix::event::epoll;
use rustix::system::uname;

pub use berth::Berth;
use card::{Card, Route, Secret};
use exchange::{Exchange, Trouble};
pub use port::Port;
use service::Service;

use super::fabric::{Fabric, LinkId, Signals};
use super::{Address, ucx, verbs};
use crate::bootstrap::{Hosts, Launcher};
use crate::config::{Config, Transport};
use crate::error;
use crate::error::{Result, fatal};
use crate::sync::{Doorbell, Summons, prepare_fences, spawn_without_signals};

/// What the channels of one process share of the network. None of it is on a message's path.
pub struct Network {
    fabric: Box<dyn Fabric>,
    launcher: &'static Launcher,
    process: u32,
    size: u32,
    hosts: Hosts,
    peer_timeout: Option<Duration>,
    card: Card,
    berths: RwLock<FxHashMap<Address, &'static Berth>>,
    /// Holds the descriptors that the service sleeps on.
    poller: OwnedFd,
    /// Readable while there are chores.
    summons: Summons,
    chores: Mutex<Vec<Chore>>,
    /// Orders nothing: peers close their ends only after a fence that follows it.
    is_closing: AtomicBool,
    /// Until the service has them.
    signals: Mutex<Option<Box<dyn Signals>>>,
    service: Mutex<Option<JoinHandle<()>>>,
}

/// Work for the service.
enum Chore {
    Watch(&'static Berth),
    Tend(&'static Berth),
    Greet(&'static Berth, LinkId),
    Report(Trouble),
    /// Tells that the chores before it are done.
    Confirm(mpsc::Sender<()>),
    Stop,
}

impl Network {
    /// `None`, with no library loaded, if the job needs no network.
    pub fn load(
        launcher: &'static Launcher,
        process: u32,
        size: u32,
        hosts: &Hosts,
        config: Config,
    ) -> Result<Option<&'static Self>> {
        if size == 1 || (hosts.count() == 1 && config.transport.is_none()) {
            return Ok(None);
        }
        // This is quick only while the process has one thread, and libraries start more.
        prepare_fences();
        let (transport, fabric) = load_fabric(config.transport, hosts)?;
        let route = Route { transport, is_forced: config.transport.is_some() };
        let signals = fabric.signals()?;
        let host = uname().nodename().to_string_lossy().into();
        Ok(Some(Box::leak(Box::new(Self {
            fabric,
            launcher,
            process,
            size,
            hosts: hosts.clone(),
            peer_timeout: config.peer_timeout,
            card: Card { secret: Secret::draw()?, route, host, address: signals.address() },
            berths: RwLock::default(),
            poller: epoll::create(epoll::CreateFlags::CLOEXEC).map_err(cannot_wait)?,
            summons: Summons::new().map_err(cannot_wait)?,
            chores: Mutex::default(),
            is_closing: AtomicBool::new(false),
            signals: Mutex::new(Some(signals)),
            service: Mutex::default(),
        }))))
    }

    /// Waits for every process. The first channel must have its berth by now.
    pub fn start(&'static self) -> Result<()> {
        self.launcher.publish(&self.card.write(Default::default()).0)?;
        let service = Service::new(self, self.signals.lock().take().expect("it starts once"))?;
        *self.service.lock() = Some(spawn_without_signals("runnel-network", || service.run())?);
        Ok(())
    }

    /// Waits for every process, since any of them may still need what this one has sent.
    pub fn stop(&self) -> Result<()> {
        self.is_closing.store(true, Ordering::Relaxed);
        let berths: Vec<_> = self.berths.read().values().copied().collect();
        berths.iter().for_each(|berth| berth.lend());
        // A new link needs its peer's card, which cannot be fetched during the fence. That peer
        // would wait for what is held for it, and never come to the fence.
        let (sender, confirmation) = mpsc::channel();
        self.ask(Chore::Confirm(sender));
        let _ = confirmation.recv();
        self.launcher.fence()?;
        self.ask(Chore::Stop);
        if self.service.lock().take().is_some_and(|service| service.join().is_err()) {
            fatal("the network's thread failed");
        }
        berths.iter().for_each(|berth| berth.take_over(Exchange::close));
        Ok(())
    }

    /// A random name for the job, the same on all its hosts.
    pub fn job(&self) -> Result<u64> {
        let first = match self.process {
            0 => self.card.clone(),
            _ => Card::fetch(self.launcher, 0)?,
        };
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(first.secret.0);
        Ok(hasher.finish())
    }

    /// It costs the network nothing until its channel talks to another host.
    pub fn add_berth(&'static self, address: Address, doorbell: Doorbell) -> &'static Berth {
        let berth = Box::leak(Box::new(Berth::new(self, address, doorbell)));
        self.berths.write().insert(address, berth);
        berth
    }

    fn berth(&self, address: Address) -> Option<&'static Berth> {
        self.berths.read().get(&address).copied()
    }

    /// Whether the way to that process is the network rather than shared memory.
    fn carries(&self, process: u32) -> bool {
        let is_apart = self.hosts.of(process) != self.hosts.of(self.process);
        is_apart || (self.card.route.is_forced && process != self.process)
    }

    fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::Relaxed)
    }

    fn ask(&self, chore: Chore) {
        self.chores.lock().push(chore);
        self.summons.raise();
    }

    fn take_chores(&self) -> Vec<Chore> {
        // Before the list, so that a later chore makes it readable again.
        self.summons.clear();
        std::mem::take(&mut self.chores.lock())
    }

    #[inline(always)]
    fn report(&self, troubles: &mut Vec<Trouble>) {
        if !troubles.is_empty() {
            troubles.drain(..).for_each(|trouble| self.ask(Chore::Report(trouble)));
        }
    }
}

/// For a failure of the descriptors that the service sleeps on.
fn cannot_wait(cause: rustix::io::Errno) -> error::Error {
    error!(Other, "cannot wait for the network: {}", crate::shortage::explain(cause))
}

fn load_fabric(chosen: Option<Transport>, hosts: &Hosts) -> Result<(Transport, Box<dyn Fabric>)> {
    let load = |transport| match transport {
        Transport::Ucx => Ok((transport, ucx::load()?)),
        Transport::Verbs => Ok((transport, verbs::load()?)),
    };
    let hosts = hosts.count();
    match chosen {
        Some(transport) => load(transport).map_err(|cause: error::Error| {
            error!(Other, "RUNNEL_TRANSPORT is {transport}, but {cause}")
        }),
        None => load(Transport::Ucx).or_else(|ucx| {
            load(Transport::Verbs).map_err(|verbs| {
                error!(Other, "a job on {hosts} hosts needs UCX or ibverbs, but {ucx}; and {verbs}")
            })
        }),
    }
}
