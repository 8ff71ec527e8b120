//! A tiny allreduce among a few ranks, in one round: each gets every operand and reduces them all.

use super::Operands;
use super::tree::Tree;
use crate::collective::Limits;
use crate::collective::builder::{Builder, powers_of_two};
use crate::datatype::Buffer;
use crate::error::Result;
use crate::reduce::Combination;

#[inline(always)]
pub fn suits(plan: &Builder, operands: &Operands) -> bool {
    plan.meets_at_once() && (1..=plan.limits.tiny_reduction).contains(&operands.own().size())
}

/// What comes between the sends and the wait is done while the messages travel.
#[inline(never)]
pub fn allreduce(plan: &mut Builder, operands: &Operands) -> Result<()> {
    let (own, reduction) = (operands.own(), &operands.reduction);
    (1..plan.size).for_each(|distance| plan.send(plan.ahead(distance), own));
    let mut slots = [Buffer::EMPTY; Limits::DEFAULT.flat_ranks as usize];
    for slot in &mut slots[..plan.size as usize] {
        *slot = plan.scratch_like(&own)?;
    }
    let slot = |rank: u32| slots[rank as usize];
    for distance in 1..plan.size {
        plan.receive(plan.behind(distance), slot(plan.behind(distance)));
    }
    plan.copy(own, slot(plan.rank));

    // Below the top, a node's result replaces the operand of its last rank.
    let tree = Tree::new(plan, 0);
    let last_before = |leaf| slot(tree.first_rank(leaf) - 1);
    let (left, right) = (last_before(tree.leaves / 2), last_before(tree.leaves));
    plan.wait();
    for pair in 0..tree.pairs {
        plan.reduce(reduction, Combination::onto(slot(2 * pair), slot(2 * pair + 1)));
    }
    for width in powers_of_two(tree.leaves / 2) {
        for middle in (width..tree.leaves).step_by(2 * width as usize) {
            plan.reduce(
                reduction,
                Combination::onto(last_before(middle), last_before(middle + width)),
            );
        }
    }
    plan.reduce(reduction, Combination { left, right, result: operands.receive });
    Ok(())
}
