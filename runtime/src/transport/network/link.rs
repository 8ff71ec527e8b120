//! One end of the way between two channels, and the handshake that opens it.
//!
//! Each end greets the other until it knows that the other has connected, and answers any greeting
//! whose sender does not know that of it yet. So it does not matter who begins, or what is lost.

use super::batch::Batcher;
use super::card::Secret;
use super::ledger::Ledger;
use super::record::{Packet, Record};
use super::sequence::{Kept, Sequence};
use super::signal::Greeting;
use crate::branch::aside;
use crate::error::Result;
use crate::transport::fabric::{LinkId, Wire};
use crate::transport::{Address, Bytes};

pub struct Link {
    pub peer: Address,
    pub ledger: Ledger,
    pub sequence: Sequence,
    id: LinkId,
    sent: u32,
    /// This end's greeting, from when the wire opens it.
    opening: Vec<u8>,
    /// What the peer's packets must show, from when this end connects.
    far_end: Option<(Secret, LinkId)>,
    /// What was sent before the peer had connected too. `None` from then on.
    held: Option<Vec<Kept>>,
}

impl Link {
    pub fn new(id: LinkId, peer: Address) -> Self {
        let (ledger, sequence) = Default::default();
        let (opening, held) = (Vec::new(), Some(Vec::new()));
        Self { peer, ledger, sequence, id, sent: 0, opening, far_end: None, held }
    }

    pub fn open(&mut self, wire: &mut dyn Wire) -> Result<()> {
        self.opening = wire.open(self.id)?;
        Ok(())
    }

    pub fn is_ready(&self) -> bool {
        self.held.is_none()
    }

    pub fn is_connected(&self) -> bool {
        self.far_end.is_some()
    }

    pub fn greeting(&self, from: Address) -> Greeting {
        let (connected, ready) = (self.is_connected(), self.is_ready());
        let opening = self.opening.clone();
        Greeting { from, to: self.peer, link: self.id, connected, ready, opening }
    }

    pub fn hear(
        &mut self,
        batcher: &mut Batcher,
        secret: Secret,
        greeting: &Greeting,
    ) -> Result<()> {
        if !self.is_connected() {
            batcher.wire.connect(self.id, &greeting.opening)?;
            self.far_end = Some((secret, greeting.link));
        }
        if greeting.connected {
            self.release(batcher);
        }
        Ok(())
    }

    /// Both ends have connected.
    pub fn release(&mut self, batcher: &mut Batcher) {
        for (record, body) in self.held.take().into_iter().flatten() {
            self.transmit(batcher, record, &body);
        }
    }

    /// A link that is ready has a wire, until finalization. Nobody listens after that.
    #[inline(always)]
    pub fn send(&mut self, batcher: Option<&mut Batcher>, record: Record, body: &Bytes) {
        self.ledger.note(&record);
        match (&mut self.held, batcher) {
            (Some(held), _) => aside(move || held.push((record, body.to_vec()))),
            (None, Some(batcher)) => self.transmit(batcher, record, body),
            (None, None) => {}
        }
    }

    #[inline(always)]
    fn transmit(&mut self, batcher: &mut Batcher, record: Record, body: &Bytes) {
        let (secret, link) = self.far_end.expect("a link connects before it is ready");
        batcher.send(self.id, &Packet { secret, link, sequence: self.sent, record }.encode(), body);
        self.sent = self.sent.wrapping_add(1);
    }
}
