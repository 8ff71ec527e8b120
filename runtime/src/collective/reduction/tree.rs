//! The one order in which operands are combined.
//!
//! The first ranks pair off until a power of two remain. Those are the leaves of a perfect binary
//! tree, and lower ranks are always on the left. For six ranks: `((0 1) (2 3)) (4 5)`. Algorithms
//! differ only in who computes which part of each node, so the bits of a result depend on nothing
//! but the operands and the number of ranks.

use std::ops::Range;

use crate::collective::builder::{Builder, powers_of_two};

/// Two ranks that hold sibling nodes hand each other bytes of them, to make those of the parent.
#[derive(Clone)]
pub struct Meeting {
    pub peer: u32,
    pub give: Range<usize>,
    pub keep: Range<usize>,
}

impl Meeting {
    /// One of the two takes the whole vector.
    fn one_way(peer: u32, keeps: bool, size: usize) -> Self {
        let (give, keep) = if keeps { (0..0, 0..size) } else { (0..size, 0..0) };
        Self { peer, give, keep }
    }
}

/// The tree as one rank sees it.
#[derive(Clone, Copy)]
pub struct Tree {
    pub leaves: u32,
    /// This rank's.
    pub leaf: u32,
    /// The leaves of two ranks, which come first.
    pub pairs: u32,
    rank: u32,
    root: u32,
}

impl Tree {
    /// `root` acts for its pair, if it is in one.
    pub fn new(plan: &Builder, root: u32) -> Self {
        Self::of(plan.size, plan.rank, root)
    }

    #[inline(always)]
    pub fn of(size: u32, rank: u32, root: u32) -> Self {
        let leaves = 1 << size.ilog2();
        let pairs = size - leaves;
        Self { leaves, leaf: leaf_of(rank, pairs), pairs, rank, root }
    }

    /// The first of a leaf's ranks. The leaf after the last gives the rank after the last.
    pub fn first_rank(self, leaf: u32) -> u32 {
        leaf + leaf.min(self.pairs)
    }

    /// The rank that acts for a leaf.
    pub fn holder(self, leaf: u32) -> u32 {
        if leaf == leaf_of(self.root, self.pairs) { self.root } else { self.first_rank(leaf) }
    }

    pub fn is_holder(self) -> bool {
        self.holder(self.leaf) == self.rank
    }

    /// The other rank of this one's pair.
    pub fn partner(self) -> Option<u32> {
        (self.leaf < self.pairs).then_some(self.rank ^ 1)
    }

    /// The bits in which this leaf differs from those that it meets, from the bottom up.
    fn levels(self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        powers_of_two(if self.is_holder() { self.leaves } else { 1 })
    }

    /// The bits in which this leaf differs from the root's.
    pub fn difference_from_root(self) -> u32 {
        self.leaf ^ leaf_of(self.root, self.pairs)
    }

    /// Makes a pair's leaf. It comes before any other meeting.
    pub fn pairing(self, size: usize) -> Option<Meeting> {
        self.partner().map(|partner| Meeting::one_way(partner, self.is_holder(), size))
    }

    /// Leaves the whole result with the root.
    pub fn climbing(self, size: usize) -> impl Iterator<Item = Meeting> + Clone {
        let difference = self.difference_from_root();
        self.levels().filter(move |bit| difference & (bit - 1) == 0).map(move |bit| {
            Meeting::one_way(self.holder(self.leaf ^ bit), difference & bit == 0, size)
        })
    }

    /// Recursive doubling, which leaves the whole result with every holder.
    pub fn doubling(self, size: usize) -> impl Iterator<Item = Meeting> + Clone {
        let peers = self.levels().map(move |bit| self.holder(self.leaf ^ bit));
        peers.map(move |peer| Meeting { peer, give: 0..size, keep: 0..size })
    }

    /// Recursive halving, which leaves each holder with one slice of the result. There are as many
    /// slices as leaves, and `boundary` says at which byte each starts.
    pub fn halving(
        self,
        boundary: impl Fn(u32) -> usize + Clone,
    ) -> impl DoubleEndedIterator<Item = Meeting> + Clone {
        let slice = self.slice_of(self.leaf);
        self.levels().map(move |bit| {
            let count = self.leaves / (2 * bit);
            let (first, bytes) = (slice & !(count - 1), |at| boundary(at)..boundary(at + count));
            let peer = self.holder(self.leaf ^ bit);
            Meeting { peer, give: bytes(first ^ count), keep: bytes(first) }
        })
    }

    /// The bytes that halving leaves with each rank.
    pub fn slices_by_rank(
        self,
        boundary: impl Fn(u32) -> usize,
    ) -> impl Iterator<Item = Range<usize>> {
        (0..self.leaves + self.pairs).map(move |rank| {
            let leaf = leaf_of(rank, self.pairs);
            let slice = self.slice_of(leaf);
            if self.holder(leaf) == rank { boundary(slice)..boundary(slice + 1) } else { 0..0 }
        })
    }

    /// The slice that halving leaves with a leaf, and also the leaf that has a slice. The lowest
    /// bit of a leaf decides the first half that it keeps, so this reverses the bits.
    pub fn slice_of(self, leaf: u32) -> u32 {
        leaf.reverse_bits().unbounded_shr(u32::BITS - self.leaves.ilog2())
    }
}

/// A node of the tree, with the ranks under it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Subtree {
    /// The top is 1, and the children of `n` are `2n` and `2n + 1`.
    node: u32,
    first: u32,
    end: u32,
}

impl Subtree {
    /// One rank, of `size`.
    pub fn of(rank: u32, size: u32) -> Self {
        let Tree { leaves, leaf, pairs, .. } = Tree::of(size, rank, 0);
        let leaf = leaves + leaf;
        let node = if rank < 2 * pairs { 2 * leaf + rank % 2 } else { leaf };
        Self { node, first: rank, end: rank + 1 }
    }

    pub fn ranks(self) -> Range<u32> {
        self.first..self.end
    }

    /// Whether this is the left sibling of `other`.
    pub fn is_left_of(self, other: Self) -> bool {
        self.node.is_multiple_of(2) && self.node + 1 == other.node
    }

    pub fn parent_with(self, right_sibling: Self) -> Self {
        Self { node: self.node / 2, end: right_sibling.end, ..self }
    }
}

fn leaf_of(rank: u32, pairs: u32) -> u32 {
    if rank < 2 * pairs { rank / 2 } else { rank - pairs }
}
