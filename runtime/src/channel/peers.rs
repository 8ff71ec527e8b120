//! What a channel keeps for each channel that it talks to.

use std::hint::cold_path;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::backlog::Backlog;
use super::flow::Budget;
use super::lending::Lending;
use super::loan::Borrowing;
use super::receive::Assembly;
use super::transfer::Transfers;
use crate::transport::{Address, Connection, Port};

const RECENT_BITS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PeerId(u32);

impl PeerId {
    /// The channel itself.
    pub const OWN: Self = Self(0);
}

pub struct Peer {
    pub connection: Connection,
    pub backlog: Backlog,
    /// Whether it is in the list of peers with a backlog.
    pub stalled: bool,
    /// The peer has asked for offers instead of eager messages.
    pub throttled: bool,
    pub budget: Budget,
    pub assembly: Option<Assembly>,
    pub transfers: Transfers,
    pub lending: Option<Box<Lending>>,
    pub borrowing: Borrowing,
}

pub struct Peers {
    peers: Vec<Peer>,
    /// Most messages go where the last one went, and finding that waits for no hash.
    last: PeerId,
    /// A direct-mapped cache of `by_address`.
    recent: [PeerId; 1 << RECENT_BITS],
    by_address: FxHashMap<Address, PeerId>,
}

impl Peers {
    pub fn new(port: &mut Port, own: Address) -> Self {
        let recent = [PeerId::OWN; _];
        let mut peers =
            Self { peers: Vec::new(), last: PeerId::OWN, recent, by_address: FxHashMap::default() };
        peers.look_up(port, own);
        peers
    }

    #[inline(always)]
    pub fn recent(&mut self, address: Address) -> Option<(PeerId, &mut Peer)> {
        let is_at = |peer: &Peer| peer.connection.address().word() == address.word();
        if !is_at(&self[self.last]) {
            cold_path();
            self.last = self.recent[Self::bucket(address)];
            is_at(&self[self.last]).then_some(())?;
        }
        let id = self.last;
        Some((id, &mut self[id]))
    }

    /// `None` if nothing has passed between the two channels.
    pub fn known(&self, address: Address) -> Option<PeerId> {
        self.by_address.get(&address).copied()
    }

    /// Connects on first use.
    #[inline(always)]
    pub fn find(&mut self, port: &mut Port, address: Address) -> PeerId {
        match self.recent(address) {
            Some((id, _)) => id,
            None => self.look_up(port, address),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, port: &mut Port, address: Address) -> PeerId {
        let id = *self.by_address.entry(address).or_insert_with(|| {
            self.peers.push(Peer {
                connection: port.connect(address),
                backlog: Backlog::default(),
                stalled: false,
                throttled: false,
                budget: Budget::default(),
                assembly: None,
                transfers: Transfers::default(),
                lending: None,
                borrowing: Borrowing::Undecided,
            });
            PeerId(self.peers.len() as u32 - 1)
        });
        self.recent[Self::bucket(address)] = id;
        id
    }

    #[inline(always)]
    fn bucket(address: Address) -> usize {
        (address.number() >> (u32::BITS - RECENT_BITS)) as usize
    }
}

impl Index<PeerId> for Peers {
    type Output = Peer;

    #[inline(always)]
    fn index(&self, id: PeerId) -> &Peer {
        &self.peers[id.0 as usize]
    }
}

impl IndexMut<PeerId> for Peers {
    #[inline(always)]
    fn index_mut(&mut self, id: PeerId) -> &mut Peer {
        &mut self.peers[id.0 as usize]
    }
}
