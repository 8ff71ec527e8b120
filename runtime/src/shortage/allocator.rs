//! A heap whose exhaustion names the limit, where Rust's own would only abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Cursor, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Limit;
use crate::error::exit_now;

/// The system's allocator. A refusal ends the job, except within [`try_reserve`].
pub struct Allocator;

/// The calls of [`try_reserve`] that are under way. Not by thread, since the first use of a
/// thread's variable may allocate; so another thread that is refused meanwhile aborts unexplained.
static ATTEMPTS: AtomicUsize = AtomicUsize::new(0);

/// Makes room for exactly so many more values, for a caller that can return an error.
pub fn try_reserve<T>(values: &mut Vec<T>, count: usize) -> Result<(), Limit> {
    let bytes = count.saturating_mul(size_of::<T>());
    // The count is a line that all threads write, which small buffers are not worth.
    const WORTH_TRYING: usize = 64 << 10;
    if bytes < WORTH_TRYING {
        values.reserve_exact(count);
        return Ok(());
    }
    ATTEMPTS.fetch_add(1, Ordering::Relaxed);
    let reserved = values.try_reserve_exact(count);
    ATTEMPTS.fetch_sub(1, Ordering::Relaxed);
    reserved.map_err(|_| Limit::on_memory(bytes))
}

// SAFETY: every call goes to the system's allocator, under the caller's own promises.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline(always)]
fn checked(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        refused(bytes);
    }
    memory
}

#[cold]
#[inline(never)]
fn refused(bytes: usize) {
    if ATTEMPTS.load(Ordering::Relaxed) == 0 {
        let (mut line, limit) = (Cursor::new([0; 256]), Limit::on_memory(bytes));
        let _ = writeln!(line, "runnel: out of memory: cannot allocate {bytes} bytes; {limit}");
        let _ = io::stderr().write_all(&line.get_ref()[..line.position() as usize]);
        exit_now(1)
    }
}
