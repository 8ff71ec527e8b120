//! From ranks and indices to what a channel needs.

use super::{Communicator, ProcessId};
use crate::channel::{Destination, Label, Plan, Request, Schedule, SendMode, Status, Step};
use crate::datatype::{Buffer, Scratch};
use crate::envelope::{ContextId, Envelope, Pattern, Rank, StreamIndex, Tag};
use crate::error::{Call, Result};

/// Where a send goes. The indices follow the message: from the sender's stream to the receiver's.
#[derive(Clone, Copy)]
pub struct Target {
    pub rank: Rank,
    pub tag: Tag,
    pub from: StreamIndex,
    pub to: StreamIndex,
}

/// What a receive accepts; `None` is any.
#[derive(Clone, Copy)]
pub struct Source {
    pub rank: Option<Rank>,
    pub tag: Option<Tag>,
    pub from: Option<StreamIndex>,
    pub to: StreamIndex,
}

impl Communicator {
    #[inline(always)]
    pub fn destination(&self, target: Target) -> Destination {
        let member = self.remote_member(target.rank);
        let context = member.contexts.point_to_point(target.to);
        Destination {
            address: match usize::from(target.to.0).checked_sub(1) {
                None => member.address,
                Some(further) => self.further_addresses(target.rank)[further],
            },
            envelope: Envelope::new(context, self.rank, target.from, target.tag),
        }
    }

    #[inline(always)]
    pub fn pattern(&self, source: Source) -> Pattern {
        Pattern::new(self.contexts.point_to_point(source.to), source.rank, source.from, source.tag)
    }

    /// The context in which one of this process's streams receives.
    pub fn own_context(&self, index: StreamIndex) -> ContextId {
        self.contexts.point_to_point(index)
    }

    /// The same of a peer, with the process in which it is unique.
    pub fn peer_context(&self, rank: Rank, index: StreamIndex) -> (ProcessId, ContextId) {
        let member = self.remote_member(rank);
        (member.process(), member.contexts.point_to_point(index))
    }

    /// `None` is `MPI_PROC_NULL`.
    #[inline(always)]
    pub fn send_plan(&self, target: Option<Target>, mode: SendMode) -> Plan {
        // No closure, which would put the target in memory on the small-message path too.
        let Some(target) = target else { return Plan::Nothing(Status::Empty) };
        Plan::Send(self.destination(target), mode)
    }

    /// `None` is `MPI_PROC_NULL`.
    #[inline(always)]
    pub fn receive_plan(&self, source: Option<Source>) -> Plan {
        let Some(source) = source else { return Plan::Nothing(Status::NoProcess) };
        Plan::Receive(self.pattern(source))
    }

    /// A send and a receive on index 0 as one request; `None` is `MPI_PROC_NULL`. With no
    /// `outgoing` buffer, the message is what `incoming` holds now.
    pub fn start_exchange(
        &self,
        call: &'static Call,
        (outgoing, destination): (Option<Buffer>, Option<Destination>),
        (incoming, source): (Buffer, Option<Source>),
        label: Label,
    ) -> Result<Request> {
        let mut schedule = Schedule::reporting(Status::NoProcess);
        if let Some(destination) = destination {
            let outgoing = match outgoing {
                Some(buffer) => buffer,
                // SAFETY: used only in the step below.
                None => unsafe { schedule.adopt(Scratch::copy_of(&incoming)?) },
            };
            schedule.push(Step::Send(destination, outgoing));
        }
        if let Some(source) = source {
            schedule.push(Step::Receive(self.pattern(source), incoming));
        }
        self.first.station.run(call, schedule, label)
    }
}
