//! Which addresses of a heap the program holds.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::prefetch::LINE;
use crate::ranges::FreeRanges;

/// Freed bytes that stay backed, so that a loop which allocates and frees does not fault each time.
const SPARE: usize = 64 << 20;

#[derive(Default)]
pub struct Ledger {
    free: FreeRanges,
    ends_by_start: FxHashMap<usize, usize>,
    /// Freed since pages were last given back, less what has been taken since.
    idle: usize,
}

impl Ledger {
    /// An arena of so many bytes can serve the request.
    pub fn room_for(size: usize, alignment: usize) -> Option<usize> {
        size.max(1).checked_next_multiple_of(LINE)?.checked_add(alignment.max(LINE))
    }

    /// Its last line is left out, so that no allocation spans two arenas that happen to touch.
    pub fn add_arena(&mut self, addresses: Range<usize>) {
        self.free.give(addresses.start..addresses.end - LINE);
    }

    /// Whole cache lines.
    pub fn take(&mut self, size: usize, alignment: usize) -> Option<usize> {
        let room = self.free.take(Self::room_for(size, alignment)? - LINE)?;
        let start = room.start.next_multiple_of(alignment);
        let end = start + size.max(1).next_multiple_of(LINE);
        for unused in [room.start..start, end..room.end].into_iter().filter(|it| !it.is_empty()) {
            self.free.give(unused);
        }
        self.ends_by_start.insert(start, end);
        self.idle = self.idle.saturating_sub(end - start);
        Some(start)
    }

    /// Returns whether an allocation began there.
    pub fn give(&mut self, start: usize) -> bool {
        let Some(end) = self.ends_by_start.remove(&start) else { return false };
        self.free.give(start..end);
        self.idle += end - start;
        true
    }

    /// Every free range, once enough has been freed that their pages should be given back.
    pub fn take_surplus(&mut self) -> Option<impl Iterator<Item = Range<usize>>> {
        (self.idle > SPARE).then(|| {
            self.idle = 0;
            self.free.iter()
        })
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const ARENA: usize = 1 << 12;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn allocations_are_aligned_apart_and_within_one_arena(
            steps in prop::collection::vec((0..900_usize, 0..11_u32, any::<bool>()), 0..60)
        ) {
            let (mut ledger, mut held) = (Ledger::default(), Vec::<Range<usize>>::new());
            (1..3).for_each(|number| ledger.add_arena(number * ARENA..(number + 1) * ARENA));
            for (size, power, frees) in steps {
                if let Some(start) = ledger.take(size, 1 << power) {
                    let end = start + size.max(1);
                    prop_assert!(start.is_multiple_of(LINE.max(1 << power)));
                    prop_assert_eq!(start / ARENA, end / ARENA);
                    prop_assert!(held.iter().all(|it| it.end <= start || end <= it.start));
                    held.push(start..end);
                }
                if frees && !held.is_empty() {
                    let start = held.swap_remove(size % held.len()).start;
                    prop_assert!(!ledger.give(start + 1) && ledger.give(start));
                    prop_assert!(!ledger.give(start));
                }
            }
            prop_assert!(held.iter().all(|it| ledger.give(it.start)));
            prop_assert_eq!(ledger.take(ARENA - LINE, 1), Some(ARENA));
            prop_assert_eq!(ledger.take(ARENA - LINE, 1), Some(2 * ARENA));
        }
    }
}
