//! What a caller can do with a request: wait for it, finish, restart, cancel or free it.

use std::sync::Arc;

use super::handle::Phase;
use super::requests::{Attachment, Label, RequestId, Stage, Status};
use super::{Channel, Plan, Request, Subject, Tally, aside, wait_for};
use crate::datatype::Buffer;
use crate::error;
use crate::error::{Call, Result};

#[derive(Clone, Copy)]
pub struct Completion {
    pub status: Status,
    pub label: Label,
    /// Whether the request lives on, inactive.
    pub persistent: bool,
}

impl Channel {
    #[inline(always)]
    fn completion(&self, id: RequestId) -> Completion {
        let operation = &self.protocol.requests[id];
        let persistent = matches!(
            operation.attachment.as_deref(),
            Some(
                Attachment::Persistent(_)
                    | Attachment::Schedule { persistent: true, .. }
                    | Attachment::Partitioned(_)
            )
        );
        Completion { status: operation.status, label: operation.label, persistent }
    }
}

impl Request {
    /// Advances the request's stream until it is complete, and finishes it.
    #[inline(always)]
    pub fn wait(self, call: &'static Call) -> Completion {
        if self.is_active() {
            self.await_completion(call);
        }
        self.finish(call)
    }

    /// Out of line, so that a send that needs no wait stays short.
    #[inline(never)]
    pub fn await_completion(self, call: &'static Call) {
        let subject = || Subject::Request(self);
        wait_for(call, &[self.station], subject, || (!self.is_active()).then_some(()));
    }

    /// Ends a complete request, or makes it inactive if it is persistent.
    #[inline(always)]
    pub fn finish(self, call: &'static Call) -> Completion {
        let (completion, attachment) = {
            let mut visit = self.station.enter(call);
            let completion = visit.completion(self.id);
            if completion.persistent {
                visit.protocol.requests[self.id].sign.show(Phase::Inactive);
                return completion;
            }
            (completion, visit.take_back(self.id))
        };
        if let Some(attachment) = attachment {
            aside(move || drop(attachment));
        }
        completion
    }

    /// What `finish` would return.
    pub fn peek(self, call: &'static Call) -> Completion {
        self.station.enter(call).completion(self.id)
    }

    /// Starts an inactive request.
    pub fn start(self, call: &'static Call) -> Result<()> {
        let mut visit = self.station.enter(call);
        let operation = &visit.protocol.requests[self.id];
        let (sign, buffer) = (operation.sign, operation.buffer);
        let Some(Attachment::Persistent(plan)) = operation.attachment.as_deref() else {
            sign.show(Phase::Active);
            match visit.hear_peers() {
                protocol if protocol.is_partitioned(self.id) => protocol.start_partitioned(self.id),
                protocol => protocol.start_schedule(self.id),
            }
            return Ok(());
        };
        match *plan {
            Plan::BufferedSend(to, ref scope) => {
                let scope = Arc::clone(scope);
                visit.send_buffered(self.station, to, &buffer, &scope)?;
                visit.protocol.complete(self.id, Status::Empty);
            }
            Plan::Send(to, mode) => {
                sign.show(Phase::Active);
                visit.hear_peers().start_send(self.id, to, mode);
            }
            Plan::Receive(pattern) => {
                sign.show(Phase::Active);
                visit.protocol.start_receive(self.id, pattern);
            }
            Plan::Nothing(status) => visit.protocol.complete(self.id, status),
        }
        Ok(())
    }

    /// Turns a matched message into the receive of it.
    pub fn receive_matched(self, call: &'static Call, buffer: &Buffer) {
        let mut visit = self.station.enter(call);
        let operation = &mut visit.protocol.requests[self.id];
        let Some(Attachment::Matched(envelope, arrival)) =
            operation.attachment.take().map(|boxed| *boxed)
        else {
            unreachable!("the request is a matched message")
        };
        operation.sign.show(Phase::Active);
        visit.protocol.requests.set_buffer(self.id, *buffer);
        visit.protocol.receive_arrival(self.id, envelope, &arrival);
    }

    /// Completes the request as cancelled, unless it has been matched. It needs no call by the
    /// peer, but across the network the outcome comes later.
    pub fn cancel(self, call: &'static Call) -> Result<()> {
        let mut visit = self.station.enter(call);
        let protocol = &mut visit.protocol;
        if let Stage::Offered(peer, _) = protocol.requests[self.id].stage {
            protocol.recall_loans(peer);
        }
        match protocol.requests[self.id].stage {
            Stage::Posted(place) => drop(protocol.posted.remove(place)),
            Stage::Backlogged(peer, position) => {
                protocol.peers[peer].backlog.messages.remove(position)
            }
            Stage::Offered(peer, ticket)
                if protocol.port.withdraw(&protocol.peers[peer].connection, ticket) => {}
            Stage::Running(_) if protocol.is_partitioned(self.id) => {
                return Err(error!(Request, "an active partitioned request cannot be cancelled"));
            }
            Stage::Running(_) => {
                return Err(error!(Request, "a collective or a send-receive cannot be cancelled"));
            }
            Stage::Idle | Stage::Arriving | Stage::Offered(..) | Stage::Pulled(_) => return Ok(()),
        }
        protocol.complete(self.id, Status::Cancelled);
        Ok(())
    }

    /// Gives up the request. An operation under way goes on.
    pub fn free(self, call: &'static Call) -> Result<()> {
        self.free_into(call, None)
    }

    /// Like `free`, and counts such an operation in `tally`.
    pub fn free_into(self, call: &'static Call, tally: Option<&Arc<Tally>>) -> Result<()> {
        let mut visit = self.station.enter(call);
        if visit.protocol.is_partitioned(self.id) {
            return visit.free_partitioned(self.id);
        }
        if !self.is_active() {
            let attachment = visit.take_back(self.id);
            drop(visit);
            drop(attachment);
            return Ok(());
        }
        let operation = &visit.protocol.requests[self.id];
        // The standard forbids this for every collective. Here nobody would be left to run it.
        if let Some(Attachment::Schedule { schedule, .. }) = operation.attachment.as_deref()
            && schedule.has_user_code()
        {
            return Err(error!(
                Request,
                "the request is a reduction under way, which cannot be freed"
            ));
        }
        if let Some(tally) = tally {
            visit.protocol.requests.claims.insert(self.id, tally.claim(self.station, 0));
        }
        visit.disown(self.id);
        Ok(())
    }
}
