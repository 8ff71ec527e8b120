//! The ranks as places on a circle that starts at a root, and the binomial tree over those places.
//!
//! A place's parent is itself less its lowest set bit, so a subtree is a range of places.

use std::ops::Range;

use super::builder::{Builder, powers_of_two, wrap};

#[derive(Clone, Copy)]
pub struct Circle {
    /// This rank's.
    pub place: u32,
    root: u32,
    size: u32,
}

impl Circle {
    pub fn new(plan: &Builder, root: u32) -> Self {
        Self { place: plan.behind(root), root, size: plan.size }
    }

    pub fn rank_at(self, place: u32) -> u32 {
        wrap(self.root + place, self.size)
    }

    pub fn subtree(self, place: u32) -> Range<u32> {
        place..if place == 0 { self.size } else { self.size.min(place + lowest_bit(place)) }
    }

    /// The rank of this one's parent, unless this is the root.
    pub fn parent(self) -> Option<u32> {
        (self.place != 0).then(|| self.rank_at(self.place - lowest_bit(self.place)))
    }

    /// The rank and the subtree of each child. The largest comes first, since it has the longest
    /// way to go.
    pub fn children(self) -> impl Iterator<Item = (u32, Range<u32>)> {
        let distances = powers_of_two(self.subtree(self.place).len() as u32).rev();
        let places = distances.map(move |distance| self.place + distance);
        places.map(move |place| (self.rank_at(place), self.subtree(place)))
    }

    /// The ranks at some places, as runs.
    pub fn ranks_at(self, places: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        self.runs(self.rank_at(places.start), places.len() as u32)
    }

    /// The place of a rank, counted from this one's.
    pub fn distance_to(self, rank: u32) -> u32 {
        wrap(rank + self.size - self.rank_at(self.place), self.size)
    }

    /// So many numbers from `first` on: one run, or two if they wrap round the end.
    pub fn runs(self, first: u32, count: u32) -> impl Iterator<Item = Range<u32>> {
        let end = first + count;
        [first..end.min(self.size), 0..end.saturating_sub(self.size)]
            .into_iter()
            .filter(|run| !run.is_empty())
    }
}

fn lowest_bit(place: u32) -> u32 {
    1 << place.trailing_zeros()
}
