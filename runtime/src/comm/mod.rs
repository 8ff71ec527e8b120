//! Communicators: who the members are, and which stream of each a message travels between.

mod agreement;
mod collectives;
mod constructors;
mod decoding;
mod direct;
mod group;
mod member;
mod other_jobs;
mod partitioned;
mod point_to_point;
mod region;
pub mod topology;

use std::sync::{Arc, OnceLock};

use agreement::Orders;
pub use agreement::{Order, Statement};
use collectives::Series;
pub use constructors::{Announcement, Arrow, Bridge, Headcount};
pub(crate) use decoding::Purpose;
pub use direct::DirectPeer;
pub use group::{Group, Likeness, ProcessId};
use member::{ContextRange, Member, Traffic};
pub use point_to_point::{Source, Target};
pub use region::{Region, Seat};
pub use topology::Neighbors;
use topology::Topology;

use crate::channel::{Engine, Station};
use crate::collective::Placement;
use crate::envelope::{Rank, StreamIndex};
use crate::gpu::Queue;
use crate::stream::Stream;
use crate::sync::LateSlice;
use crate::transport::Address;
use crate::transport::gateway::Ties;

/// One of this process's streams in a communicator.
#[derive(Clone)]
struct Attached {
    station: &'static Station,
    /// `None` for the default stream.
    stream: Option<Arc<Stream>>,
    /// The stream's queue if ordinary calls go there. Kept here, where each call looks anyway.
    implicit: Option<Arc<Queue>>,
    /// `None` unless the member is a thread, whose stream this is.
    seat: Option<Arc<Seat>>,
}

/// The streams past index 0, which duplicates share.
struct Multiplex {
    attached: Box<[Attached]>,
    /// Set before the members are.
    addresses: OnceLock<FurtherAddresses>,
}

#[derive(Default)]
struct FurtherAddresses {
    /// In the order of the members; empty if none of them has any.
    by_member: Box<[Box<[Address]>]>,
    longest: usize,
}

/// Immutable but for its counters, so that any thread may use it.
pub struct Communicator {
    first: Attached,
    contexts: ContextRange,
    rank: Rank,
    size: u32,
    peer_count: u32,
    is_inter: bool,
    /// The peers, by rank; then, in an inter-communicator, the local group. Empty until the
    /// constructor's exchange is complete.
    members: Arc<OnceLock<Box<[Member]>>>,
    /// Some of the members, for [shortcuts](direct).
    direct_peers: LateSlice<Member>,
    multiplex: Option<Arc<Multiplex>>,
    /// Of the local group. Duplicates share it.
    placement: Option<Arc<Placement>>,
    topology: Option<Arc<Topology>>,
    /// To the members of other jobs, if there are any. Duplicates share them.
    ties: Option<Arc<Ties>>,
    /// Collectives started. The standard has every member start them in one order.
    collectives: Series,
    /// The standard orders barriers with the rest, but mpi4py's `Comm.Iagree` is an
    /// `MPI_Iallreduce` that members start on either side of one.
    barriers: Series,
    /// Persistent collectives made, which have numbers of their own.
    persistent_collectives: Series,
    /// The check's own numbers for all of those.
    orders: Orders,
    engine: &'static Engine,
}

impl Communicator {
    #[inline(always)]
    pub fn rank(&self) -> Rank {
        self.rank
    }

    /// Of the local group.
    #[inline(always)]
    pub fn size(&self) -> u32 {
        self.size
    }

    /// `None` for an intra-communicator.
    pub fn remote_size(&self) -> Option<u32> {
        self.is_inter.then_some(self.peer_count)
    }

    /// How many ranks a message can name: those of the remote group, if there is one.
    #[inline(always)]
    pub fn peer_count(&self) -> u32 {
        self.peer_count
    }

    /// This process.
    pub fn process(&self) -> ProcessId {
        self.own_member().process()
    }

    pub fn local_group(&self) -> Group {
        Group::new(self.local_members().iter().map(Member::process))
    }

    /// Empty for an intra-communicator.
    pub fn remote_group(&self) -> Group {
        Group::new(self.members()[..self.local_start()].iter().map(Member::process))
    }

    /// Of the less alike of the two pairs of groups.
    pub fn compare(&self, other: &Self) -> Likeness {
        if self.has_threads() || other.has_threads() {
            return self.compare_members(other);
        }
        let local = self.local_group().compare(&other.local_group());
        local.max(self.remote_group().compare(&other.remote_group()))
    }

    pub fn topology(&self) -> Option<&Topology> {
        self.topology.as_deref()
    }

    /// `None` without a topology.
    pub fn neighbors(&self) -> Option<Neighbors> {
        self.topology().map(|topology| topology.neighbors(self.rank))
    }

    /// False while a nonblocking constructor is under way; until then it cannot communicate.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.members.get().is_some()
    }

    /// How many streams this process gave.
    pub fn own_stream_count(&self) -> usize {
        1 + self.multiplex.as_ref().map_or(0, |multiplex| multiplex.attached.len())
    }

    /// How many streams a peer gave.
    #[inline(always)]
    pub fn stream_count(&self, rank: Rank) -> usize {
        1 + self.further_addresses(rank).len()
    }

    /// The most streams that any member gave.
    pub fn greatest_stream_count(&self) -> usize {
        1 + self.multiplex.as_ref().and_then(|it| it.addresses.get()).map_or(0, |it| it.longest)
    }

    /// The station of one of this process's streams.
    #[inline(always)]
    pub fn station(&self, index: StreamIndex) -> &'static Station {
        self.attached(index).station
    }

    /// One of this process's streams, or `None` for the default stream.
    pub fn stream(&self, index: StreamIndex) -> Option<&Arc<Stream>> {
        self.attached(index).stream.as_ref()
    }

    /// Where the ordinary calls on one of this process's streams are enqueued, if they are.
    #[inline(always)]
    pub fn implicit_queue(&self, index: StreamIndex) -> Option<&Arc<Queue>> {
        self.attached(index).implicit.as_ref()
    }

    #[inline(always)]
    fn attached(&self, index: StreamIndex) -> &Attached {
        match usize::from(index.0).checked_sub(1) {
            None => &self.first,
            Some(further) => &self.further().attached[further],
        }
    }

    #[inline(always)]
    fn members(&self) -> &[Member] {
        self.members.get().expect("the communicator is complete")
    }

    /// Where the local group begins among the members.
    fn local_start(&self) -> usize {
        self.remote_size().unwrap_or(0) as usize
    }

    #[inline(always)]
    fn local_members(&self) -> &[Member] {
        &self.members()[self.local_start()..]
    }

    fn own_member(&self) -> Member {
        Member { contexts: self.contexts, address: self.first.station.address() }
    }

    fn local_member(&self, rank: Rank) -> Member {
        self.local_members()[rank.index()]
    }

    /// In an intra-communicator, the remote group is the local one.
    #[inline(always)]
    fn remote_member(&self, rank: Rank) -> Member {
        self.members()[rank.index()]
    }

    #[inline(always)]
    fn further_addresses(&self, rank: Rank) -> &[Address] {
        let addresses = self.multiplex.as_ref().and_then(|multiplex| multiplex.addresses.get());
        addresses.and_then(|it| it.by_member.get(rank.index())).map_or(&[], |row| row)
    }

    fn further(&self) -> &Multiplex {
        self.multiplex.as_ref().expect("only a multiplex communicator has indices past 0")
    }
}
