//! A channel's operations in flight.

use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::backlog::Position;
use super::buffered::Buffered;
use super::handle::{CHUNK, Handles, Phase, Sign};
use super::layouts::Layouts;
use super::matcher::Place;
use super::partitioned::Partitioned;
use super::peers::PeerId;
use super::receive::Arrival;
use super::tally::Claim;
use super::{Plan, Protocol, Schedule, Station};
use crate::datatype::Buffer;
use crate::envelope::Envelope;
use crate::error;
use crate::error::{Error, Result};
use crate::transport::{Cookie, Ticket};

/// A request's number within its channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequestId(pub u32);

impl From<Cookie> for RequestId {
    fn from(cookie: Cookie) -> Self {
        Self(cookie.0)
    }
}

impl From<RequestId> for Cookie {
    fn from(id: RequestId) -> Self {
        Self(id.0)
    }
}

/// A word of the caller's, which comes back with the request's completion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Label(pub u64);

/// How an operation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Nothing to tell, as after a send.
    Empty,
    /// A receive from `MPI_PROC_NULL`.
    NoProcess,
    Cancelled,
    /// A generalized request, whose status the program's own callback gives.
    Generalized,
    /// `received` of the message's `size` bytes had room.
    Message {
        envelope: Envelope,
        size: usize,
        received: usize,
    },
    /// So many bytes were moved, and not by a message.
    Transferred(usize),
    Failed(&'static Error),
}

impl Status {
    #[inline(always)]
    pub fn is_truncated(&self) -> bool {
        matches!(self, Self::Message { size, received, .. } if size != received)
    }

    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        match *self {
            Self::Message { envelope, size, received } if size != received => Err(error!(
                Truncate,
                "the message from rank {} has {size} bytes, but the buffer holds only {received}",
                envelope.source()
            )),
            Self::Failed(error) => Err(error::out_of_line(move || error.clone())),
            _ => Ok(()),
        }
    }
}

/// Who takes the result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Caller,
    Nobody,
    Schedule(RequestId),
    Partitioned(RequestId),
}

#[derive(Clone, Copy)]
pub enum Stage {
    /// Not started, or complete.
    Idle,
    Posted(Place),
    /// A matched receive whose data is on its way.
    Arriving,
    /// A send at this position in its peer's backlog.
    Backlogged(PeerId, Position),
    Offered(PeerId, Ticket),
    /// A send whose data has been asked for, and took this position in the backlog.
    Pulled(Position),
    /// A schedule that waits for so many operations, or a partitioned request in a round.
    Running(u32),
}

/// What only some kinds of request need.
pub enum Attachment {
    Persistent(Plan),
    Buffered(#[expect(dead_code, reason = "kept until the send completes")] Buffered),
    Matched(Envelope, Arrival),
    Schedule { schedule: Schedule, persistent: bool },
    Partitioned(Box<Partitioned>),
}

#[repr(align(64))]
pub struct Operation {
    pub sign: Sign,
    pub owner: Owner,
    pub stage: Stage,
    pub buffer: Buffer,
    pub status: Status,
    pub label: Label,
    pub attachment: Option<Box<Attachment>>,
    /// While the slot is vacant, the next vacant one.
    next_vacant: RequestId,
}

const _: () = assert!(size_of::<Operation>() == 128, "a shift finds an operation");

impl Operation {
    #[inline(always)]
    pub fn end(&mut self, status: Status) {
        (self.stage, self.status) = (Stage::Idle, status);
    }

    #[inline(always)]
    fn vacate(&mut self, next_vacant: RequestId) {
        self.next_vacant = next_vacant;
        self.sign.revoke();
    }
}

pub struct Requests {
    operations: Vec<Operation>,
    /// The first of a chain, which ends one past the operations.
    vacant: RequestId,
    /// Open operations that no caller holds. The station counts the others.
    unheld: u32,
    layouts: Layouts,
    /// Of operations that nobody owns, and that a tally counts.
    pub(super) claims: FxHashMap<RequestId, Claim>,
    handles: &'static Handles,
    station: &'static OnceLock<Station>,
}

impl Requests {
    pub fn new(handles: &'static Handles, station: &'static OnceLock<Station>) -> Self {
        Self {
            operations: Vec::new(),
            vacant: RequestId(0),
            unheld: 0,
            layouts: Layouts::default(),
            claims: FxHashMap::default(),
            handles,
            station,
        }
    }

    #[inline(always)]
    pub fn has_unheld(&self) -> bool {
        self.unheld != 0
    }

    #[inline(always)]
    pub fn note_held(&mut self) {
        self.unheld -= 1;
    }

    pub fn note_unheld(&mut self) {
        self.unheld += 1;
    }

    pub fn stages(&self) -> impl Iterator<Item = Stage> {
        self.operations.iter().map(|operation| operation.stage)
    }

    #[inline(always)]
    pub fn open(&mut self, owner: Owner, buffer: Buffer, label: Label) -> Result<RequestId> {
        if self.vacant.0 as usize >= self.operations.len() {
            self.grow()?;
        }
        self.unheld += 1;
        let opened = self.try_open(owner, buffer, label, |_| Some(Stage::Idle));
        Ok(opened.expect("a slot is vacant").0)
    }

    /// For an operation that is held at once. `None` if that needs more slots, or if `start` declines.
    #[inline(always)]
    pub fn try_open(
        &mut self,
        owner: Owner,
        buffer: Buffer,
        label: Label,
        start: impl FnOnce(RequestId) -> Option<Stage>,
    ) -> Option<(RequestId, Sign)> {
        let id = self.vacant;
        let operation = self.operations.get_mut(id.0 as usize)?;
        // Storing these first frees their registers, and nobody reads them in a vacant slot.
        (operation.buffer, operation.label) = (buffer, label);
        (operation.stage, operation.owner) = (start(id)?, owner);
        self.vacant = operation.next_vacant;
        let sign = operation.sign;
        if owner == Owner::Caller {
            sign.show(Phase::Active);
        }
        self.layouts.retain(buffer);
        Some((id, sign))
    }

    /// For an operation that was opened without one.
    pub fn set_buffer(&mut self, id: RequestId, buffer: Buffer) {
        self.layouts.retain(buffer);
        self[id].buffer = buffer;
    }

    /// Like `close_held`, for an operation that no caller holds.
    #[inline(always)]
    pub fn close(&mut self, id: RequestId) {
        self.unheld -= 1;
        self.close_held(id);
    }

    /// The operation is idle. Its attachment is returned because dropping a schedule may run the
    /// program's code.
    #[inline(always)]
    pub fn close_held(&mut self, id: RequestId) -> Option<Box<Attachment>> {
        let operation = &mut self.operations[id.0 as usize];
        operation.vacate(std::mem::replace(&mut self.vacant, id));
        self.layouts.release(&operation.buffer);
        operation.attachment.take()
    }

    /// Closes idle, held operations of the chunk that begins at `first`, while they have no
    /// attachment and no error. `place_at` finds the one for each index from `start` on. Returns the
    /// index at which it stopped.
    #[inline(always)]
    pub fn close_run(
        &mut self,
        first: RequestId,
        start: usize,
        place_at: impl Fn(usize) -> Option<u32>,
        report: impl Fn(usize, Status),
    ) -> usize {
        let chunk = &mut self.operations[first.0 as usize..][..CHUNK as usize];
        let (mut vacant, mut index) = (self.vacant, start);
        while let Some(place) = place_at(index)
            && let operation = &mut chunk[place as usize]
            && operation.attachment.is_none()
            && !operation.status.is_truncated()
        {
            report(index, operation.status);
            operation.vacate(vacant);
            (vacant, index) = (RequestId(first.0 + place), index + 1);
            // A call within the loop would cost it its registers.
            if operation.buffer.layout_address().is_some() {
                self.layouts.release(&operation.buffer);
                break;
            }
        }
        self.vacant = vacant;
        index
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) -> Result<()> {
        let station = self.station.get().expect("a channel is reached through its station");
        let signs = self.handles.add_chunk(station, self.vacant)?;
        self.operations.extend(signs.zip(self.vacant.0 + 1..).map(|(sign, next)| Operation {
            sign,
            owner: Owner::Nobody,
            stage: Stage::Idle,
            buffer: Buffer::EMPTY,
            status: Status::Empty,
            label: Label::default(),
            attachment: None,
            next_vacant: RequestId(next),
        }));
        Ok(())
    }
}

impl Index<RequestId> for Requests {
    type Output = Operation;

    #[inline(always)]
    fn index(&self, id: RequestId) -> &Operation {
        &self.operations[id.0 as usize]
    }
}

impl IndexMut<RequestId> for Requests {
    #[inline(always)]
    fn index_mut(&mut self, id: RequestId) -> &mut Operation {
        &mut self.operations[id.0 as usize]
    }
}

impl Protocol {
    #[inline(always)]
    pub(super) fn complete(&mut self, id: RequestId, status: Status) {
        let operation = &mut self.requests[id];
        operation.end(status);
        self.news = true;
        match operation.owner {
            Owner::Caller => operation.sign.show(Phase::Complete),
            Owner::Nobody | Owner::Schedule(_) | Owner::Partitioned(_) => self.complete_unseen(id),
        }
    }

    #[inline(never)]
    fn complete_unseen(&mut self, id: RequestId) {
        let Operation { owner, status, .. } = self.requests[id];
        self.requests.close(id);
        if !self.requests.claims.is_empty() {
            self.requests.claims.remove(&id);
        }
        match owner {
            Owner::Schedule(schedule) => self.step_completed(schedule, status),
            Owner::Partitioned(whole) => self.part_completed(whole, id, status),
            Owner::Caller | Owner::Nobody => {}
        }
    }
}
