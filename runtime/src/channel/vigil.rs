//! Showing a long sleep to whoever watches for hangs. Only a waiter that is past its doze comes here.

use std::time::{Duration, Instant};

use super::{Engine, Request, Station};
use crate::envelope::Pattern;
use crate::error::Call;

/// A thread that has slept this long is *stalled*. From then on it wakes this often, to answer.
pub const TICK: Duration = Duration::from_millis(250);

/// What a wait is for, where one thing can be named.
#[derive(Clone, Copy)]
pub enum Subject {
    Unknown,
    Request(Request),
    Probe(Pattern),
}

#[derive(Clone, Copy)]
pub struct Wait<'a> {
    pub call: &'static Call,
    pub stations: &'a [&'static Station],
    pub subject: Subject,
}

impl Wait<'_> {
    /// Its stations, and all of the default stream if one of them belongs to it. Some come twice.
    pub fn attended(&self) -> impl Iterator<Item = &'static Station> + Clone {
        let default = self.stations.iter().find(|station| station.is_default());
        let defaults = default.map_or(&[][..], |station| station.engine.default_stations());
        self.stations.iter().chain(defaults).copied()
    }
}

/// A stretch of one thread's sleep, in which no doorbell has rung and no pass has found anything.
/// It needs no destructor, which every wait would pay for.
#[derive(Clone, Copy)]
pub struct Vigil {
    /// From [`Watcher::begin_vigil`].
    pub number: u64,
    pub began: Instant,
    /// The inquiry that the thread read before its latest pass.
    pub inquiry: u64,
}

pub trait Watcher: Sync {
    /// Returns a number that no other vigil has.
    fn begin_vigil(&self) -> u64;

    fn inquiry(&self) -> u64;

    /// A stalled thread is about to sleep again. Returns for how long it may.
    fn lie_down(&self, wait: &Wait<'_>, vigil: Vigil) -> Option<Duration>;

    /// That thread has woken, and touches no channel until this returns.
    fn get_up(&self, has_rung: bool);
}

impl Engine {
    pub(crate) fn set_watcher(&self, watcher: &'static dyn Watcher) {
        self.watcher.get_or_init(|| watcher);
    }
}

impl Station {
    /// Has the threads that sleep for it make a pass, without ending their vigils.
    pub(crate) fn nudge(&self) {
        self.doorbell.nudge();
    }
}

/// `sleep` takes a limit, and returns whether a doorbell has rung by its end.
pub(super) fn keep(
    watcher: &dyn Watcher,
    wait: &Wait<'_>,
    vigil: &mut Option<Vigil>,
    sleep: impl FnOnce(Option<Duration>) -> bool,
) {
    let now = Instant::now();
    let vigil = vigil.get_or_insert_with(|| Vigil {
        number: watcher.begin_vigil(),
        began: now,
        inquiry: 0,
    });
    match TICK.checked_sub(now - vigil.began) {
        Some(left) => _ = sleep(Some(left)),
        None => watcher.get_up(sleep(watcher.lie_down(wait, *vigil))),
    }
    vigil.inquiry = watcher.inquiry();
}
