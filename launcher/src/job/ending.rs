//! When a job must end, why, and how much force that takes.

use super::family::Family;
use super::fault::Fault;
use super::{processes, signals};
use crate::failure::Failure;
use runnel::shortage::Kills;
use rustix::process::Signal;
use std::time::{Duration, Instant};

/// The time that processes get to finish by themselves, and again to obey `SIGTERM`.
pub const GRACE: Duration = Duration::from_secs(1);
/// The same where they are known to be finishing: after an ending signal, or after the last rank.
const LONG_GRACE: Duration = Duration::from_secs(3);
/// How long killed processes may take to disappear. One stuck in the kernel never does.
const LAST_WAIT: Duration = Duration::from_secs(10);
/// Signals closer together than this are one request: `timeout` sends each of its own twice.
const REPEAT: Duration = Duration::from_millis(200);
/// The status that `timeout` uses too.
const TIMED_OUT: u8 = 124;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Running,
    /// All ranks are done, and processes that they started are not.
    Lingering {
        until: Instant,
    },
    /// The job has failed, and will be ended unless it ends by itself.
    Failing {
        until: Instant,
    },
    Terminating {
        until: Instant,
    },
    Killing {
        until: Instant,
    },
    GivenUp,
}

/// The first reason for which the job ended. What follows from it is not reported.
enum Reason {
    Rank(String, Fault),
    Signal(Signal),
    Other(Failure),
}

pub struct Ending {
    stage: Stage,
    reason: Option<Reason>,
    /// The limit, and when it is reached.
    timeout: Option<(Duration, Instant)>,
    /// The first ending signal. Ranks may handle it and go on, so it is not yet a reason.
    request: Option<(Signal, Instant)>,
    /// As the job began.
    kills: Kills,
}

impl Ending {
    pub fn new(timeout: Option<Duration>) -> Self {
        let timeout = timeout.map(|limit| (limit, Instant::now() + limit));
        Self { stage: Stage::Running, reason: None, timeout, request: None, kills: Kills::so_far() }
    }

    /// When [`advance`](Self::advance) must next be called, if nothing else happens.
    pub fn deadline(&self) -> Option<Instant> {
        match self.stage {
            Stage::Running => self.timeout.map(|(_, reached)| reached),
            Stage::Lingering { until }
            | Stage::Failing { until }
            | Stage::Terminating { until }
            | Stage::Killing { until } => Some(until),
            Stage::GivenUp => None,
        }
    }

    pub fn has_begun(&self) -> bool {
        !matches!(self.stage, Stage::Running | Stage::Lingering { .. })
    }

    /// Whether the ranks were cut short. `MPI_Abort` may do that with status 0.
    pub fn has_failed(&self) -> bool {
        !matches!(self.reason, None | Some(Reason::Other(Failure { status: 0, .. })))
    }

    pub fn has_timed_out(&self) -> bool {
        matches!(self.reason, Some(Reason::Other(Failure { status: TIMED_OUT, .. })))
    }

    pub fn has_given_up(&self) -> bool {
        self.stage == Stage::GivenUp
    }

    /// When to stop waiting for a reader to take the job's last output.
    pub fn output_deadline(&self) -> Option<Instant> {
        let soon = Instant::now() + GRACE;
        self.request.map(|_| soon).or(self.timeout.map(|(_, reached)| reached.max(soon)))
    }

    /// Notes a signal that asks the job to end. Asking twice ends it by force.
    pub fn request(&mut self, signal: Signal, family: &Family) {
        let (first, when) = *self.request.get_or_insert((signal, Instant::now()));
        if when.elapsed() > REPEAT {
            self.reason.get_or_insert(Reason::Signal(first));
            self.kill(family);
        }
    }

    /// Ends the job at once, because `mpiexec` cannot go on.
    pub fn abandon(&mut self, failure: Failure, family: &Family) {
        self.reason.get_or_insert(Reason::Other(failure));
        self.kill(family);
    }

    /// Looks for failed ranks, and for the end of the last one.
    pub fn judge(&mut self, family: &Family) {
        let now = Instant::now();
        self.stage = match self.stage {
            Stage::Running | Stage::Lingering { .. } => match self.blame(family) {
                Some(grace) => Stage::Failing { until: now + grace },
                None if !family.is_finished() => Stage::Running,
                None if self.stage == Stage::Running => {
                    Stage::Lingering { until: now + LONG_GRACE }
                }
                None => self.stage,
            },
            Stage::Failing { until } => Stage::Failing {
                until: self.blame(family).map_or(until, |grace| until.min(now + grace)),
            },
            later => later,
        };
    }

    /// If any rank has failed, settles the reason and returns how long the others may go on.
    fn blame(&mut self, family: &Family) -> Option<Duration> {
        let (rank, fault) = match &self.reason {
            // The first to fail keeps the blame, and its status may have come in by now.
            Some(Reason::Rank(first, _)) => family.faults().find(|(rank, _)| rank == first)?,
            _ => family.faults().next()?,
        };
        if let (None | Some(Reason::Signal(_)), Some((signal, _))) = (&self.reason, self.request) {
            self.reason = Some(Reason::Signal(signal));
            return Some(LONG_GRACE);
        }
        self.reason = Some(Reason::Rank(rank, fault));
        let can_wait = matches!(fault, Fault::Vanished(_))
            || family.faults().all(|(_, fault)| fault.can_wait());
        Some(if can_wait { GRACE } else { Duration::ZERO })
    }

    /// Takes the next step against the processes that are left, if its time has come.
    pub fn advance(&mut self, family: &Family) {
        let is_due = self.deadline().is_some_and(|deadline| deadline <= Instant::now());
        match (self.stage, self.timeout) {
            (Stage::Killing { .. }, _) if is_due => self.stage = Stage::GivenUp,
            // Again, because a process may have forked between being listed and being killed.
            (Stage::Killing { .. }, _) => self.kill(family),
            _ if !is_due => {}
            (Stage::Running, Some((limit, _))) => {
                let message = format!("the job timed out after {} s", limit.as_secs_f64());
                self.terminate(Some(Failure { status: TIMED_OUT, message }), family);
            }
            (Stage::Lingering { .. }, _) => {
                let message = "ended the processes that the ranks left running".into();
                self.terminate(Some(Failure { status: 0, message }), family);
            }
            (Stage::Failing { .. }, _) => self.terminate(None, family),
            _ => self.kill(family),
        }
    }

    /// The job's status and the message for it, unless there is nothing to say.
    pub fn verdict(&mut self) -> Option<Failure> {
        Some(match self.reason.take()? {
            Reason::Rank(rank, fault) => {
                let (status, mut message) = (fault.status(), format!("{rank} {fault}"));
                if status == signals::status(libc::SIGKILL)
                    && let Some(limit) = self.kills.cause_of_more()
                {
                    message += &format!("; the kernel has run out of memory, and {limit}");
                }
                Failure { status, message }
            }
            Reason::Signal(signal) => Failure {
                status: signals::status(signal.as_raw()),
                message: format!("the job was ended by {}", signals::describe(signal.as_raw())),
            },
            Reason::Other(failure) => failure,
        })
    }

    /// Asks every process to end.
    pub fn terminate(&mut self, reason: Option<Failure>, family: &Family) {
        self.reason = self.reason.take().or(reason.map(Reason::Other));
        let aborting = family.aborting();
        let others = family.processes().into_iter().filter(|pid| !aborting.contains(pid));
        processes::terminate(others);
        self.stage = Stage::Terminating { until: Instant::now() + GRACE };
    }

    pub fn kill(&mut self, family: &Family) {
        processes::signal(family.processes(), Signal::KILL);
        if !matches!(self.stage, Stage::Killing { .. }) {
            self.stage = Stage::Killing { until: Instant::now() + LAST_WAIT };
        }
    }
}
