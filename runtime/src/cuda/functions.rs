//! The driver's functions that Runnel calls.
//!
//! `cudarc` gives their types and checks their prototypes, but does not find them. It would open
//! `libcuda.so` first, which may be the toolkit's stub, and its result type cannot hold the codes
//! of a newer driver.

#![allow(non_snake_case)]

use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

use libloading::os::unix::Library;

use super::Driver;
use super::sys::{self, *};
use crate::error::Result;

/// A `CUresult`.
pub(super) type Code = c_uint;

macro_rules! functions {
    ($($name:ident($($parameter:ident: $type:ty),*);)*) => {
        /// `None` for those that the driver lacks.
        pub(super) struct Functions {
            $(pub $name: Option<unsafe extern "C" fn($($type),*) -> Code>,)*
        }

        impl Functions {
            /// # Safety
            /// The library is the CUDA driver, and is never closed.
            pub unsafe fn find(library: &Library) -> Self {
                $(let _: unsafe fn($($type),*) -> CUresult = sys::$name;)*
                // SAFETY: the caller's, and the prototypes have just been checked.
                unsafe { Self { $($name: library.get(stringify!($name)).ok().map(|it| *it),)* } }
            }
        }

        impl Driver {$(
            /// # Safety
            /// As CUDA documents the function.
            pub unsafe fn $name(&self, $($parameter: $type),*) -> Result<()> {
                // SAFETY: the caller's.
                let code = self.functions.$name.map(|call| unsafe { call($($parameter),*) });
                self.outcome(stringify!($name), code)
            }
        )*}
    };
}

functions! {
    cuCtxGetCurrent(context: *mut CUcontext);
    cuCtxGetId(context: CUcontext, id: *mut c_ulonglong);
    cuCtxPopCurrent_v2(context: *mut CUcontext);
    cuCtxPushCurrent_v2(context: CUcontext);
    cuCtxSynchronize();
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGetName(name: *mut c_char, length: c_int, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDriverGetVersion(version: *mut c_int);
    cuGraphRetainUserObject(graph: CUgraph, object: CUuserObject, count: c_uint, flags: c_uint);
    cuInit(flags: c_uint);
    cuIpcCloseMemHandle(address: CUdeviceptr);
    cuIpcGetMemHandle(handle: *mut CUipcMemHandle, address: CUdeviceptr);
    cuIpcOpenMemHandle_v2(address: *mut CUdeviceptr, handle: CUipcMemHandle, flags: c_uint);
    cuMemAlloc_v2(address: *mut CUdeviceptr, size: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemHostGetDevicePointer_v2(device: *mut CUdeviceptr, host: *mut c_void, flags: c_uint);
    cuMemHostRegister_v2(host: *mut c_void, size: usize, flags: c_uint);
    cuMemcpy2DAsync_v2(copy: *const CUDA_MEMCPY2D, stream: CUstream);
    cuMemcpyAsync(to: CUdeviceptr, from: CUdeviceptr, size: usize, stream: CUstream);
    cuPointerGetAttributes(
        count: c_uint, names: *mut CUpointer_attribute, values: *mut *mut c_void, at: CUdeviceptr
    );
    cuPointerSetAttribute(value: *const c_void, name: CUpointer_attribute, at: CUdeviceptr);
    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamGetCaptureInfo_v2(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        nodes: *mut *const CUgraphNode, count: *mut usize
    );
    cuStreamGetCtx(stream: CUstream, context: *mut CUcontext);
    cuStreamIsCapturing(stream: CUstream, status: *mut CUstreamCaptureStatus);
    cuStreamQuery(stream: CUstream);
    cuStreamSynchronize(stream: CUstream);
    cuStreamWaitValue32_v2(stream: CUstream, word: CUdeviceptr, value: u32, flags: c_uint);
    cuStreamWriteValue32_v2(stream: CUstream, word: CUdeviceptr, value: u32, flags: c_uint);
    cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode);
    cuUserObjectCreate(
        object: *mut CUuserObject, state: *mut c_void, end: CUhostFn, count: c_uint, flags: c_uint
    );
    cuUserObjectRelease(object: CUuserObject, count: c_uint);
}
