//! A child of `fork` expects memory of its own, as it was at the fork. The kernel would leave the
//! arenas shared, so they are copied beforehand, and the child puts the copies in their place.

use std::ops::Range;
use std::{iter, mem};

use parking_lot::MutexGuard;
use rustix::fs::{SeekFrom, fstat, seek};
use rustix::io::Errno;

use super::{Arena, Block, Node, Own};
use crate::error::warn;
use crate::shortage::refusal_of;

/// Nothing is allocated or freed while it lives.
pub struct Snapshot {
    own: MutexGuard<'static, Own>,
    /// By arena. `None` if memory is short.
    copies: Option<Vec<Block>>,
}

impl Snapshot {
    pub fn take(node: &'static Node) -> Self {
        let own = node.heap.own.lock();
        let extents = own.arenas.iter().flat_map(|(arena, _)| touched(node, *arena));
        let size: usize = extents.map(|extent| extent.len()).sum();
        let copy = |(arena, block): &(Arena, Block)| {
            let copy = Block::private(arena.size, 1).ok()?;
            for extent in touched(node, *arena) {
                let [from, to] = [block, &copy].map(|block| block.start().as_ptr());
                // SAFETY: both blocks have the extent. The program's other threads may tear the
                // copy, as they may a fork's.
                unsafe { from.add(extent.start).copy_to(to.add(extent.start), extent.len()) };
            }
            Some(copy)
        };
        // The host's other ranks may be forking too.
        let backed =
            fstat(node.segment.memory()).map_or(usize::MAX, |it| it.st_blocks as usize * 512);
        let on_host = size.saturating_mul(node.population() as usize).min(backed).max(size);
        let copies = refusal_of(on_host).is_none().then(|| own.arenas.iter().map(copy).collect());
        let copies = copies.flatten();
        if copies.is_none() {
            warn(format_args!(
                "rank {}: fork: there is no room to copy {size} bytes from MPI_Alloc_mem, so the \
                 child must not touch them. With RUNNEL_SHARED_HEAP=off they need no copy",
                node.process()
            ));
        }
        Self { own, copies }
    }

    /// In the child, which must never take the heap's lock again.
    pub fn adopt(self) {
        let mut copies = self.copies.into_iter().flatten();
        self.own.arenas.iter().for_each(|(_, block)| block.replace(copies.next()));
        // Unlocking could wait for a thread that the child does not have.
        mem::forget(self.own);
    }
}

/// The parts of an arena that are backed. Reading the others would back them.
fn touched(node: &Node, Arena { place, size, .. }: Arena) -> impl Iterator<Item = Range<usize>> {
    let (memory, end, mut next) = (node.segment.memory(), place + size as u64, place);
    iter::from_fn(move || {
        let start = match seek(memory, SeekFrom::Data(next)) {
            Err(Errno::NXIO) => end,
            // Where the kernel cannot tell, all of it counts.
            found => found.unwrap_or(next),
        };
        (start < end).then_some(())?;
        next = seek(memory, SeekFrom::Hole(start)).map_or(end, |hole| hole.min(end));
        Some((start - place) as usize..(next - place) as usize)
    })
}
