//! Under the check, the members of a collective first see whether they agree on it.
//!
//! In a *roll call* each tells the leader its call, root and operation, and waits for the word to
//! go on. Then each tells its peers what it sends them, and a second word from the leader starts
//! the collective itself. So no data moves until all is known to fit.

mod roll_call;

use std::mem::MaybeUninit;
use std::sync::Arc;

use roll_call::{Entry, find_dissent};

use super::collectives::Series;
use super::{Communicator, ProcessId, Traffic};
use crate::channel::{Destination, Label, Request, Schedule, Step};
use crate::collective::Collective;
use crate::datatype::{Buffer, Cargo, Fingerprint, Scratch};
use crate::envelope::{ContextId, Envelope, Pattern, Rank, Root, StreamIndex, Tag};
use crate::error::{Call, Result};
use crate::misuse;

/// What one member says of a collective.
pub struct Statement {
    /// The same for calls that may stand for each other.
    pub call: &'static str,
    /// The communicator, as the program knows it.
    pub subject: Arc<str>,
    pub root: Option<Root>,
    /// Empty if it has none.
    pub operation: &'static str,
    /// Each with a peer's rank. Those of one pair of members match in order.
    pub sends: Vec<(Rank, Cargo)>,
    pub receives: Vec<(Rank, Cargo)>,
}

/// The sequences in which members must make the same calls.
#[derive(Clone, Copy)]
pub enum Order {
    /// Every collective but `MPI_Barrier`, for the reason given at `Communicator::barriers`.
    Started,
    /// Those that block, so that a barrier is compared with something.
    Blocking,
    /// Those that make persistent requests.
    Prepared,
}

#[derive(Default)]
pub(super) struct Orders([Series; 3]);

#[derive(Clone, Copy)]
enum Round {
    Entries,
    Cargoes,
    Verdicts,
}

impl Communicator {
    /// Whether every member takes part. Another job may run unchecked, and the collectives of a GPU
    /// stream run when no call is there to.
    pub fn can_agree(&self) -> bool {
        self.ties.is_none() && !self.members().iter().any(|member| member.contexts.is_of_gpu())
    }

    /// The same on every member, and for no other communicator of the job.
    pub fn identity(&self) -> (ProcessId, ContextId) {
        let leader = self.members()[self.origin()];
        (leader.process(), leader.contexts.of(Traffic::Agreement))
    }

    /// Whether the program's messages on this communicator may arrive with `context`.
    pub fn receives_on(&self, context: ContextId) -> bool {
        let first = self.contexts.point_to_point(StreamIndex::FIRST).0;
        (first..first + self.own_stream_count() as u64).contains(&context.0)
    }

    /// The request completes once every member has made the same call.
    pub fn start_roll_call(
        &self,
        call: &'static Call,
        order: Order,
        statement: &Statement,
    ) -> Result<Request> {
        let mut meeting = Meeting::new(self, order, Schedule::default());
        meeting.call_roll(statement)?;
        self.first.station.run(call, meeting.finish(), Label::default())
    }

    /// Starts the collective, or makes it an inactive request if `order` is that of such requests.
    /// It first runs when the members are known to agree.
    pub fn start_agreed(
        &self,
        call: &'static Call,
        order: Order,
        statement: &Statement,
        collective: Collective,
        label: Label,
    ) -> Result<Request> {
        let is_persistent = matches!(order, Order::Prepared);
        let schedule = self.next_schedule(collective, is_persistent)?;
        let mut meeting = Meeting::new(self, order, schedule);
        meeting.call_roll(statement)?;
        meeting.compare_cargoes(statement)?;
        if is_persistent {
            self.first.station.prepare_schedule(call, meeting.finish(), label)
        } else {
            self.first.station.run(call, meeting.finish(), label)
        }
    }
}

/// Numbers the members of both groups alike for all of them. The leader has place 0.
#[derive(Clone, Copy)]
struct Places {
    count: usize,
    /// The leader's position among this member's `members`.
    origin: usize,
    /// Of the leader's group.
    group_size: usize,
    own: usize,
}

impl Places {
    fn new(communicator: &Communicator) -> Self {
        let (count, origin) = (communicator.members().len(), communicator.origin());
        let group_size = if origin == 0 { communicator.peer_count } else { communicator.size };
        let own = (communicator.local_start() + communicator.rank.index() + count - origin) % count;
        Self { count, origin, group_size: group_size as usize, own }
    }

    fn of_peer(self, rank: Rank) -> usize {
        (rank.index() + self.count - self.origin) % self.count
    }

    fn share_a_group(self, one: usize, other: usize) -> bool {
        (one < self.group_size) == (other < self.group_size)
    }

    /// As this member would say it.
    fn name(self, place: usize) -> String {
        let rank = place.checked_sub(self.group_size).unwrap_or(place);
        match (self.group_size == self.count, self.share_a_group(place, self.own)) {
            (true, _) => format!("rank {rank}"),
            (false, true) => format!("local rank {rank}"),
            (false, false) => format!("remote rank {rank}"),
        }
    }
}

/// The steps of one agreement, and the schedule that they will precede.
struct Meeting<'a> {
    communicator: &'a Communicator,
    places: Places,
    /// The order, and the number within it.
    tag: u32,
    steps: Vec<Step>,
    schedule: Schedule,
}

impl<'a> Meeting<'a> {
    fn new(communicator: &'a Communicator, order: Order, schedule: Schedule) -> Self {
        let tag = communicator.orders.0[order as usize].next() << 4 | (order as u32) << 2;
        Self { communicator, places: Places::new(communicator), tag, steps: Vec::new(), schedule }
    }

    fn finish(mut self) -> Schedule {
        self.schedule.prepend(self.steps);
        self.schedule
    }

    fn call_roll(&mut self, statement: &Statement) -> Result<()> {
        let (places, process) = (self.places, self.communicator.process().0);
        let subject = Arc::clone(&statement.subject);
        let own = Entry::new(statement, places).to_bytes();
        self.consult_leader(Round::Entries, &own, move |all| {
            let entries = Vec::from_iter(all.as_chunks().0.iter().map(Entry::from_bytes));
            if let Some(dissent) = find_dissent(&entries, places, &subject) {
                misuse::error(process, format_args!("collectives mismatch: {dissent}"));
            }
        })
    }

    fn compare_cargoes(&mut self, statement: &Statement) -> Result<()> {
        const SIZE: usize = size_of::<u128>();
        let places = self.places;
        let told = self.hold(&vec![0; statement.receives.len() * SIZE])?;
        for (index, &(source, _)) in statement.receives.iter().enumerate() {
            self.receive(Round::Cargoes, places.of_peer(source), told.part(index * SIZE, SIZE));
        }
        for &(destination, Cargo { size, fingerprint }) in &statement.sends {
            let number = (size as u128) << 64 | u128::from(fingerprint.to_bits());
            let buffer = self.hold(&number.to_le_bytes())?;
            self.send(Round::Cargoes, places.of_peer(destination), buffer);
        }
        let (process, call) = (self.communicator.process().0, statement.call);
        let (subject, receives) = (Arc::clone(&statement.subject), statement.receives.clone());
        self.then(told, move |told| {
            for (&bytes, (source, expected)) in told.as_chunks().0.iter().zip(receives) {
                let number = u128::from_le_bytes(bytes);
                let fingerprint = Fingerprint::from_bits(number as u64);
                let sent = Cargo { size: (number >> 64) as usize, fingerprint };
                let fault = match fingerprint.agrees_with(expected.fingerprint) {
                    _ if sent.size != expected.size => "sizes",
                    false => "type signatures",
                    true => continue,
                };
                let [source, own] = [places.of_peer(source), places.own].map(|it| places.name(it));
                misuse::error(
                    process,
                    format_args!(
                        "{fault} mismatch: in {call} on {subject}, \
                         {source} gives {sent}, but {own} expects {expected}"
                    ),
                );
            }
        });
        self.consult_leader(Round::Verdicts, &[], |_| {})
    }

    /// The leader judges every member's bytes, in the order of their places, and all then go on.
    fn consult_leader(
        &mut self,
        round: Round,
        own: &[u8],
        judge: impl FnOnce(&[u8]) + Send + 'static,
    ) -> Result<()> {
        if self.places.own == 0 {
            let all = self.hold(&own.repeat(self.places.count))?;
            for place in 1..self.places.count {
                self.receive(round, place, all.part(place * own.len(), own.len()));
            }
            self.then(all, judge);
            (1..self.places.count).for_each(|place| self.send(round, place, Buffer::EMPTY));
        } else {
            let own = self.hold(own)?;
            self.send(round, 0, own);
            self.receive(round, 0, Buffer::EMPTY);
        }
        self.steps.push(Step::Wait);
        Ok(())
    }

    /// Shows `look` what a held buffer has once the steps so far are complete.
    fn then(&mut self, held: Buffer, look: impl FnOnce(&[u8]) + Send + 'static) {
        self.steps.push(Step::Wait);
        self.steps.push(Step::Then(Box::new(move || {
            // SAFETY: `hold` has written every byte, and so has each message since.
            look(unsafe { held.bytes().expect("it is packed").assume_init_ref() });
        })));
    }

    /// A copy that lasts as long as the schedule.
    fn hold(&mut self, bytes: &[u8]) -> Result<Buffer> {
        // SAFETY: only the schedule's steps use it.
        let buffer = unsafe { self.schedule.adopt(Scratch::packed(bytes.len())?) };
        buffer.unpack(0, &Vec::from_iter(bytes.iter().copied().map(MaybeUninit::new)));
        Ok(buffer)
    }

    fn send(&mut self, round: Round, place: usize, buffer: Buffer) {
        let member = self.communicator.members()[(self.places.origin + place) % self.places.count];
        let envelope =
            self.envelope(round, self.places.own, member.contexts.of(Traffic::Agreement));
        self.steps.push(Step::Send(Destination { address: member.address, envelope }, buffer));
    }

    fn receive(&mut self, round: Round, place: usize, buffer: Buffer) {
        let context = self.communicator.contexts.of(Traffic::Agreement);
        let pattern = Pattern::exactly(self.envelope(round, place, context));
        self.steps.push(Step::Receive(pattern, buffer));
    }

    fn envelope(&self, round: Round, source: usize, context: ContextId) -> Envelope {
        let tag = Tag((self.tag | round as u32) & Tag::UPPER_BOUND.0);
        Envelope::new(context, Rank(source as u32), StreamIndex::FIRST, tag)
    }
}
