//! A channel's operations in flight.

use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::backlog::Position;
use super::buffered::Buffered;
use super::handle::{Handles, Phase, Sign};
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
}

pub struct Requests {
    operations: Vec<Operation>,
    /// The first of a chain, which ends one past the operations.
    vacant: RequestId,
    open: u32,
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
            open: 0,
            layouts: Layouts::default(),
            claims: FxHashMap::default(),
            handles,
            station,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.open == 0
    }

    pub fn stages(&self) -> impl Iterator<Item = Stage> {
        self.operations.iter().map(|operation| operation.stage)
    }

    #[inline(always)]
    pub fn open(&mut self, owner: Owner, buffer: Buffer, label: Label) -> Result<RequestId> {
        if self.vacant.0 as usize >= self.operations.len() {
            self.grow()?;
        }
        let opened = self.try_open(owner, buffer, label, |_| Some(Stage::Idle));
        Ok(opened.expect("a slot is vacant").0)
    }

    /// `None` if that needs more slots, or if `start` declines.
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
        (self.vacant, self.open) = (operation.next_vacant, self.open + 1);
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

    /// The operation is idle. Its attachment is returned because dropping a schedule may run the
    /// program's code.
    #[inline(always)]
    pub fn close(&mut self, id: RequestId) -> Option<Box<Attachment>> {
        let operation = &mut self.operations[id.0 as usize];
        operation.next_vacant = std::mem::replace(&mut self.vacant, id);
        self.open -= 1;
        let (attachment, buffer) = (operation.attachment.take(), operation.buffer);
        operation.sign.revoke();
        self.layouts.release(&buffer);
        attachment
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
