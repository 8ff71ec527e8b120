//! A pool of host memory that the device can reach.
//!
//! It only grows, since unpinning waits for parked streams. The memory is ours and merely
//! registered, so it stays valid if the program destroys the context.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustix::mm::{self, MapFlags, ProtFlags};

use super::sys::{CU_MEMHOSTREGISTER_DEVICEMAP, CU_MEMHOSTREGISTER_PORTABLE, CUdeviceptr};
use super::{Context, patience};
use crate::error;
use crate::error::Result;
use crate::ranges::FreeRanges;

/// A cache line, so that flags which different threads poll do not share one.
const ALIGNMENT: usize = 64;

const SMALLEST_SLAB: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Pool {
    slabs: Mutex<Slabs>,
    /// A thread is pinning a slab, or has failed to.
    is_growing: AtomicBool,
}

#[derive(Default)]
struct Slabs {
    free: FreeRanges,
    /// By the address on the host.
    device_addresses: BTreeMap<usize, CUdeviceptr>,
}

/// Uninitialized memory from the pool. Dropping it does not call the driver.
pub struct Pinned {
    pool: &'static Pool,
    taken: Range<usize>,
    size: usize,
    device: CUdeviceptr,
}

impl Pinned {
    pub fn host(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.taken.start)
    }

    pub fn device(&self) -> CUdeviceptr {
        self.device
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.pool.slabs.lock().free.give(self.taken.clone());
    }
}

impl Context {
    /// Pins more memory if the pool has too little, which may wait for parked streams.
    pub fn pinned(&'static self, size: usize) -> Result<Pinned> {
        loop {
            match self.try_pinned(size) {
                Some(pinned) => return Ok(pinned),
                None => self.add_slab(size)?,
            }
        }
    }

    /// Does not call the driver.
    fn try_pinned(&'static self, size: usize) -> Option<Pinned> {
        let mut slabs = self.pool.slabs.lock();
        let taken = slabs.free.take(size.max(1).next_multiple_of(ALIGNMENT))?;
        let (slab, device) = slabs.device_addresses.range(..=taken.start).next_back()?;
        let device = device + (taken.start - slab) as CUdeviceptr;
        Some(Pinned { pool: &self.pool, taken, size, device })
    }

    /// Does not wait for a parked stream.
    pub(super) fn pinned_soon(&'static self, size: usize) -> Option<Pinned> {
        self.try_pinned(size).or_else(|| {
            if self.pool.is_growing.swap(true, Ordering::Relaxed) {
                return None;
            }
            patience::attempt(move || {
                self.pool.is_growing.store(self.add_slab(size).is_err(), Ordering::Relaxed);
            });
            self.try_pinned(size)
        })
    }

    /// Slabs double, so that ever larger requests leave at most as much again unused.
    fn add_slab(&self, least: usize) -> Result<()> {
        let size = least.max(SMALLEST_SLAB).next_power_of_two();
        // The line after a slab is never given out, so that no range spans two registrations.
        let mapped = size + ALIGNMENT;
        let (_current, mut device) = (self.enter()?, 0);
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping.
        let host =
            unsafe { mm::mmap_anonymous(ptr::null_mut(), mapped, access, MapFlags::PRIVATE) }
                .map_err(|cause| {
                    error!(NoMemory, "no {size} bytes to stage GPU data in: {cause}")
                })?;
        let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
        // SAFETY: the mapping is ours, and once registered stays for ever.
        unsafe {
            if let Err(error) = self.driver().cuMemHostRegister_v2(host, size, flags) {
                let _ = mm::munmap(host, mapped);
                return Err(error);
            }
            self.driver().cuMemHostGetDevicePointer_v2(&mut device, host, 0)?;
        }
        let (start, mut slabs) = (host.expose_provenance(), self.pool.slabs.lock());
        slabs.device_addresses.insert(start, device);
        slabs.free.give(start..start + size);
        Ok(())
    }
}
