//! One member's steps, as an algorithm states them. They are recorded, or taken at once.

use std::ops::Range;

use super::{Limits, Placement, Team};
use crate::branch::aside;
use crate::channel::{Destination, Runner, Schedule, Step};
use crate::datatype::{Buffer, Scratch};
use crate::envelope::Pattern;
use crate::error::Result;
use crate::reduce::{Combination, Reduction};

/// One of the two groups of an inter-communicator. An intra-communicator has only the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Local,
    Remote,
}

/// What becomes of the steps.
pub enum Output<'a> {
    Schedule(&'a mut Schedule),
    Runner(&'a mut Runner),
}

/// It leaves out steps on empty buffers. Both ends of a message know its size, so they agree.
pub struct Builder<'a> {
    pub rank: u32,
    /// Of the local group.
    pub size: u32,
    /// The remote group, if there is one, and otherwise the local one.
    pub peers: Group,
    pub peer_count: u32,
    pub limits: &'a Limits,
    /// Of the local group.
    pub placement: Option<&'a Placement>,
    team: &'a dyn Team,
    in_flight: u32,
    output: Output<'a>,
}

impl<'a> Builder<'a> {
    #[inline(always)]
    pub fn new(team: &'a impl Team, limits: &'a Limits, output: Output<'a>) -> Self {
        let (rank, size) = (team.rank(), team.size());
        let (peers, peer_count) =
            team.remote().map_or((Group::Local, size), |remote| (Group::Remote, remote.size()));
        let placement = team.placement();
        Self { rank, size, peers, peer_count, limits, placement, team, in_flight: 0, output }
    }

    /// Has `algorithm` plan for a team of `size` members of the local group, in which this one
    /// has `rank`. `members` gives the rank that each has here.
    pub fn among<T>(
        &mut self,
        rank: u32,
        size: u32,
        members: &dyn Fn(u32) -> u32,
        algorithm: impl FnOnce(&mut Builder) -> T,
    ) -> T {
        let team = Subteam { whole: self.team, rank, size, members };
        let output = match &mut self.output {
            Output::Schedule(schedule) => Output::Schedule(schedule),
            Output::Runner(runner) => Output::Runner(runner),
        };
        let mut plan =
            Builder { in_flight: self.in_flight, ..Builder::new(&team, self.limits, output) };
        let result = algorithm(&mut plan);
        self.in_flight = plan.in_flight;
        result
    }

    #[inline(always)]
    pub fn meets_at_once(&self) -> bool {
        self.limits.meet_at_once(self.size, || self.team.is_on_one_host())
    }

    #[inline(always)]
    pub fn send(&mut self, to: u32, buffer: Buffer) {
        self.send_in(Group::Local, to, buffer);
    }

    #[inline(always)]
    pub fn receive(&mut self, from: u32, buffer: Buffer) {
        self.receive_in(Group::Local, from, buffer);
    }

    #[inline(always)]
    pub fn send_in(&mut self, group: Group, to: u32, buffer: Buffer) {
        if buffer.size() > 0 {
            self.start_send(group, to, &buffer);
        }
    }

    #[inline(always)]
    pub fn receive_in(&mut self, group: Group, from: u32, buffer: Buffer) {
        if buffer.size() > 0 {
            self.start_receive(group, from, &buffer);
        }
    }

    /// A round of messages without data.
    #[inline(always)]
    pub fn signal(&mut self, group: Group, to: u32, from: u32) {
        self.tell(group, to);
        self.hear(group, from);
        self.wait();
    }

    /// Sends a message without data.
    #[inline(always)]
    pub fn tell(&mut self, group: Group, to: u32) {
        self.start_send(group, to, &Buffer::EMPTY);
    }

    #[inline(always)]
    pub fn hear(&mut self, group: Group, from: u32) {
        self.start_receive(group, from, &Buffer::EMPTY);
    }

    #[inline(always)]
    fn team(&self, group: Group) -> &dyn Team {
        match group {
            Group::Local => self.team,
            Group::Remote => self.team.remote().expect("the team has two groups"),
        }
    }

    #[inline(never)]
    fn start_send(&mut self, group: Group, to: u32, buffer: &Buffer) {
        let to = self.team(group).destination(to);
        self.in_flight += 1;
        match &mut self.output {
            Output::Schedule(schedule) => aside(move || schedule.push(Step::Send(to, *buffer))),
            Output::Runner(runner) => runner.send(to, buffer),
        }
    }

    #[inline(never)]
    fn start_receive(&mut self, group: Group, from: u32, buffer: &Buffer) {
        let from = self.team(group).pattern(from);
        self.in_flight += 1;
        match &mut self.output {
            Output::Schedule(schedule) => {
                aside(move || schedule.push(Step::Receive(from, *buffer)))
            }
            Output::Runner(runner) => runner.receive(from, *buffer),
        }
    }

    pub fn is_window_full(&self) -> bool {
        self.in_flight >= self.limits.window
    }

    /// Ends the round.
    #[inline(always)]
    pub fn wait(&mut self) {
        let in_flight = std::mem::take(&mut self.in_flight);
        match &mut self.output {
            Output::Schedule(_) if in_flight == 0 => {}
            Output::Schedule(schedule) => aside(|| schedule.push(Step::Wait)),
            Output::Runner(runner) => runner.wait(),
        }
    }

    pub fn copy(&mut self, from: Buffer, to: Buffer) {
        match &mut self.output {
            _ if from.size() == 0 => {}
            Output::Schedule(schedule) => aside(|| schedule.push(Step::Copy { from, to })),
            Output::Runner(_) => to.copy_from(&from),
        }
    }

    #[inline(always)]
    pub fn reduce(&mut self, reduction: &Reduction, buffers: Combination) {
        self.combine(reduction, buffers, false);
    }

    /// Ends a round whose one receive is of an operand, and reduces. Unless the round also sends
    /// from the result's memory, the operand need never be stored.
    #[inline(always)]
    pub fn wait_and_reduce(&mut self, reduction: &Reduction, buffers: Combination, is_sent: bool) {
        self.wait();
        self.combine(reduction, buffers, !is_sent);
    }

    #[inline(always)]
    fn combine(&mut self, reduction: &Reduction, buffers: Combination, may_start_early: bool) {
        match &mut self.output {
            Output::Schedule(schedule) => aside(move || {
                schedule.push(Step::Reduce {
                    reduction: reduction.clone(),
                    buffers,
                    may_start_early,
                });
            }),
            Output::Runner(_) => reduction.combine(&buffers),
        }
    }

    #[inline(always)]
    pub fn scratch_like(&mut self, model: &Buffer) -> Result<Buffer> {
        match model.layout_address() {
            None => self.packed_scratch(model.size()),
            Some(_) => aside(|| Ok(self.adopt(Scratch::like(model)?))),
        }
    }

    /// Bytes, which may be cut anywhere.
    #[inline(always)]
    pub fn packed_scratch(&mut self, size: usize) -> Result<Buffer> {
        if let Output::Runner(runner) = &mut self.output
            // SAFETY: as in `adopt`.
            && let Some(room) = unsafe { runner.room_on_stack(size) }
        {
            return Ok(room);
        }
        aside(|| Ok(self.adopt(Scratch::packed(size)?)))
    }

    fn adopt(&mut self, scratch: Scratch) -> Buffer {
        // SAFETY: an algorithm can do nothing with a buffer but put it in this output's steps.
        unsafe {
            match &mut self.output {
                Output::Schedule(schedule) => schedule.adopt(scratch),
                Output::Runner(runner) => runner.adopt(scratch),
            }
        }
    }

    /// The rank so many places after this one, at most once round the circle.
    pub fn ahead(&self, places: u32) -> u32 {
        wrap(self.rank + places, self.size)
    }

    pub fn behind(&self, places: u32) -> u32 {
        self.ahead(self.size - places)
    }
}

/// The remainder of a `place` below twice `size`, without the time that a division takes.
#[inline(always)]
pub fn wrap(place: u32, size: u32) -> u32 {
    debug_assert!(place / 2 < size);
    place.checked_sub(size).unwrap_or(place)
}

struct Subteam<'a> {
    whole: &'a dyn Team,
    rank: u32,
    size: u32,
    members: &'a dyn Fn(u32) -> u32,
}

impl Team for Subteam<'_> {
    fn rank(&self) -> u32 {
        self.rank
    }

    fn size(&self) -> u32 {
        self.size
    }

    fn destination(&self, rank: u32) -> Destination {
        self.whole.destination((self.members)(rank))
    }

    fn pattern(&self, rank: u32) -> Pattern {
        self.whole.pattern((self.members)(rank))
    }
}

/// 1, 2, 4 and so on, below `limit`.
pub fn powers_of_two(limit: u32) -> impl DoubleEndedIterator<Item = u32> + Clone {
    (0..u32::BITS - limit.saturating_sub(1).leading_zeros()).map(|exponent| 1 << exponent)
}

/// A range of the data, which must be of whole elements.
#[inline(always)]
pub fn slice(buffer: Buffer, bytes: Range<usize>) -> Buffer {
    if bytes.is_empty() { Buffer::EMPTY } else { buffer.part(bytes.start, bytes.len()) }
}

/// A run of adjacent blocks, each of `block` bytes.
#[inline(always)]
pub fn run(all: Buffer, block: usize, blocks: Range<u32>) -> Buffer {
    slice(all, blocks.start as usize * block..blocks.end as usize * block)
}

/// Finds a block among `count` equal and adjacent ones.
pub fn equal_blocks(all: Buffer, count: u32) -> impl Fn(u32) -> Buffer + Copy {
    let block = all.size() / count as usize;
    move |index| run(all, block, index..index + 1)
}

pub fn listed_blocks(blocks: &[Buffer]) -> impl Fn(u32) -> Buffer + Copy {
    move |index| blocks[index as usize]
}

/// Where each of some adjacent blocks starts, and then where the last ends.
pub fn offsets(sizes: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let ends = sizes.into_iter().scan(0, |end, size| {
        *end += size;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}
