//! Advancing stations, and waiting: spin, then yield, then sleep.

use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{hint, thread};

use super::station::Visit;
use super::vigil::{self, Subject, Vigil, Wait};
use super::{Activity, Station, idle};
use crate::error::{Call, Result};
use crate::event::WAIT_SLEPT;
use crate::sync::{Ordering, Sleeper, without_signals};
use crate::transport::network::Berth;

/// Idle passes before the first yield: a few microseconds, in which a running peer answers.
pub(super) const SPINS: u32 = 200;

/// How long to yield before sleeping, which costs the waker a system call and the sleeper tens
/// of microseconds. With more ranks than processors, the time is better given to the others.
const YIELDING: Duration = Duration::from_micros(1000);
const YIELDING_WHEN_CROWDED: Duration = Duration::from_micros(200);

/// A spinning waiter looks after the rest of the default stream only once in so many passes, so
/// that threads on different communicators seldom meet.
const SIDE_PASS_INTERVAL: u32 = 32;

/// Nothing rings for a freed stream's leftovers, so a sleeper looks at them this often.
const RETIRED_INTERVAL: Duration = Duration::from_millis(5);

/// How much of the default stream a pass covers, beyond the stations that it is given.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Given,
    /// All of it, except channels that another thread is in.
    Unlocked,
    All,
}

impl Station {
    /// Advances the station while another thread does work that blocks.
    pub fn wait_beside<T: Send>(
        &'static self,
        call: &'static Call,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        let work = move || {
            let _ = sender.send(work());
            self.wake();
        };
        thread::scope(|scope| {
            without_signals(|| thread::Builder::new().spawn_scoped(scope, work))
                .map_err(crate::sync::cannot_start_thread)?;
            Ok(wait_until(call, &[self], || receiver.try_recv().ok()))
        })
    }

    /// For a call that waits for no message. Like a spinning wait, it seldom looks beyond this station.
    pub fn advance_in_passing(&'static self, call: &'static Call) {
        poll(call, &[self], Waiter::default().reach(self));
    }

    /// Counts a pass that the caller does without, unless a side pass is due.
    #[inline(always)]
    pub(super) fn skip_pass(&self) -> bool {
        let passes = self.passes.load(Ordering::Relaxed).wrapping_add(1);
        let skip = !passes.is_multiple_of(SIDE_PASS_INTERVAL);
        if skip {
            self.passes.store(passes, Ordering::Relaxed);
        }
        skip
    }

    #[inline(always)]
    fn advance(&'static self, call: &'static Call, visit: Option<Visit>) -> Activity {
        let mut activity = Activity::Idle;
        if let Some(mut visit) = visit {
            activity = visit.progress();
            if !visit.protocol.errands.is_empty() {
                let errands = std::mem::take(&mut visit.protocol.errands);
                drop(visit);
                self.run_errands(call, errands);
                activity = Activity::Busy;
            }
        }
        if self.tasks.is_empty() {
            activity
        } else {
            activity.max(if self.tasks.poll() { Activity::Busy } else { Activity::Polling })
        }
    }
}

/// One pass over the stations, and over all of the default stream if one of them belongs to it.
/// Returns whether anything happened.
pub fn advance(call: &'static Call, stations: &[&'static Station]) -> bool {
    poll(call, stations, Reach::Unlocked)
}

#[inline(always)]
fn poll(call: &'static Call, stations: &[&'static Station], reach: Reach) -> bool {
    let is_busy = pass(call, stations, reach) == Activity::Busy;
    // A program that polls in a loop must let the rank that it waits for run.
    if !is_busy && stations[0].engine.is_crowded() {
        thread::yield_now();
    }
    is_busy
}

/// Advances the stations, at least once, until `ready` has a value.
#[inline(always)]
pub fn wait_until<T>(
    call: &'static Call,
    stations: &[&'static Station],
    ready: impl FnMut() -> Option<T>,
) -> T {
    wait_for(call, stations, || Subject::Unknown, ready)
}

/// Like [`wait_until`], for a caller that can tell the report of a hang what it waits for.
#[inline(always)]
pub fn wait_for<T>(
    call: &'static Call,
    stations: &[&'static Station],
    subject: impl Fn() -> Subject,
    mut ready: impl FnMut() -> Option<T>,
) -> T {
    let mut waiter = Waiter::default();
    loop {
        let activity = pass(call, stations, waiter.reach(stations[0]));
        if let Some(value) = ready() {
            return value;
        }
        waiter.pause(call, stations, &subject, activity);
    }
}

#[inline(never)]
fn pass(call: &'static Call, stations: &[&'static Station], reach: Reach) -> Activity {
    let mut activity = Activity::Idle;
    for station in stations {
        activity = activity.max(station.advance(call, Some(station.enter(call))));
    }
    if reach == Reach::Given { activity } else { activity.max(side_pass(call, stations, reach)) }
}

#[inline(never)]
fn side_pass(call: &'static Call, stations: &[&'static Station], reach: Reach) -> Activity {
    let Some(default) = stations.iter().find(|station| station.is_default()) else {
        return Activity::Idle;
    };
    let mut activity = default.engine.advance_retired(call);
    for other in default.engine.default_stations() {
        if !stations.iter().any(|station| std::ptr::eq(*station, *other)) {
            let visit =
                if reach == Reach::All { Some(other.enter(call)) } else { other.try_enter(call) };
            activity = activity.max(other.advance(call, visit));
        }
    }
    activity
}

#[derive(Default)]
struct Waiter {
    manner: Manner,
}

enum Manner {
    Spinning(u32),
    Yielding { until: Instant },
    Sleeping(Sleeper, Option<Vigil>),
}

impl Default for Manner {
    fn default() -> Self {
        Self::Spinning(0)
    }
}

impl Waiter {
    #[inline(always)]
    fn reach(&self, station: &Station) -> Reach {
        // Counted across waits, or a run of short ones would starve the rest.
        let passes = station.passes.load(Ordering::Relaxed).wrapping_add(1);
        station.passes.store(passes, Ordering::Relaxed);
        match self.manner {
            Manner::Spinning(_) if !passes.is_multiple_of(SIDE_PASS_INTERVAL) => Reach::Given,
            Manner::Spinning(_) | Manner::Yielding { .. } => Reach::Unlocked,
            Manner::Sleeping(..) => Reach::All,
        }
    }

    #[inline(always)]
    fn pause(
        &mut self,
        call: &'static Call,
        stations: &[&'static Station],
        subject: &impl Fn() -> Subject,
        activity: Activity,
    ) {
        match &mut self.manner {
            _ if activity == Activity::Busy => self.manner = Manner::default(),
            Manner::Spinning(spins @ 1..SPINS) => {
                *spins += 1;
                hint::spin_loop();
            }
            _ => self.slow_down(call, stations, subject(), activity),
        }
    }

    #[inline(never)]
    fn slow_down(
        &mut self,
        call: &'static Call,
        stations: &[&'static Station],
        subject: Subject,
        activity: Activity,
    ) {
        let crowded = stations[0].engine.is_crowded();
        match &mut self.manner {
            Manner::Spinning(0) if !crowded => {
                self.manner = Manner::Spinning(1);
                return;
            }
            Manner::Spinning(_) => {
                idle::begin();
                let patience = if crowded { YIELDING_WHEN_CROWDED } else { YIELDING };
                self.manner = Manner::Yielding { until: Instant::now() + patience };
                thread::yield_now();
            }
            _ if activity == Activity::Polling => thread::yield_now(),
            Manner::Yielding { until } if Instant::now() < *until => thread::yield_now(),
            Manner::Yielding { .. } => self.manner = Manner::Sleeping(Sleeper::default(), None),
            Manner::Sleeping(sleeper, vigil) => {
                let start = sleeper.is_armed().then(Instant::now);
                if sleep(&Wait { call, stations, subject }, sleeper, vigil) {
                    self.manner = Manner::default();
                } else if let Some(start) = start {
                    report_sleep(stations[0], start.elapsed());
                }
            }
        }
        idle::extend();
    }
}

/// One step towards sleep on every channel that the wait must advance.
fn sleep(wait: &Wait<'_>, sleeper: &mut Sleeper, vigil: &mut Option<Vigil>) -> bool {
    let Wait { call, stations, .. } = *wait;
    let engine = stations[0].engine;
    let on_default = stations.iter().any(|station| station.is_default());
    let for_retired = (on_default && engine.has_retired()).then_some(RETIRED_INTERVAL);
    let doorbells = wait.attended().map(|station| station.doorbell);
    let step = |sleeper: &mut Sleeper, limit: Option<Duration>| {
        // A call that sleeps is still under way, so its busy marks stay up.
        let unshared = stations.iter().filter(|station| !station.is_shared());
        let _marks: Vec<Visit> = unshared.map(|station| station.enter(call)).collect();
        wait.attended().filter_map(|station| station.berth).for_each(Berth::lend);
        sleeper.step(doorbells.clone(), limit.into_iter().chain(for_retired).min())
    };
    let Some(&watcher) = engine.watcher.get().filter(|_| sleeper.has_dozed()) else {
        return step(sleeper, None);
    };
    let mut had_rung = false;
    vigil::keep(watcher, wait, vigil, |limit| {
        had_rung = step(sleeper, limit);
        had_rung || sleeper.has_rung(doorbells.clone())
    });
    had_rung
}

fn report_sleep(station: &Station, length: Duration) {
    let nanoseconds = length.as_nanos() as u64;
    station.meters().sleeps.add_from_outside(1);
    station.meters().sleep_nanoseconds.add_from_outside(nanoseconds);
    WAIT_SLEPT.raise(&[station.stream_number(), nanoseconds]);
}
