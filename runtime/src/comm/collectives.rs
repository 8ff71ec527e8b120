//! A communicator as the team of one collective operation.

use std::hint::cold_path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Communicator, ContextRange, Member, Traffic};
use crate::branch::{aside, usually};
use crate::channel::{Destination, Engine, Label, Request, Schedule};
use crate::collective::{Collective, Meeting, Placement, Team};
use crate::datatype::Buffer;
use crate::envelope::{Envelope, Pattern, Rank, StreamIndex, Tag};
use crate::error::{Call, Result};
use crate::reduce::Reduction;

/// A collective's tag holds its kind and its number, so neither a later collective nor one of
/// another kind takes its messages. A persistent one keeps its tag for life, however often the
/// numbers of the others wrap round, so it has this bit too.
const PERSISTENT: u32 = 1 << 30;

/// Numbers the collectives that every member starts in one order, and so never at once.
#[derive(Default)]
pub(super) struct Series(AtomicU32);

impl Series {
    pub(super) fn next(&self) -> u32 {
        let number = self.0.load(Ordering::Relaxed);
        self.0.store(number.wrapping_add(1), Ordering::Relaxed);
        number
    }
}

/// One group of the communicator. It borrows only what duplicates share.
#[derive(Clone, Copy)]
struct Members<'a> {
    engine: &'static Engine,
    rank: Rank,
    contexts: ContextRange,
    placement: Option<&'a Placement>,
    members: &'a [Member],
    traffic: Traffic,
    tag: Tag,
    remote: Option<&'a Self>,
}

impl Team for Members<'_> {
    fn rank(&self) -> u32 {
        self.rank.0
    }

    fn size(&self) -> u32 {
        self.members.len() as u32
    }

    #[inline(always)]
    fn destination(&self, rank: u32) -> Destination {
        let (member, source) = (self.members[rank as usize], self.rank);
        let context = member.contexts.of(self.traffic);
        let envelope = Envelope::new(context, source, StreamIndex::FIRST, self.tag);
        Destination { address: member.address, envelope }
    }

    #[inline(always)]
    fn pattern(&self, rank: u32) -> Pattern {
        let context = self.contexts.of(self.traffic);
        Pattern::new(context, Some(Rank(rank)), Some(StreamIndex::FIRST), Some(self.tag))
    }

    fn placement(&self) -> Option<&Placement> {
        self.placement
    }

    fn is_on_one_host(&self) -> bool {
        let engine = self.engine;
        let host = |member: &Member| engine.hosts().of(member.process().0);
        // No job knows the hosts of another.
        self.members.iter().all(|member| member.is_in_job(engine))
            && (engine.hosts().count() == 1
                || self.members.iter().all(|member| host(member) == host(&self.members[0])))
    }

    fn remote(&self) -> Option<&dyn Team> {
        self.remote.map(|remote| remote as _)
    }
}

impl Communicator {
    /// Runs a collective on every member's stream 0, and returns once this member's part is done.
    #[inline(always)]
    pub fn run_collective(
        &self,
        call: &'static Call,
        collective: Collective,
        label: Label,
    ) -> Result<()> {
        if self.is_inter || !collective.suits_runner() {
            let request = self.start_collective(call, collective, label)?;
            return aside(move || request.wait(call).status.check());
        }
        let tag = self.next_tag(&collective, false);
        if collective.is_empty() {
            // It owns nothing, and dropping it would put it in memory.
            std::mem::forget(collective);
            return Ok(());
        }
        // Another thread, or a task, may free the communicator while this waits.
        let _kept = (self.first.station.has_company())
            .then(|| (Arc::clone(&self.members), self.placement.clone()));
        let team = self.team(tag, None);
        self.first.station.run_at_once(
            call,
            label,
            #[inline(always)]
            |runner| collective.run(&team, runner),
        )
    }

    /// A shortcut for a blocking barrier. `None` if nothing has been done.
    #[inline(always)]
    pub fn try_barrier(&self, call: &'static Call, label: Label) -> Option<Result<()>> {
        let (series, kind) = (&self.barriers, Collective::BARRIER_KIND);
        self.try_meeting(
            call,
            label,
            series,
            kind,
            #[inline(always)]
            |meeting| meeting.barrier(),
        )
    }

    /// The same for an allreduce, of buffers that are on the host and have no gaps.
    #[inline(always)]
    pub fn try_allreduce(
        &self,
        call: &'static Call,
        own: Buffer,
        result: Buffer,
        reduction: &Reduction,
        label: Label,
    ) -> Option<Result<()>> {
        if !(1..=Meeting::<Members>::LONGEST).contains(&own.size()) {
            cold_path();
            // With no data it has no step, only a number.
            let is_empty = own.size() == 0 && !self.is_inter && self.is_direct();
            return is_empty.then(|| self.collectives.next()).map(|_| Ok(()));
        }
        let (series, kind) = (&self.collectives, Collective::ALLREDUCE_KIND);
        self.try_meeting(
            call,
            label,
            series,
            kind,
            #[inline(always)]
            |meeting| meeting.allreduce(own, result, reduction),
        )
    }

    #[inline(always)]
    fn try_meeting(
        &self,
        call: &'static Call,
        label: Label,
        series: &Series,
        kind: u32,
        hold: impl FnOnce(Meeting<Members>) -> Result<()>,
    ) -> Option<Result<()>> {
        usually(!self.is_inter)?;
        let team = self.team_of(self.direct_peers_with(Rank(0))?, Tag(0), None);
        let station = self.first.station;
        usually(Meeting::suits(team))?;
        // Once one member has this one's message, another thread may hear of it and free the
        // communicator, while the next member's address is still to be read.
        let _kept = (team.size() > 2 && station.has_company()).then(|| Arc::clone(&self.members));
        let team = Members { tag: tag(series.next(), kind), ..team };
        Some(hold(Meeting { team, station, call, label }))
    }

    /// Starts a collective on every member's stream 0.
    pub fn start_collective(
        &self,
        call: &'static Call,
        collective: Collective,
        label: Label,
    ) -> Result<Request> {
        self.first.station.run(call, self.next_schedule(collective, false)?, label)
    }

    /// Starts a collective and waits for it. For the library's own, which are not worth a copy of
    /// the inlined [`run_collective`](Self::run_collective).
    pub(crate) fn await_collective(
        &self,
        call: &'static Call,
        collective: Collective,
        label: Label,
    ) -> Result<()> {
        self.start_collective(call, collective, label)?.wait(call).status.check()
    }

    /// Makes an inactive persistent request, without waiting for the other members.
    pub fn prepare_collective(
        &self,
        call: &'static Call,
        collective: Collective,
        label: Label,
    ) -> Result<Request> {
        self.first.station.prepare_schedule(call, self.next_schedule(collective, true)?, label)
    }

    pub(crate) fn next_schedule(
        &self,
        collective: Collective,
        persistent: bool,
    ) -> Result<Schedule> {
        let tag = self.next_tag(&collective, persistent);
        collective.schedule(&self.team(tag, self.remote_team(tag).as_ref()))
    }

    /// Takes the next number among the collectives that are `persistent`, or among the others.
    #[inline(always)]
    fn next_tag(&self, collective: &Collective, persistent: bool) -> Tag {
        let kind = collective.kind();
        if persistent {
            Tag(tag(self.persistent_collectives.next(), kind).0 | PERSISTENT)
        } else if matches!(collective, Collective::Barrier) {
            tag(self.barriers.next(), kind)
        } else {
            tag(self.collectives.next(), kind)
        }
    }

    #[inline(always)]
    fn team<'a>(&'a self, tag: Tag, remote: Option<&'a Members<'a>>) -> Members<'a> {
        self.team_of(self.local_members(), tag, remote)
    }

    #[inline(always)]
    fn team_of<'a>(
        &'a self,
        members: &'a [Member],
        tag: Tag,
        remote: Option<&'a Members<'a>>,
    ) -> Members<'a> {
        let Self { engine, rank, contexts, .. } = *self;
        let (placement, traffic) = (self.placement.as_deref(), Traffic::Collective);
        Members { engine, rank, contexts, placement, members, traffic, tag, remote }
    }

    fn remote_team(&self, tag: Tag) -> Option<Members<'_>> {
        let members = &self.members()[..self.remote_size()? as usize];
        Some(Members { members, traffic: Traffic::CollectiveAcross, ..self.team(tag, None) })
    }
}

#[inline(always)]
fn tag(number: u32, kind: u32) -> Tag {
    Tag((number << Collective::KIND_BITS | kind) % PERSISTENT)
}
