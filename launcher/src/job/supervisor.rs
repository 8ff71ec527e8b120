//! The ranks' parent: one loop that hears of joins, exits and signals.

use super::ending::{Ending, GRACE};
use super::family::{Caller, Family};
use super::hangs::HangWatch;
use super::signals::{self, Signals};
use super::spawn::Starter;
use super::{Start, processes};
use crate::failure::{Context, Failure, Result};
use crate::options::Settings;
use crate::output::{self, Forwarder};
use crate::wait;
use runnel::bootstrap::{Connection, Reply};
use rustix::process::{self, Signal, WaitOptions};
use std::collections::BTreeSet;
use std::io::{PipeReader, Read};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// How often programs behind wrappers are looked for.
const ROUNDS: Duration = Duration::from_millis(50);

struct Supervisor<'a> {
    signals: &'a Signals,
    /// Signals from the front, a byte each. `None` once the front has died.
    relay: Option<PipeReader>,
    family: Family,
    ending: Ending,
    hangs: HangWatch,
    /// Parents whose requests came too late. Left unanswered, they add no error to the first.
    unanswered: Vec<Connection>,
}

enum Event {
    Relay,
    Signal,
    Call(Caller),
}

pub fn supervise(start: Start<'_>, signals: &Signals, relay: PipeReader) -> Result<ExitCode> {
    // Under another name this process survives `killall -9 mpiexec`, and cleans up after it.
    let _ = rustix::thread::set_name(c"runnel-job");
    processes::adopt_orphans();
    let settings = match start {
        Start::Plan(plan) => &plan.settings,
        Start::Spawn(..) => &Settings::default(),
    };
    let ending = Ending::new(settings.timeout);
    let mut family = Family::new(Starter::new(settings, signals.original_mask())?);
    let parent = match start {
        Start::Plan(plan) => family.start(plan).map(|()| None),
        Start::Spawn(order, parent) => {
            family.spawn(&order, parent.try_clone().cannot("keep the parent's connection")?);
            Ok(Some(parent))
        }
    };
    let (parent, forwarder) = parent
        .and_then(|parent| {
            Ok((parent, family.starter.output.start().cannot("start forwarding output")?))
        })
        .inspect_err(|_| processes::kill_and_reap_descendants())?;

    let mut supervisor = Supervisor {
        signals,
        relay: Some(relay),
        family,
        ending,
        hangs: HangWatch::default(),
        unanswered: Vec::new(),
    };
    if supervisor.family.is_empty() {
        processes::kill_and_reap_descendants();
    } else if let Err(failure) = supervisor.watch() {
        supervisor.ending.abandon(failure, &supervisor.family);
        processes::kill_and_reap_descendants();
    }
    let (has_failed, verdict) = (supervisor.ending.has_failed(), supervisor.ending.verdict());
    let fatal_status = verdict.as_ref().filter(|_| has_failed).map(|verdict| verdict.status);
    let late_failure = supervisor.family.take_late_failure().filter(|_| !has_failed);
    let verdict = late_failure.or(verdict);
    let status = supervisor.conclude(verdict, forwarder);
    if let Some(parent) = parent {
        // This fails if the parent has died, and then nobody needs the news.
        let _ = parent.reply(Reply::Ended { fatal_status }, None);
    }
    status.map(ExitCode::from)
}

impl Supervisor<'_> {
    /// Runs until the jobs have no process left.
    fn watch(&mut self) -> Result<()> {
        let mut next_round = None;
        while !self.ending.has_given_up() {
            let deadline = self.ending.deadline().into_iter().chain(next_round).min();
            let watched = (self.relay.iter().map(|relay| (Event::Relay, relay.as_fd())))
                .chain([(Event::Signal, self.signals.as_fd())])
                .chain(self.family.connections().map(|(caller, it)| (Event::Call(caller), it)));
            let (mut has_children, mut with_newcomers) = (true, BTreeSet::new());
            for event in wait::readable(watched, deadline).cannot("wait for the ranks")? {
                match event {
                    Event::Relay => self.pass_on_signal(),
                    Event::Signal => has_children = self.take_signal()?,
                    Event::Call(Caller::Member { job, rank }) => self.family.listen(job, rank),
                    Event::Call(Caller::Newcomer { job }) => drop(with_newcomers.insert(job)),
                }
            }
            for job in with_newcomers {
                for (order, parent) in self.family.greet_newcomers(job)? {
                    if self.ending.has_begun() || !has_children {
                        self.unanswered.push(parent);
                    } else {
                        self.family.spawn(&order, parent);
                    }
                }
            }
            if next_round.is_none_or(|due| due <= Instant::now()) {
                next_round = self.family.check_wrapped_members().then(|| Instant::now() + ROUNDS);
            }
            if !self.ending.has_begun() {
                self.family.settle();
            }
            self.ending.judge(&self.family);
            if !has_children {
                break;
            }
            self.hangs.examine(&self.family, &mut self.ending);
            self.ending.advance(&self.family);
            self.hangs.show_if_timed_out(&self.family, &self.ending);
        }
        Ok(())
    }

    fn pass_on_signal(&mut self) {
        let signal = self.next_relayed();
        if signal == Some(Signal::QUIT) {
            self.hangs.show_on_request(&self.family);
        }
        match signal {
            // As from a terminal, these reach wrappers and their children alike.
            Some(signal) if signals::asks_to_end(signal) => {
                processes::signal(self.family.processes(), signal);
                self.ending.request(signal, &self.family);
            }
            Some(Signal::QUIT) => {}
            // These would kill a wrapper that does not expect them.
            Some(signal) => processes::signal(self.family.programs(), signal),
            None => self.ending.kill(&self.family),
        }
    }

    /// `None` means that the front has died.
    fn next_relayed(&mut self) -> Option<Signal> {
        let mut number = [0];
        if self.relay.as_ref()?.read_exact(&mut number).is_err() {
            self.relay = None;
        }
        Signal::from_named_raw(number[0].into())
    }

    /// Handles one of this process's own signals, and returns whether it still has children.
    fn take_signal(&mut self) -> Result<bool> {
        let received = self.signals.next().cannot("read a signal")?;
        if received.is_from_keyboard && signals::asks_to_end(received.signal) {
            if received.signal == Signal::QUIT {
                self.hangs.show_on_request(&self.family);
            }
            self.ending.request(received.signal, &self.family);
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) => self.family.record_exit(pid, status.into()),
                Ok(None) => return Ok(true),
                Err(_) => return Ok(false),
            }
        }
    }

    /// Sees the last output and the verdict written, and returns the exit status.
    fn conclude(mut self, verdict: Option<Failure>, forwarder: Forwarder) -> Result<u8> {
        let deadline = self.ending.output_deadline();
        let status = verdict.as_ref().map_or(0, |verdict| verdict.status);
        if self.relay.is_none() {
            // Whoever killed mpiexec has moved on, and expects no more from it.
            return Ok(status);
        }
        // With `| head`, death by SIGPIPE is how the job is meant to end.
        let is_expected = status == signals::status(libc::SIGPIPE) && output::reader_has_left();
        let epilogue = verdict.map(|verdict| verdict.message).filter(|_| !is_expected);
        forwarder.conclude(epilogue).cannot("finish the job's output")?;
        if !self.await_output(&forwarder, deadline)? {
            return Ok(status.max(1));
        }
        let written = forwarder.join().cannot("write the job's output");
        written.map(|()| status).map_err(|failure| Failure { status: status.max(1), ..failure })
    }

    /// Waits for a slow reader as any program would, but gives up when asked to end.
    /// Returns whether the output was all taken.
    fn await_output(
        &mut self,
        forwarder: &Forwarder,
        mut deadline: Option<Instant>,
    ) -> Result<bool> {
        loop {
            let watched = [(None, forwarder.as_fd()), (Some(Event::Signal), self.signals.as_fd())];
            let relay = self.relay.iter().map(|relay| (Some(Event::Relay), relay.as_fd()));
            let ready = wait::readable(watched.into_iter().chain(relay), deadline);
            let must_end = match ready.cannot("wait for the last output")?.first() {
                None => return Ok(false),
                Some(None) => return Ok(true),
                Some(Some(Event::Signal)) => {
                    let received = self.signals.next().cannot("read a signal")?;
                    received.is_from_keyboard && signals::asks_to_end(received.signal)
                }
                Some(Some(_)) => self.next_relayed().is_none_or(signals::asks_to_end),
            };
            if must_end {
                deadline = deadline.into_iter().chain([Instant::now() + GRACE]).min();
            }
        }
    }
}
