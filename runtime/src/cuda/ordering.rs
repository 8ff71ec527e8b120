//! Ordering a stream's work against the host's, and learning of graph capture.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::sys::{
    CUdeviceptr, CUgraph, CUstreamCaptureStatus, CUstreamWaitValue_flags, CUuserObject_flags,
    CUuserObjectRetain_flags,
};
use super::{Context, Driver, Stream};
use crate::error;
use crate::error::Result;

/// `CU_STREAM_PER_THREAD`.
const PER_THREAD: usize = 2;

/// Unique in the process.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CaptureId(u64);

/// A capture under way.
pub struct Capture {
    driver: &'static Driver,
    id: CaptureId,
    graph: CUgraph,
}

impl Stream {
    /// Whether each thread means a stream of its own by the handle.
    pub fn is_per_thread(self) -> bool {
        self.handle().addr() == PER_THREAD
    }

    /// Has the stream write a word, once all that it has done so far is visible.
    ///
    /// # Safety
    /// The device maps the word, for as long as the stream or a graph of it may write there.
    pub unsafe fn write(self, word: CUdeviceptr, value: u32) -> Result<()> {
        // SAFETY: the caller's.
        unsafe { self.context().driver().cuStreamWriteValue32_v2(self.handle(), word, value, 0) }
    }

    /// Has the stream wait until a word is at least `value`, by their signed difference.
    ///
    /// # Safety
    /// As for [`write`](Self::write).
    pub unsafe fn wait_for(self, word: CUdeviceptr, value: u32) -> Result<()> {
        let (driver, at_least) =
            (self.context().driver(), CUstreamWaitValue_flags::CU_STREAM_WAIT_VALUE_GEQ as u32);
        // SAFETY: the caller's.
        unsafe { driver.cuStreamWaitValue32_v2(self.handle(), word, value, at_least) }
    }

    /// `None` if work on the stream runs, and is not recorded.
    pub fn capture(self) -> Result<Option<Capture>> {
        use CUstreamCaptureStatus::*;
        let (driver, handle) = (self.context().driver(), self.handle());
        let (mut status, mut id, mut graph) = (CU_STREAM_CAPTURE_STATUS_NONE, 0, ptr::null_mut());
        let (nodes, count) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the stream is alive, and the last two results are optional.
        unsafe {
            driver.cuStreamGetCaptureInfo_v2(handle, &mut status, &mut id, &mut graph, nodes, count)
        }?;
        match status {
            CU_STREAM_CAPTURE_STATUS_NONE => Ok(None),
            CU_STREAM_CAPTURE_STATUS_ACTIVE => {
                Ok(Some(Capture { driver, id: CaptureId(id), graph }))
            }
            CU_STREAM_CAPTURE_STATUS_INVALIDATED => {
                Err(error!(Other, "the CUDA stream is in a capture that has been invalidated"))
            }
        }
    }
}

impl Context {
    /// Waits for all of its streams.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.enter()?;
        // SAFETY: a context is current.
        unsafe { self.driver().cuCtxSynchronize() }
    }
}

impl Capture {
    pub fn id(&self) -> CaptureId {
        self.id
    }

    pub fn lifetime(&self) -> Result<GraphLifetime> {
        /// CUDA calls it on a thread of its own, where nothing may block or call CUDA.
        ///
        /// # Safety
        /// `is_over` is from `Arc::<AtomicBool>::into_raw`, and is given back only once.
        unsafe extern "C" fn end(is_over: *mut c_void) {
            // SAFETY: the caller's.
            unsafe { Arc::from_raw(is_over.cast::<AtomicBool>()) }.store(true, Ordering::Relaxed);
        }
        let (is_over, mut object) = (Arc::new(AtomicBool::new(false)), ptr::null_mut());
        let given = Arc::into_raw(Arc::clone(&is_over)).cast_mut().cast();
        let unordered = CUuserObject_flags::CU_USER_OBJECT_NO_DESTRUCTOR_SYNC as u32;
        let moved = CUuserObjectRetain_flags::CU_GRAPH_USER_OBJECT_MOVE as u32;
        // SAFETY: the graph lives while it is captured, and takes the object's one reference.
        // `end` runs once: here if no object is made, and otherwise when the object goes.
        unsafe {
            let created =
                self.driver.cuUserObjectCreate(&mut object, given, Some(end), 1, unordered);
            created.inspect_err(|_| end(given))?;
            let retained = self.driver.cuGraphRetainUserObject(self.graph, object, 1, moved);
            retained.inspect_err(|_| _ = self.driver.cuUserObjectRelease(object, 1))?;
        }
        Ok(GraphLifetime(is_over))
    }
}

pub struct GraphLifetime(Arc<AtomicBool>);

impl GraphLifetime {
    /// Whether the graph, its copies and its executable forms are gone, with all their launches.
    pub fn is_over(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
