//! Pinned memory, got in advance, because the driver may make a call that pins wait for held
//! streams. It is apart from the pool that ordinary transfers may empty.

use std::ops::Range;
use std::ptr;

use parking_lot::Mutex;

use crate::cuda::sys::CUdeviceptr;
use crate::cuda::{Context, Pinned};
use crate::error;
use crate::error::Result;
use crate::ranges::FreeRanges;

const SIZE: usize = 64 << 20;
const FOR_ORDINARY_CALLS: usize = 8 << 20;
/// Of every block's size and address.
const GRAIN: usize = 256;
/// A block takes at most this fraction of the longest free range, so that later ones get some too.
const SHARE: usize = 16;

/// Shared by GPU streams of one context, and their graphs.
pub struct Reserve {
    context: &'static Context,
    pinned: Pinned,
    /// By address on the host.
    free: Mutex<FreeRanges>,
}

impl Reserve {
    /// One with plenty left. Only this may call the driver.
    pub fn for_new_stream(context: &'static Context) -> Result<&'static Self> {
        static ALL: Mutex<Vec<&'static Reserve>> = Mutex::new(Vec::new());
        // Locked while it pins, so that threads which make their first streams together pin once.
        let mut all = ALL.lock();
        let suits =
            |it: &&Self| ptr::eq(it.context, context) && it.free.lock().longest() >= SIZE / 4;
        if let Some(reserve) = all.iter().copied().find(suits) {
            return Ok(reserve);
        }
        let (pinned, mut free) = (context.pinned(SIZE)?, FreeRanges::default());
        // So that an ordinary transfer beside a held stream finds something in the pool.
        drop(context.pinned(FOR_ORDINARY_CALLS)?);
        let start = pinned.host().expose_provenance();
        free.give(start.next_multiple_of(GRAIN)..(start + SIZE) / GRAIN * GRAIN);
        let reserve = Box::leak(Box::new(Self { context, pinned, free: Mutex::new(free) }));
        all.push(reserve);
        Ok(reserve)
    }

    /// `wanted` bytes, or as many as can be spared. `None` if that is less than `least`.
    pub fn spare(&'static self, least: usize, wanted: usize) -> Option<Block> {
        let size = wanted.max(least).min(self.free.lock().longest() / SHARE);
        if size < least { None } else { self.take(size).ok() }
    }

    pub fn take(&'static self, size: usize) -> Result<Block> {
        let taken = self.free.lock().take(size.next_multiple_of(GRAIN));
        taken.map(|range| Block { reserve: self, range }).ok_or_else(|| {
            error!(NoMemory, "too many CUDA graphs with enqueued operations exist; destroy some")
        })
    }
}

/// Part of a reserve, until it is dropped.
pub struct Block {
    reserve: &'static Reserve,
    range: Range<usize>,
}

impl Block {
    pub fn host(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.range.start)
    }

    pub fn device(&self) -> CUdeviceptr {
        let whole = &self.reserve.pinned;
        whole.device() + (self.range.start - whole.host().addr()) as CUdeviceptr
    }

    pub fn size(&self) -> usize {
        self.range.len()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.reserve.free.lock().give(self.range.clone());
    }
}
