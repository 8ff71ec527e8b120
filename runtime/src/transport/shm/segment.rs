//! The memory that a node's ranks share: one growing memfd, addressed by offsets.

use std::mem::offset_of;
use std::num::NonZeroU32;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::ptr::{self, NonNull};

use parking_lot::Mutex;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::retry_on_intr;
use rustix::mm::{MapFlags, ProtFlags, mmap};
use rustix::param::page_size;
use rustix::process::{Resource, getrlimit};

use crate::bootstrap::INQUIRY_PLACE;
use crate::error;
use crate::error::{Result, fatal};
pub use crate::prefetch::LINE;
use crate::ranges::FreeRanges;
use crate::shortage::explain_memory;
use crate::sync::{AtomicU64, Directory, Ordering};
use crate::valgrind;

const PAGE: usize = 4096;

/// The unit of mapping. No allocation crosses one.
const WINDOW: usize = 64 << 20;
const WINDOWS: usize = (LINE << 32) / WINDOW;

/// A place in the segment, counted in cache lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Offset(pub NonZeroU32);

impl Offset {
    /// The first line is the segment's own, so that zero can mean "none".
    pub const FIRST: Self = Self(NonZeroU32::MIN);

    #[inline]
    pub fn plus(self, bytes: usize) -> Self {
        debug_assert!(bytes.is_multiple_of(LINE));
        Self(self.0.saturating_add((bytes / LINE) as u32))
    }

    #[inline]
    fn bytes(self) -> usize {
        self.0.get() as usize * LINE
    }
}

/// May be laid over the segment.
///
/// # Safety
/// Valid when zeroed, holds no addresses, and is changed only through atomics and cells.
pub unsafe trait Shared: Sync {}

/// The bytes that the node's ranks have taken, and a word that `mpiexec` writes.
#[repr(C)]
struct Counters {
    used: AtomicU64,
    set_aside: AtomicU64,
    inquiry: AtomicU64,
}

const _: () = assert!(cfg!(loom) || offset_of!(Counters, inquiry) == INQUIRY_PLACE);

struct Window(NonNull<u8>);

// SAFETY: only an address, of a mapping that is never removed.
unsafe impl Sync for Window {}

/// Memory is handed out zeroed, and is never given back: its owners reuse it.
pub struct Segment {
    memory: OwnedFd,
    /// The bytes at the start whose layout every rank knows.
    fixed: usize,
    windows: Directory<Window>,
    mapping: Mutex<()>,
    /// What is left of the block that this process's small allocations come from.
    spare: Mutex<(Offset, usize)>,
    /// What this process has set aside and taken back, so that the file need not grow again.
    vacant: Mutex<FreeRanges>,
}

impl Segment {
    /// Every rank gives the same number of `fixed` bytes, which lie at [`Offset::FIRST`].
    pub fn open(memory: OwnedFd, fixed: usize) -> Result<Self> {
        let segment = Self {
            memory,
            fixed: (LINE + fixed).next_multiple_of(PAGE),
            windows: Directory::new(WINDOWS),
            mapping: Mutex::new(()),
            spare: Mutex::new((Offset::FIRST, 0)),
            vacant: Mutex::default(),
        };
        if segment.fixed > WINDOW {
            return Err(error!(Other, "too many ranks for one node"));
        }
        segment.reserve(0, segment.fixed)?;
        Ok(segment)
    }

    /// Aligned to two lines, which processors tend to fetch together.
    pub fn allocate(&self, bytes: usize) -> Result<Offset> {
        const BLOCK: usize = 64 << 10;
        let bytes = bytes.next_multiple_of(2 * LINE);
        if bytes > BLOCK / 4 {
            return self.grow(bytes.next_multiple_of(PAGE));
        }
        let mut spare = self.spare.lock();
        let (offset, left) = if spare.1 < bytes { (self.grow(BLOCK)?, BLOCK) } else { *spare };
        *spare = (offset.plus(bytes), left - bytes);
        Ok(offset)
    }

    /// # Safety
    /// `offset` was allocated for a `T`.
    pub unsafe fn get<T: Shared>(&self, offset: Offset) -> &'static T {
        // SAFETY: reserved, never unmapped, and by `Shared` a valid `T`.
        unsafe { self.pointer(offset).cast().as_ref() }
    }

    #[inline]
    pub fn pointer(&self, offset: Offset) -> NonNull<u8> {
        let number = offset.bytes() / WINDOW;
        let window = match self.windows.get(number) {
            Some(window) => window,
            // A peer has sent this place, and there is no call to report a failure to.
            None => self.map(number).unwrap_or_else(|error| fatal(error)),
        };
        // SAFETY: within the window.
        unsafe { window.0.add(offset.bytes() % WINDOW) }
    }

    pub fn size(&self) -> u64 {
        self.fixed as u64 + self.counters().used.load(Ordering::Relaxed)
    }

    pub fn inquiry(&self) -> u64 {
        let inquiry = self.counters().inquiry.load(Ordering::Relaxed);
        // A later pass must see all that the ranks had done when the kernel wrote this.
        std::sync::atomic::fence(Ordering::SeqCst);
        inquiry
    }

    pub fn memory(&self) -> BorrowedFd<'_> {
        self.memory.as_fd()
    }

    /// Whole pages of the file, for the caller to back and map by itself. They lie beyond all
    /// offsets, unless the file may not be that long.
    pub fn set_aside(&self, bytes: usize) -> Result<u64> {
        const END: u64 = (WINDOWS * WINDOW) as u64;
        if let Some(vacant) = self.vacant.lock().take(bytes) {
            return Ok(vacant.start as u64);
        }
        let Counters { used, set_aside, .. } = self.counters();
        let limit = getrlimit(Resource::Fsize).current.unwrap_or(i64::MAX as u64);
        let take = |counter: &AtomicU64, first: u64, limit: u64| {
            let start = |taken: u64| (first + taken).next_multiple_of(page_size() as u64);
            let more = |taken| {
                Some(start(taken).checked_add(bytes as u64).filter(|&end| end <= limit)? - first)
            };
            counter.fetch_update(Ordering::Relaxed, Ordering::Relaxed, more).ok().map(start)
        };
        let place = take(set_aside, END, limit);
        place.or_else(|| take(used, self.fixed as u64, limit.min(END))).ok_or_else(|| {
            error!(
                NoMemory,
                "{bytes} more bytes of shared memory exceed the file size limit (ulimit -f)"
            )
        })
    }

    /// Frees pages that this process has set aside, and that no rank uses any more.
    pub fn take_back(&self, start: u64, bytes: usize) {
        let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        // Only a hole is zeroed, and so fit to be used again.
        if retry_on_intr(|| fallocate(&self.memory, hole, start, bytes as u64)).is_ok() {
            self.vacant.lock().give(start as usize..start as usize + bytes);
        }
    }

    fn counters(&self) -> &Counters {
        let first = self.windows.get(0).expect("`open` mapped it");
        // SAFETY: they are the segment's first line, and `open` reserved it.
        unsafe { first.0.cast().as_ref() }
    }

    fn grow(&self, bytes: usize) -> Result<Offset> {
        let used = &self.counters().used;
        loop {
            let start = self.fixed + used.fetch_add(bytes as u64, Ordering::Relaxed) as usize;
            if start + bytes >= WINDOWS * WINDOW {
                return Err(error!(NoMemory, "the job has used all 256 GiB of its shared memory"));
            }
            if start / WINDOW == (start + bytes - 1) / WINDOW {
                self.reserve(start, bytes)?;
                return Ok(Offset::FIRST.plus(start - LINE));
            }
        }
    }

    /// Backs and maps a range now, so that a shortage is an error here and not a SIGBUS later.
    fn reserve(&self, start: usize, bytes: usize) -> Result<()> {
        self.back(start as u64, bytes)?;
        self.map(start / WINDOW).map(drop)
    }

    pub fn back(&self, start: u64, bytes: usize) -> Result<()> {
        let end = start + bytes as u64;
        // Past this limit the kernel sends SIGXFSZ.
        if let Some(limit) = getrlimit(Resource::Fsize).current.filter(|&limit| limit < end) {
            return Err(error!(
                NoMemory,
                "shared memory needs {end} bytes, but the file size limit (ulimit -f) is {limit}"
            ));
        }
        retry_on_intr(|| fallocate(&self.memory, FallocateFlags::empty(), start, bytes as u64))
            .map_err(|cause| explain_memory(cause, 0))
            .map_err(|cause| error!(NoMemory, "cannot grow shared memory to {end} bytes: {cause}"))
    }

    #[cold]
    fn map(&self, number: usize) -> Result<&'static Window> {
        let _mapping = self.mapping.lock();
        if let Some(window) = self.windows.get(number) {
            return Ok(window);
        }
        let (access, start) = (ProtFlags::READ | ProtFlags::WRITE, (number * WINDOW) as u64);
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let base =
            unsafe { mmap(ptr::null_mut(), WINDOW, access, MapFlags::SHARED, &self.memory, start) }
                .map_err(|cause| {
                    error!(NoMemory, "cannot map shared memory: {}", explain_memory(cause, WINDOW))
                })?;
        // Its search for leaks reads every mapping, with a SIGBUS for each word past the file's end.
        if valgrind::is_running() {
            let _ = self.back(start + (WINDOW - PAGE) as u64, PAGE);
        }
        let window = Box::leak(Box::new(Window(NonNull::new(base.cast()).expect("mapped"))));
        self.windows.set(number, window);
        Ok(window)
    }
}
