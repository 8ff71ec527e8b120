//! Device memory of our own that the node's other processes map, by CUDA IPC.
//!
//! The program's allocations are not shared. Each would have to be closed before its send
//! completes, since the program may then free it, and opening and closing are slow and may wait for
//! parked streams. Nor can managed or pooled memory be shared at all. A shelf is never freed, so a
//! peer opens it once, and the copy onto it is much faster than the one between devices.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::sys::{CUdeviceptr, CUipcMem_flags, CUipcMemHandle};
use super::{Context, patience};
use crate::config;
use crate::error::{Result, fatal};
use crate::ranges::FreeRanges;

const SIZE: usize = 64 << 20;

/// That of `cuMemAlloc`, which copies are fastest at.
const ALIGNMENT: usize = 256;

/// What another process opens a shelf by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShelfName(CUipcMemHandle);

/// A context's own shelf, and those of others that it has opened.
#[derive(Default)]
pub(super) struct Shelves {
    is_wanted: AtomicBool,
    own: OnceLock<Shelf>,
    /// `None` while it is being opened, and for ever if the driver refuses.
    others: Mutex<FxHashMap<ShelfName, Option<CUdeviceptr>>>,
}

struct Shelf {
    name: ShelfName,
    address: usize,
    free: Mutex<FreeRanges>,
}

/// A part of a context's own shelf.
pub struct Place {
    shelf: &'static Shelf,
    taken: Range<usize>,
}

impl Place {
    pub fn address(&self) -> usize {
        self.shelf.address + self.taken.start
    }

    /// From the start of the shelf.
    pub fn offset(&self) -> usize {
        self.taken.start
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.shelf.free.lock().give(self.taken.clone());
    }
}

fn is_allowed() -> bool {
    static SETTING: LazyLock<bool> =
        LazyLock::new(|| config::CUDA_IPC.get().unwrap_or_else(|error| fatal(error)));
    *SETTING
}

/// None of these waits for a parked stream. After a `None`, the data has to go through the host.
impl Context {
    /// Makes the shelf on first use.
    pub fn shelf_name(&'static self) -> Option<ShelfName> {
        let Shelves { is_wanted, own, .. } = &self.shelves;
        if is_allowed() && own.get().is_none() && !is_wanted.swap(true, Ordering::Relaxed) {
            patience::attempt(move || {
                if let Ok(shelf) = self.make_shelf() {
                    own.get_or_init(|| shelf);
                }
            });
        }
        own.get().map(|shelf| shelf.name)
    }

    /// `size` is not zero.
    pub fn shelf_place(&'static self, size: usize) -> Option<Place> {
        let shelf = self.shelves.own.get()?;
        Some(Place { shelf, taken: shelf.free.lock().take(size.next_multiple_of(ALIGNMENT))? })
    }

    /// Where another process's shelf starts in this context. Opens it on first use.
    pub fn shelf_address(&'static self, name: ShelfName) -> Option<usize> {
        let mut others = self.shelves.others.lock();
        if is_allowed() && !others.contains_key(&name) {
            others.insert(name, None);
            drop(others);
            patience::attempt(move || {
                let address = self.open_shelf(name).ok();
                self.shelves.others.lock().insert(name, address);
            });
            others = self.shelves.others.lock();
        }
        others.get(&name)?.map(|address| address as usize)
    }

    fn make_shelf(&self) -> Result<Shelf> {
        let (_current, driver) = (self.enter()?, self.driver());
        let (mut address, mut handle) = (0, CUipcMemHandle { reserved: [0; _] });
        // SAFETY: a context is current, and the memory is freed only if nobody has heard of it.
        unsafe {
            driver.cuMemAlloc_v2(&mut address, SIZE)?;
            let named = driver.cuIpcGetMemHandle(&mut handle, address);
            named.inspect_err(|_| drop(driver.cuMemFree_v2(address)))?;
        }
        let mut free = FreeRanges::default();
        free.give(0..SIZE);
        Ok(Shelf { name: ShelfName(handle), address: address as usize, free: Mutex::new(free) })
    }

    fn open_shelf(&self, ShelfName(handle): ShelfName) -> Result<CUdeviceptr> {
        let (_current, mut address) = (self.enter()?, 0);
        let flags = CUipcMem_flags::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS as u32;
        // SAFETY: a context is current, and the owner keeps its shelf.
        unsafe { self.driver().cuIpcOpenMemHandle_v2(&mut address, handle, flags) }?;
        Ok(address)
    }
}

/// For when this process will receive no more, before the owners may destroy their contexts.
/// Only this thread's context is known to be alive still; the others' shelves close with them.
pub fn close_shelves() {
    let Some(context) = Context::known_and_current() else { return };
    // Forgotten too, so that a later session opens them again.
    let mut others = context.shelves.others.lock();
    for address in others.extract_if(|_, address| address.is_some()).filter_map(|(_, it)| it) {
        // SAFETY: it is open in the current context, and no copy is using it.
        let _ = unsafe { context.driver().cuIpcCloseMemHandle(address) };
    }
}
