//! Two exchanges joined by wires in memory, which reorder packets and can be given anything.

use std::mem::{self, MaybeUninit};
use std::num::{NonZeroU32, NonZeroUsize};
use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use proptest::collection::vec;
use proptest::prelude::*;

use super::batch::BATCH;
use super::card::{Card, Route, Secret};
use super::exchange::{Arrivals, Exchange, Trouble};
use super::ledger::News;
use super::record::{Packet, Record};
use super::signal::{Datagram, Greeting, Message};
use super::window::WINDOW;
use crate::config::Transport;
use crate::envelope::{ContextId, Envelope, Rank, StreamIndex, Tag};
use crate::error::Result;
use crate::testing::seeded;
use crate::transport::fabric::*;
use crate::transport::shm::Node;
use crate::transport::{BURST, Bytes, Cookie, FRAGMENT, Header, Ticket};

pub const LINK: LinkId = LinkId(0);
pub const SECRETS: [Secret; 2] = [Secret(0xa11ce), Secret(0xb0b)];
const ENVELOPE: Envelope = Envelope::new(ContextId(1), Rank(0), StreamIndex::FIRST, Tag(7));
pub const TICKET: Ticket = Ticket(NonZeroU32::MIN);

type Sent = (Vec<u8>, Vec<MaybeUninit<u8>>);

#[derive(Default)]
struct Air {
    /// What is on its way to each side.
    packets: [Vec<Sent>; 2],
    connected: [bool; 2],
    pushed: Vec<usize>,
    /// What each send takes.
    cost: Duration,
}

#[derive(Clone)]
struct Side(usize, Arc<Mutex<Air>>);

impl Fabric for Side {
    fn signals(&self) -> Result<Box<dyn Signals>> {
        unreachable!("the tests carry the greetings")
    }

    fn wire(&self) -> Result<Box<dyn Wire>> {
        Ok(Box::new(self.clone()))
    }
}

impl Pollable for Side {
    fn descriptor(&self) -> BorrowedFd<'_> {
        unreachable!("nothing sleeps")
    }

    fn arm(&mut self) -> bool {
        unreachable!("nothing sleeps")
    }
}

impl Wire for Side {
    fn open(&mut self, _: LinkId) -> Result<Vec<u8>> {
        Ok(vec![self.0 as u8])
    }

    fn connect(&mut self, _: LinkId, greeting: &[u8]) -> Result<()> {
        assert_eq!(greeting, [1 - self.0 as u8]);
        assert!(!mem::replace(&mut self.1.lock().connected[self.0], true), "connected twice");
        Ok(())
    }

    fn send(&mut self, _: LinkId, head: &Head, body: &Bytes) {
        let mut air = self.1.lock();
        assert_eq!(air.connected, [true; 2]);
        thread::sleep(air.cost);
        air.packets[1 - self.0].push((head.to_vec(), body.to_vec()));
    }

    unsafe fn expect(&mut self, _: LinkId, _: TransferId, _: Region) -> Option<Token> {
        None
    }

    unsafe fn push(&mut self, _: LinkId, _: TransferId, _: &Token, from: Region) {
        self.1.lock().pushed.push(from.length);
    }

    /// The newest packet comes first.
    fn poll(&mut self, listener: &mut dyn FnMut(Event<'_>)) -> bool {
        let packets = mem::take(&mut self.1.lock().packets[self.0]);
        packets.iter().rev().for_each(|(head, body)| listener(Event::Packet { head, body }));
        !packets.is_empty()
    }
}

pub struct Pair {
    air: Arc<Mutex<Air>>,
    pub exchanges: [Exchange; 2],
    /// Of the next record that the test forges for side 0.
    forged: u32,
}

impl Pair {
    fn new() -> Self {
        let exchanges = [0, 1].map(|side| {
            let mut exchange = Exchange::new(Node::first_address(side), SECRETS[side as usize]);
            exchange.link_to(Node::first_address(1 - side));
            exchange
        });
        Self { air: Arc::default(), exchanges, forged: 0 }
    }

    pub fn connected() -> Self {
        let mut pair = Self::new();
        pair.converse(0, usize::MAX);
        pair
    }

    /// One side greets, and the greeting after the first `heard` is lost.
    fn converse(&mut self, mut side: usize, heard: usize) {
        let fabric = |side| Side(side, Arc::clone(&self.air));
        let mut greeting = self.exchanges[side].greet(&fabric(side), LINK).unwrap();
        for _ in 0..heard {
            let Some(sent) = greeting else { return };
            let secret = SECRETS[side];
            side = 1 - side;
            greeting = self.exchanges[side].hear(&fabric(side), secret, &sent).unwrap().1;
        }
    }

    fn inject(&mut self, head: &[u8], length: usize) {
        self.deliver(head, vec![MaybeUninit::new(0); length]);
    }

    pub fn deliver(&mut self, head: &[u8], body: Vec<MaybeUninit<u8>>) {
        self.air.lock().packets[0].push((head.to_vec(), body));
        self.exchanges[0].poll();
    }

    fn forge(&mut self, record: Record, length: usize) {
        let sequence = self.forged;
        self.forged += 1;
        self.inject(&Packet { secret: SECRETS[0], link: LINK, sequence, record }.encode(), length);
    }

    fn news(&mut self, side: usize) -> Vec<News> {
        self.exchanges[1 - side].poll();
        self.exchanges[side].poll();
        mem::take(self.exchanges[side].arrivals()).list.iter().map(|it| it.news).collect()
    }

    /// The sizes that side 0 has pushed, or has been told to pack.
    pub fn given(&mut self) -> Vec<usize> {
        let pulled = self.exchanges[0].arrivals().list.iter().filter_map(|it| match it.news {
            News::Record(Header::Pull { size, .. }) => Some(size),
            _ => None,
        });
        pulled.chain(self.air.lock().pushed.clone()).collect()
    }

    /// Side 0 offers 100 contiguous bytes as `TICKET`.
    pub fn offer(&mut self) {
        let ticket = self.exchanges[0].ledger(LINK).issue(Cookie(9), 100, NonZeroUsize::new(64));
        assert_eq!(ticket, TICKET);
        self.exchanges[0].send(LINK, offer_of(100), &[]);
    }
}

pub fn offer_of(size: usize) -> Record {
    Record::Offer { envelope: ENVELOPE, size, ticket: TICKET, contiguous: true }
}

pub fn eager(size: usize) -> Record {
    Record::Eager { envelope: ENVELOPE, size }
}

fn any_record() -> impl Strategy<Value = (Record, usize)> {
    let sizes = || prop::sample::select(&[0, 1, 32, 100, 101, FRAGMENT, BURST, BURST + 1][..]);
    (0..13_usize, 1..3_u32, sizes(), sizes()).prop_map(|(kind, ticket, size, length)| {
        let ticket = Ticket(ticket.try_into().unwrap());
        let records = [
            eager(size),
            Record::Continuation,
            Record::Offer { envelope: ENVELOPE, size, ticket, contiguous: length > 0 },
            Record::Pull { ticket, size },
            Record::Data,
            Record::Push { ticket, size },
            Record::Answer(ticket),
            Record::Withdraw(ticket),
            Record::Voided(ticket),
            Record::Throttle(size > 0),
            Record::Credit(size),
            Record::Flush,
            Record::Flushed,
        ];
        (records[kind], length)
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn links_open_and_keep_order_whatever_greetings_are_lost(
        attempts in vec((0..2_usize, 0..4_usize), 0..6),
    ) {
        let mut pair = Pair::new();
        let rounds = attempts.len() + 2;
        for (round, (side, heard)) in attempts.into_iter().chain([(0, 9), (1, 9)]).enumerate() {
            let body = vec![MaybeUninit::new(0); round];
            pair.exchanges.iter_mut().for_each(|it| it.send(LINK, eager(round), &body));
            pair.converse(side, heard);
        }
        for side in 0..2 {
            let sizes = pair.news(side).into_iter().map(|news| match news {
                News::Record(Header::Eager { size, .. }) => size,
                other => panic!("{other:?} was not sent"),
            });
            prop_assert_eq!(sizes.collect::<Vec<_>>(), (0..rounds).collect::<Vec<_>>());
        }
    }

    #[test]
    fn records_survive_encoding((record, _) in any_record(), sequence: u32) {
        let packet = Packet { secret: SECRETS[0], link: LinkId(3), sequence, record };
        prop_assert_eq!(Packet::decode(&packet.encode()), Some(packet));
        let is_eager = matches!(packet.record, Record::Eager { .. });
        prop_assert_eq!(Packet::decode_eager(&packet.encode()), is_eager.then_some(packet));
    }

    #[test]
    fn no_records_make_a_sender_give_more_than_it_offered(records in vec(any_record(), 0..40)) {
        let mut pair = Pair::connected();
        pair.offer();
        records.into_iter().for_each(|(record, length)| pair.forge(record, length));
        let given = pair.given();
        prop_assert!(matches!(given[..], [] | [1..=100]), "{:?}", given);
    }

    #[test]
    fn noise_is_dropped(head in vec(any::<u8>(), 44..52), length in 0..64_usize) {
        let mut pair = Pair::connected();
        pair.inject(&head, length);
        prop_assert_eq!(&pair.exchanges[0].troubles()[..], [Trouble::Stray]);
        prop_assert_eq!(Datagram::decode(&head, SECRETS[0]), None);
    }
}

#[test]
fn strays_leave_the_link_as_it_was() {
    let mut pair = Pair::connected();
    let packet = Packet { secret: SECRETS[0], link: LINK, sequence: 0, record: eager(0) };
    let mut unknown_kind = packet.encode();
    unknown_kind[16] = 99;
    let wildcard = Envelope::new(ContextId(1), Rank(u32::MAX), StreamIndex::FIRST, Tag(0));
    let record = Record::Eager { envelope: wildcard, size: 0 };
    pair.inject(&Packet { secret: Secret(5), ..packet }.encode(), 0);
    pair.inject(&Packet { link: LinkId(1), ..packet }.encode(), 0);
    pair.inject(&Packet { record, ..packet }.encode(), 0);
    pair.inject(&packet.encode()[..40], 0);
    pair.inject(&packet.encode(), FRAGMENT + 1);
    pair.inject(&unknown_kind, 0);
    pair.inject(&BATCH, 49);
    pair.inject(&BATCH, 50);
    assert_eq!(mem::take(pair.exchanges[0].troubles()), [const { Trouble::Stray }; 8]);
    assert!(pair.news(0).is_empty());

    pair.exchanges[1].send(LINK, eager(0), &[]);
    assert!(matches!(pair.news(0)[..], [News::Record(Header::Eager { size: 0, .. })]));
}

#[test]
fn a_burst_on_a_costly_wire_shares_packets_and_keeps_its_order() {
    let mut pair = Pair::connected();
    pair.air.lock().cost = Duration::from_millis(2);
    let sizes: Vec<_> = (0..300).map(|n| if n == 150 { FRAGMENT } else { n }).collect();
    for &size in &sizes {
        pair.exchanges[0].send(LINK, eager(size), &vec![MaybeUninit::new(size as u8); size]);
    }
    pair.exchanges[0].poll();
    assert!(!pair.exchanges[0].is_holding());
    assert!(pair.air.lock().packets[1].len() < sizes.len() / 2);

    pair.exchanges[1].poll();
    let Arrivals { list, bodies } = &**pair.exchanges[1].arrivals();
    assert_eq!(list.iter().map(|arrival| arrival.length).collect::<Vec<_>>(), sizes);
    let expected: Vec<_> = sizes.iter().flat_map(|&size| vec![size as u8; size]).collect();
    // SAFETY: every byte that was sent is initialized.
    assert_eq!(unsafe { bodies.assume_init_ref() }, expected);
}

#[test]
fn a_peer_that_breaks_the_protocol_is_lost() {
    let flood = vec![(eager(FRAGMENT), FRAGMENT); WINDOW / FRAGMENT];
    let (pull, push) = (
        |size| Record::Pull { ticket: TICKET, size },
        |size| Record::Push { ticket: TICKET, size },
    );
    let breaches: [&[(Record, usize)]; _] = [
        &[(eager(1), 2)],
        &[(eager(BURST + 1), 1)],
        &[(eager(9), 1), (eager(1), 1)],
        &[(eager(9), 1), (Record::Continuation, 9)],
        &[(Record::Data, 1)],
        &[(offer_of(8), 4)],
        &[(offer_of(99), 0), (offer_of(99), 0)],
        &[(pull(101), 0)],
        &[(push(101), 32)],
        &[(push(100), 31)],
        &[(pull(100), 0), (push(100), 32)],
        &[(push(100), 32), (Record::Answer(TICKET), 0)],
        &[(Record::Answer(TICKET), 0), (Record::Answer(TICKET), 0)],
        &[(Record::Voided(TICKET), 0)],
        &[(Record::Flush, 1)],
        &flood,
    ];
    for breach in breaches {
        let mut pair = Pair::connected();
        pair.offer();
        for &(record, length) in breach {
            assert_eq!(pair.exchanges[0].troubles()[..], [], "too early in {breach:?}");
            pair.forge(record, length);
        }
        let troubles = pair.exchanges[0].troubles();
        assert!(matches!(troubles[..], [Trouble::Lost { process: 1, .. }]), "{breach:?}");
    }
}

#[test]
fn an_offer_is_claimed_or_voided_but_not_both() {
    for is_claimed in [false, true] {
        let mut pair = Pair::connected();
        pair.offer();
        assert!(matches!(pair.news(1)[..], [News::Record(Header::Offer(_))]));
        assert!(pair.exchanges[0].ledger(LINK).withdraw(TICKET));
        pair.exchanges[0].send(LINK, Record::Withdraw(TICKET), &[]);
        assert!(!is_claimed || pair.exchanges[1].ledger(LINK).claim(TICKET));
        assert!(pair.news(1).is_empty());
        assert_eq!(pair.exchanges[1].ledger(LINK).is_withdrawn(TICKET), !is_claimed);
        pair.exchanges[1].send(LINK, Record::Answer(TICKET), &[]);
        match pair.news(0)[..] {
            [News::Record(Header::Answer { send: Cookie(9) })] => assert!(is_claimed),
            [News::Record(Header::Voided { send: Cookie(9) })] => assert!(!is_claimed),
            ref other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_datagram_is_read_only_whole_and_by_its_receiver() {
    let (from, to) = (Node::first_address(1), Node::first_address(0));
    let greeting =
        Greeting { from, to, link: LINK, connected: true, ready: false, opening: vec![4] };
    let (host, address) = ("beta".into(), vec![1, 2, 3]);
    let card = Card {
        secret: SECRETS[1],
        route: Route { transport: Transport::Verbs, is_forced: false },
        host,
        address,
    };
    let datagram = Datagram { sender: 1, card, message: Message::Greeting(greeting) };
    let bytes = datagram.encode(SECRETS[0]);
    assert_eq!(Datagram::decode(&bytes, SECRETS[0]).as_ref(), Some(&datagram));
    assert_eq!(Datagram::decode(&bytes, SECRETS[1]), None);
    assert!((0..bytes.len()).all(|end| Datagram::decode(&bytes[..end], SECRETS[0]).is_none()));
    let for_another = Datagram { sender: 2, ..datagram }.encode(SECRETS[0]);
    assert_eq!(Datagram::decode(&for_another, SECRETS[0]), None);
}
