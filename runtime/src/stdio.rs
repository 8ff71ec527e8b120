//! The program's C streams and Fortran units.

use std::ffi::c_void;
use std::{mem, ptr};

use libc::FILE;

type Place = *mut c_void;

// glibc's list of open streams.
unsafe extern "C" {
    safe fn _IO_list_lock();
    fn _IO_list_unlock();
    safe fn _IO_iter_begin() -> Place;
    safe fn _IO_iter_end() -> Place;
    fn _IO_iter_next(place: Place) -> Place;
    fn _IO_iter_file(place: Place) -> *mut FILE;
    fn __fpending(stream: *mut FILE) -> usize;
}

/// Writes out what the program has printed. `fflush(NULL)` would lock every stream, and so wait
/// for ever for a thread that is reading one.
pub fn flush_output() {
    flush_fortran_units();
    _IO_list_lock();
    let mut place = _IO_iter_begin();
    // SAFETY: while the list is locked, no stream leaves it.
    unsafe {
        while place != _IO_iter_end() {
            let stream = _IO_iter_file(place);
            if __fpending(stream) > 0 {
                libc::fflush(stream);
            }
            place = _IO_iter_next(place);
        }
        _IO_list_unlock();
    }
}

/// gfortran locks each unit, and any thread may hold one. So another does this, for at most a second.
fn flush_fortran_units() {
    type Routine = extern "C" fn(*mut c_void) -> *mut c_void;
    // SAFETY: the function takes one pointer, and flushes every unit if that is null. Its result is
    // never read. Nothing here allocates in Rust, which may be what has failed.
    unsafe {
        let flush = libc::dlsym(libc::RTLD_DEFAULT, c"_gfortran_flush_i4".as_ptr());
        let Some(flush) = mem::transmute::<*mut c_void, Option<Routine>>(flush) else { return };
        let (mut thread, mut deadline): (_, libc::timespec) = mem::zeroed();
        if libc::pthread_create(&mut thread, ptr::null(), flush, ptr::null_mut()) == 0 {
            libc::clock_gettime(libc::CLOCK_REALTIME, &mut deadline);
            deadline.tv_sec += 1;
            libc::pthread_timedjoin_np(thread, ptr::null_mut(), &deadline);
        }
    }
}
