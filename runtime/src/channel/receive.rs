//! The receiving half of the protocol: where records meet receives.

use std::hint::cold_path;
use std::mem::MaybeUninit;

use super::handle::Phase;
use super::matcher::Place;
use super::peers::PeerId;
use super::remark::Remark;
use super::requests::{Owner, RequestId, Stage, Status};
use super::{Protocol, aside};
use crate::datatype::Buffer;
use crate::envelope::{Envelope, Pattern};
use crate::transport::{Address, Appetite, Bytes, Header, Offer, Recipient, SHORT, network, shm};

/// A message that came before its receive.
pub struct Arrival {
    peer: PeerId,
    payload: Stored,
    /// Absent for an eager message.
    pub(super) offer: Option<Box<Offer>>,
    pub(super) remark: Option<Remark>,
}

impl Arrival {
    #[inline(always)]
    fn new(peer: PeerId, payload: Stored, offer: Option<Box<Offer>>) -> Self {
        Self { peer, payload, offer, remark: None }
    }

    pub fn size(&self) -> usize {
        self.offer.as_ref().map_or(self.payload.bytes().len(), |offer| offer.size)
    }

    pub fn status(&self, envelope: Envelope) -> Status {
        let size = self.size();
        Status::Message { envelope, size, received: size }
    }
}

/// Short payloads need no allocation.
enum Stored {
    Short(u8, [MaybeUninit<u8>; SHORT]),
    Long(Vec<MaybeUninit<u8>>),
}

impl Stored {
    fn new(payload: &Bytes) -> Self {
        let mut short = [MaybeUninit::uninit(); SHORT];
        let Some(room) = short.get_mut(..payload.len()) else {
            return Self::Long(payload.to_vec());
        };
        room.copy_from_slice(payload);
        Self::Short(payload.len() as u8, short)
    }

    fn bytes(&self) -> &Bytes {
        match self {
            Self::Short(length, bytes) => &bytes[..usize::from(*length)],
            Self::Long(bytes) => bytes,
        }
    }
}

/// An eager message whose continuations are still to come.
pub enum Assembly {
    Matched {
        id: RequestId,
        envelope: Envelope,
        size: usize,
        arrived: usize,
    },
    /// It joins the matching once whole. Nothing from its sender can come in between.
    Unmatched {
        envelope: Envelope,
        size: usize,
        bytes: Vec<MaybeUninit<u8>>,
    },
}

impl Recipient for Protocol {
    type Peer = PeerId;

    fn peer(&mut self, address: Address) -> PeerId {
        self.peers.find(&mut self.port, address)
    }

    fn memory(&mut self, peer: PeerId) -> (&mut shm::Port, &mut shm::Connection) {
        self.port.memory(&mut self.peers[peer].connection)
    }

    #[inline]
    fn network(&mut self) -> &mut network::Port {
        self.port.network()
    }

    fn knock(&mut self, knock: shm::Knock) {
        self.port.mailbox().deliver(knock, self);
    }

    #[inline(always)]
    fn message(&mut self, peer: PeerId, envelope: Envelope, payload: &Bytes) -> Appetite {
        let Some(id) = self.posted.take_oldest(envelope) else {
            cold_path();
            return self.message_out_of_order(peer, envelope, payload);
        };
        self.matched(id, envelope, payload)
    }

    #[inline(never)]
    fn record(&mut self, peer: PeerId, header: &Header, payload: &Bytes) -> Appetite {
        match *header {
            Header::Eager { envelope, size } if size == payload.len() => {
                return self.message(peer, envelope, payload);
            }
            Header::Eager { envelope, size } => {
                self.invite_loans(peer);
                self.peers[peer].assembly = Some(match self.posted.take(envelope) {
                    Some(id) => {
                        self.requests[id].stage = Stage::Arriving;
                        Assembly::Matched { id, envelope, size, arrived: 0 }
                    }
                    None => Assembly::Unmatched { envelope, size, bytes: Vec::with_capacity(size) },
                });
                return self.assemble(peer, payload);
            }
            Header::Continuation => return self.assemble(peer, payload),
            Header::Offer(offer) => return self.offered(peer, offer, payload),
            Header::Loan(offer) => return self.lent(peer, &offer),
            Header::Invitation => self.invited(peer),
            Header::Pull { send, size } => self.pulled(peer, send.into(), size),
            Header::Data { send } => return self.receive_data(peer, send, payload),
            Header::Answer { send } => self.answered(peer, send.into()),
            Header::Throttle(throttled) => self.peers[peer].throttled = throttled,
            Header::Landed { send } => self.landed(peer, send),
            Header::Place { send, target, size } => self.place(peer, send.into(), target, size),
            Header::Placed { send, is_written } => self.placed(peer, send, is_written),
            Header::Relay { send, step } => self.relay(peer, send, step),
            Header::Voided { send } => self.complete(send.into(), Status::Cancelled),
        }
        Appetite::More
    }
}

impl Protocol {
    #[inline(always)]
    pub(super) fn start_receive(&mut self, id: RequestId, pattern: Pattern) {
        if self.unexpected.is_empty() {
            self.post(id, pattern);
        } else {
            aside(move || match self.take_unexpected(&pattern) {
                Some((envelope, arrival)) => self.receive_arrival(id, envelope, &arrival),
                None => self.post(id, pattern),
            });
        }
    }

    #[inline(always)]
    fn post(&mut self, id: RequestId, pattern: Pattern) {
        self.requests[id].stage = Stage::Posted(self.posted.push(pattern, id));
    }

    pub(super) fn probe(&mut self, pattern: &Pattern) -> Option<Status> {
        let place = self.find_unexpected(pattern, false)?;
        let (envelope, arrival) = self.unexpected.get(place);
        Some(arrival.status(*envelope))
    }

    /// Takes a message out of the matching, and out of its sender's power to cancel.
    pub(super) fn take_unexpected(&mut self, pattern: &Pattern) -> Option<(Envelope, Arrival)> {
        let place = self.find_unexpected(pattern, true)?;
        let (envelope, arrival) = self.unexpected.remove(place);
        let (peer, size) = (&mut self.peers[arrival.peer], arrival.payload.bytes().len());
        self.meters.leave_unexpected(size);
        if arrival.offer.is_none() && peer.budget.refund(&self.engine.pool, size) {
            self.port.throttle(&mut peer.connection, false);
        }
        Some((envelope, arrival))
    }

    pub(super) fn receive_arrival(&mut self, id: RequestId, envelope: Envelope, arrival: &Arrival) {
        if let Some(remark) = arrival.remark {
            self.compare(id, envelope, remark, arrival.size());
        }
        match &arrival.offer {
            None => self.receive_whole(id, envelope, arrival.payload.bytes()),
            Some(offer) => self.accept(id, arrival.peer, offer, arrival.payload.bytes()),
        }
    }

    /// With no receive left, further records are better off in the wire: there they hold their
    /// sender back, and may yet be copied only once.
    #[inline(always)]
    pub(super) fn appetite(&self) -> Appetite {
        if self.posted.is_empty() { Appetite::Enough } else { Appetite::More }
    }

    #[inline(never)]
    pub(super) fn message_out_of_order(
        &mut self,
        peer: PeerId,
        envelope: Envelope,
        payload: &Bytes,
    ) -> Appetite {
        match self.posted.take_indexed(envelope) {
            Some(id) => self.matched(id, envelope, payload),
            None => self.message_after_search(peer, envelope, payload),
        }
    }

    #[inline(never)]
    fn message_after_search(
        &mut self,
        peer: PeerId,
        envelope: Envelope,
        payload: &Bytes,
    ) -> Appetite {
        match self.posted.take(envelope) {
            Some(id) => self.matched(id, envelope, payload),
            None => self.keep_eager(peer, envelope, payload),
        }
    }

    #[inline(always)]
    pub(super) fn matched(
        &mut self,
        id: RequestId,
        envelope: Envelope,
        payload: &Bytes,
    ) -> Appetite {
        let (operation, size) = (&mut self.requests[id], payload.len());
        if operation.owner == Owner::Caller && operation.buffer.try_unpack_small(payload) {
            operation.end(Status::Message { envelope, size, received: size });
            self.news = true;
            operation.sign.show(Phase::Complete);
        } else {
            cold_path();
            self.receive_whole_aside(id, envelope, payload);
        }
        self.appetite()
    }

    #[inline(never)]
    fn receive_whole_aside(&mut self, id: RequestId, envelope: Envelope, payload: &Bytes) {
        self.receive_whole(id, envelope, payload);
    }

    #[inline(always)]
    fn receive_whole(&mut self, id: RequestId, envelope: Envelope, payload: &Bytes) {
        let received = store(&self.requests[id].buffer, 0, payload);
        self.complete(id, Status::Message { envelope, size: payload.len(), received });
    }

    fn assemble(&mut self, peer: PeerId, payload: &Bytes) -> Appetite {
        match self.peers[peer].assembly.as_mut().expect("a continuation follows a beginning") {
            &mut Assembly::Matched { id, envelope, size, ref mut arrived } => {
                let buffer = &self.requests[id].buffer;
                store(buffer, *arrived, payload);
                *arrived += payload.len();
                if *arrived < size {
                    return Appetite::More;
                }
                self.peers[peer].assembly = None;
                self.complete(
                    id,
                    Status::Message { envelope, size, received: size.min(buffer.size()) },
                );
                self.appetite()
            }
            Assembly::Unmatched { envelope, size, bytes } => {
                bytes.extend_from_slice(payload);
                if bytes.len() < *size {
                    return Appetite::More;
                }
                let (envelope, bytes) = (*envelope, std::mem::take(bytes));
                self.peers[peer].assembly = None;
                match self.posted.find(envelope) {
                    Some(_) => self.message(peer, envelope, &bytes),
                    None => self.keep_whole(peer, envelope, bytes),
                }
            }
        }
    }

    pub(super) fn keep_whole(
        &mut self,
        peer: PeerId,
        envelope: Envelope,
        bytes: Vec<MaybeUninit<u8>>,
    ) -> Appetite {
        self.keep(envelope, Arrival::new(peer, Stored::Long(bytes), None))
    }

    fn offered(&mut self, peer: PeerId, offer: Offer, payload: &Bytes) -> Appetite {
        let Some(place) = self.posted.find(offer.envelope) else {
            self.sweep();
            let arrival = Arrival::new(peer, Stored::new(payload), Some(Box::new(offer)));
            return self.keep(offer.envelope, arrival);
        };
        if !self.port.claim(&self.peers[peer].connection, offer.ticket) {
            self.port.void(&self.peers[peer].connection, offer.ticket);
            return Appetite::More;
        }
        let id = self.posted.remove(place);
        self.accept(id, peer, &offer, payload);
        self.appetite()
    }

    #[inline(never)]
    fn keep_eager(&mut self, peer: PeerId, envelope: Envelope, payload: &Bytes) -> Appetite {
        self.keep(envelope, Arrival::new(peer, Stored::new(payload), None))
    }

    pub(super) fn keep(&mut self, envelope: Envelope, arrival: Arrival) -> Appetite {
        if Remark::is_on(envelope) {
            return self.keep_remarked(envelope, arrival);
        }
        let (peer, size) = (&mut self.peers[arrival.peer], arrival.payload.bytes().len());
        if arrival.offer.is_none() && peer.budget.charge(&self.engine.pool, size) {
            self.port.throttle(&mut peer.connection, true);
            self.meters.throttles.add(1);
        }
        self.meters.enter_unexpected(size);
        self.unexpected.push(envelope, arrival);
        if !self.expected.is_empty() {
            self.take_runs(envelope.context());
        }
        self.news = true;
        Appetite::More
    }

    /// Passes over, and discards, offers that have been withdrawn.
    fn find_unexpected(&mut self, pattern: &Pattern, claim: bool) -> Option<Place> {
        loop {
            let place = self.unexpected.find(pattern)?;
            let Arrival { peer, offer: Some(offer), .. } = &self.unexpected.get(place).1 else {
                return Some(place);
            };
            let (port, from) = (&mut self.port, &self.peers[*peer].connection);
            if if claim {
                port.claim(from, offer.ticket)
            } else {
                !port.is_withdrawn(from, offer.ticket)
            } {
                return Some(place);
            }
            self.discard_withdrawn(place);
        }
    }

    /// Withdrawn offers that no receive comes across would otherwise pile up. Sweeping each time
    /// the queue doubles keeps the cost constant for each offer.
    pub(super) fn sweep(&mut self) {
        if self.unexpected.count() < self.sweep_at {
            return;
        }
        let mut is_withdrawn = |Arrival { peer, offer, .. }: &Arrival| {
            let from = &self.peers[*peer].connection;
            offer.as_ref().is_some_and(|offer| self.port.is_withdrawn(from, offer.ticket))
        };
        let withdrawn: Vec<Place> = (self.unexpected.iter())
            .filter(|(_, arrival)| is_withdrawn(arrival))
            .map(|(place, _)| place)
            .collect();
        withdrawn.into_iter().for_each(|place| self.discard_withdrawn(place));
        self.sweep_at = 2 * self.unexpected.count() + 16;
    }

    fn discard_withdrawn(&mut self, place: Place) {
        let (_, Arrival { peer, payload, offer, .. }) = self.unexpected.remove(place);
        self.meters.leave_unexpected(payload.bytes().len());
        if let Some(offer) = offer {
            self.port.void(&self.peers[peer].connection, offer.ticket);
        }
    }
}

/// Stores what has room of the bytes at `offset` of a message, and returns how many that is.
#[inline(always)]
fn store(buffer: &Buffer, offset: usize, payload: &Bytes) -> usize {
    let offset = offset.min(buffer.size());
    let length = payload.len().min(buffer.size() - offset);
    buffer.unpack(offset, &payload[..length]);
    length
}
