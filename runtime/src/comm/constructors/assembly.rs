//! The processes that take part in one constructor, and the ways in which they exchange words.

use std::sync::{Arc, mpsc};

use crate::channel::{Destination, Engine, Label, Request, Schedule, Step};
use crate::collective::{Collective, Placement, Team};
use crate::comm::{Attached, Communicator, Member, ProcessId, Traffic};
use crate::datatype::Buffer;
use crate::envelope::{Envelope, Pattern, Rank, Root, StreamIndex, Tag};
use crate::error::{Call, Result};

/// It borrows nothing from the parent, whose stream 0 and contexts it uses.
///
/// Envelopes name members as the parent does, so successive assemblies of different members can
/// share a tag: between any two members, their messages keep their order.
pub struct Assembly {
    pub engine: &'static Engine,
    pub(super) attached: Attached,
    /// Each with the rank that its envelopes bear.
    members: Vec<(Rank, Member)>,
    /// This process's place among the members.
    own: usize,
    /// The two groups of an inter-communicator each list the other first. To act as one team,
    /// they number the members from this place on, round the end.
    origin: usize,
    /// The parent's, if these are its members in its order.
    placement: Option<Arc<Placement>>,
    traffic: Traffic,
    tag: Tag,
}

impl Communicator {
    /// Every member, of both groups and in the order of `members`. This counts as a collective.
    pub(super) fn assemble(&self) -> Assembly {
        let tag = Tag(self.collectives.next() & Tag::UPPER_BOUND.0);
        let (origin, count) = (self.origin(), self.members().len());
        let ranks = (0..count).map(|place| Rank(((place + count - origin) % count) as u32));
        let members = ranks.zip(self.members().iter().copied()).collect();
        let placement = self.placement.clone().filter(|_| !self.is_inter);
        Assembly { origin, placement, ..self.convene(members, Traffic::Construction, tag) }
    }

    /// Some members, this process among them.
    pub(super) fn convene(
        &self,
        members: Vec<(Rank, Member)>,
        traffic: Traffic,
        tag: Tag,
    ) -> Assembly {
        let own = members
            .iter()
            .position(|(_, member)| member.identity() == self.own_member().identity());
        let (engine, attached) = (self.engine, self.first.clone());
        let own = own.expect("a process takes part in its own constructor");
        Assembly { engine, attached, members, own, origin: 0, placement: None, traffic, tag }
    }

    /// Where the group that leads begins among the members.
    pub(in crate::comm) fn origin(&self) -> usize {
        if self.is_inter && self.local_leads() { self.local_start() } else { 0 }
    }

    /// Puts the two groups in an order on which they agree.
    pub(super) fn local_leads(&self) -> bool {
        let (local, remote) = (self.local_member(Rank(0)), self.remote_member(Rank(0)));
        self.precedes_among_jobs(local.process(), remote.process())
            .unwrap_or_else(|| local.identity() < remote.identity())
    }
}

impl Team for Assembly {
    fn rank(&self) -> u32 {
        ((self.own + self.members.len() - self.origin) % self.members.len()) as u32
    }

    fn size(&self) -> u32 {
        self.members.len() as u32
    }

    fn destination(&self, rank: u32) -> Destination {
        let (member, source) = (self.member(rank).1, self.members[self.own].0);
        let context = member.contexts.of(self.traffic);
        let envelope = Envelope::new(context, source, StreamIndex::FIRST, self.tag);
        Destination { address: member.address, envelope }
    }

    fn pattern(&self, rank: u32) -> Pattern {
        let context = self.members[self.own].1.contexts.of(self.traffic);
        let source = self.member(rank).0;
        Pattern::new(context, Some(source), Some(StreamIndex::FIRST), Some(self.tag))
    }

    fn placement(&self) -> Option<&Placement> {
        self.placement.as_deref()
    }
}

impl Assembly {
    /// Of two members that have contexts just for this, on the same stream as this assembly.
    pub(super) fn pair(&self, own: Member, other: Member) -> Self {
        Self {
            engine: self.engine,
            attached: self.attached.clone(),
            members: vec![(Rank(0), own), (Rank(0), other)],
            own: 0,
            origin: 0,
            placement: None,
            traffic: Traffic::Leaders,
            tag: Tag(0),
        }
    }

    /// In the order of the members.
    pub fn processes(&self) -> impl Iterator<Item = ProcessId> {
        self.members.iter().map(|(_, member)| member.process())
    }

    /// The lowest rank of a member that is `wanted`. Both groups have the same ranks for them.
    pub(super) fn lowest_rank(&self, wanted: impl Fn(&Member) -> bool) -> Option<Rank> {
        self.members.iter().filter(|(_, member)| wanted(member)).map(|&(rank, _)| rank).min()
    }

    pub fn is_within_job(&self) -> bool {
        self.members.iter().all(|(_, member)| member.is_in_job(self.engine))
    }

    /// Tells every member of this one's part in `child`, with a note, and returns theirs.
    pub fn introduce(
        &self,
        call: &'static Call,
        child: &Communicator,
        note: u64,
    ) -> Result<Vec<(Member, u64)>> {
        let [contexts, address] = child.own_member().to_words();
        let all = self.gather(call, &[contexts, address, note])?;
        let entry = |(&[first, second, note], process): (&[u64; 3], _)| {
            // SAFETY: each member sent what this one did.
            (unsafe { Member::from_words([first, second], process) }, note)
        };
        Ok(all.as_chunks().0.iter().zip(self.processes()).map(entry).collect())
    }

    /// As many words from each member, in their order.
    pub fn gather(&self, call: &'static Call, mine: &[u64]) -> Result<Vec<u64>> {
        let (sender, receiver) = mpsc::channel();
        let then = move |all| drop(sender.send(all));
        self.start_gather(call, mine, Label::default(), then)?.wait(call).status.check()?;
        Ok(receiver.try_recv().expect("the schedule has run"))
    }

    /// Like `gather`, but hands the words to `then` just before the request completes.
    pub fn start_gather(
        &self,
        call: &'static Call,
        mine: &[u64],
        label: Label,
        then: impl FnOnce(Vec<u64>) + Send + 'static,
    ) -> Result<Request> {
        let mut all = mine.repeat(self.members.len());
        // SAFETY: the schedule's last step owns the words, and runs once the others are complete.
        let receive = unsafe { Buffer::lend(&mut all) };
        let mut schedule = Collective::Allgather { send: None, receive }.schedule(self)?;
        let rotation = self.origin * mine.len();
        schedule.push(Step::Wait);
        schedule.push(Step::Then(Box::new(move || {
            all.rotate_right(rotation);
            then(all);
        })));
        self.attached.station.run(call, schedule, label)
    }

    /// The root's words, of which the others need not know the number.
    pub fn broadcast(&self, call: &'static Call, root: Rank, words: Vec<u64>) -> Result<Vec<u64>> {
        let spread = |words: &mut [u64]| {
            // SAFETY: the words outlive the wait.
            let buffer = unsafe { Buffer::lend(words) };
            self.run(call, Collective::Broadcast { buffer, root: Root::Rank(root) }.schedule(self)?)
        };
        let (mut length, mut words) = ([words.len() as u64], words);
        spread(&mut length)?;
        words.resize(length[0] as usize, 0);
        spread(&mut words)?;
        Ok(words)
    }

    /// Sends any number of words to the member so many places ahead, round the circle, and returns
    /// those of the one as far behind.
    pub fn shift(&self, call: &'static Call, places: u32, mut words: Vec<u64>) -> Result<Vec<u64>> {
        let (rank, size) = (self.rank(), self.size());
        let (ahead, behind) = ((rank + places) % size, (rank + size - places) % size);
        let exchange = |outgoing: &mut [u64], incoming: &mut [u64]| {
            // SAFETY: the words outlive the wait.
            let (outgoing, incoming) = unsafe { (Buffer::lend(outgoing), Buffer::lend(incoming)) };
            let mut schedule = Schedule::default();
            schedule.push(Step::Send(self.destination(ahead), outgoing));
            schedule.push(Step::Receive(self.pattern(behind), incoming));
            self.run(call, schedule)
        };
        let mut length = [0];
        exchange(&mut [words.len() as u64], &mut length)?;
        let mut received = vec![0; length[0] as usize];
        exchange(&mut words, &mut received)?;
        Ok(received)
    }

    fn run(&self, call: &'static Call, schedule: Schedule) -> Result<()> {
        self.attached.station.run(call, schedule, Label::default())?.wait(call).status.check()
    }

    fn member(&self, rank: u32) -> (Rank, Member) {
        self.members[(self.origin + rank as usize) % self.members.len()]
    }
}
