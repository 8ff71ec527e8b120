//! The steps of a [`Schedule`](super::Schedule), taken as soon as they are known. A call that
//! blocks needs no record of them, and so no allocation.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::{Destination, Label, Request, SendMode, Station};
use crate::branch::aside;
use crate::datatype::{Buffer, Datatype, Scratch};
use crate::envelope::Pattern;
use crate::error::{Call, Error, Result, fatal};

/// Bytes of scratch memory that come from the stack.
const STACK_ROOM: usize = 2 << 10;

/// The operations of a round that need no allocation.
const FEW: usize = 16;

/// As strictly aligned as any basic element.
type Word = u128;

pub struct Runner {
    station: &'static Station,
    call: &'static Call,
    label: Label,
    /// The round's latest receive. It is posted only if it cannot be had straight from the wire.
    awaited: Option<(Pattern, Buffer)>,
    pending: SmallVec<[Request; FEW]>,
    /// The first. Other ranks depend on the later steps, so those go on.
    failure: Option<Error>,
    /// What is left of the stack's scratch memory.
    room: Buffer,
    scratch: Option<Vec<Scratch>>,
}

impl Station {
    /// Returns once the steps that `steps` takes are complete. Their datatypes must live till then.
    #[inline(always)]
    pub fn run_at_once(
        &'static self,
        call: &'static Call,
        label: Label,
        steps: impl FnOnce(&mut Runner) -> Result<()>,
    ) -> Result<()> {
        let mut room = MaybeUninit::<[Word; STACK_ROOM / size_of::<Word>()]>::uninit();
        let mut runner = Runner {
            station: self,
            call,
            label,
            awaited: None,
            pending: SmallVec::new(),
            failure: None,
            // SAFETY: no step is in flight when this function returns.
            room: unsafe { Buffer::on_host(room.as_mut_ptr().cast(), STACK_ROOM, Datatype::BYTE) },
            scratch: None,
        };
        match steps(&mut runner) {
            Ok(()) => runner.wait(),
            // A round that is only half started may never end, and cannot be taken back.
            Err(error) if !runner.pending.is_empty() => fatal(error),
            Err(error) => return Err(error),
        }
        runner.failure.take().map_or(Ok(()), Err)
    }
}

impl Runner {
    #[inline(always)]
    pub fn send(&mut self, to: Destination, buffer: &Buffer) {
        if self.station.try_send_short(self.call, to, *buffer).is_none() {
            aside(move || self.send_any(to, buffer));
        }
    }

    fn send_any(&mut self, to: Destination, buffer: &Buffer) {
        let started = self.station.send(self.call, to, buffer, SendMode::Standard, self.label);
        if let Some(started) = started.transpose() {
            self.await_later(started);
        }
    }

    #[inline(always)]
    pub fn receive(&mut self, from: Pattern, buffer: Buffer) {
        if self.awaited.is_some() {
            self.post_awaited();
        }
        self.awaited = Some((from, buffer));
    }

    /// Ends a round.
    #[inline(always)]
    pub fn wait(&mut self) {
        if self.awaited.is_some() || !self.pending.is_empty() {
            self.end_round();
        }
    }

    #[inline(never)]
    fn end_round(&mut self) {
        if let Some((from, buffer)) = self.awaited
            && self.pending.is_empty()
            && self.station.receive_directly(self.call, from, buffer).is_some()
        {
            self.awaited = None;
        } else {
            aside(|| self.await_requests());
        }
    }

    fn await_requests(&mut self) {
        self.post_awaited();
        for request in self.pending.drain(..) {
            if let Err(error) = request.wait(self.call).status.check() {
                self.failure.get_or_insert(error);
            }
        }
    }

    #[inline(never)]
    fn post_awaited(&mut self) {
        if let Some((from, buffer)) = self.awaited.take() {
            self.await_later(self.station.receive(self.call, from, &buffer, self.label));
        }
    }

    /// Other ranks depend on every step, so one that cannot start ends the job.
    #[inline]
    fn await_later(&mut self, started: Result<Request>) {
        self.pending.push(started.unwrap_or_else(|error| fatal(error)));
    }

    /// `None` if the stack has too little left.
    ///
    /// # Safety
    /// The buffer is for this runner's steps only.
    #[inline(always)]
    pub unsafe fn room_on_stack(&mut self, size: usize) -> Option<Buffer> {
        let left = self.room.size().checked_sub(size)? / size_of::<Word>() * size_of::<Word>();
        let taken = self.room.part(left, size);
        self.room = self.room.part(0, left);
        Some(taken)
    }

    /// Keeps the memory until the last step is complete.
    ///
    /// # Safety
    /// The buffer is for this runner's steps only.
    pub unsafe fn adopt(&mut self, scratch: Scratch) -> Buffer {
        // SAFETY: every step is complete before the runner is dropped.
        let buffer = unsafe { scratch.buffer() };
        self.scratch.get_or_insert_default().push(scratch);
        buffer
    }
}
