//! Reductions. Every algorithm here is a list of meetings in the one [`tree`].

mod by_hosts;
pub mod flat;
mod forest;
mod scan;
mod tree;
mod workspace;

pub use forest::Forests;
pub use scan::{Scan, scan};
use tree::{Meeting, Tree};
use workspace::{Room, Workspace};

use super::allgather;
use super::builder::{Builder, slice};
use crate::datatype::Buffer;
use crate::error::Result;
use crate::reduce::Reduction;

/// One member's part in a reduction. Every member has the same datatype.
#[derive(Clone)]
pub struct Operands {
    /// `None` if the operand is in `receive`, which is then as long as the operand.
    pub send: Option<Buffer>,
    pub receive: Buffer,
    pub reduction: Reduction,
}

impl Operands {
    /// This member's operand.
    #[inline(always)]
    pub fn own(&self) -> Buffer {
        self.send.unwrap_or(self.receive)
    }
}

#[inline(always)]
pub fn allreduce(plan: &mut Builder, operands: &Operands) -> Result<()> {
    if let Some(placement) = by_hosts::placement_for(plan, operands) {
        return by_hosts::allreduce(plan, placement, operands);
    }
    if flat::suits(plan, operands) {
        return flat::allreduce(plan, operands);
    }
    allreduce_in_rounds(plan, operands)
}

/// A short vector is reduced whole, by recursive doubling. A long one goes by Rabenseifner's
/// algorithm: each leaf reduces one slice, and the slices return the way that they came.
#[inline(never)]
fn allreduce_in_rounds(plan: &mut Builder, operands: &Operands) -> Result<()> {
    let tree = Tree::new(plan, 0);
    Workspace::for_each_segment(plan, operands, true, |plan, workspace| {
        let (size, home) = (workspace.size(), workspace.room(plan, Room::Home)?);
        let pairing = tree.pairing(size).into_iter();
        if size < plan.limits.long_reduction {
            workspace.combine(plan, pairing.clone().chain(tree.doubling(size)))?;
            retrace(plan, home, pairing);
            Ok(())
        } else {
            allreduce_slices(plan, tree, workspace, home)
        }
    })
}

#[inline(never)]
fn allreduce_slices(
    plan: &mut Builder,
    tree: Tree,
    workspace: &mut Workspace,
    home: Buffer,
) -> Result<()> {
    let (size, boundary) = (workspace.size(), workspace.even_slices(tree.leaves));
    let meetings = tree.pairing(size).into_iter().chain(tree.halving(boundary.clone()));
    workspace.combine(plan, meetings.clone())?;
    if by_hosts::gathers_slices(plan, size) {
        let slices = tree.slices_by_rank(boundary).map(|bytes| slice(home, bytes));
        allgather::listed(plan, None, &Vec::from_iter(slices))?;
        plan.wait();
    } else {
        retrace(plan, home, meetings);
    }
    Ok(())
}

/// Holds the meetings backwards, with the result for the bytes that each took away.
fn retrace(plan: &mut Builder, home: Buffer, meetings: impl DoubleEndedIterator<Item = Meeting>) {
    for Meeting { peer, give, keep } in meetings.rev() {
        plan.send(peer, slice(home, keep));
        plan.receive(peer, slice(home, give));
        plan.wait();
    }
}

/// A short vector climbs the tree whole. The slices of a long one are reduced apart, and gathered.
pub fn reduce(plan: &mut Builder, operands: &Operands, root: u32) -> Result<()> {
    if let Some(placement) = by_hosts::placement_for(plan, operands) {
        return by_hosts::reduce(plan, placement, operands, root);
    }
    let tree = Tree::new(plan, root);
    Workspace::for_each_segment(plan, operands, plan.rank == root, |plan, workspace| {
        let size = workspace.size();
        let pairing = tree.pairing(size).into_iter();
        if size < plan.limits.long_reduction || tree.leaves <= 2 || !tree.is_holder() {
            return workspace.combine(plan, pairing.chain(tree.climbing(size)));
        }
        let halving = tree.halving(workspace.even_slices(tree.leaves));
        workspace.combine(plan, pairing.chain(halving.clone()))?;

        // A leaf collects slices down to the highest bit in which it differs from the root.
        let home = workspace.room(plan, Room::Home)?;
        let levels = (0..tree.leaves.ilog2()).rev();
        for (level, Meeting { peer, give, keep }) in levels.zip(halving.rev()) {
            if tree.difference_from_root() >> level != 0 {
                plan.wait();
                plan.send(peer, slice(home, keep));
                break;
            }
            plan.receive(peer, slice(home, give));
        }
        plan.wait();
        Ok(())
    })
}

/// Halving, where a slice is the blocks of one leaf's ranks. `offset` says at which byte a rank's
/// block starts.
pub fn reduce_scatter(
    plan: &mut Builder,
    operands: &Operands,
    offset: impl Fn(u32) -> usize,
) -> Result<()> {
    let (tree, rank) = (Tree::new(plan, 0), plan.rank);
    let block = |rank| offset(rank)..offset(rank + 1);
    let receive = slice(operands.receive, 0..block(rank).len());
    if plan.size == 1 {
        operands.send.into_iter().for_each(|send| plan.copy(send, receive));
        return Ok(());
    }
    let mut workspace = Workspace::whole(operands);
    let pairing = tree.pairing(workspace.size()).into_iter();
    workspace.combine(plan, pairing.chain(tree.halving(|leaf| offset(tree.first_rank(leaf)))))?;

    let mirror = tree.slice_of(tree.leaf);
    if tree.holder(mirror) != rank {
        plan.receive(tree.holder(mirror), receive);
    }
    let owners = tree.first_rank(mirror)..tree.first_rank(mirror + 1);
    for owner in owners.filter(|&owner| tree.is_holder() && !block(owner).is_empty()) {
        let result = slice(workspace.room(plan, Room::Home)?, block(owner));
        if owner == rank { plan.copy(result, receive) } else { plan.send(owner, result) }
    }
    Ok(())
}
