//! A channel's wire and links. Whoever polls it answers what can be answered without matching, and
//! keeps the rest for the channel. So a transfer or a cancel goes on while its peer computes.

use std::mem::MaybeUninit;
use std::num::NonZeroU32;
use std::ptr;

use rustc_hash::FxHashMap;

use super::batch::{BATCH, Batcher, split_packet};
use super::card::Secret;
use super::ledger::{Ledger, News, Reaction, cookie};
use super::link::Link;
use super::record::{Packet, Record};
use super::sequence::Turn;
use super::signal::Greeting;
use crate::branch::aside;
use crate::envelope::Envelope;
use crate::error::Result;
use crate::transport::fabric::{Event, Fabric, LinkId, Region, Token, TransferId, Wire};
use crate::transport::{Address, Bytes, FRAGMENT, Header, Ticket};

pub struct Exchange {
    address: Address,
    /// Made for the first link, and dropped by finalization.
    batcher: Option<Batcher>,
    /// How many of the links the wire has opened.
    opened: usize,
    by_peer: FxHashMap<Address, LinkId>,
    intake: Intake,
}

/// The part of an exchange that a wire's events go to.
struct Intake {
    secret: Secret,
    links: Vec<Link>,
    /// Boxed, so that the channel takes them by swapping a pointer.
    arrivals: Box<Arrivals>,
    /// What needs the wire, and so must wait until its poll returns.
    replies: Vec<(LinkId, Reply)>,
    troubles: Vec<Trouble>,
}

enum Reply {
    Release,
    Record(Record),
    Push(Ticket, Token, Region),
}

/// What has come for the channel, in order.
#[derive(Default)]
pub struct Arrivals {
    pub list: Vec<Arrival>,
    /// The bodies, one after another.
    pub bodies: Vec<MaybeUninit<u8>>,
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub link: LinkId,
    pub peer: Address,
    pub news: News,
    pub length: usize,
}

/// Returns whether it has taken the message, which then is no arrival.
pub trait Waiter: FnMut(LinkId, Envelope, &Bytes) -> bool {}

impl<T: FnMut(LinkId, Envelope, &Bytes) -> bool> Waiter for T {}

#[derive(Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Something came that is not from this job, and was dropped.
    Stray,
    /// The job cannot go on, since a message may be lost.
    Lost { process: u32, cause: String },
}

impl Exchange {
    pub fn new(address: Address, secret: Secret) -> Self {
        let (links, arrivals, replies, troubles) = Default::default();
        let intake = Intake { secret, links, arrivals, replies, troubles };
        Self { address, batcher: None, opened: 0, by_peer: FxHashMap::default(), intake }
    }

    /// Also returns whether the link is new.
    pub fn link_to(&mut self, peer: Address) -> (LinkId, bool) {
        let next = LinkId(self.intake.links.len() as u32);
        let link = *self.by_peer.entry(peer).or_insert(next);
        if link == next {
            self.intake.links.push(Link::new(link, peer));
        }
        (link, link == next)
    }

    /// `None` once the link needs no more greetings.
    pub fn greet(&mut self, fabric: &dyn Fabric, link: LinkId) -> Result<Option<Greeting>> {
        let address = self.address;
        let (link, _) = self.open(fabric, link)?;
        Ok((!link.is_ready()).then(|| link.greeting(address)))
    }

    /// Returns the link that was greeted, and the answer that is due.
    pub fn hear(
        &mut self,
        fabric: &dyn Fabric,
        secret: Secret,
        greeting: &Greeting,
    ) -> Result<(LinkId, Option<Greeting>)> {
        let (address, (id, _)) = (self.address, self.link_to(greeting.from));
        let (link, batcher) = self.open(fabric, id)?;
        link.hear(batcher, secret, greeting)?;
        Ok((id, (!greeting.ready).then(|| link.greeting(address))))
    }

    fn open(&mut self, fabric: &dyn Fabric, link: LinkId) -> Result<(&mut Link, &mut Batcher)> {
        let batcher = match &mut self.batcher {
            Some(batcher) => batcher,
            none => none.insert(Batcher::new(fabric.wire()?)),
        };
        while self.opened <= link.0 as usize {
            self.intake.links[self.opened].open(&mut *batcher.wire)?;
            self.opened += 1;
        }
        Ok((&mut self.intake.links[link.0 as usize], batcher))
    }

    pub fn wire(&mut self) -> Option<&mut (dyn Wire + 'static)> {
        self.batcher.as_mut().map(|batcher| &mut *batcher.wire)
    }

    /// Whether packets wait for the next poll.
    pub fn is_holding(&self) -> bool {
        self.batcher.as_ref().is_some_and(Batcher::is_holding)
    }

    pub fn close(&mut self) {
        self.batcher = None;
    }

    pub fn ledger(&mut self, link: LinkId) -> &mut Ledger {
        &mut self.intake.links[link.0 as usize].ledger
    }

    #[inline(always)]
    pub fn send(&mut self, link: LinkId, record: Record, body: &Bytes) {
        self.intake.links[link.0 as usize].send(self.batcher.as_mut(), record, body);
    }

    /// Asks for a claimed offer's data in bulk, unless either side's memory is unsuitable.
    ///
    /// # Safety
    /// The region is the wire's to write until the news that it has landed.
    pub unsafe fn expect(&mut self, link: LinkId, ticket: Ticket, into: Region) -> bool {
        let wire = self.ledger(link).can_be_pushed(ticket).then(|| self.wire()).flatten();
        // SAFETY: the caller's.
        let token =
            wire.and_then(|wire| unsafe { wire.expect(link, transfer(link, ticket), into) });
        let Some(token) = token else { return false };
        self.send(link, Record::Push { ticket, size: into.length }, &token.map(MaybeUninit::new));
        true
    }

    /// Returns whether anything happened. Nothing is held afterwards.
    #[inline(always)]
    pub fn poll(&mut self) -> bool {
        self.poll_for(nobody)
    }

    /// Like `poll`, but a whole message with no arrival ahead of it may be shown to `waiter` first.
    #[inline(always)]
    pub fn poll_for(&mut self, mut waiter: impl Waiter) -> bool {
        let Self { batcher: Some(batcher), intake, .. } = self else { return false };
        batcher.flush();
        let active = batcher.wire.poll(&mut |event| intake.take(event, &mut waiter));
        if !intake.replies.is_empty() {
            intake.reply(batcher);
        }
        active
    }

    pub fn arrivals(&mut self) -> &mut Box<Arrivals> {
        &mut self.intake.arrivals
    }

    pub fn troubles(&mut self) -> &mut Vec<Trouble> {
        &mut self.intake.troubles
    }
}

impl Intake {
    #[inline(never)]
    fn reply(&mut self, batcher: &mut Batcher) {
        for (id, reply) in self.replies.drain(..) {
            let link = &mut self.links[id.0 as usize];
            match reply {
                Reply::Release => link.release(batcher),
                Reply::Record(record) => link.send(Some(batcher), record, &[]),
                // SAFETY: the ledger holds the region of a send that is incomplete until pushed.
                Reply::Push(ticket, token, from) => unsafe {
                    batcher.wire.push(id, transfer(id, ticket), &token, from);
                },
            }
        }
        batcher.flush();
    }

    #[inline(always)]
    fn take(&mut self, event: Event, waiter: &mut impl Waiter) {
        // The commonest packet gets a copy of the code in which the other kinds have folded away.
        if let Event::Packet { head, body } = event
            && let Some(packet) = Packet::decode_eager(head)
        {
            return self.take_packet(Some(packet), body, waiter);
        }
        self.take_other(event);
    }

    #[inline(never)]
    fn take_other(&mut self, event: Event) {
        match event {
            Event::Packet { head, mut body } if head == BATCH => {
                while !body.is_empty() {
                    let Some((head, body)) = split_packet(&mut body) else {
                        return self.troubles.push(Trouble::Stray);
                    };
                    self.take_packet(Packet::decode(head), body, &mut nobody);
                }
            }
            Event::Packet { head, body } => {
                self.take_packet(Packet::decode(head), body, &mut nobody)
            }
            Event::Landed(transfer) => {
                let (link, ticket) = parts(transfer);
                self.links[link.0 as usize].ledger.settle(ticket);
                self.tell(link, News::Record(Header::Landed { send: cookie(ticket) }), &[]);
            }
            Event::Pushed(transfer) => {
                let (link, ticket) = parts(transfer);
                if let Some(send) = self.links[link.0 as usize].ledger.pushed(ticket) {
                    self.tell(link, News::Record(Header::Answer { send }), &[]);
                }
            }
            Event::Broken { link, cause } => self.lose(link, cause.into()),
        }
    }

    #[inline(always)]
    fn take_packet(&mut self, packet: Option<Packet>, body: &Bytes, waiter: &mut impl Waiter) {
        let packet = packet.filter(|packet| {
            let link = self.links.get(packet.link.0 as usize);
            packet.secret == self.secret
                && link.is_some_and(Link::is_connected)
                && body.len() <= FRAGMENT
        });
        let Some(Packet { link: id, sequence, record, .. }) = packet else {
            return self.troubles.push(Trouble::Stray);
        };
        let link = &mut self.links[id.0 as usize];
        if let Record::Eager { envelope, size } = record
            && link.is_ready()
            && link.sequence.pass(sequence)
        {
            let reaction = link.ledger.admit(Record::Eager { envelope, size }, body.len());
            let is_due = reaction.is_some() && size == body.len() && self.arrivals.list.is_empty();
            if !(is_due && waiter(id, envelope, body)) {
                self.react(id, Record::Eager { envelope, size }, reaction, body);
            }
            return;
        }
        aside(move || self.take_in_turn(id, sequence, record, body));
    }

    fn take_in_turn(&mut self, id: LinkId, sequence: u32, record: Record, body: &Bytes) {
        let link = &mut self.links[id.0 as usize];
        // It may overtake the greeting that says so, but shows that the peer has connected.
        if !link.is_ready() {
            self.replies.push((id, Reply::Release));
        }
        match link.sequence.turn(sequence, record, body) {
            Turn::Now => self.admit(id, record, body),
            Turn::Later => {}
            Turn::Never => self.lose(id, format!("it sent record {sequence} out of turn")),
        }
        while let Some((record, body)) = self.links[id.0 as usize].sequence.take_due() {
            self.admit(id, record, &body);
        }
    }

    fn admit(&mut self, link: LinkId, record: Record, body: &Bytes) {
        let reaction = self.links[link.0 as usize].ledger.admit(record, body.len());
        self.react(link, record, reaction, body);
    }

    #[inline(always)]
    fn react(&mut self, link: LinkId, record: Record, reaction: Option<Reaction>, body: &Bytes) {
        match reaction {
            Some(Reaction::Nothing) => {}
            Some(Reaction::Tell(news)) => self.tell(link, news, body),
            Some(Reaction::Reply(record)) => self.replies.push((link, Reply::Record(record))),
            Some(Reaction::Push { ticket, origin, size }) => {
                // SAFETY: a token is sent as plain bytes, unlike the program's padding.
                let token = unsafe { body.assume_init_ref() }.try_into().expect("it was checked");
                let from =
                    Region { start: ptr::with_exposed_provenance_mut(origin.get()), length: size };
                self.replies.push((link, Reply::Push(ticket, token, from)));
            }
            None => {
                let length = body.len();
                self.lose(link, format!("it broke the protocol with {record:?} of {length} bytes"));
            }
        }
    }

    #[inline(always)]
    fn tell(&mut self, link: LinkId, news: News, body: &Bytes) {
        let peer = self.links[link.0 as usize].peer;
        self.arrivals.list.push(Arrival { link, peer, news, length: body.len() });
        self.arrivals.bodies.extend_from_slice(body);
    }

    #[cold]
    fn lose(&mut self, link: LinkId, cause: String) {
        let process = self.links[link.0 as usize].peer.process();
        self.troubles.push(Trouble::Lost { process, cause });
    }
}

fn nobody(_: LinkId, _: Envelope, _: &Bytes) -> bool {
    false
}

fn transfer(link: LinkId, ticket: Ticket) -> TransferId {
    TransferId(u64::from(link.0) << 32 | u64::from(ticket.0.get()))
}

fn parts(TransferId(bits): TransferId) -> (LinkId, Ticket) {
    let ticket = NonZeroU32::new(bits as u32).expect("a wire returns the names that it was given");
    (LinkId((bits >> 32) as u32), Ticket(ticket))
}
