//! The program's CUDA contexts, and what Runnel keeps in each.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr;

use parking_lot::{Mutex, RwLock};

use super::pinned::Pool;
use super::shelf::Shelves;
use super::sys::{CUcontext, CUstreamCaptureMode};
use super::{Driver, Stream};
use crate::error::Result;

/// Never dropped. Once the program destroys the context, nothing leads here.
pub struct Context {
    driver: &'static Driver,
    handle: CUcontext,
    /// A later context may have the same handle, but not the same id.
    id: u64,
    pub(super) pool: Pool,
    pub(super) shelves: Shelves,
    /// Our own streams that no [`Lane`](super::Lane) has now.
    pub(super) idle_streams: Mutex<Vec<Stream>>,
}

// SAFETY: any thread may use a context's handle, and the other fields are `Send` and `Sync`.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

static KNOWN: RwLock<Vec<&'static Context>> = RwLock::new(Vec::new());

impl Context {
    /// # Safety
    /// The handle is a live context's.
    pub(super) unsafe fn of(driver: &'static Driver, handle: CUcontext) -> Result<&'static Self> {
        let mut id = 0;
        // SAFETY: the caller's.
        unsafe { driver.cuCtxGetId(handle, &mut id) }?;
        let find = |known: &[&'static Self]| known.iter().rev().copied().find(|it| it.id == id);
        if let Some(context) = find(&KNOWN.read()) {
            return Ok(context);
        }
        let mut known = KNOWN.write();
        Ok(find(&known).unwrap_or_else(|| {
            let (pool, shelves, idle_streams) = Default::default();
            let context =
                Box::leak(Box::new(Self { driver, handle, id, pool, shelves, idle_streams }));
            known.push(context);
            context
        }))
    }

    /// This thread's context. Does not call the driver unless Runnel has used some context.
    pub(super) fn known_and_current() -> Option<&'static Self> {
        let (driver, mut handle) = (KNOWN.read().first()?.driver, ptr::null_mut());
        // SAFETY: the driver refuses a current context that another thread has destroyed.
        unsafe {
            driver.cuCtxGetCurrent(&mut handle).ok()?;
            if handle.is_null() { None } else { Self::of(driver, handle).ok() }
        }
    }

    pub(super) fn primary(driver: &'static Driver, ordinal: c_int) -> Result<&'static Self> {
        static RETAINED: Mutex<BTreeMap<c_int, &'static Context>> = Mutex::new(BTreeMap::new());
        let (mut retained, mut device, mut handle) = (RETAINED.lock(), 0, ptr::null_mut());
        // SAFETY: it is retained once and never released. A reset keeps the handle valid.
        unsafe {
            if let Some(earlier) = retained.get(&ordinal) {
                return Self::of(driver, earlier.handle);
            }
            driver.cuDeviceGet(&mut device, ordinal)?;
            driver.cuDevicePrimaryCtxRetain(&mut handle, device)?;
            Ok(retained.entry(ordinal).or_insert(Self::of(driver, handle)?))
        }
    }

    pub fn driver(&self) -> &'static Driver {
        self.driver
    }

    /// Makes it this thread's context. The thread also stops minding captures, during which CUDA
    /// would refuse calls that have nothing to do with the captured stream.
    pub fn enter(&self) -> Result<Current> {
        let (driver, mut mode) = (self.driver, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED);
        // SAFETY: the context is alive, since the program has memory or a stream in it.
        unsafe { driver.cuCtxPushCurrent_v2(self.handle) }?;
        let mut current = Current { driver, former_mode: None, thread: PhantomData };
        // SAFETY: it takes a valid mode.
        unsafe { driver.cuThreadExchangeStreamCaptureMode(&mut mode) }?;
        current.former_mode = Some(mode);
        Ok(current)
    }
}

/// Gives the thread its former context and capture mode back.
#[must_use]
pub struct Current {
    driver: &'static Driver,
    former_mode: Option<CUstreamCaptureMode>,
    thread: PhantomData<*const ()>,
}

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: both undo what `enter` did. They fail only once the driver has shut down.
        unsafe {
            if let Some(mode) = &mut self.former_mode {
                let _ = self.driver.cuThreadExchangeStreamCaptureMode(mode);
            }
            let _ = self.driver.cuCtxPopCurrent_v2(&mut ptr::null_mut());
        }
    }
}
