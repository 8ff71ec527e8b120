//! A channel's sending side, which gives each record to the transport that reaches its peer.

use std::num::NonZeroUsize;

use super::fabric::LinkId;
use super::gateway::{Link, Mailbox};
use super::network::record::Record;
use super::{
    Address, BURST, Bytes, Cookie, FRAGMENT, Header, Offer, Payload, SHORT, Ticket, network, shm,
};
use crate::branch::aside;
use crate::datatype::Buffer;
use crate::envelope::Envelope;

/// The way from one channel to another.
pub struct Connection {
    address: Address,
    way: Way,
}

enum Way {
    Memory(shm::Connection),
    Network(LinkId),
    /// To another job.
    Gateway(&'static Link),
}

/// How the data of a claimed offer comes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carriage {
    /// As `Data` records, after which the receiver answers.
    Records,
    /// Straight into the buffer. `Landed` says when, and the sender needs no answer.
    Bulk,
}

impl Connection {
    #[inline]
    pub fn address(&self) -> Address {
        self.address
    }

    /// The small-message path. Sends nothing unless the buffer fits a ring's slot and one is free.
    #[inline(always)]
    pub fn try_send_short(&mut self, envelope: Envelope, buffer: &Buffer) -> bool {
        match &mut self.way {
            Way::Memory(connection) => connection.try_send_short(envelope, buffer),
            Way::Network(_) | Way::Gateway(_) => false,
        }
    }

    pub fn is_networked(&self) -> bool {
        !matches!(self.way, Way::Memory(_))
    }

    /// Whether an offer to a peer in shared memory has yet to be answered.
    pub fn has_open_offers(&self) -> bool {
        matches!(&self.way, Way::Memory(connection) if connection.has_open_offers())
    }

    /// Like [`Port::flush`], which leaves out the peers of other jobs.
    pub fn flush(&self) {
        if let Way::Gateway(link) = self.way {
            link.flush();
        }
    }

    pub fn is_flushed(&self) -> bool {
        !matches!(self.way, Way::Gateway(link) if !link.is_flushed())
    }
}

pub struct Port {
    memory: shm::Port,
    network: Option<Box<network::Port>>,
    mailbox: &'static Mailbox,
}

impl Port {
    pub fn new(
        memory: shm::Port,
        network: Option<network::Port>,
        mailbox: &'static Mailbox,
    ) -> Self {
        Self { memory, network: network.map(Box::new), mailbox }
    }

    pub fn mailbox(&self) -> &'static Mailbox {
        self.mailbox
    }

    #[inline(always)]
    pub fn address(&self) -> Address {
        self.memory.address
    }

    pub fn node(&self) -> &'static shm::Node {
        self.memory.node()
    }

    /// For a peer that something has come from through shared memory.
    pub fn memory<'a>(
        &'a mut self,
        connection: &'a mut Connection,
    ) -> (&'a mut shm::Port, &'a mut shm::Connection) {
        let Way::Memory(connection) = &mut connection.way else {
            unreachable!("two channels use one transport between them")
        };
        (&mut self.memory, connection)
    }

    /// For a job that has a network.
    #[inline]
    pub fn network(&mut self) -> &mut network::Port {
        self.network.as_mut().expect("the job has a network")
    }

    #[inline(always)]
    pub fn is_network_quiet(&self) -> bool {
        self.network.as_ref().is_none_or(|network| network.is_quiet())
    }

    #[inline(always)]
    pub fn awaits_credit(&self) -> bool {
        self.network.as_ref().is_some_and(|network| network.awaits_credit())
    }

    /// Needs nothing of the peer, which may not even have started.
    pub fn connect(&mut self, address: Address) -> Connection {
        if let Some(link) = self.mailbox.link_to(address) {
            return Connection { address, way: Way::Gateway(link) };
        }
        let way = match self.network.as_mut().filter(|network| network.carries(address)) {
            Some(network) => Way::Network(network.connect(address)),
            None => Way::Memory(self.memory.connect(address)),
        };
        Connection { address, way }
    }

    /// Whether the records for so much payload, at most [`BURST`], can all be sent now. If not,
    /// the doorbell rings when that may have changed.
    #[inline]
    pub fn has_room(&mut self, connection: &mut Connection, payload: usize) -> bool {
        match &mut connection.way {
            Way::Memory(connection) => connection.has_room(payload),
            Way::Network(link) => self.network().has_room(*link, payload),
            Way::Gateway(link) => link.has_room(payload),
        }
    }

    /// The small-message path across the network. Sends nothing if the wire is due for a poll.
    #[inline(never)]
    pub fn try_send_afar(&mut self, to: &Connection, envelope: Envelope, bytes: &Bytes) -> bool {
        let Way::Network(link) = to.way else { return false };
        !self.awaits_credit() && self.network().try_send_whole(link, envelope, bytes)
    }

    /// Sends a whole message, if the connection has room.
    #[inline]
    pub fn try_send_eager(
        &mut self,
        connection: &mut Connection,
        envelope: Envelope,
        buffer: &Buffer,
    ) -> bool {
        if let Way::Network(link) = connection.way
            && let Some(bytes) = buffer.bytes().filter(|bytes| bytes.len() <= FRAGMENT)
        {
            return aside(|| self.network().try_send_whole(link, envelope, bytes));
        }
        let has_room = self.has_room(connection, buffer.size());
        if has_room {
            self.send_eager(connection, envelope, buffer);
        }
        has_room
    }

    fn send_eager(&mut self, connection: &mut Connection, envelope: Envelope, buffer: &Buffer) {
        let size = buffer.size();
        debug_assert!(size <= BURST);
        if let Way::Memory(connection) = &mut connection.way
            && size <= SHORT
        {
            return self.memory.send_short(connection, envelope, buffer);
        }
        let mut header = Header::Eager { envelope, size };
        for offset in (0..size.max(1)).step_by(FRAGMENT) {
            self.send(connection, header, Payload::fragment(buffer, offset, size));
            header = Header::Continuation;
        }
    }

    /// Sends one record, for which the connection has room.
    #[inline]
    pub fn send(&mut self, connection: &mut Connection, header: Header, payload: Payload) {
        match &mut connection.way {
            Way::Memory(connection) => self.memory.send(connection, header, payload),
            Way::Network(link) => self.network().send(*link, header, payload),
            Way::Gateway(link) => link.send(header, payload),
        }
    }

    /// Uses a moment in which there is nothing to do to make the next send cheaper.
    #[inline(always)]
    pub fn prepare(&mut self) {
        self.memory.runway.warm();
    }

    /// Sends a record that needs no room, to a peer in shared memory.
    pub fn notify(&mut self, connection: &mut Connection, header: Header) {
        let (port, connection) = self.memory(connection);
        port.notify(connection, header);
    }

    /// For a ticket that was issued for a peer in shared memory.
    pub fn shared_claim(&self, ticket: Ticket) -> &'static shm::Claim {
        self.memory.claim(ticket)
    }

    pub fn throttle(&mut self, connection: &mut Connection, throttled: bool) {
        match &mut connection.way {
            Way::Memory(connection) => self.memory.notify(connection, Header::Throttle(throttled)),
            Way::Network(link) => self.network().throttle(*link, throttled),
            Way::Gateway(link) => link.tell(Record::Throttle(throttled)),
        }
    }

    pub fn issue_ticket(
        &mut self,
        connection: &mut Connection,
        send: Cookie,
        size: usize,
        origin: Option<NonZeroUsize>,
    ) -> Ticket {
        match connection.way {
            Way::Memory(ref mut connection) => self.memory.issue_ticket(connection),
            Way::Network(link) => self.network().issue_ticket(link, send, size, origin),
            Way::Gateway(link) => link.issue_ticket(send, size),
        }
    }

    /// For the sender: whether the offer is withdrawn now. If not, `Voided` may yet say so.
    pub fn withdraw(&mut self, connection: &Connection, ticket: Ticket) -> bool {
        match connection.way {
            Way::Memory(_) => self.memory.claim(ticket).withdraw(),
            Way::Network(link) => {
                self.network().withdraw(link, ticket);
                false
            }
            Way::Gateway(link) => {
                link.withdraw(ticket);
                false
            }
        }
    }

    /// For the receiver: whether the offer is now its own.
    pub fn claim(&mut self, connection: &Connection, ticket: Ticket) -> bool {
        match connection.way {
            Way::Memory(_) => self.memory.claim(ticket).claim(),
            Way::Network(link) => self.network().claim(link, ticket),
            Way::Gateway(link) => link.claim(ticket),
        }
    }

    pub fn is_withdrawn(&mut self, connection: &Connection, ticket: Ticket) -> bool {
        match connection.way {
            Way::Memory(_) => self.memory.claim(ticket).is_withdrawn(),
            Way::Network(link) => self.network().is_withdrawn(link, ticket),
            Way::Gateway(link) => link.is_withdrawn(ticket),
        }
    }

    /// Asks for the first `size` bytes of a claimed offer, which are to go into `buffer`.
    pub fn pull(
        &mut self,
        connection: &mut Connection,
        offer: &Offer,
        buffer: &Buffer,
        size: usize,
    ) -> Carriage {
        match &mut connection.way {
            Way::Memory(connection) => {
                self.memory.notify(connection, Header::Pull { send: offer.send, size });
            }
            Way::Network(link) if self.network().expect(*link, offer.ticket, buffer, size) => {
                return Carriage::Bulk;
            }
            Way::Network(link) => self.network().pull(*link, offer.ticket, size),
            Way::Gateway(link) => link.tell(Record::Pull { ticket: offer.ticket, size }),
        }
        Carriage::Records
    }

    /// Gives back the ticket of a claimed offer.
    pub fn answer(&mut self, connection: &Connection, offer: &Offer) {
        match &connection.way {
            Way::Memory(connection) => self.memory.answer(connection, offer.ticket, offer.send),
            Way::Network(link) => self.network().answer(*link, offer.ticket),
            Way::Gateway(link) => link.tell(Record::Answer(offer.ticket)),
        }
    }

    /// Gives back the ticket of a withdrawn offer.
    pub fn void(&mut self, connection: &Connection, ticket: Ticket) {
        match &connection.way {
            Way::Memory(connection) => self.memory.void(connection, ticket),
            Way::Network(link) => self.network().answer(*link, ticket),
            Way::Gateway(link) => link.tell(Record::Answer(ticket)),
        }
    }

    /// Starts to find out whether all that has been sent is in its receiver's process.
    pub fn flush(&mut self) {
        self.network.iter_mut().for_each(|network| network.flush());
    }

    pub fn is_flushed(&self) -> bool {
        self.network.as_ref().is_none_or(|network| network.is_flushed())
    }
}
