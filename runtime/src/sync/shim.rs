//! The real primitives. `shim_loom.rs` has their modelled twins.

use std::num::NonZeroU32;
pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering};
use std::sync::atomic::{compiler_fence, fence};
pub use std::thread::yield_now;
use std::time::Duration;

pub use parking_lot::{Mutex as Lock, MutexGuard as LockGuard};
use rustix::io::Errno;
use rustix::thread::{MembarrierCommand, futex, membarrier};
use rustix::time::{ClockId, Timespec, clock_gettime};

/// Reached through closures, which is how loom sees data races.
#[repr(transparent)]
pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline(always)]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline(always)]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

/// Null pointers whose pages cost nothing until they are written.
pub(super) fn null_pointers<T>(count: usize) -> Box<[AtomicPtr<T>]> {
    // SAFETY: zero is a valid, null `AtomicPtr`.
    unsafe { Box::new_zeroed_slice(count).assume_init() }
}

/// The waker's half of a store-load fence. It is free: the sleeper's [`Futex::doze`] does the work.
#[inline(always)]
pub(super) fn waker_fence() {
    compiler_fence(Ordering::SeqCst);
}

/// Not zero, and no other living thread's. Reading the thread pointer takes no call.
#[inline(always)]
pub(super) fn this_thread() -> u64 {
    let pointer: u64;
    // SAFETY: both ABIs keep the thread pointer there, and `pthread_self` has no requirements.
    unsafe {
        cfg_select! {
            target_arch = "x86_64" => {
                std::arch::asm!("mov {}, fs:0", out(reg) pointer, options(nostack, pure, readonly, preserves_flags));
            }
            target_arch = "aarch64" => {
                std::arch::asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, pure, nomem, preserves_flags));
            }
            _ => { pointer = libc::pthread_self() as u64; }
        }
    }
    pointer
}

/// Whether the kernel runs a fence on this process's other threads when asked.
static HAS_MEMBARRIER: AtomicBool = AtomicBool::new(false);

/// Makes the light fence free where the kernel allows. Call it before either fence is used.
pub fn prepare_fences() {
    let registered = membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok();
    HAS_MEMBARRIER.store(registered, Ordering::Relaxed);
}

/// With [`heavy_fence`] on another thread of this process, as good as a full fence on both.
#[inline(always)]
pub(super) fn light_fence() {
    if HAS_MEMBARRIER.load(Ordering::Relaxed) {
        compiler_fence(Ordering::SeqCst);
    } else {
        fence(Ordering::SeqCst);
    }
}

pub(super) fn heavy_fence() {
    fence(Ordering::SeqCst);
    if HAS_MEMBARRIER.load(Ordering::Relaxed) {
        membarrier(MembarrierCommand::PrivateExpedited).expect("the process has registered");
    }
}

/// A counter that threads of any process can sleep on. Each sleeper listens to some of 32 bits.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Futex(AtomicU32);

impl Futex {
    pub fn counter(&self) -> &AtomicU32 {
        &self.0
    }

    /// Sleeps until every store that another core had issued is visible, and then returns true.
    /// Hardware needs nanoseconds for that. Returns false if woken earlier.
    pub fn doze(&self, seen: u32, bits: NonZeroU32) -> bool {
        self.wait(seen, bits, Some(Duration::from_millis(1))) == Err(Errno::TIMEDOUT)
    }

    /// Returns at once unless the counter is still `seen`, and may return for no reason.
    pub fn sleep(&self, seen: u32, bits: NonZeroU32, limit: Option<Duration>) {
        let _ = self.wait(seen, bits, limit);
    }

    pub fn wake(&self, bits: NonZeroU32) {
        let _ = futex::wake_bitset(&self.0, futex::Flags::empty(), i32::MAX as u32, bits);
    }

    fn wait(&self, seen: u32, bits: NonZeroU32, limit: Option<Duration>) -> Result<(), Errno> {
        let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
        let deadline = limit.map(|limit| clock_gettime(ClockId::Monotonic) + limit);
        futex::wait_bitset(&self.0, futex::Flags::empty(), seen, deadline.as_ref(), bits)
    }
}
