//! Making communicators. Each member picks its own context ids and tells the others, so there is
//! nothing to agree on, and any number of threads may construct at once.
//!
//! Another thread may free the parent as soon as a constructor blocks. So each first copies what
//! it needs into an [`Assembly`](assembly::Assembly), and talks through that.

mod assembly;
mod connect;
mod duplicate;
mod inter;
mod introduction;
mod named;
mod spawn;
mod subset;
mod threads;
mod topology;

use std::sync::Arc;

pub use duplicate::Announcement;
pub use inter::Bridge;
pub use spawn::Headcount;
pub use topology::Arrow;

use super::{Attached, Communicator, ContextRange, Member, Multiplex};
use crate::channel::Engine;
use crate::collective::Placement;
use crate::envelope::Rank;
use crate::gpu::Enqueuing;
use crate::stream::Stream;
use crate::transport::shm::Node;

impl Attached {
    fn new(engine: &Engine, stream: Option<Arc<Stream>>) -> Self {
        let station =
            stream.as_ref().map_or_else(|| engine.pick_default_station(), |it| it.station());
        let queue = stream.as_ref().and_then(|stream| stream.queue());
        let implicit = queue.filter(|queue| queue.enqueuing() == Enqueuing::Implicit).cloned();
        Self { station, stream, implicit, seat: None }
    }

    fn first_default(engine: &Engine) -> Self {
        Self { station: engine.default_stations()[0], stream: None, implicit: None, seat: None }
    }

    /// For a communicator on the same stream, made from one that has this.
    fn inherited(&self, engine: &Engine) -> Self {
        Self { seat: self.seat.clone(), ..Self::new(engine, self.stream.clone()) }
    }
}

impl Communicator {
    /// The world, this process alone, and the world again for the library's own use. They come
    /// first, so their context ids are known to all.
    pub(crate) fn predefined(engine: &'static Engine, rank: Rank, size: u32) -> [Self; 3] {
        [0..size, rank.0..rank.0 + 1, 0..size].map(|processes| {
            let communicator = Self::vacant(engine, Attached::first_default(engine), None);
            let contexts = communicator.contexts;
            let member = |process| Member { contexts, address: Node::first_address(process) };
            communicator.populated(Vec::new(), processes.map(member).collect())
        })
    }

    /// One that can receive already, but has no members yet.
    fn vacant(engine: &'static Engine, first: Attached, multiplex: Option<Arc<Multiplex>>) -> Self {
        let streams = 1 + multiplex.as_ref().map_or(0, |multiplex| multiplex.attached.len());
        Self {
            contexts: ContextRange::take(engine, streams, first.seat.is_some())
                .on(first.stream.as_deref()),
            first,
            rank: Rank(0),
            size: 0,
            peer_count: 0,
            is_inter: false,
            members: Arc::default(),
            direct_peers: Default::default(),
            multiplex,
            placement: None,
            topology: None,
            ties: None,
            collectives: Default::default(),
            barriers: Default::default(),
            persistent_collectives: Default::default(),
            orders: Default::default(),
            engine,
        }
    }

    /// On the default stream, except that a thread has no stream but its `parent`'s.
    fn vacant_plain(engine: &'static Engine, parent: &Attached) -> Self {
        let first =
            if parent.seat.is_some() { parent.clone() } else { Attached::new(engine, None) };
        Self::vacant(engine, first, None)
    }

    /// With no `remote` members, it is an intra-communicator.
    fn populated(mut self, remote: Vec<Member>, local: Vec<Member>) -> Self {
        let own = local.iter().position(|member| member.identity() == self.own_member().identity());
        self.rank = Rank(own.expect("a process is in its local group") as u32);
        self.size = local.len() as u32;
        self.is_inter = !remote.is_empty();
        self.peer_count = if self.is_inter { remote.len() as u32 } else { self.size };
        let hosts = self.engine.hosts();
        // No job knows the hosts of another.
        if hosts.count() > 1 && local.iter().all(|member| member.is_in_job(self.engine)) {
            let of_members = local.iter().map(|member| hosts.of(member.process().0));
            self.placement = Placement::new(self.rank.0, of_members).map(Arc::new);
        }
        self.members.get_or_init(|| [remote, local].concat().into());
        self.ties = self.tie();
        self
    }
}
