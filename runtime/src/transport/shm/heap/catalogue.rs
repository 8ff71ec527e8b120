//! Where one process's arenas lie, for its neighbours to read while it adds more.

use std::ops::Range;

use super::super::segment::Shared;
use crate::sync::{AtomicU64, Ordering};

/// Each arena is as large as all before it, so these outlast any machine's memory.
pub const ARENAS: usize = if cfg!(loom) { 1 } else { 24 };

/// A part of the node's memory that its owner has mapped, for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arena {
    /// In the owner.
    pub address: usize,
    /// In the node's memory.
    pub place: u64,
    pub size: usize,
}

impl Arena {
    pub fn addresses(&self) -> Range<usize> {
        self.address..self.address + self.size
    }
}

#[derive(Default)]
#[repr(C)]
struct Entry {
    address: AtomicU64,
    place: AtomicU64,
    /// Zero until the rest is written.
    size: AtomicU64,
}

#[derive(Default)]
#[repr(C)]
pub struct Catalogue([Entry; ARENAS]);

// SAFETY: it holds only atomics, and addresses only as numbers.
unsafe impl Shared for Catalogue {}

impl Catalogue {
    /// Only the owner adds, once for each index, and in order.
    pub fn add(&self, index: usize, arena: Arena) {
        let entry = &self.0[index];
        entry.address.store(arena.address as u64, Ordering::Relaxed);
        entry.place.store(arena.place, Ordering::Relaxed);
        // Pairs with the acquire in `find`.
        entry.size.store(arena.size as u64, Ordering::Release);
    }

    /// The arena that has all of these bytes, with its index.
    pub fn find(&self, address: usize, size: usize) -> Option<(usize, Arena)> {
        let read = |entry: &Entry| {
            let size = entry.size.load(Ordering::Acquire) as usize;
            (size > 0).then(|| Arena {
                address: entry.address.load(Ordering::Relaxed) as usize,
                place: entry.place.load(Ordering::Relaxed),
                size,
            })
        };
        self.0.iter().map_while(read).enumerate().find(|(_, arena)| {
            arena.addresses().contains(&address) && size <= arena.addresses().end - address
        })
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn only_bytes_within_one_arena_are_found() {
        let catalogue = Catalogue::default();
        let arenas = [100, 150].map(|address| Arena { address, place: 7, size: 50 });
        arenas.iter().enumerate().for_each(|(index, &arena)| catalogue.add(index, arena));
        assert_eq!(catalogue.find(100, 50), Some((0, arenas[0])));
        assert_eq!(catalogue.find(199, 1), Some((1, arenas[1])));
        for (address, size) in [(0, 0), (99, 2), (149, 2), (200, 0), (150, usize::MAX)] {
            assert_eq!(catalogue.find(address, size), None, "{size} bytes at {address}");
        }
    }
}

#[cfg(all(test, loom))]
mod model {
    use loom::thread;

    use super::*;
    use crate::testing::leak;

    #[test]
    fn an_arena_is_seen_whole() {
        loom::model(|| {
            let catalogue = leak(Catalogue::default());
            let arena = Arena { address: 4, place: 7, size: 8 };
            thread::spawn(move || catalogue.add(0, arena));
            assert!(catalogue.find(5, 1).is_none_or(|found| found == (0, arena)));
        });
    }
}
