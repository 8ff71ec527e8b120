//! The free parts of some memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Gives out the smallest range that fits, and joins neighbours as they come back.
#[derive(Default)]
pub(crate) struct FreeRanges {
    ends_by_start: BTreeMap<usize, usize>,
    lengths_and_starts: BTreeSet<(usize, usize)>,
}

impl FreeRanges {
    /// `length` is not zero.
    pub fn take(&mut self, length: usize) -> Option<Range<usize>> {
        let &(found, start) = self.lengths_and_starts.range((length, 0)..).next()?;
        self.remove(start);
        if found > length {
            self.insert(start + length..start + found);
        }
        Some(start..start + length)
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends_by_start.iter().map(|(&start, &end)| start..end)
    }

    pub fn longest(&self) -> usize {
        self.lengths_and_starts.last().map_or(0, |&(length, _)| length)
    }

    pub fn give(&mut self, mut range: Range<usize>) {
        if let Some((&start, &end)) = self.ends_by_start.range(..range.start).next_back()
            && end == range.start
        {
            self.remove(start);
            range.start = start;
        }
        range.end = self.remove(range.end).unwrap_or(range.end);
        self.insert(range);
    }

    fn insert(&mut self, range: Range<usize>) {
        self.ends_by_start.insert(range.start, range.end);
        self.lengths_and_starts.insert((range.len(), range.start));
    }

    /// Returns the end of the range that began there.
    fn remove(&mut self, start: usize) -> Option<usize> {
        let end = self.ends_by_start.remove(&start)?;
        self.lengths_and_starts.remove(&(end - start, start));
        Some(end)
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn ranges_never_overlap_and_all_join_again(
            steps in prop::collection::vec((1..40_usize, any::<Option<prop::sample::Index>>()), 0..80)
        ) {
            let (mut free, mut taken) = (FreeRanges::default(), Vec::<Range<usize>>::new());
            free.give(100..400);
            for (length, returned) in steps {
                if let Some(range) = free.take(length) {
                    prop_assert!(range.len() == length && 100 <= range.start && range.end <= 400);
                    prop_assert!(taken.iter().all(|it| it.end <= range.start || range.end <= it.start));
                    taken.push(range);
                }
                if let Some(index) = returned.filter(|_| !taken.is_empty()) {
                    free.give(taken.swap_remove(index.index(taken.len())));
                }
            }
            taken.into_iter().for_each(|range| free.give(range));
            prop_assert_eq!(free.take(300), Some(100..400));
            prop_assert_eq!(free.take(1), None);
        }
    }
}
