//! Partitioned communication: one message, sent in runs of partitions as they become ready.
//!
//! As it is made, a receive sends its peer an *invitation*, which holds a context id of its own.
//! Each send takes the next invitation, so the two match in order of initialization. A run is then
//! an ordinary message in that context, whose envelope says where its bytes belong. Messages keep
//! their order, so rounds need no numbers, and neither side need know the other's partitions.

mod receive;
mod send;

use std::mem::MaybeUninit;

pub(super) use receive::Expected;
use receive::Receiving;
use send::Sending;

use super::requests::{Attachment, Label, Owner, RequestId, Stage, Status};
use super::station::Visit;
use super::{Protocol, Request, Station};
use crate::datatype::{Buffer, Datatype, Scratch};
use crate::envelope::{ContextId, Envelope, Rank, StreamIndex, Tag};
use crate::error;
use crate::error::{Call, Result, fatal};

/// A buffer of `count` equal parts.
#[derive(Clone, Copy)]
pub struct Partitions {
    pub buffer: Buffer,
    pub count: usize,
}

impl Partitions {
    /// Of one partition, in bytes.
    fn size(&self) -> usize {
        self.buffer.size().checked_div(self.count).unwrap_or(0)
    }

    /// As many of the `size` bytes at `offset` as the buffer has.
    fn part(&self, offset: usize, size: usize) -> Buffer {
        match size.min(self.buffer.size().saturating_sub(offset)) {
            0 => Buffer::EMPTY,
            size => self.buffer.part(offset, size),
        }
    }

    /// `argument` is what the caller's own caller knows the number by.
    fn index(&self, argument: &str, partition: i32) -> Result<usize> {
        let count = self.count;
        usize::try_from(partition).ok().filter(|&index| index < count).ok_or_else(|| {
            error!(Argument, "{argument} names partition {partition}, but the request has {count}")
        })
    }
}

/// Room for a value for each partition.
fn table<T>(count: usize) -> Result<Vec<T>> {
    let mut table = Vec::new();
    crate::shortage::try_reserve(&mut table, count).map_err(|limit| {
        error!(NoMemory, "no memory to keep track of {count} partitions; {limit}")
    })?;
    Ok(table)
}

/// What a run's envelope says. Its context has one sender, so the other fields are free.
#[derive(Clone, Copy)]
struct Run {
    /// In bytes of data.
    offset: usize,
    ends_round: bool,
}

impl Run {
    const TAG_BITS: u32 = Tag::UPPER_BOUND.0.count_ones();

    fn envelope(self, context: ContextId) -> Envelope {
        let (high, low) = (self.offset >> Self::TAG_BITS, self.offset as u32 & Tag::UPPER_BOUND.0);
        Envelope::new(context, Rank(high as u32), StreamIndex(self.ends_round.into()), Tag(low))
    }

    fn of(envelope: Envelope) -> Self {
        let offset = envelope.source().index() << Self::TAG_BITS | envelope.tag().0 as usize;
        Self { offset, ends_round: envelope.index() != StreamIndex::FIRST }
    }
}

/// The memory that an invitation is sent from or received into.
struct Invitation(Scratch);

impl Invitation {
    fn new(context: ContextId) -> Result<Self> {
        let mut bytes = context.0.to_ne_bytes();
        // SAFETY: the bytes outlive the copying.
        let bytes = unsafe { Buffer::on_host(bytes.as_mut_ptr(), bytes.len(), Datatype::BYTE) };
        Scratch::copy_of(&bytes).map(Self)
    }

    fn context(&self) -> ContextId {
        let mut bytes = [MaybeUninit::uninit(); size_of::<u64>()];
        // SAFETY: `self` outlives the buffer, all of which `new` has written.
        unsafe {
            self.0.buffer().pack(0, &mut bytes);
            ContextId(u64::from_ne_bytes(bytes.map(|byte| byte.assume_init())))
        }
    }
}

pub(super) struct Partitioned {
    invitation: Invitation,
    /// The operation that carries the invitation, until it is complete.
    carrier: Option<RequestId>,
    side: Side,
}

enum Side {
    Send(Sending),
    Receive(Receiving),
}

impl Station {
    /// Makes an inactive request. Unless its peer is `MPI_PROC_NULL`, `carry` starts the operation
    /// that has the invitation as its buffer.
    fn prepare_partitioned(
        &'static self,
        call: &'static Call,
        (invitation, side): (Invitation, Side),
        buffer: &Buffer,
        label: Label,
        carry: Option<impl FnOnce(&mut Protocol, RequestId)>,
    ) -> Result<Request> {
        // SAFETY: the request keeps the memory, and leaves it to the carrier if it is freed first.
        let carried = unsafe { invitation.0.buffer() };
        let partitioned = Partitioned { invitation, carrier: None, side };
        let attachment = Attachment::Partitioned(Box::new(partitioned));
        let request = self.open_inactive(call, attachment, buffer, label)?;
        let Some(carry) = carry else { return Ok(request) };
        let mut visit = self.enter(call);
        let carrier = visit.protocol.requests.open(Owner::Partitioned(request.id), carried, label);
        let carrier = carrier.inspect_err(|_| drop(visit.take_back(request.id)))?;
        visit.protocol.partitioned(request.id).carrier = Some(carrier);
        carry(visit.hear_peers(), carrier);
        Ok(request)
    }
}

impl Visit {
    /// The invitation of a freed request keeps its turn, since the peer's request may have had it.
    pub(super) fn free_partitioned(&mut self, id: RequestId) -> Result<()> {
        if self.protocol.is_in_round(id) {
            return Err(error!(Request, "an active partitioned request cannot be freed"));
        }
        let carrier = self.protocol.partitioned(id).carrier;
        let attachment = self.take_back(id);
        if let Some(carrier) = carrier {
            let carrier = &mut self.protocol.requests[carrier];
            (carrier.owner, carrier.attachment) = (Owner::Nobody, attachment);
        }
        Ok(())
    }
}

impl Protocol {
    pub(super) fn is_partitioned(&self, id: RequestId) -> bool {
        matches!(self.requests[id].attachment.as_deref(), Some(Attachment::Partitioned(_)))
    }

    pub(super) fn start_partitioned(&mut self, id: RequestId) {
        self.requests[id].stage = Stage::Running(0);
        match self.partitioned(id).side {
            Side::Send(_) => self.start_sending_round(id),
            Side::Receive(_) => self.start_receiving_round(id),
        }
    }

    /// `part` was one of the request's runs, or its carrier.
    pub(super) fn part_completed(&mut self, id: RequestId, part: RequestId, status: Status) {
        let Partitioned { carrier, side, .. } = self.partitioned(id);
        let was_run = carrier.take_if(|carrier| *carrier == part).is_none();
        match side {
            Side::Send(_) => self.send_unblocked(id, was_run),
            Side::Receive(_) if was_run => self.run_received(id, status),
            Side::Receive(_) => {}
        }
    }

    fn is_in_round(&self, id: RequestId) -> bool {
        matches!(self.requests[id].stage, Stage::Running(_))
    }

    /// The peer depends on every run, so one that cannot start ends the job.
    fn open_run(&mut self, id: RequestId, buffer: Buffer) -> RequestId {
        let run = self.requests.open(Owner::Partitioned(id), buffer, Label::default());
        run.unwrap_or_else(|error| fatal(error))
    }

    /// `None` for a request of another kind.
    fn side(&mut self, id: RequestId) -> Option<&mut Side> {
        self.is_partitioned(id).then(|| &mut self.partitioned(id).side)
    }

    fn partitioned(&mut self, id: RequestId) -> &mut Partitioned {
        match self.requests[id].attachment.as_deref_mut() {
            Some(Attachment::Partitioned(partitioned)) => partitioned,
            _ => unreachable!("the request is partitioned"),
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn any_offset_fits_an_envelope_that_no_wire_refuses() {
        for offset in [0, (1 << 31) - 1, 1 << 31, 5 << 32 | 7, (1 << 62) - 1] {
            for ends_round in [false, true] {
                let words = Run { offset, ends_round }.envelope(ContextId(9)).to_words();
                let envelope = Envelope::from_words(words).unwrap();
                let run = Run::of(envelope);
                assert_eq!((run.offset, run.ends_round), (offset, ends_round));
                assert_eq!(envelope.context(), ContextId(9));
            }
        }
    }
}
