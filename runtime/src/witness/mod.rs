//! A rank's part in finding hangs: it knows which threads are stalled, and testifies for them.
//!
//! It has no thread of its own. The stalled threads do the work, between their sleeps.

mod doubts;
mod place;
mod wording;

use std::io::{self, Write};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use rustix::process::{Pid, getpid};
use rustix::thread::gettid;

use doubts::Doubts;
pub use place::{CommunicatorVisitor, list_communicators_with};

use crate::bootstrap::Launcher;
use crate::channel::{Census, Engine, Subject, TICK, Vigil, Wait, Watcher};
use crate::config::{self, OnDeadlock};
use crate::error::{Call, Result, exit_now, warn};
use crate::hang::{DEADLOCKED, Finding, Heading, Inquest, Standing, Testimony, picture};

/// A thread that has been up for longer has left its wait, and not just made a pass.
const LONGEST_PASS: Duration = Duration::from_secs(1);

/// Between testimonies, so that a crowd of threads that stall together gives few.
const PAUSE: Duration = Duration::from_millis(100);

/// While there is a doubt nothing can be proved, so answers need not come as often as they could.
const PAUSE_IN_DOUBT: Duration = Duration::from_millis(500);

pub(crate) struct Witness {
    engine: &'static Engine,
    /// The process that joined the job.
    member: Pid,
    judge: Judge,
    on_deadlock: OnDeadlock,
    /// After how long a stalled thread says so itself.
    report_after: Option<Duration>,
    /// The vigils that have begun.
    epoch: AtomicU64,
    stalls: Mutex<Stalls>,
}

/// Who hears the testimony.
enum Judge {
    Mpiexec(&'static Launcher),
    /// The process is the whole job.
    Own(Mutex<Inquest>),
    Nobody,
}

#[derive(Default)]
struct Stalls {
    threads: FxHashMap<Pid, Stall>,
    /// Those of them that are awake for a pass.
    up_since: FxHashMap<Pid, Instant>,
    /// The testimony that the judge has, unless it is out of date.
    told: Option<Told>,
    /// Whether the judge takes this rank to be stalled.
    is_on_record: bool,
    last_spoke: Option<Instant>,
}

struct Told {
    inquiry: u64,
    epoch: u64,
    /// When it was given, if it had doubts.
    in_doubt_since: Option<Instant>,
}

struct Stall {
    thread: Pid,
    /// It is one of Runnel's own, which waits for work and not for the program.
    is_servant: bool,
    call: &'static Call,
    has_subject: bool,
    vigil: Vigil,
    /// Of each station that it attends.
    censuses: Vec<Census>,
    has_reported: bool,
}

impl Witness {
    /// Does nothing if nobody would hear of a hang.
    pub fn start(engine: &'static Engine, launcher: Option<&'static Launcher>) -> Result<()> {
        let judge = match launcher {
            Some(launcher) if launcher.hears_testimony() => Judge::Mpiexec(launcher),
            Some(_) => Judge::Nobody,
            None => Judge::Own(Mutex::default()),
        };
        let (on_deadlock, report_after) = (config::DEADLOCK.get()?, config::HANG_REPORT.get()?);
        if !matches!(judge, Judge::Nobody) || report_after.is_some() {
            let (epoch, stalls) = Default::default();
            let witness =
                Self { engine, member: getpid(), judge, on_deadlock, report_after, epoch, stalls };
            engine.set_watcher(Box::leak(Box::new(witness)));
        }
        Ok(())
    }

    /// Testifies if the judge lacks the latest, and every stalled thread is ready for that.
    fn testify_if_due(&self, stalls: &mut Stalls, call: &'static Call) {
        let inquiry = self.inquiry();
        let is_told = stalls.told.as_ref().is_some_and(|told| {
            told.inquiry == inquiry
                || told.in_doubt_since.is_some_and(|since| since.elapsed() < PAUSE_IN_DOUBT)
        });
        let is_too_soon = stalls.last_spoke.is_some_and(|when| when.elapsed() < PAUSE);
        if is_told || is_too_soon || stalls.threads.values().all(|stall| stall.is_servant) {
            return;
        }
        let mut behind =
            stalls.threads.values().filter(|it| it.vigil.inquiry != inquiry).peekable();
        if behind.peek().is_some() || !stalls.up_since.is_empty() {
            let servants = behind.filter(|stall| stall.is_servant);
            return servants.for_each(|stall| stall.censuses[0].station.nudge());
        }
        let testimony = Testimony { inquiry, ..self.testimony(stalls, call, |_| true) };
        let (epoch, has_doubts) = (testimony.epoch, testimony.has_doubts());
        if !has_doubts && stalls.told.as_ref().is_some_and(|told| told.epoch == epoch) {
            // This answer may end the job.
            flush_standard_output();
        }
        stalls.told = Some(Told { inquiry, epoch, in_doubt_since: has_doubts.then(Instant::now) });
        (stalls.is_on_record, stalls.last_spoke) = (true, Some(Instant::now()));
        match &self.judge {
            Judge::Mpiexec(launcher) => launcher.testify(Some(testimony)),
            Judge::Own(inquest) => judge_alone(&mut inquest.lock(), &testimony),
            Judge::Nobody => {}
        }
    }

    /// With the waits of the threads that are `chosen`.
    fn testimony(
        &self,
        stalls: &Stalls,
        call: &'static Call,
        is_chosen: impl Fn(&Stall) -> bool,
    ) -> Testimony {
        let asleep = stalls.threads.keys().filter(|&thread| !stalls.up_since.contains_key(thread));
        let mut doubts = Doubts::of(self.engine, &asleep.copied().collect());
        let censuses = || stalls.threads.values().flat_map(|stall| &stall.censuses);
        // With the lock held no sleeper can get up, so a stream that none attends is in nobody's use.
        let unattended = doubts.is_every_thread_stalled.then(|| {
            let attended = FxHashSet::from_iter(censuses().map(|it| it.station.address()));
            self.engine.census_of_rest(call, |station| attended.contains(&station.address()))
        });
        let unattended = unattended.unwrap_or_default();
        if censuses().chain(&unattended).any(|census| census.has_generalized) {
            doubts.add("a generalized request is pending");
        }
        if getpid() != self.member {
            doubts.add("is a fork of the process that called MPI_Init");
        }
        let mut chosen = Vec::from_iter(stalls.threads.values().filter(|stall| is_chosen(stall)));
        chosen.sort_by_key(|stall| {
            (stall.censuses[0].station.stream_number(), stall.thread.as_raw_nonzero())
        });
        let (mut lines, awaited) = wording::describe(self.engine, &chosen, &unattended);
        lines.extend(doubts.lines);
        Testimony {
            epoch: self.epoch.load(Ordering::Relaxed),
            inquiry: 0,
            on_deadlock: self.on_deadlock,
            is_computing: doubts.is_computing,
            meets_other_jobs: self.engine.gateway_if_open().is_some(),
            awaited,
            lines,
        }
    }

    fn report(&self, stalls: &Stalls, stall: &Stall) {
        let mut testimony = self.testimony(stalls, stall.call, |it| it.thread == stall.thread);
        testimony.lines.retain(|line| line.heading != Heading::Doubt);
        let (node, seconds) = (self.engine.node(), stall.vigil.began.elapsed().as_secs());
        let picture = picture(&[Standing::Stalled(&testimony)], node.process(), node.size());
        warn(format_args!(
            "rank {} has waited for {seconds} s\n{}",
            node.process(),
            picture.trim_end()
        ));
    }

    /// A thread is no longer stalled.
    fn retract(&self, stalls: &mut Stalls) {
        // It may send and exit, and so begin no further vigil.
        self.epoch.fetch_add(1, Ordering::Relaxed);
        stalls.told = None;
        if let (Judge::Mpiexec(launcher), true) = (&self.judge, mem::take(&mut stalls.is_on_record))
        {
            launcher.testify(None);
        }
    }
}

impl Watcher for Witness {
    fn begin_vigil(&self) -> u64 {
        // The lock that the thread takes once it is stalled orders this before any testimony for it.
        self.epoch.fetch_add(1, Ordering::Relaxed)
    }

    fn inquiry(&self) -> u64 {
        match &self.judge {
            Judge::Mpiexec(_) => self.engine.node().inquiry(),
            Judge::Own(inquest) => inquest.lock().inquiry(),
            Judge::Nobody => 0,
        }
    }

    fn lie_down(&self, wait: &Wait<'_>, vigil: Vigil) -> Option<Duration> {
        let (stalls, thread) = (&mut *self.stalls.lock(), gettid());
        stalls.up_since.remove(&thread);
        let left = stalls.up_since.extract_if(|_, since| since.elapsed() > LONGEST_PASS);
        if left.filter_map(|(thread, _)| stalls.threads.remove(&thread)).count() > 0 {
            self.retract(stalls);
        }
        let mut stall =
            match stalls.threads.remove(&thread).filter(|it| it.vigil.number == vigil.number) {
                Some(stall) if stall.vigil.inquiry == vigil.inquiry => stall,
                Some(stall) => Stall { vigil, censuses: wait.take_census(), ..stall },
                None => {
                    stalls.told = None;
                    Stall::new(thread, wait, vigil)
                }
            };
        let is_servant = stall.is_servant;
        let is_overdue = self.report_after.is_some_and(|limit| vigil.began.elapsed() >= limit);
        let must_report = is_overdue && !is_servant && !mem::replace(&mut stall.has_reported, true);
        stalls.threads.insert(thread, stall);
        if must_report {
            self.report(stalls, &stalls.threads[&thread]);
        }
        if !matches!(self.judge, Judge::Nobody) {
            self.testify_if_due(stalls, wait.call);
        }
        // A servant may be idle for the whole job, so it is nudged when its answer is needed.
        (!is_servant).then_some(TICK)
    }

    fn get_up(&self, has_rung: bool) {
        let (stalls, thread) = (&mut *self.stalls.lock(), gettid());
        if has_rung {
            stalls.threads.remove(&thread);
            self.retract(stalls);
        } else {
            stalls.up_since.insert(thread, Instant::now());
        }
    }
}

impl Stall {
    fn new(thread: Pid, wait: &Wait<'_>, vigil: Vigil) -> Self {
        let is_named_ours =
            rustix::thread::name().is_ok_and(|it| it.to_bytes().starts_with(b"runnel-"));
        Self {
            thread,
            is_servant: is_named_ours && thread != getpid(),
            call: wait.call,
            has_subject: !matches!(wait.subject, Subject::Unknown),
            vigil,
            censuses: wait.take_census(),
            has_reported: false,
        }
    }
}

fn judge_alone(inquest: &mut Inquest, testimony: &Testimony) {
    let ranks = [Standing::Stalled(testimony)];
    let Some(finding) = inquest.hear(&ranks, false, Instant::now()) else { return };
    let report = format!("{}\n{}", finding.headline(), picture(&ranks, 0, 1));
    let _ = io::stderr().write_all(report.as_bytes());
    if finding == (Finding::Deadlock { ends_job: true }) {
        exit_now(DEADLOCKED.into());
    }
}

/// What a program printed last is the first thing that its author looks for.
fn flush_standard_output() {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
        fn ftrylockfile(stream: *mut libc::FILE) -> libc::c_int;
        fn funlockfile(stream: *mut libc::FILE);
    }
    // SAFETY: the C library never frees this stream, and no thread of the program is running.
    unsafe {
        if ftrylockfile(stdout) == 0 {
            libc::fflush(stdout);
            funlockfile(stdout);
        }
    }
}
