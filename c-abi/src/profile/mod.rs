//! The observer behind `mpiexec --profile` and `--trace`.
//!
//! Each stream has a [`ledger`] with a lock of its own, so streams do not meet here either. In
//! `MPI_Finalize`, each rank makes a [`report`] of its ledgers. One rank gathers those, and writes
//! the [`table`] and the [`timeline`].

mod action;
mod arrows;
mod call;
mod codec;
mod file;
mod ledger;
mod pending;
mod report;
mod table;
mod text;
mod timeline;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub use call::Note;
use codec::Codec;
use ledger::{Budget, Ledger};
use parking_lot::RwLock;
use pending::PendingRequests;
use report::{Nanoseconds, Report};
use runnel::bootstrap::at_successful_exit;
use runnel::channel::idle;
use runnel::error::{Result, warn};
use runnel::process::Reporter;
use runnel::{config, error};
use rustix::time::{ClockId, clock_gettime};

use crate::lifecycle::{self, Phase};
use crate::observe::Observed;

static PROFILER: OnceLock<Profiler> = OnceLock::new();

struct Profiler {
    rank: u32,
    wants_table: bool,
    /// Absolute, since the program may change its directory.
    trace_file: Option<PathBuf>,
    /// `None` without a trace.
    budget: Option<Budget>,
    start: Nanoseconds,
    /// By the stream's number.
    ledgers: RwLock<BTreeMap<u64, &'static Ledger>>,
    pending: PendingRequests,
    has_reported: AtomicBool,
}

/// Returns whether the settings ask for a profile or a trace.
pub fn start(rank: u32, size: u32) -> Result<bool> {
    let (wants_table, named) = (config::PROFILE.get()?, config::TRACE.get()?);
    if !wants_table && named.is_none() {
        return Ok(false);
    }
    let prepare = |name: String| {
        // Better now than after hours of work. Other ranks' hosts need not have the directory.
        let check =
            |path: PathBuf| if rank == 0 { file::check(&path).map(|()| path) } else { Ok(path) };
        (std::path::absolute(&name).and_then(check))
            .map_err(|cause| error!(Other, "cannot write the trace to {name:?}: {cause}"))
    };
    let trace_file = named.map(prepare).transpose()?;
    let share = config::TRACE_LIMIT.get()? / u64::from(size);
    let profiler = PROFILER.get_or_init(|| Profiler {
        rank,
        wants_table,
        budget: trace_file.is_some().then(|| Budget::new(share)),
        trace_file,
        start: now(),
        ledgers: RwLock::default(),
        pending: PendingRequests::new(),
        has_reported: AtomicBool::new(false),
    });
    profiler.ledger(0);
    idle::measure();
    at_successful_exit(|| profiler.report_alone());
    Ok(true)
}

/// To be ended with the call's outcome.
pub fn before(observed: &Observed) -> Option<Note> {
    PROFILER.get().map(|profiler| Note::begin(profiler, observed))
}

pub fn reporter() -> Option<&'static dyn Reporter> {
    PROFILER.get().map(|profiler| profiler as _)
}

fn now() -> Nanoseconds {
    read_clock(ClockId::Monotonic)
}

fn read_clock(clock: ClockId) -> Nanoseconds {
    let time = clock_gettime(clock);
    time.tv_sec.cast_unsigned() * 1_000_000_000 + time.tv_nsec.cast_unsigned()
}

impl Profiler {
    fn ledger(&self, stream: u64) -> &'static Ledger {
        let known = self.ledgers.read().get(&stream).copied();
        known.unwrap_or_else(|| {
            let new = || &*Box::leak(Box::new(Ledger::new(stream)));
            *self.ledgers.write().entry(stream).or_insert_with(new)
        })
    }

    fn own_report(&self) -> Report {
        self.has_reported.store(true, Ordering::Relaxed);
        Report {
            rank: self.rank.into(),
            host: rustix::system::uname().nodename().to_bytes().into(),
            boot_time: read_clock(ClockId::Realtime).saturating_sub(now()),
            start: self.start,
            end: now(),
            wants_table: self.wants_table,
            trace_file: self.trace_file.clone(),
            cut: self.budget.as_ref().and_then(Budget::cut),
            streams: self.ledgers.read().values().map(|ledger| ledger.lock().record()).collect(),
        }
    }

    /// A program that has only sessions has no call in which all of its ranks meet.
    fn report_alone(&self) {
        if lifecycle::is(Phase::Finalized) && !self.has_reported.load(Ordering::Relaxed) {
            let has_company = lifecycle::process().world().size() > 1;
            publish(&[self.own_report()], has_company.then_some(self.rank));
        }
    }
}

impl Reporter for Profiler {
    fn report(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.own_report().put(&mut bytes);
        bytes
    }

    fn collect(&self, reports: Vec<Vec<u8>>) {
        let decoded = reports.into_iter().map(|bytes| Report::take(&mut &bytes[..]));
        match decoded.collect::<Option<Vec<_>>>() {
            Some(reports) => publish(&reports, None),
            None => warn("no profile or trace: the ranks run different versions of Runnel"),
        }
    }
}

/// `lone_rank` is set if the job's other ranks publish their own.
fn publish(reports: &[Report], lone_rank: Option<u32>) {
    let is_spawned = lifecycle::process().family().parent().is_some();
    if reports.iter().any(|report| report.wants_table) {
        // One write, so that no other output comes between the lines.
        let _ = io::stderr().write_all(table::render(reports, is_spawned).as_bytes());
    }
    if let Some(mut path) = reports.iter().find_map(|report| report.trace_file.clone()) {
        // A spawned job inherits the setting, and must leave its parent's file alone.
        if is_spawned {
            path = file::beside(&path, &format!("spawned-{}", std::process::id()));
        } else if let Some(rank) = lone_rank {
            path = file::beside(&path, &format!("rank-{rank}"));
        }
        write_trace(reports, &path);
    }
}

fn write_trace(reports: &[Report], path: &Path) {
    match file::replace(path, |out| timeline::write(reports, out)) {
        Ok(None) => warn(format_args!("the trace is in {path:?}")),
        Ok(Some(cut)) => warn(format_args!("the trace is in {path:?}; {cut}")),
        Err(cause) => warn(format_args!("cannot write the trace to {path:?}: {cause}")),
    }
}
