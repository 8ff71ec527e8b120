//! A tiny allreduce among a few ranks, in one round: each gets every operand and reduces them all.

use super::Operands;
use super::tree::Tree;
use crate::branch::aside;
use crate::collective::Limits;
use crate::collective::builder::{Builder, powers_of_two};
use crate::datatype::Buffer;
use crate::error::Result;
use crate::reduce::Combination;

#[inline(always)]
pub fn suits(plan: &Builder, operands: &Operands) -> bool {
    plan.meets_at_once() && (1..=plan.limits.tiny_reduction).contains(&operands.own().size())
}

/// Two ranks wait for their own instructions more than for each other, so they get a copy of the
/// code in which the loops have folded away.
#[inline(always)]
pub fn allreduce(plan: &mut Builder, operands: &Operands) -> Result<()> {
    match plan.size {
        2 => among(2, plan, operands),
        size => aside(|| among(size, plan, operands)),
    }
}

/// What comes between the sends and the wait is done while the messages travel.
#[inline(always)]
fn among(size: u32, plan: &mut Builder, operands: &Operands) -> Result<()> {
    let (own, reduction) = (operands.own(), &operands.reduction);
    for distance in 1..size {
        plan.send(plan.ahead(distance), own);
    }
    let mut slots = [Buffer::EMPTY; Limits::DEFAULT.flat_ranks as usize];
    for distance in 1..size {
        let (rank, slot) = (plan.behind(distance), plan.scratch_like(&own)?);
        plan.receive(rank, slot);
        slots[rank as usize] = slot;
    }

    slots[plan.rank as usize] = if size > 2 {
        let copy = plan.scratch_like(&own)?;
        plan.copy(own, copy);
        copy
    } else {
        own
    };
    plan.wait();
    let slot = |rank: u32| slots[rank as usize];
    combine(
        size,
        slot,
        operands.receive,
        #[inline(always)]
        |buffers| plan.reduce(reduction, buffers),
    );
    Ok(())
}

/// Climbs the tree. Below the top, a node's result replaces the operand of its last rank, so with
/// more than two ranks every operand must be a copy.
#[inline(always)]
pub fn combine(
    size: u32,
    operand: impl Fn(u32) -> Buffer,
    result: Buffer,
    mut reduce: impl FnMut(Combination),
) {
    let tree = Tree::of(size, 0, 0);
    let last_before = |leaf| operand(tree.first_rank(leaf) - 1);
    for pair in 0..tree.pairs {
        reduce(Combination::onto(operand(2 * pair), operand(2 * pair + 1)));
    }
    for width in powers_of_two(tree.leaves / 2) {
        for middle in (width..tree.leaves).step_by(2 * width as usize) {
            reduce(Combination::onto(last_before(middle), last_before(middle + width)));
        }
    }
    let (left, right) = (last_before(tree.leaves / 2), last_before(tree.leaves));
    reduce(Combination { left, right, result });
}
