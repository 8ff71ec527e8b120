//! Collective algorithms. Each is written once, as one member's steps. A schedule records
//! them, for any form of the call, or a blocking call takes them at once.
//!
//! Members may describe one signature with different datatypes. So whatever they must agree on,
//! such as the algorithm or where a message is cut, follows from sizes in bytes of data alone.

mod across;
mod allgather;
mod alltoall;
mod barrier;
mod broadcast;
mod builder;
mod circle;
mod gather;
mod limits;
mod meeting;
mod neighborhood;
mod placement;
mod reduction;
mod scatter;
#[cfg(all(test, not(loom)))]
mod tests;

use builder::{Builder, Output, listed_blocks};
use limits::Limits;
pub use meeting::Meeting;
pub use neighborhood::Neighborhood;
pub use placement::Placement;
pub use reduction::Operands;
use reduction::Scan;

use crate::channel::{Destination, Runner, Schedule};
use crate::datatype::Buffer;
use crate::envelope::{Pattern, Rank, Root};
use crate::error::Result;
use crate::transport::BURST;

/// One member's arguments.
///
/// A buffer of `None` is `MPI_IN_PLACE`, and one that the standard ignores is `None` or empty.
/// Where there is a block for each peer, a `Buffer` has equal and adjacent ones, and a `Vec` lists
/// them by rank.
pub enum Collective {
    // What `MPI_PROC_NULL` as the root asks of a rank, whose other arguments may be anything.
    Bystander,
    Barrier,
    Broadcast { buffer: Buffer, root: Root },
    Gather { send: Option<Buffer>, receive: Buffer, root: Root },
    Gatherv { send: Option<Buffer>, receive: Vec<Buffer>, root: Root },
    Scatter { send: Buffer, receive: Option<Buffer>, root: Root },
    Scatterv { send: Vec<Buffer>, receive: Option<Buffer>, root: Root },
    Allgather { send: Option<Buffer>, receive: Buffer },
    Allgatherv { send: Option<Buffer>, receive: Vec<Buffer> },
    Alltoall { send: Option<Buffer>, receive: Buffer },
    // Each block has its own datatype, so this is `MPI_Alltoallw` too.
    Alltoallv { send: Option<Vec<Buffer>>, receive: Vec<Buffer> },
    Reduce { operands: Operands, root: Root },
    Allreduce(Operands),
    ReduceScatterBlock(Operands),
    // The sizes, in bytes of data, are of the blocks of the local group.
    ReduceScatter { operands: Operands, sizes: Vec<usize> },
    Scan(Operands),
    Exscan(Operands),
    Neighborhood(Neighborhood),
}

/// The members of one operation, as one of them sees them.
pub trait Team {
    fn rank(&self) -> u32;
    fn size(&self) -> u32;
    fn destination(&self, rank: u32) -> Destination;
    fn pattern(&self, rank: u32) -> Pattern;

    /// How the members share hosts, where that matters.
    fn placement(&self) -> Option<&Placement> {
        None
    }

    /// Every member must give the same answer.
    fn is_on_one_host(&self) -> bool {
        false
    }

    /// The other group, in an operation on an inter-communicator. Its `rank` and `placement`
    /// mean nothing.
    fn remote(&self) -> Option<&dyn Team> {
        None
    }
}

impl Collective {
    /// The bits that any [`kind`](Self::kind) fits in.
    pub const KIND_BITS: u32 = 4;

    pub const BARRIER_KIND: u32 = 0;
    pub const ALLREDUCE_KIND: u32 = 11;

    /// By [`kind`](Self::kind).
    pub const KIND_NAMES: [&str; 1 << Self::KIND_BITS] = [
        "barrier",
        "broadcast",
        "gather",
        "gatherv",
        "scatter",
        "scatterv",
        "allgather",
        "allgatherv",
        "alltoall",
        "alltoallv",
        "reduce",
        "allreduce",
        "reduce-scatter",
        "scan",
        "exscan",
        "neighborhood collective",
    ];

    #[inline(always)]
    pub fn kind(&self) -> u32 {
        match self {
            Self::Bystander | Self::Barrier => Self::BARRIER_KIND,
            Self::Broadcast { .. } => 1,
            Self::Gather { .. } => 2,
            Self::Gatherv { .. } => 3,
            Self::Scatter { .. } => 4,
            Self::Scatterv { .. } => 5,
            Self::Allgather { .. } => 6,
            Self::Allgatherv { .. } => 7,
            Self::Alltoall { .. } => 8,
            Self::Alltoallv { .. } => 9,
            Self::Reduce { .. } => 10,
            Self::Allreduce(_) => Self::ALLREDUCE_KIND,
            Self::ReduceScatterBlock(_) | Self::ReduceScatter { .. } => 12,
            Self::Scan(_) => 13,
            Self::Exscan(_) => 14,
            Self::Neighborhood(_) => 15,
        }
    }

    /// The standard must define the collective, with its root and buffers, for such a team.
    pub fn schedule(self, team: &impl Team) -> Result<Schedule> {
        self.schedule_within(&Limits::DEFAULT, team)
    }

    /// Whether the common calls that often have no data have none, and so no step.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Broadcast { buffer, .. } => buffer.size() == 0,
            Self::Allgather { receive, .. } | Self::Alltoall { receive, .. } => receive.size() == 0,
            _ => false,
        }
    }

    /// Whether it should [run](Self::run) without a schedule if it blocks. Only a schedule keeps a
    /// datatype that another thread frees, and reduces an operand as its fragments arrive.
    #[inline(always)]
    pub fn suits_runner(&self) -> bool {
        let lasts = |buffer: &Buffer| !buffer.has_derived_layout();
        let all_last = |buffers: &[Buffer]| buffers.iter().all(lasts);
        match self {
            Self::Bystander | Self::Barrier => true,
            Self::Broadcast { buffer, .. } => lasts(buffer),
            Self::Gather { send: own, receive: all, .. }
            | Self::Scatter { send: all, receive: own, .. }
            | Self::Allgather { send: own, receive: all }
            | Self::Alltoall { send: own, receive: all } => all_last(own.as_slice()) && lasts(all),
            Self::Gatherv { send: own, receive: all, .. }
            | Self::Scatterv { send: all, receive: own, .. }
            | Self::Allgatherv { send: own, receive: all } => {
                all_last(own.as_slice()) && all_last(all)
            }
            Self::Alltoallv { send, receive } => {
                send.as_deref().is_none_or(all_last) && all_last(receive)
            }
            Self::Reduce { operands, .. }
            | Self::Allreduce(operands)
            | Self::ReduceScatterBlock(operands)
            | Self::ReduceScatter { operands, .. }
            | Self::Scan(operands)
            | Self::Exscan(operands) => {
                let own = operands.own();
                lasts(&own) && lasts(&operands.receive) && own.size() <= BURST
            }
            Self::Neighborhood(Neighborhood { sends, receives, .. }) => {
                sends.iter().chain(receives).all(|(_, buffer)| lasts(buffer))
            }
        }
    }

    /// Takes the steps that [`schedule`](Self::schedule) would record, so members may differ in
    /// which of the two they use. The team has one group.
    #[inline(always)]
    pub fn run(&self, team: &impl Team, runner: &mut Runner) -> Result<()> {
        self.plan_within_group(&mut Builder::new(team, &Limits::DEFAULT, Output::Runner(runner)))
    }

    fn schedule_within(self, limits: &Limits, team: &impl Team) -> Result<Schedule> {
        let mut schedule = Schedule::default();
        let plan = &mut Builder::new(team, limits, Output::Schedule(&mut schedule));
        match team.remote() {
            None => self.plan_within_group(plan)?,
            Some(_) => across::plan(plan, self)?,
        }
        Ok(schedule)
    }

    /// Inlined, so that a caller that knows the collective goes straight to its algorithm.
    #[inline(always)]
    fn plan_within_group(&self, plan: &mut Builder) -> Result<()> {
        let rank_of = |root| match root {
            Root::Rank(Rank(rank)) => rank,
            _ => unreachable!("only an inter-communicator has such a root"),
        };
        match *self {
            Self::Bystander => {}
            Self::Barrier => barrier::plan(plan),
            Self::Broadcast { buffer, root } => broadcast::plan(plan, buffer, rank_of(root)),
            Self::Gather { send, receive, root } => {
                gather::equal(plan, send, receive, rank_of(root))?;
            }
            Self::Gatherv { send, ref receive, root } => {
                gather::direct(plan, send, listed_blocks(receive), rank_of(root));
            }
            Self::Scatter { send, receive, root } => {
                scatter::equal(plan, send, receive, rank_of(root))?;
            }
            Self::Scatterv { ref send, receive, root } => {
                scatter::direct(plan, listed_blocks(send), receive, rank_of(root));
            }
            Self::Allgather { send, receive } => allgather::equal(plan, send, receive)?,
            Self::Allgatherv { send, ref receive } => allgather::listed(plan, send, receive)?,
            Self::Alltoall { send, receive } => alltoall::equal(plan, send, receive)?,
            Self::Alltoallv { send: Some(ref send), ref receive } => {
                alltoall::pairwise(plan, listed_blocks(send), listed_blocks(receive));
            }
            Self::Alltoallv { send: None, ref receive } => {
                alltoall::in_place(plan, listed_blocks(receive))?;
            }
            Self::Reduce { ref operands, root } => {
                reduction::reduce(plan, operands, rank_of(root))?
            }
            Self::Allreduce(ref operands) => reduction::allreduce(plan, operands)?,
            Self::ReduceScatterBlock(ref operands) => {
                let block = operands.own().size() / plan.size as usize;
                reduction::reduce_scatter(plan, operands, |rank| rank as usize * block)?;
            }
            Self::ReduceScatter { ref operands, ref sizes } => {
                let offsets = builder::offsets(sizes.iter().copied());
                reduction::reduce_scatter(plan, operands, |rank| offsets[rank as usize])?;
            }
            Self::Scan(ref operands) => reduction::scan(plan, operands, Scan::Inclusive)?,
            Self::Exscan(ref operands) => reduction::scan(plan, operands, Scan::Exclusive)?,
            Self::Neighborhood(ref neighborhood) => neighborhood.plan(plan),
        }
        Ok(())
    }
}
