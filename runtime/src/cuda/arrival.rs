//! Noticing that the process has loaded the driver, which it may do at any time.
//!
//! The dynamic loader appends each library to a public list. So while the last entry that we have
//! seen has no successor, nothing has been loaded, and one word says so. We hold that library open,
//! since its entry would go with it. A machine without a driver needs no watch.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use super::driver::{Driver, LIBRARY};
use crate::config;
use crate::error::fatal;

const IF_LOADED: c_int = libc::RTLD_LAZY | libc::RTLD_NOLOAD;

static ALWAYS: AtomicUsize = AtomicUsize::new(1);
static NEVER: AtomicUsize = AtomicUsize::new(0);

/// A word that lives for ever, and is zero only while there is no driver to use. Any value that
/// this has had will do, so racing stores cost another look at most.
static WATCHED: AtomicPtr<AtomicUsize> = AtomicPtr::new(ptr::from_ref(&ALWAYS).cast_mut());

/// The public part of the loader's `struct link_map`.
#[repr(C)]
struct Entry {
    _address: usize,
    _name: *const c_char,
    _dynamic_section: *const c_void,
    next: AtomicUsize,
}

/// If false, no address is CUDA's. If true, [`Driver::loaded`] has the answer.
#[inline(always)]
pub fn may_be_loaded() -> bool {
    // SAFETY: the word lives for ever. Whoever has a device pointer has seen the driver's loading.
    unsafe { &*WATCHED.load(Ordering::Relaxed) }.load(Ordering::Relaxed) != 0
}

fn watch(word: &'static AtomicUsize) {
    WATCHED.store(ptr::from_ref(word).cast_mut(), Ordering::Relaxed);
}

pub(super) fn announce() {
    watch(&ALWAYS);
}

/// Opens the driver if it is there, and otherwise watches for the next library.
#[cold]
pub(super) fn look() -> Option<&'static Driver> {
    if !config::CUDA.get().unwrap_or_else(|error| fatal(error)) || !is_installed() {
        watch(&NEVER);
        return None;
    }
    // In this order, so that a driver which arrives meanwhile comes after the entry.
    let last = hold_last_entry();
    let driver = Driver::open(IF_LOADED).ok();
    if let (None, Some(last)) = (driver, last) {
        watch(&last.next);
    }
    driver
}

/// The loader reports no error for a library that it finds but is told not to load. A program may
/// search further than we do, but then the kernel's part of the driver shows.
fn is_installed() -> bool {
    // SAFETY: nothing is loaded, and the name is a C string.
    let is_found = unsafe {
        !libc::dlopen(LIBRARY.as_ptr(), IF_LOADED).is_null() || libc::dlerror().is_null()
    };
    is_found || ["/dev/nvidiactl", "/dev/dxg"].iter().any(|device| Path::new(device).exists())
}

/// `None` if another thread has just closed that library.
fn hold_last_entry() -> Option<&'static Entry> {
    /// # Safety
    /// `found` is the loader's description of a library, and `last` is a `CString` to overwrite.
    unsafe extern "C" fn note(
        found: *mut libc::dl_phdr_info,
        _: usize,
        last: *mut c_void,
    ) -> c_int {
        // SAFETY: the caller's.
        unsafe { CStr::from_ptr((*found).dlpi_name).clone_into(&mut *last.cast::<CString>()) };
        0
    }
    let (mut name, mut entry) = (CString::default(), ptr::null::<Entry>());
    // SAFETY: each call gets what it documents, and the library is never closed.
    unsafe {
        libc::dl_iterate_phdr(Some(note), (&raw mut name).cast());
        let library = libc::dlopen(name.as_ptr(), IF_LOADED);
        if !library.is_null() {
            libc::dlinfo(library, libc::RTLD_DI_LINKMAP, (&raw mut entry).cast());
        }
        entry.as_ref()
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn the_last_entry_gains_a_successor_when_a_library_is_loaded() {
        let last = hold_last_entry().unwrap();
        assert_eq!(last.next.load(Ordering::Relaxed), 0);
        // SAFETY: a part of the C library that no test links.
        assert!(!unsafe { libc::dlopen(c"libresolv.so.2".as_ptr(), libc::RTLD_LAZY) }.is_null());
        assert_ne!(last.next.load(Ordering::Relaxed), 0);
        assert_eq!(hold_last_entry().unwrap().next.load(Ordering::Relaxed), 0);
    }
}
