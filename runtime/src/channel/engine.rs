//! What the channels of one process share, and the pool that streams get their stations from.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};
use std::thread;

use parking_lot::Mutex;
use rustix::thread::sched_getaffinity;

use super::handle::Handles;
use super::{Activity, Handle, Meters, Neighbours, Phase, Request, Station, Watcher, flow};
use crate::bootstrap::Hosts;
use crate::config;
use crate::envelope::ContextId;
use crate::error;
use crate::error::{Call, Result};
use crate::transport::gateway::{Gate, Gateway};
use crate::transport::network::Network;
use crate::transport::shm::Node;

/// The explicit streams that a process can hold.
pub const STREAM_LIMIT: usize = 4096;

/// The channels of the default stream under `MPI_THREAD_MULTIPLE`.
const SHARED_DEFAULTS: usize = 4;

pub struct Engine {
    pub(super) node: Node,
    pub(super) network: Option<&'static Network>,
    pub(super) gate: &'static Gate,
    pub(super) handles: Handles,
    pub(super) pool: flow::Pool,
    /// `None` leaves it to trials.
    pub(super) lending: Option<bool>,
    defaults: OnceLock<Box<[&'static Station]>>,
    defaults_picked: AtomicUsize,
    pub(super) watcher: OnceLock<&'static dyn Watcher>,
    contexts_taken: AtomicU64,
    stations: Mutex<Stations>,
    /// Mirrors `!stations.retired.is_empty()`.
    any_retired: AtomicBool,
    /// The ranks on this host: its processes, and the further threads of thread communicators.
    population: AtomicU32,
    /// The processors that the control group's quota is worth, if it is the tighter limit.
    quota: Option<u32>,
}

/// The stations of explicit streams.
#[derive(Default)]
struct Stations {
    /// Every one ever made, with its latest lease.
    all: Vec<(&'static Station, Weak<Lease>)>,
    /// Freed with operations pending, which the default stream sees through. By place in `all`.
    retired: Vec<usize>,
    spare: Vec<usize>,
    leases_granted: u64,
}

impl Stations {
    fn leased(&self) -> usize {
        self.all.len() - self.retired.len() - self.spare.len()
    }
}

/// A stream's right to a station.
pub struct Lease {
    station: &'static Station,
    place: usize,
}

impl Engine {
    /// # Safety
    /// Unless `shared`, calls on the default stream never overlap. Calls on a leased station
    /// never do, unless it is shared.
    pub unsafe fn start(
        call: &'static Call,
        node: Node,
        network: Option<&'static Network>,
        gate: &'static Gate,
        shared: bool,
    ) -> Result<&'static Self> {
        let mut addresses = vec![Node::first_address(node.process())];
        while shared && addresses.len() < SHARED_DEFAULTS {
            addresses.push(node.new_address()?);
        }
        let engine: &Self = Box::leak(Box::new(Self {
            population: node.population().into(),
            node,
            network,
            gate,
            handles: Handles::default(),
            pool: flow::Pool::default(),
            lending: config::LENDING.get()?,
            defaults: OnceLock::new(),
            defaults_picked: AtomicUsize::new(0),
            watcher: OnceLock::new(),
            contexts_taken: AtomicU64::new(0),
            stations: Mutex::default(),
            any_retired: AtomicBool::new(false),
            quota: processor_quota(),
        }));
        // SAFETY: the addresses are new, and the rest is the caller's promise.
        let stations =
            addresses.into_iter().map(|address| unsafe { Station::create(engine, address) });
        for station in engine.defaults.get_or_init(|| stations.collect()) {
            if shared {
                station.share(call);
                station.favour_caller();
            }
        }
        Ok(engine)
    }

    pub fn hosts(&self) -> &Hosts {
        self.node.hosts()
    }

    pub(crate) fn node(&self) -> &Node {
        &self.node
    }

    /// Other processes have been met through the gateway.
    pub fn is_in_job(&self, process: u32) -> bool {
        self.node.is_in_job(process)
    }

    /// The way to other jobs, which the first call opens.
    pub fn gateway(&self) -> Result<&'static Gateway> {
        self.gate.open(&self.node)
    }

    pub fn gateway_if_open(&self) -> Option<&'static Gateway> {
        self.gate.opened()
    }

    /// The first is at the address that every process knows.
    pub fn default_stations(&self) -> &[&'static Station] {
        self.defaults.get().expect("set at the start")
    }

    /// In rotation, so that threads with a communicator each do not meet.
    pub fn pick_default_station(&self) -> &'static Station {
        let stations = self.default_stations();
        stations[(self.defaults_picked.fetch_add(1, Relaxed) + 1) % stations.len()]
    }

    /// The first of so many context ids. They are never reused, so a stale message matches nothing.
    pub fn take_contexts(&self, count: usize) -> ContextId {
        ContextId(self.contexts_taken.fetch_add(count as u64, Relaxed))
    }

    /// `None` for a handle that is stale or was never given out.
    #[inline(always)]
    pub fn request(&self, handle: Handle) -> Option<(Request, Phase)> {
        self.handles.find(handle)
    }

    #[inline(always)]
    pub fn neighbours(&self, handle: Handle) -> Option<Neighbours> {
        self.handles.neighbours(handle)
    }

    /// Of every request that has a handle, in time proportional to the most there have been.
    pub(crate) fn request_phases(&self) -> impl Iterator<Item = Phase> {
        self.handles.phases()
    }

    pub(crate) fn stream_count(&self) -> usize {
        self.stations.lock().leased()
    }

    pub(crate) fn meters(&self) -> impl Iterator<Item = &'static Meters> {
        self.every_station().into_iter().map(Station::meters)
    }

    pub fn lease(&'static self) -> Result<Arc<Lease>> {
        let mut stations = self.stations.lock();
        if stations.leased() >= STREAM_LIMIT {
            return Err(error!(Other, "a process can hold at most {STREAM_LIMIT} streams"));
        }
        if stations.spare.is_empty() {
            self.reap(&mut stations, REAPING);
        }
        let place = match stations.spare.pop() {
            Some(place) => place,
            None => {
                // SAFETY: the address is new, and the rest was promised to `start`.
                let station = unsafe { Station::create(self, self.node.new_address()?) };
                stations.all.push((station, Weak::new()));
                stations.all.len() - 1
            }
        };
        stations.leases_granted += 1;
        let lease = Arc::new(Lease { station: stations.all[place].0, place });
        lease.station.assign(stations.leases_granted);
        stations.all[place].1 = Arc::downgrade(&lease);
        Ok(lease)
    }

    pub(super) fn every_station(&self) -> Vec<&'static Station> {
        let explicit = &self.stations.lock().all;
        self.default_stations()
            .iter()
            .copied()
            .chain(explicit.iter().map(|entry| entry.0))
            .collect()
    }

    /// Passes over the explicit ones if another thread has their lock.
    pub(super) fn try_for_each_station(&self, act: fn(&Station)) {
        self.default_stations().iter().for_each(|station| act(station));
        if let Some(explicit) = self.stations.try_lock() {
            explicit.all.iter().for_each(|(station, _)| act(station));
        }
    }

    /// Leases on the chosen explicit stations, even on retired ones, which retire again afterwards.
    pub(super) fn lease_again(&self, is_chosen: impl Fn(&Station) -> bool) -> Vec<Arc<Lease>> {
        let Stations { all, retired, .. } = &mut *self.stations.lock();
        let in_use = all.iter().filter(|(station, _)| is_chosen(station));
        let mut leases: Vec<_> = in_use.filter_map(|(_, lease)| lease.upgrade()).collect();
        let revived: Vec<_> = retired.extract_if(.., |&mut it| is_chosen(all[it].0)).collect();
        for place in revived {
            let lease = Arc::new(Lease { station: all[place].0, place });
            all[place].1 = Arc::downgrade(&lease);
            leases.push(lease);
        }
        leases
    }

    pub(crate) fn add_population(&self, change: i32) {
        self.population.fetch_add(change.cast_unsigned(), Relaxed);
    }

    /// Whether a spinning rank would keep another from running.
    #[inline]
    pub(super) fn is_crowded(&self) -> bool {
        self.population.load(Relaxed)
            > self.node.processor_count().min(self.quota.unwrap_or(u32::MAX))
    }

    pub(super) fn has_retired(&self) -> bool {
        self.any_retired.load(Relaxed)
    }

    pub(super) fn advance_retired(&self, call: &'static Call) -> Activity {
        let stations = self.has_retired().then(|| self.stations.try_lock()).flatten();
        stations.map_or(Activity::Idle, |mut stations| self.reap(&mut stations, call))
    }

    /// Advances the retired stations that their callers have left, and keeps the idle ones as spares.
    fn reap(&self, stations: &mut Stations, call: &'static Call) -> Activity {
        let Stations { all, retired, spare, .. } = stations;
        let mut activity = Activity::Idle;
        spare.extend(retired.extract_if(.., |&mut place| drain(all[place].0, call, &mut activity)));
        self.any_retired.store(!retired.is_empty(), Relaxed);
        activity
    }
}

const REAPING: &Call = &Call { name: "the completion of a freed stream's operations" };

/// Advances a retired station if that is now up to us, and returns whether it is idle.
fn drain(station: &'static Station, call: &'static Call, activity: &mut Activity) -> bool {
    station.is_abandoned() && {
        let mut visit = station.enter(call);
        *activity = visit.progress().max(*activity);
        !visit.has_requests()
    }
}

impl Lease {
    pub fn station(&self) -> &'static Station {
        self.station
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let engine = self.station.engine;
        let mut stations = engine.stations.lock();
        if drain(self.station, REAPING, &mut Activity::Idle) {
            stations.spare.push(self.place);
        } else {
            stations.retired.push(self.place);
            engine.any_retired.store(true, Relaxed);
            // A thread that sleeps on the default stream must start looking in on it.
            engine.default_stations()[0].wake();
        }
    }
}

fn processor_quota() -> Option<u32> {
    // The standard library gives the lesser of the affinity and the quota.
    let available = thread::available_parallelism().ok()?.get() as u32;
    (available < sched_getaffinity(None).ok()?.count()).then_some(available)
}
