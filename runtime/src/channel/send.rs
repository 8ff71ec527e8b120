//! The sending half of the protocol.
//!
//! A message goes eagerly, and is then complete, if it is short enough and its receiver has not
//! throttled us. Otherwise it is offered, and completes with the receiver's answer. Either waits in
//! the peer's backlog while the wire is full, and nothing overtakes that backlog. Some messages
//! that could go eagerly are [lent](super::loan) instead.

use std::hint::cold_path;
use std::num::NonZeroUsize;

use super::Protocol;
use super::backlog::{Backlog, Data, Message};
use super::peers::{Peer, PeerId};
use super::relay::Source;
use super::requests::{RequestId, Stage, Status};
use crate::datatype::{Buffer, Datatype, ReadAhead, Scratch};
use crate::envelope::Envelope;
use crate::error::fatal;
use crate::transport::{
    Address, BURST, Bytes, Connection, FRAGMENT, Header, Offer, Payload, Port, Recipient, SHORT,
};

/// Beyond this, an offer's round trip costs little, and a copy of an unexpected message much.
pub(super) const EAGER_LIMIT: usize = BURST;

/// Records sent to one peer in one pass, so that a long transfer does not keep us from receiving.
const TURN: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub address: Address,
    pub envelope: Envelope,
}

/// The ready mode is the standard one here, as the standard allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendMode {
    Standard,
    Synchronous,
}

impl Protocol {
    /// The small-message path: the peer is a recent one, its wire has room, and nothing is held back.
    #[inline(always)]
    pub(super) fn try_send_short(&mut self, to: Destination, buffer: &Buffer) -> bool {
        if !self.stalled.is_empty() || buffer.size() > SHORT {
            cold_path();
            return false;
        }
        if to.address.word() == self.port.address().word() {
            let Some(bytes) = buffer.bytes() else { return false };
            return self.try_short_to_self(to.envelope, bytes);
        }
        let Some((_, peer)) = self.peers.recent(to.address) else { return false };
        if peer.throttled {
            cold_path();
            false
        } else if peer.connection.is_networked() {
            cold_path();
            buffer
                .bytes()
                .is_some_and(|it| self.port.try_send_afar(&peer.connection, to.envelope, it))
        } else {
            peer.connection.try_send_short(to.envelope, buffer)
        }
    }

    /// Sends a standard-mode message if that can be done at once, with no request.
    #[inline(always)]
    pub(super) fn try_send(&mut self, to: Destination, buffer: &Buffer) -> bool {
        match self.peers.find(&mut self.port, to.address) {
            PeerId::OWN => self.try_eager_to_self(to.envelope, buffer),
            peer => {
                self.recall_loans(peer);
                let is_sent = self.peers[peer].backlog.messages.is_empty()
                    && self.try_eager(peer, to.envelope, buffer);
                if is_sent {
                    self.count_lendable(peer, buffer.size());
                }
                is_sent
            }
        }
    }

    /// Starts a standard or synchronous send of the request's buffer.
    #[inline(never)]
    pub(super) fn start_send(&mut self, id: RequestId, to: Destination, mode: SendMode) {
        let peer = self.peers.find(&mut self.port, to.address);
        // Until the send is complete, only the report of a hang reads this.
        let size = self.requests[id].buffer.size();
        self.requests[id].status = Status::Message { envelope: to.envelope, size, received: size };
        let message = Message { id, envelope: to.envelope, mode };
        if !self.try_lend(peer, message) {
            self.recall_loans(peer);
            self.send_in_turn(peer, message);
        }
        if mode == SendMode::Standard {
            self.count_lendable(peer, size);
        }
    }

    pub(super) fn send_in_turn(&mut self, peer: PeerId, message @ Message { id, .. }: Message) {
        let in_turn = self.peers[peer].backlog.messages.is_empty();
        if !(in_turn && self.try_message(peer, message)) {
            let position = self.stall(peer).messages.push(message);
            self.requests[id].stage = Stage::Backlogged(peer, position);
            self.meters.backlogged_sends.add(1);
        }
    }

    pub(super) fn pulled(&mut self, peer: PeerId, id: RequestId, size: usize) {
        let position = self.stall(peer).data.push(Data { id, size, sent: 0, staging: None });
        self.requests[id].stage = Stage::Pulled(position);
    }

    pub(super) fn answered(&mut self, peer: PeerId, id: RequestId) {
        // The receiver may have fetched the rest by itself.
        if let Stage::Pulled(position) = self.requests[id].stage {
            self.peers[peer].backlog.data.remove(position);
        }
        self.peers[peer].backlog.loans.settle(id);
        self.relays.release(id);
        self.complete(id, Status::Empty);
    }

    /// Returns whether anything went.
    #[inline(never)]
    pub(super) fn flush_backlogs(&mut self) -> bool {
        let (mut stalled, mut active) = (std::mem::take(&mut self.stalled), false);
        stalled.retain(|&peer| {
            active |= self.recall_if_overdue(peer);
            active |=
                (0..TURN).take_while(|_| self.flush_message(peer) || self.flush_data(peer)).count()
                    > 0;
            let peer = &mut self.peers[peer];
            peer.stalled = !peer.backlog.is_empty();
            peer.stalled
        });
        debug_assert!(self.stalled.is_empty(), "flushing holds nothing back");
        self.stalled = stalled;
        active
    }

    fn flush_message(&mut self, peer: PeerId) -> bool {
        let front = self.peers[peer].backlog.messages.front().copied();
        let sent = front.is_some_and(|message| self.try_message(peer, message));
        if sent {
            self.peers[peer].backlog.messages.pop();
        }
        sent
    }

    /// Sends one fragment, and leaves room for a message. A message that waits for more room than
    /// that comes first.
    fn flush_data(&mut self, peer: PeerId) -> bool {
        let Peer { backlog, connection, .. } = &mut self.peers[peer];
        let Some(Data { id, size, sent, staging }) = backlog.data.front() else { return false };
        let (buffer, length) = (&self.requests[*id].buffer, FRAGMENT.min(*size - *sent));
        if !backlog.messages.is_empty() || !self.port.has_room(connection, length + FRAGMENT) {
            return false;
        }
        let header = Header::Data { send: (*id).into() };
        if buffer.is_on_device() {
            let staging =
                staging.get_or_insert_with(|| ReadAhead::new(buffer.part(0, *size)).into());
            send_bytes(&mut self.port, connection, header, &staging.read(*sent)[..length]);
        } else {
            self.port.send(connection, header, Payload { buffer, offset: *sent, length });
        }
        *sent += length;
        if sent == size {
            backlog.data.pop();
        }
        true
    }

    /// The peer's backlog, which progress will look at from now on.
    pub(super) fn stall(&mut self, id: PeerId) -> &mut Backlog {
        let peer = &mut self.peers[id];
        if !std::mem::replace(&mut peer.stalled, true) {
            self.stalled.push(id);
        }
        &mut peer.backlog
    }

    /// Sends or offers the message, unless the wire is full.
    fn try_message(&mut self, peer: PeerId, Message { id, envelope, mode }: Message) -> bool {
        let buffer = self.requests[id].buffer;
        if mode == SendMode::Synchronous || !self.may_be_eager(peer, &buffer) {
            return self.try_offer(peer, id, envelope, &buffer);
        }
        let sent = match peer {
            PeerId::OWN => self.try_eager_to_self(envelope, &buffer),
            _ => self.try_eager(peer, envelope, &buffer),
        };
        if sent {
            self.complete(id, Status::Empty);
        }
        sent
    }

    #[inline(always)]
    fn may_be_eager(&self, peer: PeerId, buffer: &Buffer) -> bool {
        buffer.size() <= EAGER_LIMIT && !self.peers[peer].throttled
    }

    /// All fragments go in this call, so that the receiver never depends on a later one.
    #[inline]
    fn try_eager(&mut self, peer: PeerId, envelope: Envelope, buffer: &Buffer) -> bool {
        self.may_be_eager(peer, buffer)
            && self.port.try_send_eager(&mut self.peers[peer].connection, envelope, buffer)
    }

    #[inline(never)]
    fn try_eager_to_self(&mut self, envelope: Envelope, buffer: &Buffer) -> bool {
        if !self.may_be_eager(PeerId::OWN, buffer) {
            return false;
        }
        let Some(bytes) = buffer.bytes() else {
            let packed = Scratch::copy_of(buffer).unwrap_or_else(|error| fatal(error));
            // SAFETY: `packed` outlives the call.
            return self.try_eager_to_self(envelope, &unsafe { packed.buffer() });
        };
        self.message(PeerId::OWN, envelope, bytes);
        true
    }

    /// A throttle bounds what is kept, so it does not concern a message that matches at once.
    #[inline(always)]
    fn try_short_to_self(&mut self, envelope: Envelope, bytes: &Bytes) -> bool {
        if let Some(id) = self.posted.take_oldest(envelope) {
            self.matched(id, envelope, bytes);
            return true;
        }
        cold_path();
        self.try_unawaited_to_self(envelope, bytes)
    }

    #[inline(never)]
    fn try_unawaited_to_self(&mut self, envelope: Envelope, bytes: &Bytes) -> bool {
        let is_welcome = !self.peers[PeerId::OWN].throttled;
        if is_welcome {
            self.message_out_of_order(PeerId::OWN, envelope, bytes);
        }
        is_welcome
    }

    fn try_offer(
        &mut self,
        peer: PeerId,
        id: RequestId,
        envelope: Envelope,
        buffer: &Buffer,
    ) -> bool {
        let size = buffer.size();
        let payload = Payload::fragment(buffer, 0, if size <= SHORT { size } else { 0 });
        let source = self.source_for(peer, buffer);
        let source = source.as_ref().map_or(&[][..], Source::as_bytes);
        let connection = &mut self.peers[peer].connection;
        if peer != PeerId::OWN && !self.port.has_room(connection, payload.length + source.len()) {
            return false;
        }
        let header = Header::Offer(self.make_offer(peer, id, envelope, buffer));
        self.meters.offers.add(1);
        self.meters.offered_bytes.add(size);
        let connection = &mut self.peers[peer].connection;
        if peer == PeerId::OWN {
            self.record(peer, &header, source);
        } else if source.is_empty() {
            self.port.send(connection, header, payload);
        } else {
            send_bytes(&mut self.port, connection, header, source);
        }
        true
    }

    pub(super) fn make_offer(
        &mut self,
        peer: PeerId,
        id: RequestId,
        envelope: Envelope,
        buffer: &Buffer,
    ) -> Offer {
        let (size, send) = (buffer.size(), id.into());
        let origin =
            buffer.contiguous().and_then(|base| NonZeroUsize::new(base.expose_provenance()));
        let ticket = self.port.issue_ticket(&mut self.peers[peer].connection, send, size, origin);
        self.requests[id].stage = Stage::Offered(peer, ticket);
        Offer { envelope, size, origin, ticket, send }
    }
}

/// Sends one record whose payload is the library's own.
fn send_bytes(port: &mut Port, connection: &mut Connection, header: Header, bytes: &Bytes) {
    // SAFETY: the record is packed before this returns, and that only reads.
    let buffer = unsafe { Buffer::on_host(bytes.as_ptr() as *mut u8, bytes.len(), Datatype::BYTE) };
    port.send(connection, header, Payload { buffer: &buffer, offset: 0, length: bytes.len() });
}
