//! Who the ranks are, and how far each has come.
//!
//! A rank is the process that `mpiexec` started. Its *member* is the process that called
//! `MPI_Init`: the same one, or one behind a wrapper. A wrapper may run several MPI programs in
//! turn. Each rank's first member then belongs to the first *round*, and so on, and every round
//! has shared memory of its own.

use super::fault::{Exit, Fault};
use super::processes;
use super::remains::Remains;
use crate::failure::{Context, Result};
use crate::plan::Plan;
use runnel::bootstrap::{Connection, Parent, Reply, Request, create_memory, post_inquiry};
use runnel::hang::{Standing, Testimony};
use rustix::process::Pid;
use std::collections::{HashMap, HashSet};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::{io, mem};

pub struct Roster {
    universe: u32,
    /// By program.
    parents: Vec<Option<Parent>>,
    ranks: Vec<Rank>,
    rounds: Vec<Round>,
    /// Latecomers to a failed job. Left unanswered, they add no error of their own to the first.
    unanswered: Vec<Connection>,
    /// The digests of the mistakes that some rank reports.
    claimed: HashSet<u64>,
}

#[derive(Default)]
struct Round {
    /// Let go when every rank has had it and left, so that it is freed.
    memory: Option<OwnedFd>,
    joined: usize,
    cards: HashMap<u32, Vec<u8>>,
    /// The ranks that wait in a fence.
    fenced: Vec<usize>,
}

struct Rank {
    application: u32,
    process: Pid,
    exit: Option<Exit>,
    /// The present member's connection.
    member: Option<Connection>,
    /// Of a member that has left without finalizing.
    remains: Option<Remains>,
    rounds_joined: usize,
    progress: Progress,
    /// It outlasts the member, whom a key at the terminal ends before the report is made.
    testimony: Option<Testimony>,
}

/// How far a rank's latest member has come.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Absent,
    Joined,
    Finalized,
    /// It ended without finalizing, and its wrapper went on to another MPI program.
    Superseded,
    Aborted {
        code: i32,
    },
}

impl Rank {
    fn member_process(&self) -> Option<Pid> {
        self.member.as_ref()?.peer()
    }

    fn running_process(&self) -> Option<Pid> {
        self.exit.is_none().then_some(self.process)
    }

    /// A reply fails if the member has died, and that is noticed in other ways.
    fn reply(&self, reply: Reply) {
        if let Some(connection) = &self.member {
            let _ = connection.reply(reply, None);
        }
    }

    fn disconnect(&mut self) {
        if let Some(connection) = self.member.take().filter(|_| self.progress == Progress::Joined) {
            self.remains = Remains::of(&connection);
        }
    }

    /// How the member ended, if badly. A wrapper may hide that, as a pipeline does.
    fn member_failure(&self) -> Option<Exit> {
        self.remains.as_ref()?.exit().filter(|&exit| exit != Exit::SUCCESS)
    }

    fn fault(&self, rounds: usize) -> Option<Fault> {
        let is_connected = self.member.is_some();
        match (self.progress, self.exit) {
            (Progress::Aborted { code }, _) => Some(Fault::Aborted { code }),
            (Progress::Superseded, _) => Some(Fault::Superseded),
            (Progress::Joined, None) if !is_connected => {
                Some(Fault::Vanished(self.member_failure()))
            }
            (Progress::Joined, Some(exit)) if !is_connected => {
                // A wrapper that fails with a status of its own has the last word.
                let agrees = |own: &Exit| exit == Exit::SUCCESS || exit.status() == own.status();
                Some(Fault::Unfinalized(self.member_failure().filter(agrees).unwrap_or(exit)))
            }
            (_, None) => None,
            (_, Some(Exit::SUCCESS)) => (self.rounds_joined < rounds).then_some(Fault::NeverJoined),
            (Progress::Finalized, Some(exit)) => Some(Fault::FailedAfterFinalize(exit)),
            (_, Some(exit)) => Some(Fault::Failed(exit)),
        }
    }
}

impl Roster {
    /// With no ranks yet.
    pub fn new(plan: &Plan, universe: u32) -> Self {
        let parents = plan.programs.iter().map(|program| program.parent.clone()).collect();
        let (ranks, rounds, unanswered, claimed) = Default::default();
        Self { universe: universe.max(plan.size), parents, ranks, rounds, unanswered, claimed }
    }

    pub fn size(&self) -> u32 {
        self.ranks.len() as u32
    }

    pub fn application(&self, rank: usize) -> u32 {
        self.ranks[rank].application
    }

    /// Adds the next rank.
    pub fn add(&mut self, application: u32, process: Pid) {
        self.ranks.push(Rank {
            application,
            process,
            exit: None,
            member: None,
            remains: None,
            rounds_joined: 0,
            progress: Progress::Absent,
            testimony: None,
        });
    }

    /// Answers a process that asks to be rank `number`.
    pub fn admit(&mut self, connection: Connection, number: u32) -> Result<()> {
        // A reply fails if the asker has died, and that is noticed in other ways.
        let size = self.size();
        if number >= size {
            let _ = connection.reply(Reply::NoSuchRank { size }, None);
            return Ok(());
        }
        self.check_member(number as usize);
        let rank = &mut self.ranks[number as usize];
        if rank.member.is_some() {
            let _ = connection.reply(Reply::Taken, None);
            return Ok(());
        }
        if rank.progress == Progress::Joined {
            rank.progress = Progress::Superseded;
        }
        if !matches!(rank.progress, Progress::Absent | Progress::Finalized) {
            self.unanswered.push(connection);
            return Ok(());
        }

        if rank.rounds_joined == self.rounds.len() {
            let memory = create_memory().cannot("create the job's shared memory")?;
            self.rounds.push(Round { memory: Some(memory), ..Round::default() });
        }
        let round = &mut self.rounds[rank.rounds_joined];
        // A wrapper's later programs are jobs of their own, for which no parent waits.
        let parent = self.parents[rank.application as usize].clone();
        let parent = parent.filter(|_| rank.rounds_joined == 0);
        let application = parent.as_ref().map_or(rank.application, |parent| parent.application);
        let welcome = Reply::Welcome { size, application, universe: self.universe, parent };
        match connection.reply(welcome, round.memory.as_ref().map(OwnedFd::as_fd)) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {}
            sent => sent.cannot(format_args!("send rank {number} the job's shared memory"))?,
        }
        round.joined += 1;
        rank.rounds_joined += 1;
        rank.progress = Progress::Joined;
        (rank.member, rank.testimony) = (Some(connection), None);
        Ok(())
    }

    pub fn connections(&self) -> impl Iterator<Item = (usize, BorrowedFd<'_>)> {
        let ranks = self.ranks.iter().enumerate();
        ranks.filter_map(|(number, rank)| Some((number, rank.member.as_ref()?.as_fd())))
    }

    /// Takes in all that a rank's member has said.
    pub fn listen(&mut self, number: usize) {
        while let Some(connection) = &self.ranks[number].member {
            match connection.next_request() {
                Ok(Some(request)) => self.serve(number, request),
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => return,
                Ok(None) | Err(_) => self.dismiss_member(number),
            }
        }
    }

    fn serve(&mut self, number: usize, request: Request) {
        let rank = &mut self.ranks[number];
        let round = &mut self.rounds[rank.rounds_joined - 1];
        match request {
            Request::Join { .. }
            | Request::Visit { .. }
            | Request::Spawn(_)
            | Request::Examine(_)
            | Request::LookUp { .. }
            | Request::Unpublish { .. } => rank.member = None,
            Request::Abort { code } => rank.progress = Progress::Aborted { code },
            Request::Finalized => (rank.progress, rank.testimony) = (Progress::Finalized, None),
            Request::Stalled(testimony) => rank.testimony = Some(testimony),
            Request::Stirred => rank.testimony = None,
            Request::Resumed => rank.progress = Progress::Joined,
            Request::Publish { card } => drop(round.cards.insert(number as u32, card)),
            Request::Fetch { rank: owner } => {
                rank.reply(round.cards.get(&owner).cloned().map_or(Reply::NoCard, Reply::Card));
            }
            Request::Claim { digest } => {
                rank.reply(if self.claimed.insert(digest) { Reply::Done } else { Reply::Taken });
            }
            Request::Fence => {
                round.fenced.push(number);
                if round.fenced.len() == self.ranks.len() {
                    for number in mem::take(&mut round.fenced) {
                        self.ranks[number].reply(Reply::Released);
                    }
                }
            }
        }
    }

    /// Finds out whether a rank's member still runs. Its connection alone does not tell, since a
    /// forked child keeps that open.
    fn check_member(&mut self, number: usize) {
        let member = self.ranks[number].member_process();
        let is_gone = member.is_some_and(|pid| !processes::exists(pid));
        self.listen(number);
        if is_gone {
            self.dismiss_member(number);
        }
    }

    /// No signal tells of a member's death behind a wrapper, and its connection may outlive it.
    /// Returns whether any such member is still between `MPI_Init` and `MPI_Finalize`.
    pub fn check_wrapped_members(&mut self) -> bool {
        let wrapped = |rank: &Rank| {
            rank.member_process()
                .filter(|&it| it != rank.process && rank.progress == Progress::Joined)
        };
        for number in 0..self.ranks.len() {
            if wrapped(&self.ranks[number]).is_some_and(|pid| !processes::exists(pid)) {
                self.check_member(number);
            }
        }
        self.ranks.iter().any(|rank| wrapped(rank).is_some())
    }

    fn dismiss_member(&mut self, number: usize) {
        self.ranks[number].disconnect();
        let rounds = self.ranks[number].rounds_joined;
        let is_past = |rank: &Rank| (rank.rounds_joined, rank.member.is_none()) >= (rounds, true);
        if rounds > 0 && self.ranks.iter().all(is_past) {
            self.rounds[rounds - 1].memory = None;
        }
    }

    /// By rank.
    pub fn standings(&self) -> impl Iterator<Item = Standing<'_>> {
        self.ranks.iter().map(|rank| match (&rank.testimony, rank.progress) {
            (Some(testimony), _) => Standing::Stalled(testimony),
            _ if rank.exit.is_some() && rank.member.is_none() => Standing::Exited,
            (_, Progress::Absent) => Standing::Free("has not called MPI_Init"),
            (_, Progress::Finalized) => Standing::Free("has finalized"),
            _ => Standing::Free("is outside MPI, polls, or has only just begun to wait"),
        })
    }

    /// Asks the stalled members whether they still are. If that fails, nothing is proved.
    pub fn inquire(&self, inquiry: u64) {
        for memory in self.rounds.iter().filter_map(|round| round.memory.as_ref()) {
            let _ = post_inquiry(memory.as_fd(), inquiry);
        }
    }

    pub fn has_had_member(&self) -> bool {
        !self.rounds.is_empty()
    }

    /// Notes the end of a child, which may be a rank, an orphaned member or neither.
    pub fn record_exit(&mut self, pid: Pid, exit: Exit) {
        for number in 0..self.ranks.len() {
            let rank = &mut self.ranks[number];
            if rank.running_process() == Some(pid) {
                rank.exit = Some(exit);
                self.check_member(number);
            } else if rank.member_process() == Some(pid) {
                self.check_member(number);
            }
        }
    }

    /// Every rank that has failed, by number.
    pub fn faults(&self) -> impl Iterator<Item = (usize, Fault)> {
        let ranks = self.ranks.iter().enumerate();
        ranks.filter_map(|(number, rank)| Some((number, rank.fault(self.rounds.len())?)))
    }

    /// Whether every rank has joined.
    pub fn has_gathered(&self) -> bool {
        self.rounds.first().is_some_and(|round| round.joined == self.ranks.len())
    }

    /// A rank that has exited without ever joining.
    pub fn absentee(&self) -> Option<(usize, Exit)> {
        let mut absent = self.ranks.iter().enumerate().filter(|(_, rank)| rank.rounds_joined == 0);
        absent.find_map(|(number, rank)| Some((number, rank.exit?)))
    }

    pub fn is_finished(&self) -> bool {
        self.ranks.iter().all(|rank| rank.exit.is_some() && rank.member.is_none())
    }

    /// For each rank, the process that runs its program: the member, or else the one started.
    pub fn programs(&self) -> impl Iterator<Item = Pid> {
        self.ranks.iter().filter_map(|rank| rank.member_process().or(rank.running_process()))
    }

    /// The members that are on their way out of `MPI_Abort`, and may still be flushing output.
    pub fn aborting(&self) -> Vec<Pid> {
        let has_aborted = |rank: &&Rank| matches!(rank.progress, Progress::Aborted { .. });
        self.ranks.iter().filter(has_aborted).filter_map(Rank::member_process).collect()
    }

    /// The processes that were started and still run, and the members.
    pub fn own_processes(&self) -> impl Iterator<Item = Pid> {
        self.ranks.iter().flat_map(|rank| [rank.running_process(), rank.member_process()]).flatten()
    }
}
