//! What a caller can start on a station.

use std::sync::Arc;

use super::handle::Phase;
use super::requests::{Attachment, Label, Owner, Stage, Status};
use super::station::Visit;
use super::{
    BufferScope, Channel, Destination, Protocol, Request, Schedule, SendMode, Station, aside,
};
use crate::branch::usually;
use crate::datatype::Buffer;
use crate::envelope::Pattern;
use crate::error::{Call, Result};

/// What a persistent request does each time it is started.
#[derive(Clone)]
pub enum Plan {
    Send(Destination, SendMode),
    BufferedSend(Destination, Arc<BufferScope>),
    Receive(Pattern),
    /// Completes at once with this status.
    Nothing(Status),
}

impl Station {
    /// `None` if the send is complete already.
    #[inline(always)]
    pub fn send(
        &'static self,
        call: &'static Call,
        to: Destination,
        buffer: &Buffer,
        mode: SendMode,
        label: Label,
    ) -> Result<Option<Request>> {
        let mut visit = self.enter(call);
        if mode == SendMode::Standard && visit.try_send_short(to, buffer) {
            return Ok(None);
        }
        let (buffer, visit) = (*buffer, &mut visit);
        aside(move || self.send_any(visit, to, &buffer, mode, label))
    }

    #[inline(always)]
    fn send_any(
        &'static self,
        visit: &mut Visit,
        to: Destination,
        buffer: &Buffer,
        mode: SendMode,
        label: Label,
    ) -> Result<Option<Request>> {
        let protocol = visit.hear_peers();
        if mode == SendMode::Standard
            && !protocol.would_lend(to, buffer)
            && protocol.try_send(to, buffer)
        {
            return Ok(None);
        }
        let id = protocol.requests.open(Owner::Caller, *buffer, label)?;
        protocol.start_send(id, to, mode);
        Ok(Some(visit.hand_out(id)))
    }

    #[inline(always)]
    pub fn receive(
        &'static self,
        call: &'static Call,
        pattern: Pattern,
        buffer: &Buffer,
        label: Label,
    ) -> Result<Request> {
        let mut visit = self.enter(call);
        let id = visit.protocol.requests.open(Owner::Caller, *buffer, label)?;
        let request = visit.hand_out(id);
        visit.protocol.start_receive(id, pattern);
        Ok(request)
    }

    pub fn run(
        &'static self,
        call: &'static Call,
        schedule: Schedule,
        label: Label,
    ) -> Result<Request> {
        let mut visit = self.enter(call);
        let protocol = visit.hear_peers();
        let id = protocol.requests.open(Owner::Caller, Buffer::EMPTY, label)?;
        protocol.requests[id].attachment =
            Some(Box::new(Attachment::Schedule { schedule, persistent: false }));
        protocol.start_schedule(id);
        Ok(visit.hand_out(id))
    }

    /// Makes an inactive persistent request.
    pub fn prepare(
        &'static self,
        call: &'static Call,
        plan: Plan,
        buffer: &Buffer,
        label: Label,
    ) -> Result<Request> {
        self.open_inactive(call, Attachment::Persistent(plan), buffer, label)
    }

    /// Makes an inactive persistent request that runs the schedule each time it is started.
    pub fn prepare_schedule(
        &'static self,
        call: &'static Call,
        schedule: Schedule,
        label: Label,
    ) -> Result<Request> {
        self.open_inactive(
            call,
            Attachment::Schedule { schedule, persistent: true },
            &Buffer::EMPTY,
            label,
        )
    }

    pub(super) fn open_inactive(
        &'static self,
        call: &'static Call,
        attachment: Attachment,
        buffer: &Buffer,
        label: Label,
    ) -> Result<Request> {
        let mut visit = self.enter(call);
        let id = visit.protocol.requests.open(Owner::Caller, *buffer, label)?;
        let operation = &mut visit.protocol.requests[id];
        operation.attachment = Some(Box::new(attachment));
        operation.sign.show(Phase::Inactive);
        Ok(visit.hand_out(id))
    }

    /// Makes a request that only [`Request::complete_generalized`] completes. Like a persistent
    /// one it keeps its handle until it is freed, so the caller can file things under that.
    pub fn start_generalized(&'static self, call: &'static Call, label: Label) -> Result<Request> {
        let mut visit = self.enter(call);
        let id = visit.protocol.requests.open(Owner::Caller, Buffer::EMPTY, label)?;
        let operation = &mut visit.protocol.requests[id];
        operation.status = Status::Generalized;
        operation.attachment =
            Some(Box::new(Attachment::Persistent(Plan::Nothing(operation.status))));
        Ok(visit.hand_out(id))
    }

    /// Makes a request that a task completes, once `poll` has a status for it. The task runs while
    /// the channel is let go, so it may start further operations.
    pub fn run_task(
        &'static self,
        call: &'static Call,
        label: Label,
        mut poll: impl FnMut() -> Option<Status> + Send + 'static,
    ) -> Result<Request> {
        let mut visit = self.enter(call);
        let id = visit.protocol.requests.open(Owner::Caller, Buffer::EMPTY, label)?;
        // To those who would cancel, free or finish it, it is a schedule under way.
        let (operation, schedule) = (&mut visit.protocol.requests[id], Schedule::default());
        operation.attachment = Some(Box::new(Attachment::Schedule { schedule, persistent: false }));
        operation.stage = Stage::Running(1);
        let request = visit.hand_out(id);
        drop(visit);
        self.add_task(Box::new(move || {
            poll().map(|status| self.enter(call).protocol.complete(id, status)).is_some()
        }));
        Ok(request)
    }

    /// Looks among the messages that have been polled. It makes no progress.
    pub fn probe(&'static self, call: &'static Call, pattern: &Pattern) -> Option<Status> {
        self.enter(call).protocol.probe(pattern)
    }

    /// Like `probe`, but sets the message aside for [`Request::receive_matched`].
    pub fn probe_matched(
        &'static self,
        call: &'static Call,
        pattern: &Pattern,
        label: Label,
    ) -> Result<Option<(Request, Status)>> {
        let mut visit = self.enter(call);
        let protocol = &mut visit.protocol;
        // The slot comes first, because a message once taken cannot be put back.
        let id = protocol.requests.open(Owner::Nobody, Buffer::EMPTY, label)?;
        let Some((envelope, arrival)) = protocol.take_unexpected(pattern) else {
            protocol.requests.close(id);
            return Ok(None);
        };
        let (operation, status) = (&mut protocol.requests[id], arrival.status(envelope));
        operation.owner = Owner::Caller;
        operation.attachment = Some(Box::new(Attachment::Matched(envelope, arrival)));
        operation.sign.show(Phase::Matched);
        Ok(Some((visit.hand_out(id), status)))
    }
}

impl Channel {
    /// Mail may say that the peer has throttled us.
    #[inline(always)]
    pub(super) fn try_send_short(&mut self, to: Destination, buffer: &Buffer) -> bool {
        usually(!self.inbound.has_mail()).is_some() && self.protocol.try_send_short(to, buffer)
    }

    /// Comes before a send: a caller that only ever sends must still learn of being throttled,
    /// and get its backlog out.
    #[inline(always)]
    pub(super) fn hear_peers(&mut self) -> &mut Protocol {
        self.inbound.poll_inbox(&mut self.protocol);
        if !self.protocol.stalled.is_empty() || self.protocol.port.awaits_credit() {
            self.protocol.poll_network(false);
            self.protocol.flush_backlogs();
        }
        &mut self.protocol
    }
}
