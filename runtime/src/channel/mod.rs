//! The engine. A [`Channel`] holds everything that communication mutates, and contains no lock;
//! a [`Station`] decides how a caller comes by it. This layer sees context ids and addresses,
//! never communicators.

mod backlog;
mod buffered;
mod census;
mod completion;
mod direct;
mod disconnect;
mod engine;
mod flow;
mod fork;
mod handle;
mod host;
pub mod idle;
mod layouts;
mod lending;
mod loan;
pub mod matcher;
mod meters;
mod method;
mod operation;
mod partitioned;
mod peers;
mod receive;
mod relay;
mod remark;
mod requests;
mod runner;
mod schedule;
mod send;
mod shortcut;
mod shutdown;
mod split;
mod station;
mod tally;
mod tasks;
mod transfer;
mod vigil;
mod wait;

pub use buffered::{BUFFERED_OVERHEAD, BufferScope, Room};
pub(crate) use census::{Census, Message, Pending};
pub use completion::Completion;
pub use engine::{Engine, Lease, STREAM_LIMIT};
pub use fork::is_forked;
pub use handle::{Handle, Neighbours, Phase, Request};
pub use host::{Block, Plot};
pub use meters::{Meter, Meters};
pub use operation::Plan;
pub use partitioned::Partitions;
pub use remark::{SendCall, Unreceived};
pub use requests::{Label, Status};
pub use runner::Runner;
pub use schedule::{Schedule, Step};
pub use send::{Destination, SendMode};
pub use shutdown::Streams;
pub use station::Station;
pub use tally::Tally;
pub use tasks::Task;
pub use vigil::Subject;
pub(crate) use vigil::{TICK, Vigil, Wait, Watcher};
pub use wait::{advance, wait_for, wait_until};

use matcher::{Posted, Unexpected};
use partitioned::Expected;
use peers::{PeerId, Peers};
use receive::Arrival;
use relay::Relays;
use requests::{RequestId, Requests};
use schedule::Errand;

use crate::branch::aside;
use crate::transport::shm::Inbound;
use crate::transport::{Port, network};

struct Channel {
    inbound: Inbound<PeerId>,
    protocol: Protocol,
}

/// The part of a channel that records are delivered to.
struct Protocol {
    engine: &'static Engine,
    port: Port,
    peers: Peers,
    requests: Requests,
    posted: Posted<RequestId>,
    unexpected: Unexpected<Arrival>,
    /// The length at which the unexpected queue is next cleared of withdrawn offers.
    sweep_at: usize,
    /// Peers with a backlog.
    stalled: Vec<PeerId>,
    /// Peers with a transfer to split, or that owe data which could be fetched instead.
    watched: Vec<PeerId>,
    relays: Box<Relays>,
    expected: Expected,
    /// Schedules whose last round is complete, and partitioned sends that can go on.
    runnable: Vec<RequestId>,
    /// Steps that run the program's code, and so wait until the channel is let go.
    errands: Vec<Errand>,
    /// Something has happened that another thread on this channel may be asleep for.
    news: bool,
    meters: &'static Meters,
}

/// What came of a pass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Activity {
    Idle,
    /// Nothing happened, but something that rings no doorbell must be looked at again.
    Polling,
    Busy,
}

impl Protocol {
    #[inline(never)]
    fn resume(&mut self, id: RequestId) {
        if self.is_partitioned(id) { self.resume_sending(id) } else { self.run_schedule(id) }
    }

    /// `rival` says that shared memory has just been busy.
    #[inline(always)]
    fn poll_network(&mut self, rival: bool) -> bool {
        // Between the passes of a crowded rank lie whole time slices, so it skips no poll.
        !self.port.is_network_quiet()
            && aside(move || network::Port::poll(self, rival && !self.engine.is_crowded()))
    }
}

impl Channel {
    /// One pass, which never waits.
    #[inline(always)]
    fn progress(&mut self) -> Activity {
        let mut active = self.inbound.poll(&mut self.protocol);
        active |= self.protocol.poll_network(active);
        let has_sent = !self.protocol.stalled.is_empty() && self.protocol.flush_backlogs();
        active |= has_sent;
        while let Some(id) = self.protocol.runnable.pop() {
            self.protocol.resume(id);
            active = true;
        }
        let transfers = if self.protocol.watched.is_empty() {
            Activity::Idle
        } else {
            self.protocol.watch_transfers(has_sent)
        };
        if active {
            return Activity::Busy;
        }
        self.protocol.port.prepare();
        let has_loans = !self.protocol.stalled.is_empty() && aside(|| self.protocol.has_loans());
        if has_loans { Activity::Polling } else { transfers }
    }
}
