//! Memory that a process allocates for its program, and that its neighbours can load and store.
//!
//! It comes from *arenas* in the node's memory. Their pages are backed when first touched, as
//! `malloc`'s are, and are given back by punching holes. An arena never moves or goes, so a
//! neighbour maps it once, and no mapping is ever stale.

mod catalogue;
mod ledger;
mod snapshot;

use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustix::param::page_size;

pub use catalogue::Catalogue;
use catalogue::{ARENAS, Arena};
use ledger::Ledger;
pub use snapshot::Snapshot;

use super::{Address, Block, Node};
use crate::error;
use crate::error::Result;
use crate::shortage::{counts_mappings, refusal_of};
use crate::valgrind;

const FIRST_ARENA: usize = 16 << 20;

/// One process's arenas, as another has mapped them or failed to.
type Views = [OnceLock<Option<Block>>; ARENAS];

pub struct Heap {
    is_enabled: bool,
    is_possible: OnceLock<bool>,
    own: Mutex<Own>,
    /// By process.
    views: Box<[OnceLock<Box<Views>>]>,
}

#[derive(Default)]
struct Own {
    arenas: Vec<(Arena, Block)>,
    ledger: Ledger,
}

impl Heap {
    pub fn new(processes: u32, is_enabled: bool) -> Self {
        let views = (0..processes).map(|_| OnceLock::new()).collect();
        Self { is_enabled, is_possible: OnceLock::new(), own: Mutex::default(), views }
    }

    /// Arenas would use up a limit that the program has counted on, and hide its faults from valgrind.
    fn is_usable(&self) -> bool {
        self.is_enabled
            && *self.is_possible.get_or_init(|| !counts_mappings() && !valgrind::is_running())
    }
}

impl Node {
    /// `None` where the memory had better be private. The alignment is a power of two.
    pub fn allocate(&'static self, size: usize, alignment: usize) -> Option<NonNull<u8>> {
        if self.population() == 1 || !self.heap.is_usable() || refusal_of(size).is_some() {
            return None;
        }
        let own = &mut *self.heap.own.lock();
        let address = own.ledger.take(size, alignment).or_else(|| {
            self.add_arena(own, Ledger::room_for(size, alignment)?)?;
            own.ledger.take(size, alignment)
        })?;
        NonNull::new(ptr::with_exposed_provenance_mut(address))
    }

    fn add_arena(&'static self, own: &mut Own, least: usize) -> Option<()> {
        let index = Some(own.arenas.len()).filter(|&index| index < ARENAS)?;
        let so_far = own.arenas.iter().map(|(arena, _)| arena.size).sum();
        let size = least.max(so_far).max(FIRST_ARENA).checked_next_multiple_of(page_size())?;
        let catalogue = self.open_catalogue().ok()?;
        let (block, place) = Block::sparse(self, size).ok()?;
        let arena = Arena { address: block.start().addr().get(), place, size };
        catalogue.add(index, arena);
        own.ledger.add_arena(arena.addresses());
        own.arenas.push((arena, block));
        Some(())
    }

    /// Whether the bytes lie in one of this process's arenas.
    pub fn is_in_heap(&self, address: usize, size: usize) -> bool {
        self.catalogue(self.process()).is_some_and(|it| it.find(address, size).is_some())
    }

    /// For an address in the heap.
    pub fn free(&self, address: usize) -> Result<()> {
        let ledger = &mut self.heap.own.lock().ledger;
        if !ledger.give(address) {
            return Err(error!(Base, "base is {address:#x}, where no allocation begins"));
        }
        for free in ledger.take_surplus().into_iter().flatten() {
            let start = free.start.next_multiple_of(page_size());
            let size = (free.end - free.end % page_size()).saturating_sub(start);
            // Through libc, where a network library's cache of registrations may be listening.
            // SAFETY: the program holds none of these pages, and the lock keeps it so.
            unsafe { libc::madvise(ptr::without_provenance_mut(start), size, libc::MADV_REMOVE) };
        }
        Ok(())
    }

    /// Where this process has these bytes of another's, if they are in its heap. It stays valid.
    pub fn view(&'static self, owner: Address, address: usize, size: usize) -> Option<NonNull<u8>> {
        let (index, arena) = self.catalogue(owner.process())?.find(address, size)?;
        let map =
            || Block::shared(self, arena.place, arena.size, 1).ok().inspect(Block::omit_from_dumps);
        let views = self.heap.views[owner.process() as usize].get_or_init(Box::default);
        let block = views[index].get_or_init(|| self.heap.is_usable().then(map)?).as_ref()?;
        // SAFETY: the catalogue has found the address within the arena.
        Some(unsafe { block.start().add(address - arena.address) })
    }
}
