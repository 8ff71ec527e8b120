//! Scans, by recursive doubling.
//!
//! The ranks before one are those of the left siblings along its path up the tree. It puts each
//! sibling's total in front of what it has, so the last rank's scan has the bits of a reduction.

use std::mem::swap;

use super::Operands;
use super::tree::Tree;
use super::workspace::{Room, Workspace};
use crate::collective::builder::{Builder, powers_of_two};
use crate::datatype::Buffer;
use crate::error::Result;
use crate::reduce::{Combination, Reduction};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scan {
    Inclusive,
    /// It leaves the receive buffer of rank 0 alone.
    Exclusive,
}

/// One rank's result so far.
struct Prefix<'a> {
    buffer: Buffer,
    is_empty: bool,
    reduction: &'a Reduction,
}

impl Prefix<'_> {
    fn prepend(&mut self, plan: &mut Builder, left: Buffer) {
        if std::mem::take(&mut self.is_empty) {
            plan.copy(left, self.buffer);
        } else {
            plan.reduce(self.reduction, Combination::onto(left, self.buffer));
        }
    }
}

pub fn scan(plan: &mut Builder, operands: &Operands, scan: Scan) -> Result<()> {
    let tree = Tree::new(plan, 0);
    Workspace::for_each_segment(plan, operands, false, |plan, workspace| {
        let (own, reduction) = (workspace.segment_of(operands.own()), &operands.reduction);
        let has_result = scan == Scan::Inclusive || plan.rank > 0;
        let buffer =
            if has_result { workspace.segment_of(operands.receive) } else { Buffer::EMPTY };
        if scan == Scan::Inclusive && operands.send.is_some() {
            plan.copy(own, buffer);
        }
        let prefix = Prefix { buffer, is_empty: scan == Scan::Exclusive, reduction };
        let theirs = workspace.room(plan, Room::Spare)?;
        if tree.is_holder() {
            let total = workspace.room(plan, Room::Home)?;
            plan.copy(own, total);
            lead(plan, tree, prefix, total, theirs);
        } else {
            follow(plan, tree, prefix, own, theirs);
        }
        Ok(())
    })
}

/// The part of a leaf's holder, which keeps the `total` of its subtree.
fn lead(plan: &mut Builder, tree: Tree, mut prefix: Prefix, mut total: Buffer, mut theirs: Buffer) {
    let peers = powers_of_two(tree.leaves).map(|bit| tree.holder(tree.leaf ^ bit));
    let mut peers = tree.partner().into_iter().chain(peers).peekable();
    while let Some(peer) = peers.next() {
        // Nobody needs the total of the whole tree.
        let (is_left, needs_total) = (plan.rank < peer, peers.peek().is_some());
        if is_left || needs_total {
            plan.send(peer, total);
        }
        if !is_left || needs_total {
            plan.receive(peer, theirs);
        }
        plan.wait();
        if is_left {
            swap(&mut total, &mut theirs);
        } else {
            tree.partner().into_iter().for_each(|partner| plan.send(partner, theirs));
            prefix.prepend(plan, theirs);
        }
        if needs_total {
            plan.reduce(prefix.reduction, Combination::onto(theirs, total));
        }
        plan.wait();
    }
}

/// The part of a pair's right rank. The holder passes it each left sibling, starting with itself.
fn follow(plan: &mut Builder, tree: Tree, mut prefix: Prefix, own: Buffer, theirs: Buffer) {
    let holder = tree.holder(tree.leaf);
    plan.send(holder, own);
    for _ in 0..=tree.leaf.count_ones() {
        plan.receive(holder, theirs);
        plan.wait();
        prefix.prepend(plan, theirs);
    }
}
