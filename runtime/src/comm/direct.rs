//! The peers that a shortcut may reach. A communicator has them only if it is complete and its calls
//! are not enqueued, so the test of a rank answers those questions too.
//!
//! The first shortcut to ask finds none, and fills them in: a nonblocking constructor cannot, since
//! it does not know where its communicator lies.

use std::hint::cold_path;

use super::{Communicator, Member};
use crate::channel::Destination;
use crate::envelope::{Envelope, Rank, StreamIndex, Tag};

#[derive(Clone, Copy)]
pub struct DirectPeer<'a>(&'a Member);

impl Communicator {
    #[inline(always)]
    pub fn is_direct(&self) -> bool {
        self.direct_peer(Rank(0)).is_some()
    }

    /// Like `direct_peer`, but fills nothing in.
    #[inline(always)]
    pub fn has_direct_peer(&self, rank: Rank) -> bool {
        rank.0 < self.direct_peers.len()
    }

    #[inline(always)]
    pub fn direct_peer(&self, rank: Rank) -> Option<DirectPeer<'_>> {
        self.direct_peers_with(rank).map(|peers| DirectPeer(&peers[rank.index()]))
    }

    /// From stream 0 to stream 0.
    #[inline(always)]
    pub fn direct_destination(&self, DirectPeer(member): DirectPeer, tag: Tag) -> Destination {
        let context = member.contexts.point_to_point(StreamIndex::FIRST);
        let envelope = Envelope::new(context, self.rank, StreamIndex::FIRST, tag);
        Destination { address: member.address, envelope }
    }

    /// All of them, if `rank` is one.
    #[inline(always)]
    pub(super) fn direct_peers_with(&self, rank: Rank) -> Option<&[Member]> {
        let peers = self.direct_peers.get();
        if rank.index() >= peers.len() {
            cold_path();
            self.fill_in_direct_peers();
            return None;
        }
        Some(peers)
    }

    #[inline(never)]
    fn fill_in_direct_peers(&self) {
        if self.direct_peers.len() == 0
            && self.first.implicit.is_none()
            && let Some(members) = self.members.get()
        {
            // SAFETY: the communicator keeps its members, and they are set only once.
            unsafe { self.direct_peers.set(&members[..self.peer_count as usize]) };
        }
    }
}
