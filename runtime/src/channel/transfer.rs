//! Getting the data of an offered message.
//!
//! The receiver [chooses](super::method) to read the data itself, to [split](super::split) the
//! copy, to have the sender write it, or to ask for records. If a sender of records falls silent, the
//! receiver fetches from the far end until the two parts meet. Both parts are the same bytes of a
//! buffer that stays put until the answer, so the sides share no state and may overlap.
//!
//! Across the network nothing can be fetched, but contiguous data lands in the buffer by itself.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::loan::{Borrowing, is_lendable};
use super::method::{Chooser, Kind, Method};
use super::peers::{Peer, PeerId};
use super::relay::Source;
use super::requests::{RequestId, Stage, Status};
use super::{Activity, Protocol};
use crate::datatype::WriteBehind;
use crate::prefetch::LINE;
use crate::transport::{Appetite, Bytes, Carriage, Cookie, FRAGMENT, Header, Offer};

/// How long a sender may be silent. One that is polling needs less, even for a turn at receiving.
const PATIENCE: Duration = Duration::from_micros(50);

/// The first fetch. Later ones double, so that a sender that was only interrupted loses little.
const FIRST_FETCH: usize = 256 << 10;

/// The same while we are sending, and so may have left its data waiting.
const PATIENCE_WHILE_SENDING: Duration = Duration::from_millis(1);

/// How much of an operand is read at a time: enough to repay a system call, and still in the cache.
const STAGE: usize = 128 << 10;

const _: () = assert!(STAGE.is_multiple_of(FRAGMENT), "no record is partly reduced already");

pub struct Transfer {
    pub receive: RequestId,
    pub offer: Offer,
    /// The bytes that have room.
    pub size: usize,
    pub missing: Range<usize>,
    pub fetchable: bool,
    /// For a device buffer, once data has come in records.
    staging: Option<Box<WriteBehind>>,
}

/// The transfers from one peer, in the order in which it will send their data.
#[derive(Default)]
pub struct Transfers {
    queue: VecDeque<Transfer>,
    /// Those that come in bulk instead, or that the sender is writing, in any order.
    landing: FxHashMap<Cookie, Transfer>,
    /// Those that the sender was asked to write whole, oldest first. One that lands out of turn stays.
    unwritten: VecDeque<Cookie>,
    /// To be copied in the next pass, so that a call that starts a receive stays short. Those to be
    /// split have their target.
    copies: VecDeque<(Transfer, Option<NonZeroUsize>)>,
    /// Data has come since the last look.
    has_moved: bool,
    /// While it may have a fetchable transfer.
    is_watched: bool,
    silent_since: Option<Instant>,
    chooser: Option<Box<Chooser>>,
}

impl Transfers {
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.landing.is_empty() && self.copies.is_empty()
    }

    pub fn renew_patience(&mut self) {
        self.silent_since = None;
    }

    fn note_rescue(&mut self) {
        self.chooser.iter_mut().for_each(|chooser| chooser.note_rescue());
    }

    pub fn await_landing(&mut self, transfer: Transfer) {
        self.landing.insert(transfer.offer.send, transfer);
    }

    pub fn take_landed(&mut self, send: Cookie) -> Transfer {
        self.has_moved |= self.unwritten.pop_front_if(|it| *it == send).is_some();
        self.landing.remove(&send).expect("only what is expected lands")
    }
}

impl Protocol {
    /// Starts the receive of a claimed offer.
    pub(super) fn accept(
        &mut self,
        receive: RequestId,
        peer: PeerId,
        offer: &Offer,
        payload: &Bytes,
    ) {
        let (operation, (payload, source)) =
            (&mut self.requests[receive], Source::split(offer.size, payload));
        let (node, sender) = (self.port.node(), self.peers[peer].connection.address());
        let size = offer.size.min(operation.buffer.size());
        operation.stage = Stage::Arriving;
        let transfer = Transfer {
            receive,
            offer: *offer,
            size,
            missing: 0..size,
            fetchable: node.can_fetch(sender, offer),
            staging: None,
        };
        if payload.len() >= size {
            operation.buffer.unpack(0, &payload[..size]);
            return self.conclude(peer, transfer);
        }
        if node.is_local(sender) && node.fetch(sender, offer, &operation.buffer, 0..size) {
            return self.conclude(peer, transfer);
        }
        if let Some(source) = source {
            return self.accept_from(peer, transfer, source);
        }
        let target = self.split_target(&transfer);
        let target = match self.choose_method(peer, &transfer, target) {
            Method::Records => return self.pull(peer, transfer),
            Method::Split => target,
            Method::Fetch => None,
            Method::Write => {
                return self.have_written(peer, transfer, target.expect("it was chosen for that"));
            }
        };
        // A loan is answered in this call, since the receiver may never make another.
        if is_lendable(offer.size) {
            return self.copy(peer, transfer, target);
        }
        self.peers[peer].transfers.copies.push_back((transfer, target));
        self.watch(peer);
    }

    fn choose_method(
        &mut self,
        peer: PeerId,
        &Transfer { ref offer, size, fetchable, .. }: &Transfer,
        target: Option<NonZeroUsize>,
    ) -> Method {
        let Peer { connection, transfers, .. } = &mut self.peers[peer];
        let (node, is_long) = (self.port.node(), size >= FRAGMENT);
        let may_be_loan = fetchable && is_lendable(offer.size);
        // A sender that has an offer of ours to receive has no time to share a copy with us.
        let split_target = target.filter(|_| !connection.has_open_offers());
        let kind = match (node.offered(connection.address(), offer), split_target) {
            (Some(_), Some(it)) if is_long && node.is_in_heap(it.get(), size) => Kind::Direct,
            (Some(_), _) => return Method::Fetch,
            (None, Some(_)) if may_be_loan && is_long => Kind::Direct,
            (None, _) if may_be_loan => return Method::Fetch,
            (None, _) if !(is_long && fetchable) => return Method::Records,
            (None, Some(_)) => Kind::Plain,
            (None, None) if target.is_some() => Kind::Exchanged,
            (None, None) => Kind::Consumed,
        };
        transfers.chooser.get_or_insert_default().choose(kind, size)
    }

    /// Has the sender put the data into the wire.
    pub(super) fn pull(&mut self, peer: PeerId, transfer: Transfer) {
        let (state, buffer) = (&mut self.peers[peer], &self.requests[transfer.receive].buffer);
        let (offer, size) = (transfer.offer, transfer.missing.end);
        if self.port.pull(&mut state.connection, &offer, buffer, size) == Carriage::Bulk {
            return state.transfers.await_landing(transfer);
        }
        let is_fetchable = transfer.fetchable;
        state.transfers.queue.push_back(transfer);
        if is_fetchable {
            self.watch(peer);
        }
    }

    fn have_written(&mut self, peer: PeerId, transfer: Transfer, target: NonZeroUsize) {
        let Peer { connection, transfers, .. } = &mut self.peers[peer];
        let (send, size) = (transfer.offer.send, transfer.size);
        self.port.notify(connection, Header::Place { send, target, size });
        transfers.unwritten.push_back(send);
        transfers.renew_patience();
        transfers.await_landing(transfer);
        self.watch(peer);
    }

    /// For what a silent sender was asked to write. If it has begun, it will say when it is done.
    fn fetch_unwritten(&mut self, peer: PeerId, send: Cookie) {
        let transfers = &mut self.peers[peer].transfers;
        let ticket = transfers.landing.get(&send).map(|transfer| transfer.offer.ticket);
        if ticket.is_some_and(|ticket| self.port.shared_claim(ticket).take_front()) {
            transfers.note_rescue();
            let transfer = transfers.take_landed(send);
            self.finish_split(peer, transfer, false);
        }
    }

    fn watch(&mut self, peer: PeerId) {
        if !std::mem::replace(&mut self.peers[peer].transfers.is_watched, true) {
            self.watched.push(peer);
            self.news = true;
        }
    }

    pub(super) fn receive_data(&mut self, peer: PeerId, send: Cookie, payload: &Bytes) -> Appetite {
        let transfers = &mut self.peers[peer].transfers;
        transfers.has_moved = true;
        // Data for a transfer that we finished alone comes before any offer that reuses its cookie.
        let Some(transfer) = transfers.queue.front_mut().filter(|it| it.offer.send == send) else {
            return Appetite::More;
        };
        let (receive, offset) = (transfer.receive, transfer.missing.start);
        let buffer = self.requests[receive].buffer;
        transfer.missing.start += payload.len();
        if buffer.is_on_device() {
            let start = || WriteBehind::new(buffer.part(0, transfer.size)).into();
            transfer.staging.get_or_insert_with(start).write(payload);
        } else if !self.reduce_early(receive, offset, payload) {
            buffer.unpack(offset, payload);
        }
        let queue = &mut self.peers[peer].transfers.queue;
        if let Some(transfer) = queue.pop_front_if(|it| it.missing.is_empty()) {
            self.conclude(peer, transfer);
        }
        Appetite::More
    }

    pub(super) fn landed(&mut self, peer: PeerId, send: Cookie) {
        let transfer = self.peers[peer].transfers.take_landed(send);
        self.received(transfer);
    }

    /// Does the copies, and fetches from the peers that have fallen silent. Nothing rings when one does.
    #[inline(never)]
    pub(super) fn watch_transfers(&mut self, has_sent: bool) -> Activity {
        let (mut watched, mut activity) = (std::mem::take(&mut self.watched), Activity::Polling);
        let patience = if has_sent { PATIENCE_WHILE_SENDING } else { PATIENCE };
        watched.retain(|&peer| {
            while let Some((transfer, target)) = self.peers[peer].transfers.copies.pop_front() {
                self.copy(peer, transfer, target);
                activity = Activity::Busy;
            }
            let transfers = &mut self.peers[peer].transfers;
            let has_moved = std::mem::take(&mut transfers.has_moved);
            let since = transfers.silent_since.take().filter(|_| !has_moved);
            let first = transfers.queue.iter().position(|transfer| transfer.fetchable);
            if first.is_none() && transfers.unwritten.is_empty() {
                transfers.is_watched = false;
                return false;
            }
            let now = Instant::now();
            if now - *transfers.silent_since.insert(since.unwrap_or(now)) >= patience {
                if let Some(send) = transfers.unwritten.pop_back() {
                    self.fetch_unwritten(peer, send);
                } else if let Some(first) = first {
                    self.fetch_end(peer, first);
                }
                activity = Activity::Busy;
            }
            true
        });
        self.watched = watched;
        activity
    }

    fn copy(&mut self, peer: PeerId, transfer: Transfer, target: Option<NonZeroUsize>) {
        match target {
            Some(target) => self.split(peer, transfer, target),
            None => self.fetch_whole(peer, transfer),
        }
    }

    fn fetch_whole(&mut self, peer: PeerId, mut transfer: Transfer) {
        if self.feeds_reduction(transfer.receive) {
            self.fetch_operand(peer, &mut transfer);
        }
        if !transfer.missing.is_empty() {
            let from = transfer.missing.start;
            self.fetch_back(peer, &mut transfer, from);
        }
        if transfer.missing.is_empty() {
            return self.conclude(peer, transfer);
        }
        // Records start at the beginning.
        transfer.missing.start = 0;
        self.pull(peer, transfer);
    }

    /// Gives a reduction as much of the data as it will take, each piece while it is in the cache.
    fn fetch_operand(&mut self, peer: PeerId, transfer: &mut Transfer) {
        let (node, sender) = (self.port.node(), self.peers[peer].connection.address());
        let Transfer { receive, ref offer, ref mut missing, .. } = *transfer;
        if let Some(bytes) = node.offered(sender, offer) {
            if self.reduce_early(receive, 0, &bytes[..missing.end]) {
                missing.start = missing.end;
            }
            return;
        }
        // The kernel fills whole lines of the result without reading them, which a reduction cannot.
        let is_staged = !self.arrives_in_result(receive);
        let length = if is_staged { missing.len().min(STAGE) + LINE } else { 0 };
        let mut room = Box::<[u8]>::new_uninit_slice(length);
        // Copies and reductions are quickest between like places in cache lines.
        let origin = offer.origin.map_or(0, NonZeroUsize::get);
        let shift = origin.wrapping_sub(room.as_ptr().addr()) % LINE;
        while missing.start < missing.end {
            let part = missing.start..missing.end.min(missing.start + STAGE);
            let is_reduced = if is_staged {
                let piece = &mut room[shift..][..part.len()];
                node.read(sender, offer, part.start, piece)
                    && self.reduce_early(receive, part.start, piece)
            } else {
                node.fetch(sender, offer, &self.requests[receive].buffer, part.clone())
                    && self.reduce_stored(receive, part.clone())
            };
            if !is_reduced {
                return;
            }
            missing.start = part.end;
            self.meters.single_copy_reads.add(1);
            self.meters.single_copy_bytes.add(part.len());
        }
    }

    fn fetch_end(&mut self, peer: PeerId, place: usize) {
        self.peers[peer].transfers.note_rescue();
        let mut transfer = self.peers[peer].transfers.queue.remove(place).expect("it was found");
        let Range { start, end } = transfer.missing;
        let from = end.saturating_sub(FIRST_FETCH.max(transfer.size - end)).max(start);
        self.fetch_back(peer, &mut transfer, from);
        if transfer.missing.is_empty() {
            self.conclude(peer, transfer);
        } else {
            self.peers[peer].transfers.queue.insert(place, transfer);
        }
    }

    /// Reads what is missing beyond `from`. If that fails, the transfer is no longer fetchable.
    pub(super) fn fetch_back(&mut self, peer: PeerId, transfer: &mut Transfer, from: usize) {
        let (sender, part) = (self.peers[peer].connection.address(), from..transfer.missing.end);
        let buffer = &self.requests[transfer.receive].buffer;
        transfer.fetchable = self.port.node().fetch(sender, &transfer.offer, buffer, part.clone());
        if transfer.fetchable {
            transfer.missing.end = from;
            self.meters.single_copy_reads.add(1);
            self.meters.single_copy_bytes.add(part.len());
        } else {
            self.peers[peer].borrowing = Borrowing::Refused;
        }
    }

    pub(super) fn conclude(&mut self, peer: PeerId, transfer: Transfer) {
        let Peer { connection, transfers, .. } = &mut self.peers[peer];
        self.port.answer(connection, &transfer.offer);
        if transfers.is_empty() {
            transfers.chooser.iter_mut().for_each(|chooser| chooser.end_bout());
        }
        self.received(transfer);
    }

    fn received(&mut self, Transfer { receive, offer, size, staging, .. }: Transfer) {
        // The device has the last chunk only after this.
        drop(staging);
        self.complete(
            receive,
            Status::Message { envelope: offer.envelope, size: offer.size, received: size },
        );
    }
}
