//! Sending: through the peer's inbox at first, and through a ring once the pair is busy.

use std::mem::MaybeUninit;

use super::claim::{Claim, Recall};
use super::frame::Frame;
use super::node::{Address, Door, Node};
use super::parcel::{Class, Contents, Head, Letter, Parcel, Stock};
use super::ring::{AREA, Ring, Writer};
use super::runway::Runway;
use super::segment::Offset;
use super::shuttle::Shuttles;
use crate::datatype::Buffer;
use crate::envelope::Envelope;
use crate::error::fatal;
use crate::sync::Doorbell;
use crate::transport::{Cookie, FRAGMENT, Header, Payload, SHORT, Ticket};

/// Records after which a pair asks for a ring.
const BUSY: u32 = 16;

/// Bytes of parcels that may wait in one peer's inbox.
const WINDOW: usize = 256 << 10;

/// A longer message is written more quickly into a warm [`Runway`] than into shuttles.
const LONG: usize = 2 * FRAGMENT;

#[cfg(not(loom))]
const _: () = {
    use crate::transport::BURST;
    assert!(BURST <= AREA as usize / 2 && BURST < WINDOW / 3, "room for a burst returns");
};

/// The way from one channel to another.
pub struct Connection {
    address: Address,
    door: &'static Door,
    doorbell: Doorbell,
    ring: Option<Writer<Frame>>,
    /// The ring's area, made for the first payload that needs it.
    area: Option<Offset>,
    pub(super) shuttles: Shuttles,
    records_before_ring: u32,
    bytes_away: usize,
    /// One for each open offer.
    tickets_away: u32,
}

impl Connection {
    /// The small-message path. Sends nothing unless the buffer fits a slot and one is free.
    #[inline(always)]
    pub fn try_send_short(&mut self, envelope: Envelope, buffer: &Buffer) -> bool {
        let Some(ring) = &mut self.ring else { return false };
        if buffer.size() > SHORT || !ring.has_room(1, 0) {
            return false;
        }
        ring.push(
            0,
            #[inline(always)]
            |frame, _| Frame::write_short(frame, envelope, buffer),
        );
        self.doorbell.ring();
        true
    }

    pub fn has_open_offers(&self) -> bool {
        self.tickets_away > 0
    }

    /// Whether the records for so much payload, at most a burst, can all be sent now.
    pub fn has_room(&mut self, payload: usize) -> bool {
        match &mut self.ring {
            Some(ring) => {
                ring.has_room(payload.div_ceil(FRAGMENT).max(1) as u32, Frame::footprint(payload))
            }
            None => self.bytes_away + payload < WINDOW,
        }
    }
}

/// A channel's sending side.
pub struct Port {
    node: &'static Node,
    pub address: Address,
    stock: Stock,
    pub runway: Runway,
}

impl Port {
    pub fn new(node: &'static Node, address: Address) -> Self {
        Self { node, address, stock: Stock::default(), runway: Runway::default() }
    }

    pub fn node(&self) -> &'static Node {
        self.node
    }

    /// Needs nothing of the peer, which may not even have started.
    pub fn connect(&self, address: Address) -> Connection {
        Connection {
            address,
            door: self.node.door(address),
            doorbell: self.node.doorbell(address),
            ring: None,
            area: None,
            shuttles: Shuttles::default(),
            records_before_ring: 0,
            bytes_away: 0,
            tickets_away: 0,
        }
    }

    /// Sends a message of at most [`SHORT`] bytes, for which the connection has room.
    pub fn send_short(&mut self, connection: &mut Connection, envelope: Envelope, buffer: &Buffer) {
        if !connection.try_send_short(envelope, buffer) {
            let frame = *Frame::write_short(&mut MaybeUninit::uninit(), envelope, buffer);
            self.post_frame(connection, Class::BARE, |_| frame);
        }
    }

    /// Sends one record, for which the connection has room.
    pub fn send(&mut self, connection: &mut Connection, header: Header, payload: Payload) {
        let segment = &self.node.segment;
        let Some(ring) = &mut connection.ring else {
            // SAFETY: the parcel's class holds the payload, and it stays away until delivered.
            let frame = |place| unsafe { Frame::long(segment, place, false, header, payload) };
            return self.post_frame(connection, Class::holding(payload.length), frame);
        };
        let is_eager = matches!(header, Header::Eager { .. } | Header::Continuation);
        let (size, area) = (payload.buffer.size(), &mut connection.area);
        let start_of = |area| segment.pointer(area).cast::<u8>().as_ptr();
        // A payload that starts near the area's end runs on into the extra fragment.
        let allocate = || segment.allocate(AREA as usize + FRAGMENT).unwrap_or_else(|e| fatal(e));
        let is_long = is_eager && size > LONG;
        let has_runway =
            is_long && self.runway.is_warm(start_of(*area.get_or_insert_with(allocate)));
        let wants_shuttle = payload.length > 0 && !has_runway;
        let shuttle = wants_shuttle.then(|| connection.shuttles.take(segment)).flatten();
        let in_area = if shuttle.is_some() { 0 } else { payload.length };
        ring.push(Frame::footprint(in_area), |frame, start| {
            let place = match in_area {
                0 => shuttle.unwrap_or(Offset::FIRST),
                _ => area.get_or_insert_with(allocate).plus(start as usize),
            };
            // SAFETY: the shuttle was this end's, and the ring gives the area's bytes to nothing
            // else until this frame is credited.
            frame.write(unsafe { Frame::long(segment, place, shuttle.is_some(), header, payload) })
        });
        connection.doorbell.ring();
        let is_last = is_eager && payload.offset + payload.length == size;
        if let Some(area) = area.filter(|_| is_last && (is_long || in_area > 0)) {
            self.runway =
                Runway::new(start_of(area), AREA as usize, ring.next_byte() as usize, size);
        }
    }

    /// Sends a record that needs no room, and that may overtake others.
    pub fn notify(&mut self, connection: &mut Connection, header: Header) {
        let parcel = self.take(Class::BARE);
        let frame = Frame::bare(header);
        self.post(connection, parcel, Class::BARE, Contents::Frame { frame, urgent: true });
    }

    pub fn issue_ticket(&mut self, connection: &mut Connection) -> Ticket {
        connection.tickets_away += 1;
        let parcel = self.take(Class::BARE);
        parcel.claim().open();
        Ticket(parcel.offset().0)
    }

    /// Meaningful on either side until the ticket is home again.
    pub fn claim(&self, ticket: Ticket) -> &'static Claim {
        // SAFETY: a ticket is the offset of a parcel.
        &unsafe { self.node.segment.get::<Head>(Offset(ticket.0)) }.claim
    }

    pub fn recall(&mut self, connection: &mut Connection, ticket: Ticket) -> Recall {
        let recall = self.claim(ticket).recall();
        if recall == Recall::Declined {
            // SAFETY: the receiver has touched nothing of the parcel but its claim.
            let parcel = unsafe { Parcel::receive(&self.node.segment, Offset(ticket.0)) };
            self.take_back_ticket(connection, parcel);
        }
        recall
    }

    /// Gives back the ticket of a claimed offer.
    pub fn answer(&self, connection: &Connection, ticket: Ticket, send: Cookie) {
        self.return_ticket(connection, ticket, Contents::Answer(send));
        connection.doorbell.ring();
    }

    /// Gives back the ticket of a withdrawn offer.
    pub fn void(&self, connection: &Connection, ticket: Ticket) {
        self.return_ticket(connection, ticket, Contents::Void);
    }

    /// Sends a peer's parcel home.
    pub(super) fn give_back(&self, owner: &Connection, parcel: Parcel, class: Class, urgent: bool) {
        parcel.post(Letter { sender: self.address, class, contents: Contents::Spent }, owner.door);
        if urgent {
            owner.doorbell.ring();
        }
    }

    /// Takes back a parcel that was sent over `connection`.
    pub(super) fn restock(&mut self, connection: &mut Connection, parcel: Parcel, class: Class) {
        connection.bytes_away -= class.bytes();
        self.stock.put(parcel, class);
    }

    pub(super) fn take_back_ticket(&mut self, connection: &mut Connection, parcel: Parcel) {
        connection.tickets_away -= 1;
        self.stock.put(parcel, Class::BARE);
    }

    fn return_ticket(&self, connection: &Connection, ticket: Ticket, contents: Contents) {
        // SAFETY: the offer handed the parcel over, and each offer is settled once.
        let parcel = unsafe { Parcel::receive(&self.node.segment, Offset(ticket.0)) };
        parcel.post(Letter { sender: self.address, class: Class::BARE, contents }, connection.door);
    }

    fn post_frame(
        &mut self,
        connection: &mut Connection,
        class: Class,
        frame: impl FnOnce(Offset) -> Frame,
    ) {
        let parcel = self.take(class);
        // A sender that the window stops has sent its last parcel from the window's upper part.
        let urgent = connection.bytes_away + class.bytes() > WINDOW / 2;
        let contents = Contents::Frame { frame: frame(parcel.place()), urgent };
        self.post(connection, parcel, class, contents);
        connection.records_before_ring = connection.records_before_ring.saturating_add(1);
        if connection.records_before_ring == BUSY {
            self.open_ring(connection);
        }
    }

    fn post(&self, connection: &mut Connection, parcel: Parcel, class: Class, contents: Contents) {
        connection.bytes_away += class.bytes();
        parcel.post(Letter { sender: self.address, class, contents }, connection.door);
        connection.doorbell.ring();
    }

    /// A new ring has room for whatever the inbox had room for. Without one, the inbox serves on.
    #[cold]
    fn open_ring(&mut self, connection: &mut Connection) {
        let segment = &self.node.segment;
        if self.node.admit_ring(connection.address)
            && let Ok(offset) = segment.allocate(size_of::<Ring<Frame>>())
        {
            let parcel = self.take(Class::BARE);
            self.post(connection, parcel, Class::BARE, Contents::Ring(offset));
            // SAFETY: allocated for this ring just now.
            connection.ring = Some(unsafe { segment.get::<Ring<Frame>>(offset).writer() });
        }
    }

    /// A half-sent message cannot be taken back, so running out here ends the job.
    fn take(&mut self, class: Class) -> Parcel {
        self.stock.take(&self.node.segment, class).unwrap_or_else(|error| fatal(error))
    }
}
