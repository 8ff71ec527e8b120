//! Runs every member's schedule in one process.
//!
//! No send is buffered: it completes only once its receive is posted. The simulator fails on a
//! deadlock, on a message whose two ends differ in size, and on a step that touches memory which
//! an operation in flight still needs.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::hosts::Layout;
use crate::channel::{Destination, Schedule, Step};
use crate::collective::{Placement, Team};
use crate::datatype::Buffer;
use crate::envelope::{ContextId, Envelope, Pattern, Rank, StreamIndex, Tag};
use crate::reduce::Combination;
use crate::transport::shm::Node;

/// A group of simulated processes, as one process sees it. An envelope's source is the sending
/// process, and its tag the receiving one.
pub struct Processes {
    pub own: u32,
    pub members: Range<u32>,
    pub placement: Option<Placement>,
    pub is_on_one_host: bool,
    pub remote: Option<Box<Self>>,
}

impl Team for Processes {
    fn rank(&self) -> u32 {
        self.own - self.members.start
    }

    fn size(&self) -> u32 {
        self.members.len() as u32
    }

    fn destination(&self, rank: u32) -> Destination {
        assert!(rank < self.size());
        let tag = Tag(self.members.start + rank);
        let envelope = Envelope::new(ContextId(0), Rank(self.own), StreamIndex::FIRST, tag);
        Destination { address: Node::first_address(0), envelope }
    }

    fn pattern(&self, rank: u32) -> Pattern {
        assert!(rank < self.size());
        let source = Rank(self.members.start + rank);
        Pattern::new(ContextId(0), Some(source), Some(StreamIndex::FIRST), Some(Tag(self.own)))
    }

    fn placement(&self) -> Option<&Placement> {
        self.placement.as_ref()
    }

    fn is_on_one_host(&self) -> bool {
        self.is_on_one_host
    }

    fn remote(&self) -> Option<&dyn Team> {
        self.remote.as_deref().map(|remote| remote as _)
    }
}

/// What crosses between hosts is a total. Each other figure is the greatest of any member.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Messages in the longest chain, of which each waits for the one before.
    pub depth: usize,
    pub steps: usize,
    pub bytes_sent: usize,
    pub in_flight: usize,
    pub messages_across: usize,
    pub bytes_across: usize,
}

impl Cost {
    /// What one schedule shows without running. Its depth is its number of rounds.
    pub fn of(schedule: &Schedule) -> Self {
        let is_message = |step: &&Step| matches!(step, Step::Send(..) | Step::Receive(..));
        let rounds = schedule.steps().split(|step| matches!(step, Step::Wait));
        let messages = rounds.map(|round| round.iter().filter(is_message).count());
        let sent = |step: &Step| if let Step::Send(_, buffer) = step { buffer.size() } else { 0 };
        Self {
            depth: messages.clone().filter(|&count| count > 0).count(),
            steps: schedule.steps().len(),
            bytes_sent: schedule.steps().iter().map(sent).sum(),
            in_flight: messages.max().unwrap_or(0),
            ..Self::default()
        }
    }

    fn max(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            steps: self.steps.max(other.steps),
            bytes_sent: self.bytes_sent.max(other.bytes_sent),
            in_flight: self.in_flight.max(other.in_flight),
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

#[derive(Clone, Default)]
struct Member {
    next: usize,
    outstanding: usize,
    clock: usize,
    /// When the last message of the round arrives.
    round_end: usize,
    /// The memory of the round's messages.
    lent: Vec<(Range<usize>, Access)>,
}

impl Member {
    /// Only memory without gaps is tracked.
    fn touch(&self, buffer: &Buffer, access: Access) -> Range<usize> {
        let bytes = buffer.contiguous().map_or(0..0, |at| at.addr()..at.addr() + buffer.size());
        for (lent, other) in &self.lent {
            let overlaps = lent.start < bytes.end && bytes.start < lent.end;
            let both_read = access == Access::Read && *other == Access::Read;
            assert!(!overlaps || both_read, "step {} races with a message", self.next);
        }
        bytes
    }

    /// The round must receive one operand and nothing else, and send nothing of the result.
    fn check_early_start(&mut self, Combination { left, right, result }: &Combination) {
        let received: Vec<_> = self.lent.extract_if(.., |lent| lent.1 == Access::Write).collect();
        let [(received, _)] = &received[..] else { panic!("the round has several receives") };
        assert!([left, right].iter().any(|it| self.touch(it, Access::Read) == *received));
        self.touch(result, Access::Write);
    }
}

struct Posted {
    process: usize,
    buffer: Buffer,
    access: Access,
    clock: usize,
}

struct Simulator {
    members: Vec<Member>,
    runnable: Vec<usize>,
    /// By sender and receiver. Each queue has only sends, or only receives.
    unmatched: FxHashMap<(u32, u32), VecDeque<Posted>>,
    /// Processes that have not started.
    absent: usize,
}

/// Runs the schedules, by process, to their ends. With `synchronizes`, none may end before all
/// have started; `last` starts only when no other process can go on.
pub fn simulate(schedules: &[Schedule], layout: Layout, last: usize, synchronizes: bool) -> Cost {
    let count = schedules.len();
    let mut simulator = Simulator {
        members: vec![Member::default(); count],
        runnable: (0..count).map(|place| (last + place) % count).collect(),
        unmatched: FxHashMap::default(),
        absent: count,
    };
    let (mut started, mut ended) = (vec![false; count], 0);
    while let Some(process) = simulator.runnable.pop() {
        simulator.absent -= usize::from(!std::mem::replace(&mut started[process], true));
        if simulator.advance(process, schedules[process].steps()) {
            assert!(!synchronizes || simulator.absent == 0, "process {process} left early");
            ended += 1;
        }
    }
    assert_eq!(ended, count, "deadlock");
    let depth = simulator.members.iter().map(|member| member.clock).max().unwrap_or(0);
    let mut cost = Cost { depth, ..Cost::default() };
    for step in schedules.iter().flat_map(Schedule::steps) {
        if let Step::Send(Destination { envelope, .. }, buffer) = step
            && layout.host_of(envelope.source().0) != layout.host_of(envelope.tag().0)
        {
            cost.messages_across += 1;
            cost.bytes_across += buffer.size();
        }
    }
    schedules.iter().map(Cost::of).fold(cost, Cost::max)
}

impl Simulator {
    /// Returns whether the schedule has ended.
    fn advance(&mut self, process: usize, steps: &[Step]) -> bool {
        loop {
            let member = &mut self.members[process];
            match steps.get(member.next) {
                Some(Step::Send(to, buffer)) => {
                    self.post(process, to.envelope, *buffer, Access::Read);
                }
                Some(Step::Receive(from, buffer)) => {
                    self.post(process, from.key(), *buffer, Access::Write);
                }
                Some(Step::Copy { from, to }) => {
                    assert_eq!(from.size(), to.size());
                    member.touch(from, Access::Read);
                    member.touch(to, Access::Write);
                    to.copy_from(from);
                }
                Some(Step::Reduce { reduction, buffers, .. }) => {
                    let Combination { left, right, result } = buffers;
                    assert_ne!(left.base(), right.base());
                    member.touch(left, Access::Read);
                    member.touch(right, Access::Read);
                    member.touch(result, Access::Write);
                    reduction.combine(buffers);
                }
                Some(Step::Then(_)) => panic!("a persistent collective could not repeat this"),
                Some(Step::Wait) | None if member.outstanding > 0 => return false,
                end @ (Some(Step::Wait) | None) => {
                    if let Some(Step::Reduce { buffers, may_start_early: true, .. }) =
                        steps.get(member.next + 1)
                    {
                        member.check_early_start(buffers);
                    }
                    member.clock = member.round_end;
                    member.lent.clear();
                    if end.is_none() {
                        return true;
                    }
                }
            }
            self.members[process].next += 1;
        }
    }

    fn post(&mut self, process: usize, envelope: Envelope, buffer: Buffer, access: Access) {
        let member = &mut self.members[process];
        member.lent.push((member.touch(&buffer, access), access));
        let ends = (envelope.source().0, envelope.tag().0);
        let (clock, queue) = (member.clock, self.unmatched.entry(ends).or_default());
        let Some(other) = queue.pop_front_if(|other| other.access != access) else {
            member.outstanding += 1;
            return queue.push_back(Posted { process, buffer, access, clock });
        };
        assert_eq!(buffer.size(), other.buffer.size(), "between {process} and {}", other.process);
        match access {
            Access::Read => other.buffer.copy_from(&buffer),
            Access::Write => buffer.copy_from(&other.buffer),
        }
        let arrival = clock.max(other.clock) + 1;
        member.round_end = member.round_end.max(arrival);
        let peer = &mut self.members[other.process];
        peer.round_end = peer.round_end.max(arrival);
        peer.outstanding -= 1;
        if peer.outstanding == 0 && other.process != process {
            self.runnable.push(other.process);
        }
    }
}
