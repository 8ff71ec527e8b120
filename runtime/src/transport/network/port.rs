//! A channel's own side of the network.

use std::mem::{self, MaybeUninit};
use std::num::NonZeroUsize;

use super::exchange::{Arrival, Arrivals, Exchange};
use super::ledger::News;
use super::pace::Pace;
use super::record::Record;
use super::window::{WINDOW, Window};
use super::{Berth, Chore};
use crate::datatype::Buffer;
use crate::envelope::Envelope;
use crate::transport::fabric::{LinkId, Region};
use crate::transport::{
    Address, Appetite, Bytes, Cookie, FRAGMENT, Glance, Header, Payload, Recipient, Ticket,
};

pub struct Port {
    berth: &'static Berth,
    /// By link.
    windows: Vec<Window>,
    /// Empty, and swapped for the exchange's.
    spare: Option<Box<Arrivals>>,
    /// For data with gaps.
    packed: Vec<MaybeUninit<u8>>,
    pace: Pace,
    has_sent: bool,
    /// A link has run low on room since the last poll.
    awaits_credit: bool,
    flushes_owed: usize,
}

impl Port {
    /// # Safety
    /// The berth has no other port.
    pub unsafe fn new(berth: &'static Berth) -> Self {
        let (windows, spare, packed, pace) = Default::default();
        let (has_sent, awaits_credit, flushes_owed) = (false, false, 0);
        Self { berth, windows, spare, packed, pace, has_sent, awaits_credit, flushes_owed }
    }

    #[inline(always)]
    fn exchange<R>(&mut self, work: impl FnOnce(&mut Exchange) -> R) -> R {
        // SAFETY: this is the berth's only port, and it is borrowed.
        unsafe { self.berth.own(work) }
    }

    pub fn carries(&self, address: Address) -> bool {
        self.berth.network.carries(address.process())
    }

    /// Waits for nothing: what is sent before the link is ready is held.
    pub fn connect(&mut self, peer: Address) -> LinkId {
        let (link, is_new) = self.exchange(|exchange| exchange.link_to(peer));
        if is_new {
            self.berth.network.ask(Chore::Greet(self.berth, link));
        }
        self.windows.resize(self.windows.len().max(link.0 as usize + 1), Window::default());
        link
    }

    pub fn has_room(&self, link: LinkId, payload: usize) -> bool {
        self.windows[link.0 as usize].has_room(payload)
    }

    /// Sends a record that takes room.
    pub fn send(&mut self, link: LinkId, header: Header, payload: Payload) {
        let record = Record::taking_room(header);
        let mut packed = mem::take(&mut self.packed);
        let body = match payload.buffer.bytes() {
            Some(bytes) => &bytes[payload.offset..][..payload.length],
            None => {
                packed.resize(FRAGMENT, MaybeUninit::uninit());
                payload.pack(&mut packed);
                &packed[..payload.length]
            }
        };
        self.send_in_room(link, record, body);
        self.packed = packed;
    }

    /// Sends a message in one record, if there is room. The layers below are inlined, and so shrink
    /// to what this record needs: after a system call, code costs by the cache line.
    #[inline(always)]
    pub fn try_send_whole(&mut self, link: LinkId, envelope: Envelope, bytes: &Bytes) -> bool {
        let has_room = self.has_room(link, bytes.len());
        if has_room {
            self.send_in_room(link, Record::Eager { envelope, size: bytes.len() }, bytes);
        }
        has_room
    }

    #[inline(always)]
    fn send_in_room(&mut self, link: LinkId, record: Record, body: &Bytes) {
        self.exchange(
            #[inline(always)]
            |exchange| exchange.send(link, record, body),
        );
        let window = &mut self.windows[link.0 as usize];
        window.spend(body.len());
        self.awaits_credit |= window.awaits_credit();
        self.has_sent = true;
    }

    /// Sends a record that needs no room.
    fn tell(&mut self, link: LinkId, record: Record) {
        self.exchange(|exchange| exchange.send(link, record, &[]));
        self.has_sent = true;
    }

    pub fn throttle(&mut self, link: LinkId, throttled: bool) {
        self.tell(link, Record::Throttle(throttled));
    }

    pub fn issue_ticket(
        &mut self,
        link: LinkId,
        send: Cookie,
        size: usize,
        origin: Option<NonZeroUsize>,
    ) -> Ticket {
        self.exchange(|exchange| exchange.ledger(link).issue(send, size, origin))
    }

    /// The offer is then voided, or else it had been claimed and goes its way.
    pub fn withdraw(&mut self, link: LinkId, ticket: Ticket) {
        if self.exchange(|exchange| exchange.ledger(link).withdraw(ticket)) {
            self.tell(link, Record::Withdraw(ticket));
        }
    }

    pub fn claim(&mut self, link: LinkId, ticket: Ticket) -> bool {
        self.exchange(|exchange| exchange.ledger(link).claim(ticket))
    }

    pub fn is_withdrawn(&mut self, link: LinkId, ticket: Ticket) -> bool {
        self.exchange(|exchange| exchange.ledger(link).is_withdrawn(ticket))
    }

    pub fn pull(&mut self, link: LinkId, ticket: Ticket, size: usize) {
        self.tell(link, Record::Pull { ticket, size });
    }

    /// Returns whether the first `size` bytes will land in the buffer by themselves.
    pub fn expect(&mut self, link: LinkId, ticket: Ticket, buffer: &Buffer, size: usize) -> bool {
        // What fits one record gains nothing from being registered.
        let Some(start) = buffer.contiguous().filter(|_| size > FRAGMENT) else { return false };
        assert!(size <= buffer.size());
        self.has_sent = true;
        // SAFETY: a buffer stays valid until its receive completes, which is after the landing.
        self.exchange(|exchange| unsafe {
            exchange.expect(link, ticket, Region { start, length: size })
        })
    }

    pub fn answer(&mut self, link: LinkId, ticket: Ticket) {
        self.tell(link, Record::Answer(ticket));
    }

    /// Asks each peer to confirm that all that has been sent so far is in its process.
    pub fn flush(&mut self) {
        for number in 0..self.windows.len() {
            if self.windows[number].is_in_use() {
                self.tell(LinkId(number as u32), Record::Flush);
                self.flushes_owed += 1;
            }
        }
    }

    pub fn is_flushed(&self) -> bool {
        self.flushes_owed == 0
    }

    /// Whether a caller that only sends should poll, or it would find a drained link full.
    #[inline(always)]
    pub fn awaits_credit(&self) -> bool {
        self.awaits_credit
    }

    /// Whether a poll can be done without, because the service has the wire and has found nothing.
    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        self.berth.is_lent() && !self.berth.has_news()
    }

    /// Polls a port that is not quiet, if that is due, and returns whether anything happened.
    /// `rival` says whether shared memory has just been busy, with processors to spare.
    #[inline(never)]
    pub fn poll(recipient: &mut impl Recipient, rival: bool) -> bool {
        let port = recipient.network();
        if !port.is_due(rival) {
            return false;
        }
        let mut arrivals = port.spare.take().unwrap_or_default();
        let active = port.poll_wire(|exchange| {
            let active = exchange.poll();
            mem::swap(exchange.arrivals(), &mut arrivals);
            active || !arrivals.list.is_empty()
        });
        deliver(&arrivals, recipient);
        if arrivals.bodies.capacity() <= 2 * WINDOW {
            arrivals.list.clear();
            arrivals.bodies.clear();
            recipient.network().spare = Some(arrivals);
        }
        active
    }

    /// Like `poll`, but only shows `take` the first thing that comes, if that is a whole message.
    /// All else is left for a poll.
    #[inline(never)]
    pub fn take_whole(
        &mut self,
        rival: bool,
        take: &mut impl FnMut(Envelope, &Bytes) -> Option<Appetite>,
    ) -> Glance {
        if !self.is_due(rival) {
            return Glance::Nothing;
        }
        let (connected, mut taken, mut has_other) = (self.windows.len(), None, false);
        self.poll_wire(
            #[inline(always)]
            |exchange| {
                let active = exchange.poll_for(
                    #[inline(always)]
                    |link: LinkId, envelope, body: &Bytes| {
                        taken.is_none() && (link.0 as usize) < connected && {
                            taken = take(envelope, body).map(|it| (it, link, body.len()));
                            taken.is_some()
                        }
                    },
                );
                has_other = !exchange.arrivals().list.is_empty();
                // What is left counts as traffic, so that the next poll is due and finds it.
                active || has_other
            },
        );
        let Some((appetite, link, length)) = taken else {
            return if has_other { Glance::Other } else { Glance::Nothing };
        };
        self.consume(link, length);
        Glance::Taken(appetite)
    }

    /// Counts a pass.
    #[inline(always)]
    fn is_due(&mut self, rival: bool) -> bool {
        self.pace.is_due(rival) || self.has_sent || self.berth.has_news()
    }

    /// Like `poll`, it returns whether anything happened.
    #[inline(always)]
    fn poll_wire(&mut self, poll: impl FnOnce(&mut Exchange) -> bool) -> bool {
        let (berth, has_sent) = (self.berth, mem::take(&mut self.has_sent));
        self.awaits_credit = false;
        let active = self.exchange(
            #[inline(always)]
            |exchange| {
                let active = poll(exchange);
                berth.network.report(exchange.troubles());
                berth.note_poll(active || has_sent);
                active
            },
        );
        self.pace.note(active || has_sent);
        active
    }

    /// Counts a record that took room, and returns credit if that is due.
    #[inline(always)]
    fn consume(&mut self, link: LinkId, length: usize) {
        if let Some(credit) = self.windows[link.0 as usize].consume(length) {
            self.tell(link, Record::Credit(credit));
        }
    }
}

/// A wire cannot hold records back, so the recipient's appetite goes unheeded.
fn deliver(arrivals: &Arrivals, recipient: &mut impl Recipient) {
    let mut bodies = &arrivals.bodies[..];
    for &Arrival { link, peer, ref news, length } in &arrivals.list {
        let (peer, body) = (recipient.peer(peer), bodies.split_off(..length).expect("it was kept"));
        let port = recipient.network();
        match news {
            News::Record(header) => {
                if header.takes_room() {
                    port.consume(link, length);
                }
                match *header {
                    Header::Eager { envelope, size } if size == length => {
                        recipient.message(peer, envelope, body)
                    }
                    _ => recipient.record(peer, header, body),
                };
            }
            News::Credit(credit) => port.windows[link.0 as usize].regain(*credit),
            News::Flushed => port.flushes_owed = port.flushes_owed.saturating_sub(1),
        }
    }
}
