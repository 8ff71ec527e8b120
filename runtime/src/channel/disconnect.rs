//! The steps of finalization again, for one station and some of its peers.

use super::peers::{Peer, PeerId};
use super::{Activity, Protocol, Station, wait_until};
use crate::error::Call;
use crate::transport::Address;

/// More than enough to take what the wires held at the start. Others may keep filling them.
const DRAINING_PASSES: usize = 16;

impl Station {
    /// Gets every message for these peers to where their next pass finds it, as an offer if not
    /// whole.
    pub fn finish_sending_to(&'static self, call: &'static Call, peers: &[Address]) {
        let peers = self.known(call, peers);
        self.wait_for_each(call, &peers, |_, peer| {
            peer.backlog.messages.is_empty() && peer.backlog.loans.is_empty()
        });
        {
            let protocol = &mut self.enter(call).protocol;
            protocol.port.flush();
            peers.iter().for_each(|&peer| protocol.peers[peer].connection.flush());
        }
        self.wait_for_each(call, &peers, |protocol, peer| {
            protocol.port.is_flushed() && peer.connection.is_flushed()
        });
    }

    /// Takes what these peers have sent, and completes the receives that this matches.
    pub fn finish_receiving_from(&'static self, call: &'static Call, peers: &[Address]) {
        self.berth.inspect(|berth| berth.tend_if_lent());
        (0..DRAINING_PASSES).find(|_| self.enter(call).progress() != Activity::Busy);
        self.wait_for_each(call, &self.known(call, peers), |_, peer| {
            peer.assembly.is_none() && peer.transfers.is_empty()
        });
    }

    fn known(&'static self, call: &'static Call, addresses: &[Address]) -> Vec<PeerId> {
        let peers = &self.enter(call).protocol.peers;
        addresses.iter().filter_map(|&address| peers.known(address)).collect()
    }

    /// Until it has held for each peer once.
    fn wait_for_each(
        &'static self,
        call: &'static Call,
        mut peers: &[PeerId],
        is_done: impl Fn(&Protocol, &Peer) -> bool,
    ) {
        wait_until(call, &[self], || {
            let protocol = &self.enter(call).protocol;
            let done = peers.iter().take_while(|&&peer| is_done(protocol, &protocol.peers[peer]));
            peers = &peers[done.count()..];
            peers.is_empty().then_some(())
        });
    }
}
