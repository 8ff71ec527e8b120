//! The jobs under one supervisor: the first, and all that descend from it by `MPI_Comm_spawn`.
//!
//! Each has a socket and ranks of its own. While a parent waits for a new job's ranks to join,
//! their failure is only that call's. From then on, the jobs fail together.

use super::fault::{Exit, Fault};
use super::processes;
use super::roster::Roster;
use super::spawn::Starter;
use crate::failure::{Context, Failure, Result};
use crate::plan::Plan;
use crate::spawning;
use runnel::bootstrap::{Connection, Lifeline, Listener, Order, Reply, Request};
use rustix::process::Pid;
use std::ffi::OsString;
use std::os::fd::{AsFd, BorrowedFd};
use std::{io, mem};

pub struct Family {
    pub starter: Starter,
    /// A spawned job leaves when it has ended without a fault that concerns the others.
    jobs: Vec<Job>,
    spawned: u32,
    /// The first spawned rank that failed after `MPI_Finalize`, when nobody needed it any more.
    late_failure: Option<Failure>,
}

struct Job {
    /// Spawned jobs count from 1.
    number: u32,
    programs: Vec<OsString>,
    listener: Listener,
    _lifeline: Lifeline,
    /// Connections that have not yet said what they want.
    newcomers: Vec<Connection>,
    roster: Roster,
    /// The parent, until it has had its answer.
    asker: Option<Connection>,
}

/// Names a job by its place among the others, and so holds until [`Family::settle`].
#[derive(Clone, Copy)]
pub enum Caller {
    Newcomer { job: usize },
    Member { job: usize, rank: usize },
}

impl Job {
    fn name(&self, rank: usize) -> String {
        let program = &self.programs[self.roster.application(rank) as usize];
        match self.number {
            0 => format!("rank {rank}"),
            number => format!("rank {rank} of spawned job {number} ({program:?})"),
        }
    }

    /// The faults that end every job.
    fn faults(&self) -> impl Iterator<Item = (usize, Fault)> {
        let is_late = |fault| self.number > 0 && matches!(fault, Fault::FailedAfterFinalize(_));
        self.roster.faults().filter(move |&(_, fault)| !is_late(fault))
    }

    /// Why its ranks will never all join.
    fn false_start(&self) -> Option<String> {
        let absent = (self.roster.absentee())
            .map(|(rank, exit)| format!("{} {exit} without calling MPI_Init", self.name(rank)));
        absent
            .or_else(|| self.faults().map(|(rank, it)| format!("{} {it}", self.name(rank))).next())
    }

    fn kill(&self) {
        processes::kill_trees(&Vec::from_iter(self.roster.own_processes()));
    }
}

impl Family {
    pub fn new(starter: Starter) -> Self {
        Self { starter, jobs: Vec::new(), spawned: 0, late_failure: None }
    }

    pub fn start(&mut self, plan: &Plan) -> Result<()> {
        let job = self.start_job(plan, 0)?;
        self.jobs.push(job);
        Ok(())
    }

    pub fn spawn(&mut self, order: &Order, asker: Connection) {
        self.spawned += 1;
        match spawning::plan(order).and_then(|plan| self.start_job(&plan, self.spawned)) {
            Ok(job) => self.jobs.push(Job { asker: Some(asker), ..job }),
            // A reply fails if the asker has died, and that is noticed in other ways.
            Err(failure) => drop(asker.reply(Reply::Refused(failure.message), None)),
        }
    }

    fn start_job(&mut self, plan: &Plan, number: u32) -> Result<Job> {
        let others = self.jobs.iter().map(|job| job.roster.size() + 1).sum();
        self.starter.reserve_descriptors(plan.size, others)?;
        let listener = Listener::bind().cannot("listen for the ranks")?;
        let mut job = Job {
            number,
            programs: plan.programs.iter().map(|program| program.name.clone()).collect(),
            _lifeline: Lifeline::beside(&listener).cannot("listen for the ranks")?,
            listener,
            newcomers: Vec::new(),
            roster: Roster::new(plan, self.starter.universe),
            asker: None,
        };
        let started = self.starter.start_ranks(plan, number, job.listener.name(), &mut job.roster);
        started.inspect_err(|_| job.kill()).map(|()| job)
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Members come first in each job, so that one's last words precede its successor's first.
    pub fn connections(&self) -> impl Iterator<Item = (Caller, BorrowedFd<'_>)> {
        self.jobs.iter().enumerate().flat_map(|(job, Job { roster, newcomers, listener, .. })| {
            let newcomers = newcomers.iter().map(AsFd::as_fd).chain([listener.as_fd()]);
            (roster.connections().map(move |(rank, it)| (Caller::Member { job, rank }, it)))
                .chain(newcomers.map(move |it| (Caller::Newcomer { job }, it)))
        })
    }

    /// Each with its job's number.
    pub fn rosters(&self) -> impl Iterator<Item = (u32, &Roster)> {
        self.jobs.iter().map(|job| (job.number, &job.roster))
    }

    pub fn listen(&mut self, job: usize, rank: usize) {
        self.jobs[job].roster.listen(rank);
    }

    /// Admits those who join, and returns the requests to spawn.
    pub fn greet_newcomers(&mut self, job: usize) -> Result<Vec<(Order, Connection)>> {
        let Job { listener, newcomers, roster, .. } = &mut self.jobs[job];
        while let Some(connection) = listener.accept().cannot("accept a rank's connection")? {
            newcomers.push(connection);
        }
        let mut orders = Vec::new();
        for connection in mem::take(newcomers) {
            match connection.next_request() {
                Ok(Some(Request::Join { rank })) => roster.admit(connection, rank)?,
                Ok(Some(Request::Spawn(order))) => orders.push((order, connection)),
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                    newcomers.push(connection)
                }
                Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
                    return Err(cause).cannot("understand a rank");
                }
                _ => {}
            }
        }
        Ok(orders)
    }

    /// Answers the parents whose children have all joined or never will, and forgets the spawned
    /// jobs that are over.
    pub fn settle(&mut self) {
        self.jobs.retain_mut(|job| {
            if let Some(asker) = job.asker.take_if(|_| job.roster.has_gathered()) {
                let _ = asker.reply(Reply::Done, None);
            }
            if let Some(asker) = &job.asker
                && let Some(cause) = job.false_start()
            {
                job.kill();
                let _ = asker.reply(Reply::Refused(cause), None);
                return false;
            }
            if job.number == 0 || !job.roster.is_finished() || job.faults().next().is_some() {
                return true;
            }
            if let Some((rank, fault)) = job.roster.faults().next() {
                let message = format!("{} {fault}", job.name(rank));
                self.late_failure.get_or_insert(Failure { status: fault.status(), message });
            }
            false
        });
    }

    pub fn take_late_failure(&mut self) -> Option<Failure> {
        self.late_failure.take()
    }

    /// Notes the end of a child, which may be a rank, an orphaned member or neither.
    pub fn record_exit(&mut self, pid: Pid, exit: Exit) {
        self.jobs.iter_mut().for_each(|job| job.roster.record_exit(pid, exit));
    }

    /// Looks for members that have died behind wrappers, and returns whether there are more to watch.
    pub fn check_wrapped_members(&mut self) -> bool {
        self.jobs.iter_mut().fold(false, |any, job| job.roster.check_wrapped_members() | any)
    }

    /// Every rank that has failed, by name.
    pub fn faults(&self) -> impl Iterator<Item = (String, Fault)> {
        self.jobs.iter().flat_map(|job| job.faults().map(|(rank, fault)| (job.name(rank), fault)))
    }

    pub fn is_finished(&self) -> bool {
        self.jobs.iter().all(|job| job.roster.is_finished())
    }

    /// For each rank, the process that runs its program.
    pub fn programs(&self) -> impl Iterator<Item = Pid> {
        self.jobs.iter().flat_map(|job| job.roster.programs())
    }

    /// The members that are on their way out of `MPI_Abort`, and may still be flushing output.
    pub fn aborting(&self) -> Vec<Pid> {
        self.jobs.iter().flat_map(|job| job.roster.aborting()).collect()
    }

    /// Every process of every job.
    pub fn processes(&self) -> Vec<Pid> {
        // A member that a container's daemon started is no descendant.
        let mut all = processes::descendants();
        let strays: Vec<_> = self.programs().filter(|pid| !all.contains(pid)).collect();
        all.extend(strays);
        all
    }
}
