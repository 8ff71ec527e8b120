//! Receiving: polling a channel's inbox and rings.

use super::frame::Frame;
use super::knock::Knock;
use super::node::{Address, Door, Node, RINGS_PER_READER};
use super::parcel::{Contents, Head, Letter, Parcel};
use super::ring::{Reader, Ring};
use super::segment::{Offset, Segment};
use crate::envelope::Envelope;
use crate::sync::Doorbell;
use crate::transport::{Appetite, Bytes, Glance, Header, Recipient};

/// Records taken from one ring in one poll, so that no peer starves the rest.
const TURN: usize = 128;

struct Lane<P> {
    reader: Reader<Frame>,
    peer: P,
    writer: Doorbell,
}

/// The rings from which a receiver has had its message. What follows there is for later.
#[derive(Default)]
pub struct Served(u32);

const _: () = assert!(RINGS_PER_READER <= u32::BITS, "each ring has a bit");

/// A channel's receiving side. `P` is what its recipient calls a peer.
pub struct Inbound<P> {
    node: &'static Node,
    door: &'static Door,
    lanes: Vec<Lane<P>>,
}

impl<P: Copy> Inbound<P> {
    /// # Safety
    /// Call once for each address, in the process that it belongs to.
    pub unsafe fn new(node: &'static Node, address: Address) -> Self {
        Self { node, door: node.door(address), lanes: Vec::new() }
    }

    /// Returns whether anything came.
    #[inline(always)]
    pub fn poll(&mut self, recipient: &mut impl Recipient<Peer = P>) -> bool {
        let mut active = self.poll_inbox(recipient);
        for lane in &mut self.lanes {
            active |= lane.poll(&self.node.segment, recipient);
        }
        active
    }

    /// Shows `take` the first record that it finds, if that is a whole message in a ring.
    #[inline(always)]
    pub fn take_whole(
        &mut self,
        recipient: &mut impl Recipient<Peer = P>,
        served: &mut Served,
        take: &mut impl FnMut(Envelope, &Bytes) -> Option<Appetite>,
    ) -> Glance {
        let segment = &self.node.segment;
        for (place, lane) in self.lanes.iter_mut().enumerate() {
            if served.0.wrapping_shr(place as u32) & 1 != 0 {
                continue;
            }
            let taken = lane.reader.pop_if(
                #[inline(always)]
                |frame| frame.deliver_whole(segment, recipient, lane.peer, take),
            );
            if let Some(taken) = taken {
                lane.give_credit();
                if taken == Some(Appetite::More) {
                    served.0 |= 1 << place;
                }
                return taken.map_or(Glance::Other, Glance::Taken);
            }
        }
        if self.has_mail() { Glance::Other } else { Glance::Nothing }
    }

    #[inline(always)]
    pub fn has_rings(&self) -> bool {
        !self.lanes.is_empty()
    }

    /// Enough to learn of answers, throttles and returned parcels.
    #[inline(always)]
    pub fn poll_inbox(&mut self, recipient: &mut impl Recipient<Peer = P>) -> bool {
        let active = self.has_mail();
        if active {
            self.read_inbox(recipient);
        }
        active
    }

    #[inline(always)]
    pub fn has_mail(&self) -> bool {
        !self.door.inbox.is_empty()
    }

    /// The envelope and size of each message in the inbox, and of the first in each ring.
    #[cold]
    pub fn unread(&self) -> impl Iterator<Item = (Envelope, usize)> {
        let segment = &self.node.segment;
        // SAFETY: an inbox links parcels.
        let link_of = |name| &unsafe { segment.get::<Head>(Offset(name)) }.link;
        let mail = self.door.inbox.peek(link_of).filter_map(|name| {
            // SAFETY: it is in this channel's inbox, where it stays while the channel is borrowed.
            match unsafe { Parcel::receive(segment, Offset(name)).letter() }.contents {
                Contents::Frame { frame, .. } => frame.heading(),
                _ => None,
            }
        });
        mail.chain(self.lanes.iter().filter_map(|lane| lane.reader.peek(Frame::heading)?))
    }

    #[inline(never)]
    fn read_inbox(&mut self, recipient: &mut impl Recipient<Peer = P>) {
        let segment = &self.node.segment;
        // SAFETY: an inbox links parcels.
        let link_of = |name| &unsafe { segment.get::<Head>(Offset(name)) }.link;
        for name in self.door.inbox.take(link_of) {
            // SAFETY: it came out of this channel's inbox.
            let (letter, parcel) = unsafe {
                let parcel = Parcel::receive(segment, Offset(name));
                (parcel.letter(), parcel)
            };
            self.open(letter, parcel, recipient);
        }
    }

    fn open(&mut self, letter: Letter, parcel: Parcel, recipient: &mut impl Recipient<Peer = P>) {
        let Letter { sender, class, contents } = letter;
        let (segment, peer) = (&self.node.segment, recipient.peer(sender));
        match contents {
            Contents::Frame { frame, urgent } => {
                frame.deliver(segment, recipient, peer);
                let (port, owner) = recipient.memory(peer);
                port.give_back(owner, parcel, class, urgent);
            }
            Contents::Ring(offset) => {
                // SAFETY: the writer announces its ring once, and only to this channel.
                let reader = unsafe { segment.get::<Ring<Frame>>(offset).reader() };
                self.lanes.push(Lane { reader, peer, writer: self.node.doorbell(sender) });
                let (port, owner) = recipient.memory(peer);
                port.give_back(owner, parcel, class, false);
            }
            Contents::Spent => {
                let (port, connection) = recipient.memory(peer);
                port.restock(connection, parcel, class);
            }
            Contents::Answer(send) => {
                let (port, connection) = recipient.memory(peer);
                port.take_back_ticket(connection, parcel);
                recipient.record(peer, &Header::Answer { send }, &[]);
            }
            Contents::Void => {
                let (port, connection) = recipient.memory(peer);
                port.take_back_ticket(connection, parcel);
            }
            Contents::Knock => recipient.knock(Knock(parcel)),
        }
    }
}

impl<P: Copy> Lane<P> {
    #[inline(always)]
    fn give_credit(&mut self) {
        if self.reader.give_credit() {
            self.writer.ring();
        }
    }

    #[inline(always)]
    fn poll(&mut self, segment: &Segment, recipient: &mut impl Recipient<Peer = P>) -> bool {
        let has_records = self.reader.has_entry();
        if has_records {
            self.take_turn(segment, recipient);
        }
        has_records
    }

    #[inline(never)]
    fn take_turn(&mut self, segment: &Segment, recipient: &mut impl Recipient<Peer = P>) {
        let peer = self.peer;
        for _ in 0..TURN {
            let Some((appetite, footprint)) = self.reader.pop(
                #[inline(always)]
                |frame| {
                    let delivered @ (_, footprint) = frame.deliver(segment, recipient, peer);
                    (delivered, footprint)
                },
            ) else {
                break;
            };
            if appetite == Appetite::Enough {
                break;
            }
            // A long transfer's writer is waiting for the area. Slots last a whole turn.
            if footprint > 0 {
                self.give_credit();
            }
            self.reader.prefetch();
        }
        self.give_credit();
    }
}
