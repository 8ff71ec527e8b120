//! Short reductions in which only the hosts' leaders use the network.
//!
//! A host reduces each subtree of its [forest](super::forest). Its leader then holds the meetings
//! that a rank would, but with a partial result for each subtree, all in one message. Whatever
//! becomes whole in a meeting is combined there. So the bits are those of any other placement.

use super::forest::grow;
use super::tree::{Meeting, Subtree, Tree};
use super::{Operands, retrace};
use crate::collective::builder::{Builder, equal_blocks, run};
use crate::collective::{Placement, broadcast};
use crate::datatype::Buffer;
use crate::error::Result;
use crate::reduce::Combination;

/// The team's placement, if a reduction of these operands should follow it.
#[inline(always)]
pub fn placement_for<'a>(plan: &Builder<'a>, operands: &Operands) -> Option<&'a Placement> {
    plan.placement.filter(|placement| {
        let size = operands.own().size();
        (1..plan.limits.long_reduction).contains(&size)
            && size * placement.forests.widest <= plan.limits.forest
    })
}

/// Whether the slices of a long allreduce should return by an allgather, which brings each to a
/// host once. Where neighbouring ranks are on different hosts, the way that they came crosses the
/// network for every rank. Slices short enough to be packed would need memory for each segment.
pub fn gathers_slices(plan: &Builder, size: usize) -> bool {
    plan.placement.is_some_and(|placement| !placement.is_in_rank_order)
        && size / plan.size as usize > plan.limits.short_block
}

#[inline(never)]
pub fn allreduce(plan: &mut Builder, placement: &Placement, operands: &Operands) -> Result<()> {
    let (partials, size) =
        (Partials::of_host(plan, placement, operands, 0)?, operands.own().size());
    let lead = |plan: &mut Builder, root| {
        let tree = Tree::new(plan, root);
        let pairing = tree.pairing(size).into_iter();
        partials.combine(plan, placement, pairing.clone().chain(tree.doubling(size)))?;
        retrace(plan, operands.receive, pairing);
        Ok(())
    };
    placement.among_leaders(plan, 0, lead).unwrap_or(Ok(()))?;
    placement.within_host(plan, 0, |plan, leader| broadcast::plan(plan, operands.receive, leader));
    Ok(())
}

#[inline(never)]
pub fn reduce(
    plan: &mut Builder,
    placement: &Placement,
    operands: &Operands,
    root: u32,
) -> Result<()> {
    let partials = Partials::of_host(plan, placement, operands, root)?;
    let lead = |plan: &mut Builder, root| {
        let (tree, size) = (Tree::new(plan, root), operands.own().size());
        partials.combine(plan, placement, tree.pairing(size).into_iter().chain(tree.climbing(size)))
    };
    placement.among_leaders(plan, root, lead).unwrap_or(Ok(()))
}

/// The result of each subtree of a forest, in scratch memory.
struct Partials<'a> {
    operands: &'a Operands,
    held: Vec<(Subtree, Buffer)>,
    /// Vectors that are free again.
    spare: Vec<Buffer>,
}

impl<'a> Partials<'a> {
    /// Gives the host's leader those of its forest, and every other member none.
    fn of_host(
        plan: &mut Builder,
        placement: &Placement,
        operands: &'a Operands,
        root: u32,
    ) -> Result<Self> {
        let mut partials = Self { operands, held: Vec::new(), spare: Vec::new() };
        let (rank, leader, forest) = (plan.rank, placement.leader(root), &placement.forests.own);
        let holder =
            |it: Subtree| if it.ranks().contains(&leader) { leader } else { it.ranks().start };
        let ours = forest[forest.partition_point(|subtree| subtree.ranks().end <= rank)];
        let (first, count) = (ours.ranks().start, ours.ranks().len() as u32);

        let mut result = operands.own();
        if count > 1 || rank == leader {
            result = if rank == holder(ours) { partials.vector(plan)? } else { Buffer::EMPTY };
            let part = Operands { send: Some(operands.own()), receive: result, ..operands.clone() };
            let reduce = |plan: &mut Builder| super::reduce(plan, &part, holder(ours) - first);
            plan.among(rank - first, count, &|place| first + place, reduce)?;
        }
        if rank == leader {
            partials.held.push((ours, result));
            for &subtree in forest.iter().filter(|&&subtree| subtree != ours) {
                let vector = partials.vector(plan)?;
                plan.receive(holder(subtree), vector);
                partials.held.push((subtree, vector));
            }
            partials.held.sort_by_key(|(subtree, _)| subtree.ranks().start);
        } else if rank == holder(ours) {
            plan.send(leader, result);
        }
        plan.wait();
        Ok(partials)
    }

    /// Holds a leader's meetings. Unless the last one gives all away, the result is then in the
    /// receive buffer.
    fn combine(
        mut self,
        plan: &mut Builder,
        placement: &Placement,
        meetings: impl Iterator<Item = Meeting>,
    ) -> Result<()> {
        let (size, widest) = (self.operands.own().size(), placement.forests.widest);
        // A single vector travels as it is.
        let bundles =
            if widest > 1 { plan.packed_scratch(2 * widest * size)? } else { Buffer::EMPTY };
        let [outgoing, incoming] = [0, 1].map(equal_blocks(bundles, 2));
        let slots = |bundle, indices| run(bundle, size, indices);

        for (Meeting { peer, give, keep }, theirs) in meetings.zip(&placement.forests.met) {
            match self.held[..] {
                _ if give.is_empty() => {}
                [(_, vector)] => plan.send(peer, vector),
                _ => {
                    for (index, &(_, vector)) in (0..).zip(&self.held) {
                        plan.copy(vector, slots(outgoing, index..index + 1));
                    }
                    plan.send(peer, slots(outgoing, 0..self.held.len() as u32));
                }
            }
            if keep.is_empty() {
                plan.wait();
                return Ok(());
            }
            let vectors = theirs.iter().map(|_| self.vector(plan)).collect::<Result<Vec<_>>>()?;
            if let [vector] = vectors[..] {
                plan.receive(peer, vector);
                plan.wait();
            } else {
                plan.receive(peer, slots(incoming, 0..vectors.len() as u32));
                plan.wait();
                for (index, &vector) in (0..).zip(&vectors) {
                    plan.copy(slots(incoming, index..index + 1), vector);
                }
            }
            self.held.extend(theirs.iter().copied().zip(vectors));
            self.held = grow(self.held, |left, right| {
                plan.reduce(&self.operands.reduction, Combination::onto(left, right));
                self.spare.push(left);
                right
            });
        }
        let [(_, total)] = self.held[..] else { unreachable!("all hosts make the whole tree") };
        plan.copy(total, self.operands.receive);
        Ok(())
    }

    fn vector(&mut self, plan: &mut Builder) -> Result<Buffer> {
        self.spare.pop().map_or_else(|| plan.scratch_like(&self.operands.own()), Ok)
    }
}
