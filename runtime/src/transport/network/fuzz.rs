//! Damaged packets and signals that do show the job's secret.

use std::mem::MaybeUninit;

use runnel_fuzz::fuzz;

use super::batch::BATCH;
use super::card::{Card, Route};
use super::ledger::News;
use super::record::{Packet, Record};
use super::signal::{Datagram, Greeting, Message};
use super::tests::{LINK, Pair, SECRETS, TICKET, eager, offer_of};
use crate::config::Transport;
use crate::transport::shm::Node;
use crate::transport::{BURST, Header};

/// Each is a valid run of records, with the lengths of their bodies, from a peer that has been
/// offered 100 bytes.
fn conversations() -> [Vec<(Record, usize)>; 4] {
    let (ticket, size) = (TICKET, 100);
    [
        vec![(eager(9), 4), (Record::Continuation, 5), (Record::Credit(128), 0)],
        vec![(Record::Pull { ticket, size }, 0), (Record::Answer(ticket), 0)],
        vec![(Record::Push { ticket, size }, 32), (Record::Throttle(true), 0)],
        vec![(offer_of(99), 0), (Record::Withdraw(ticket), 0), (Record::Flush, 0)],
    ]
}

fn packet(record: Record, sequence: u32) -> Packet {
    Packet { secret: SECRETS[0], link: LINK, sequence, record }
}

#[test]
fn heads() {
    let samples = conversations().concat().into_iter().map(|(it, _)| packet(it, 5).encode());
    fuzz(samples, |bytes| {
        let packet = Packet::decode(bytes);
        packet.map(|it| assert_eq!(Packet::decode(&it.encode()), Some(it))).is_some()
    });
}

#[test]
fn batches_on_a_link() {
    let samples = conversations().map(|records| {
        let packets = records.into_iter().zip(0..).map(|((record, length), sequence)| {
            let head = packet(record, sequence).encode();
            [&head[..], &(length as u16).to_le_bytes(), &vec![7; length]].concat()
        });
        packets.collect::<Vec<_>>().concat()
    });
    fuzz(samples, |bytes| {
        let mut pair = Pair::connected();
        pair.offer();
        pair.deliver(&BATCH, bytes.iter().copied().map(MaybeUninit::new).collect());
        let given = pair.given();
        assert!(matches!(given[..], [] | [1..=100]), "{given:?}");

        // The channel copies each body into a buffer of the size that was announced.
        let (arrivals, mut lacking) = (pair.exchanges[0].arrivals(), 0);
        for arrival in &arrivals.list {
            match arrival.news {
                News::Record(Header::Eager { size, .. }) => {
                    assert!(lacking == 0 && size <= BURST);
                    lacking = size.strict_sub(arrival.length);
                }
                News::Record(Header::Continuation) => lacking = lacking.strict_sub(arrival.length),
                News::Record(Header::Offer(offer)) => assert!(arrival.length <= offer.size),
                _ => assert_eq!(arrival.length, 0),
            }
        }
        assert_eq!(arrivals.list.iter().map(|it| it.length).sum::<usize>(), arrivals.bodies.len());
        pair.exchanges[0].troubles().is_empty()
    });
}

#[test]
fn datagrams() {
    let (from, to) = (Node::first_address(1), Node::first_address(0));
    let greeting =
        Greeting { from, to, link: LINK, connected: true, ready: false, opening: vec![4; 9] };
    let route = Route { transport: Transport::Ucx, is_forced: true };
    let card = Card { secret: SECRETS[1], route, host: "beta".into(), address: vec![1, 2, 3] };
    let samples = [Message::Greeting(greeting), Message::Ping, Message::End]
        .map(|message| Datagram { sender: 1, card: card.clone(), message }.encode(SECRETS[0]));
    fuzz(samples, |bytes| {
        let Some(datagram) = Datagram::decode(bytes, SECRETS[0]) else { return false };
        assert!(bytes.starts_with(&SECRETS[0].0.to_le_bytes()));
        assert_eq!(Datagram::decode(&datagram.encode(SECRETS[0]), SECRETS[0]), Some(datagram));
        true
    });
}
