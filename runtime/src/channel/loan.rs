//! Messages that could go eagerly, but are lent, so that the receiver copies them only once.
//!
//! A loan is an offer that keeps the promises of an eager send. The receiver *borrows* it on sight,
//! and copies it even if no receive waits. Until then the sender may *recall* it, and send it
//! eagerly after all: it does so if the receiver is slow, and before anything else follows. A
//! receiver that cannot read a loan *declines* it, which leaves it to be recalled.

use std::time::{Duration, Instant};

use super::backlog::Message;
use super::peers::{Peer, PeerId};
use super::requests::{Owner, RequestId};
use super::send::EAGER_LIMIT;
use super::{Destination, Protocol, SendMode};
use crate::datatype::Buffer;
use crate::transport::shm::Recall;
use crate::transport::{Appetite, FRAGMENT, Header, Offer, Payload, Ticket};

/// Enough for a receiver to finish copying the message before.
const PATIENCE: Duration = Duration::from_micros(20);

/// They are copied even by a receiver that has throttled their sender, so they hold no more than a wire.
const MOST_LOANS: usize = 4;

/// Reading the clock takes longer than a pass.
const PASSES_PER_LOOK: u32 = 16;

/// Those to one peer that it may not have borrowed yet, oldest first. Nothing has followed them.
#[derive(Default)]
pub struct Loans {
    list: Vec<(Message, Ticket)>,
    /// Passes since the last answer, and the time of the first that read the clock.
    passes: u32,
    waiting_since: Option<Instant>,
}

impl Loans {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// A send has been answered, and its ticket is home.
    pub fn settle(&mut self, id: RequestId) {
        self.list.retain(|(message, _)| message.id != id);
        (self.passes, self.waiting_since) = (0, None);
    }

    fn are_overdue(&mut self) -> bool {
        self.passes += u32::from(!self.is_empty());
        !self.is_empty() && self.passes.is_multiple_of(PASSES_PER_LOOK) && {
            let now = Instant::now();
            now - *self.waiting_since.get_or_insert(now) >= PATIENCE
        }
    }
}

/// What a receiver does with one peer's loans.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Borrowing {
    Undecided,
    Invited,
    /// It declines every one, or a later loan could overtake one that is sent again.
    Refused,
}

/// Below these sizes, the hand-shake costs more than the copy that it saves.
#[inline(always)]
pub fn is_lendable(size: usize) -> bool {
    (FRAGMENT + 1..=EAGER_LIMIT).contains(&size)
}

impl Protocol {
    /// Whether a standard-mode send needs a request, although it could go at once.
    #[inline(always)]
    pub(super) fn would_lend(&mut self, to: Destination, buffer: &Buffer) -> bool {
        is_lendable(buffer.size()) && {
            let peer = self.peers.find(&mut self.port, to.address);
            self.would_lend_to(peer, buffer)
        }
    }

    fn would_lend_to(&self, peer: PeerId, buffer: &Buffer) -> bool {
        let Peer { lending, throttled, backlog, .. } = &self.peers[peer];
        lending.as_ref().is_some_and(|lending| lending.is_on(buffer.size()))
            && buffer.contiguous().is_some()
            && !throttled
            && backlog.messages.is_empty()
            && backlog.loans.list.len() < MOST_LOANS
    }

    pub(super) fn try_lend(&mut self, peer: PeerId, message: Message) -> bool {
        let buffer = self.requests[message.id].buffer;
        // The runs of a partitioned send are counted on the premise that no send completes another.
        let may_lend = !matches!(self.requests[message.id].owner, Owner::Partitioned(_))
            && message.mode == SendMode::Standard
            && is_lendable(buffer.size())
            && self.would_lend_to(peer, &buffer)
            && self.port.has_room(&mut self.peers[peer].connection, 0);
        if may_lend {
            let offer = self.make_offer(peer, message.id, message.envelope, &buffer);
            self.port.shared_claim(offer.ticket).lend();
            let nothing = Payload::fragment(&buffer, 0, 0);
            self.port.send(&mut self.peers[peer].connection, Header::Loan(offer), nothing);
            self.stall(peer).loans.list.push((message, offer.ticket));
            self.meters.loans.add(1);
        }
        may_lend
    }

    /// Counts a standard-mode message, however it goes.
    #[inline(always)]
    pub(super) fn count_lendable(&mut self, peer: PeerId, size: usize) {
        if is_lendable(size) {
            self.peers[peer].lending.get_or_insert_default().count(size, Instant::now);
        }
    }

    /// Nothing rings when a loan falls due.
    pub(super) fn has_loans(&self) -> bool {
        self.stalled.iter().any(|&peer| !self.peers[peer].backlog.loans.is_empty())
    }

    pub(super) fn recall_if_overdue(&mut self, peer: PeerId) -> bool {
        let are_overdue = self.peers[peer].backlog.loans.are_overdue();
        if are_overdue {
            self.recall_loans(peer);
        }
        are_overdue
    }

    /// Afterwards each of the peer's loans is an ordinary offer, or an ordinary eager message.
    #[inline(always)]
    pub(super) fn recall_loans(&mut self, peer: PeerId) {
        if !self.peers[peer].backlog.loans.is_empty() {
            self.recall_some(peer);
        }
    }

    /// From the newest on, so that none that is borrowed overtakes one that is sent again.
    #[inline(never)]
    fn recall_some(&mut self, peer: PeerId) {
        let Peer { backlog, connection, lending, .. } = &mut self.peers[peer];
        let Loans { list, .. } = std::mem::take(&mut backlog.loans);
        let (port, connection) = self.port.memory(connection);
        let borrowed = list.iter().rposition(|&(_, ticket)| {
            let recall = port.recall(connection, ticket);
            if recall == Recall::Declined {
                *lending = None;
            }
            recall == Recall::TooLate
        });
        for &(message, _) in &list[borrowed.map_or(0, |last| last + 1)..] {
            self.meters.recalls.add(1);
            self.send_in_turn(peer, message);
        }
    }

    /// For the receiver of an eager message in several fragments.
    pub(super) fn invite_loans(&mut self, peer: PeerId) {
        let Peer { connection, borrowing, .. } = &mut self.peers[peer];
        let (node, sender) = (self.port.node(), connection.address());
        if *borrowing == Borrowing::Undecided
            && self.engine.lending.unwrap_or(!self.engine.is_crowded())
        {
            let can_read = !connection.is_networked()
                && (node.is_local(sender) || node.reachable(sender).is_some());
            *borrowing = if can_read { Borrowing::Invited } else { Borrowing::Refused };
            if can_read {
                self.port.notify(connection, Header::Invitation);
            }
        }
    }

    pub(super) fn invited(&mut self, peer: PeerId) {
        if self.engine.lending != Some(false) {
            let lending = self.peers[peer].lending.get_or_insert_default();
            (lending.is_invited, lending.is_forced) = (true, self.engine.lending.is_some());
        }
    }

    pub(super) fn lent(&mut self, peer: PeerId, offer: &Offer) -> Appetite {
        let (claim, place) =
            (self.port.shared_claim(offer.ticket), self.posted.find(offer.envelope));
        let Peer { connection, borrowing, .. } = &mut self.peers[peer];
        let (node, sender) = (self.port.node(), connection.address());
        // What the kernel cannot read would have to wait for a receive, so it is read first.
        let mut copy = Vec::new();
        if place.is_none() && !node.can_load(sender, offer) && *borrowing == Borrowing::Invited {
            copy = Box::new_uninit_slice(offer.size).into_vec();
            if !node.read(sender, offer, 0, &mut copy) && !claim.is_withdrawn() {
                *borrowing = Borrowing::Refused;
            }
        }
        if *borrowing == Borrowing::Refused && claim.decline() {
            // Its sender may have gone to sleep since, or never have looked.
            node.doorbell(sender).ring();
            return Appetite::More;
        }
        if !claim.borrow() {
            self.port.void(connection, offer.ticket);
            return Appetite::More;
        }
        if let Some(place) = place {
            let id = self.posted.remove(place);
            self.accept(id, peer, offer, &[]);
            return self.appetite();
        }
        if copy.is_empty() {
            copy = node.offered(sender, offer).expect("it can be loaded").to_vec();
        }
        self.port.answer(connection, offer);
        self.keep_whole(peer, offer.envelope, copy)
    }
}
