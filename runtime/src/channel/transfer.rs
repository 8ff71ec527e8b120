//! Getting the data of an offered message.
//!
//! Unless it [splits](super::split) the copy, the receiver asks for the data in records. If those
//! come slower than a single copy would, it fetches from the far end by itself until the two parts
//! meet. Both parts are the same bytes of a buffer that stays put until the answer, so the sides
//! share no state and may overlap.
//!
//! Across the network nothing can be fetched, but contiguous data lands in the buffer by itself.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::method::{Chooser, Method};
use super::peers::{Peer, PeerId};
use super::relay::Source;
use super::requests::{RequestId, Stage, Status};
use super::{Activity, Protocol};
use crate::datatype::WriteBehind;
use crate::transport::{Appetite, BURST, Bytes, Carriage, Cookie, Offer};

/// How far a sender may fall behind a single copy. A sender that is polling needs much less.
const PATIENCE: Duration = Duration::from_micros(20);

/// About what a single copy moves.
const BYTES_PER_NANOSECOND: usize = 8;

/// The first fetch. Later ones double, so that a sender that was only interrupted loses little.
const FIRST_FETCH: usize = 256 << 10;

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
    /// To be split in the next pass, so that a call that starts a receive stays short.
    splits: VecDeque<(Transfer, NonZeroUsize)>,
    /// Bytes that have come since the deadline was last moved.
    delivered: usize,
    /// Set while the peer is watched, which is while it may have a fetchable transfer.
    deadline: Option<Instant>,
    chooser: Option<Box<Chooser>>,
}

impl Transfers {
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.landing.is_empty() && self.splits.is_empty()
    }

    pub fn await_landing(&mut self, transfer: Transfer) {
        self.landing.insert(transfer.offer.send, transfer);
    }

    pub fn take_landed(&mut self, send: Cookie) -> Transfer {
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
            self.accept_from(peer, transfer, source);
        } else if size > BURST
            && let Some(target) = self.split_target(&transfer)
            && self.peers[peer].transfers.chooser.get_or_insert_default().choose(size)
                == Method::Split
        {
            self.peers[peer].transfers.splits.push_back((transfer, target));
            self.watch(peer);
        } else {
            self.pull(peer, transfer);
        }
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

    fn watch(&mut self, peer: PeerId) {
        let deadline = &mut self.peers[peer].transfers.deadline;
        if deadline.is_none() {
            *deadline = Some(Instant::now() + PATIENCE);
            self.watched.push(peer);
            self.news = true;
        }
    }

    pub(super) fn receive_data(&mut self, peer: PeerId, send: Cookie, payload: &Bytes) -> Appetite {
        let transfers = &mut self.peers[peer].transfers;
        transfers.delivered += payload.len();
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

    /// Does the splits, and fetches from the peers that have fallen behind. Nothing rings when one does.
    #[inline(never)]
    pub(super) fn watch_transfers(&mut self) -> Activity {
        let (mut watched, mut activity) = (std::mem::take(&mut self.watched), Activity::Polling);
        let now = Instant::now();
        watched.retain(|&peer| {
            while let Some((transfer, target)) = self.peers[peer].transfers.splits.pop_front() {
                self.split(peer, transfer, target);
                activity = Activity::Busy;
            }
            let transfers = &mut self.peers[peer].transfers;
            let (delivered, deadline) =
                (std::mem::take(&mut transfers.delivered), transfers.deadline.take());
            let earned = Duration::from_nanos((delivered / BYTES_PER_NANOSECOND) as u64);
            let deadline = (deadline.unwrap_or(now) + earned).min(now + PATIENCE);
            let Some(first) = transfers.queue.iter().position(|transfer| transfer.fetchable) else {
                return false;
            };
            if now < deadline {
                transfers.deadline = Some(deadline);
            } else {
                self.fetch_end(peer, first);
                // The fetch's own time is not held against the sender.
                self.peers[peer].transfers.deadline = Some(Instant::now());
                activity = Activity::Busy;
            }
            true
        });
        self.watched = watched;
        activity
    }

    fn fetch_end(&mut self, peer: PeerId, place: usize) {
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
