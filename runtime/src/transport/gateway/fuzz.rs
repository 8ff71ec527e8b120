//! Damaged frames, cards and port names from another job.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;

use runnel_fuzz::{fitted, fuzz};

use super::card::{CARD_WORDS, Card, Contact, Identity, PortName, Secret};
use super::frame::{Farewell, Frame, Hello, Milestone};
use crate::envelope::{ContextId, Envelope, Rank, StreamIndex, Tag};
use crate::transport::network::record::Record;
use crate::transport::{FRAGMENT, Ticket};

const IDENTITY: Identity = Identity { job: 7, rank: 9 };
const SECRET: Secret = Secret(u128::MAX / 7);

fn contacts() -> [Contact; 2] {
    let addresses = vec![IpAddr::from([127, 0, 0, 1]), Ipv6Addr::LOCALHOST.into()];
    [(0, Vec::new()), (4000, addresses)].map(|(tcp_port, addresses)| Contact {
        host: 1,
        token: u64::MAX,
        tcp_port,
        addresses,
    })
}

#[test]
fn hellos() {
    fuzz([Hello { secret: SECRET, caller: IDENTITY }.encode()], |bytes| {
        Hello::decode(bytes).map(|it| assert_eq!(it.encode(), bytes[..Hello::LENGTH])).is_some()
    });
}

#[test]
fn frames() {
    let envelope = Envelope::new(ContextId(1), Rank(0), StreamIndex::FIRST, Tag(7));
    let offer =
        Record::Offer { envelope, size: 9, ticket: Ticket(NonZeroU32::MIN), contiguous: true };
    let samples = [
        Frame::Record { from: 1, to: 2, record: offer, length: 9 },
        Frame::Record { from: 1, to: 2, record: Record::Data, length: FRAGMENT },
        Frame::Reached(Milestone::Sent),
        Frame::Farewell(Farewell::Parting),
    ];
    fuzz(samples.map(Frame::encode), |bytes| {
        let Some(frame) = Frame::decode(&fitted(bytes)) else { return false };
        assert!(frame.body_length() <= FRAGMENT);
        assert_eq!(Frame::decode(&frame.encode()), Some(frame));
        true
    });
}

/// A card is passed on, so one that is accepted must survive that.
#[test]
fn cards() {
    let samples = contacts().map(|contact| {
        let card = Card { identity: IDENTITY, secret: SECRET, contact, host_name: "h".repeat(64) };
        card.to_words().map(u64::to_le_bytes).concat()
    });
    fuzz(samples, |bytes| {
        let bytes = fitted::<{ 8 * CARD_WORDS }>(bytes);
        let words = std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
        let card = Card::from_words(&words);
        card.map(|it| assert_eq!(Card::from_words(&it.to_words()), Some(it))).is_some()
    });
}

#[test]
fn port_names() {
    fuzz(contacts().map(|contact| PortName { contact, secret: SECRET }.to_string()), |bytes| {
        let name = PortName::parse(bytes);
        name.map(|it| assert_eq!(it.to_string().as_bytes(), bytes.trim_ascii())).is_ok()
    });
}
