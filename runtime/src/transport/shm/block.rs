//! Memory that some ranks of a host map for a while, and then give back.

use std::mem;
use std::ops::Range;
use std::ptr::{self, NonNull};

use rustix::io::Errno;
use rustix::mm::{
    Advice, MapFlags, MprotectFlags, MremapFlags, ProtFlags, madvise, mmap, mmap_anonymous,
    mprotect, mremap_fixed, munmap,
};
use rustix::param::page_size;

use super::Node;
use super::segment::Segment;
use crate::error;
use crate::error::{Error, Result};
use crate::shortage::{explain_memory, refusal_of};

/// The place of a shared block, which one rank holds for all. Their memory is gone once it is
/// dropped. No other rank clears the place, since it may be another block's by then.
pub struct Plot {
    segment: &'static Segment,
    place: u64,
    size: usize,
}

impl Plot {
    pub fn place(&self) -> u64 {
        self.place
    }
}

impl Drop for Plot {
    fn drop(&mut self) {
        self.segment.take_back(self.place, self.size);
    }
}

/// A mapping of zeroed memory.
pub struct Block {
    start: NonNull<u8>,
    size: usize,
    /// The addresses to give back, with those that alignment left unused.
    claimed: Range<usize>,
    /// Its place in the node's memory, unless it is this process's alone.
    shared: Option<(&'static Segment, u64)>,
}

// SAFETY: only an address. What lies there is its users' to synchronise.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    /// Finds a place for a shared block, which one rank does for all.
    pub fn place(node: &'static Node, size: usize) -> Result<Plot> {
        if let Some((room, limit)) = refusal_of(size) {
            return Err(error!(
                NoMemory,
                "the ranks of this host ask for {size} bytes, but only {room} are available; \
                 {limit}"
            ));
        }
        let (segment, size) = (&node.segment, size.next_multiple_of(page_size()));
        Ok(Plot { segment, place: segment.set_aside(size)?, size })
    }

    /// Each part must be [reserved](Self::reserve) by some rank before any touches it.
    pub fn shared(node: &'static Node, place: u64, size: usize, alignment: usize) -> Result<Self> {
        let mut block = Self::new(size, alignment, ProtFlags::empty())?;
        let (access, flags) =
            (ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED | MapFlags::FIXED);
        let start = block.start.as_ptr().cast();
        // SAFETY: it replaces only addresses that the block has claimed.
        unsafe { mmap(start, block.size, access, flags, node.segment.memory(), place) }
            .map_err(|cause| cannot_map(size, cause))?;
        block.shared = Some((&node.segment, place));
        Ok(block)
    }

    /// Whole pages that are backed as they are touched, and their place, which is never given back.
    pub(super) fn sparse(node: &'static Node, size: usize) -> Result<(Self, u64)> {
        let segment = &node.segment;
        let plot = Plot { segment, place: segment.set_aside(size)?, size };
        let block = Self::shared(node, plot.place, size, 1)?;
        // The file must reach the block's end.
        block.reserve(size - 1..size)?;
        Ok((block, mem::ManuallyDrop::new(plot).place))
    }

    pub fn private(size: usize, alignment: usize) -> Result<Self> {
        Self::new(size, alignment, ProtFlags::READ | ProtFlags::WRITE)
    }

    fn new(size: usize, alignment: usize, access: ProtFlags) -> Result<Self> {
        let size = size.next_multiple_of(page_size());
        let length = size.saturating_add(alignment.saturating_sub(page_size()));
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let base = unsafe { mmap_anonymous(ptr::null_mut(), length, access, MapFlags::PRIVATE) }
            .map_err(|cause| cannot_map(length, cause))?;
        // Its users name places in it by their addresses.
        let claimed = base.expose_provenance()..base.addr() + length;
        let start = base.cast::<u8>().map_addr(|base| base.next_multiple_of(alignment));
        Ok(Self { start: NonNull::new(start).expect("mapped"), size, claimed, shared: None })
    }

    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(super) fn omit_from_dumps(&self) {
        // SAFETY: the advice changes no memory.
        let _ = unsafe { madvise(self.start.as_ptr().cast(), self.size, Advice::LinuxDontDump) };
    }

    /// Moves a private block of the same size to this one's addresses. Failing that, they fault.
    pub(super) fn replace(&self, copy: Option<Self>) {
        let (here, size) = (self.start.as_ptr().cast(), self.size);
        let is_moved = copy.map(mem::ManuallyDrop::new).is_some_and(|copy| {
            assert_eq!(copy.size, size);
            let there = copy.start.as_ptr().cast();
            // SAFETY: both ranges are blocks, and the one that goes is not unmapped again.
            unsafe { mremap_fixed(there, size, size, MremapFlags::MAYMOVE, here) }.is_ok()
        });
        if !is_moved {
            // SAFETY: the addresses are the block's, and the library keeps nothing of its own there.
            let _ = unsafe { mprotect(here, size, MprotectFlags::empty()) };
        }
    }

    /// Backs a part now, so that a shortage is an error here and not a SIGBUS later.
    pub fn reserve(&self, part: Range<usize>) -> Result<()> {
        // A signal undoes the call that it interrupts, so a long one might never end.
        const STEP: usize = 2 << 20;
        let Some((segment, place)) = self.shared else { return Ok(()) };
        let back = |start| segment.back(place + start as u64, STEP.min(part.end - start));
        part.clone().step_by(STEP).try_for_each(back)
    }
}

fn cannot_map(bytes: usize, cause: Errno) -> Error {
    error!(NoMemory, "cannot map {bytes} bytes: {}", explain_memory(cause, bytes))
}

impl Drop for Block {
    fn drop(&mut self) {
        let claimed = ptr::with_exposed_provenance_mut(self.claimed.start);
        // SAFETY: mapped in `new`, and its users are done. It does not fail on a mapped range.
        let _ = unsafe { munmap(claimed, self.claimed.len()) };
    }
}
