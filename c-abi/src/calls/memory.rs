//! Addresses and memory.

use std::ffi::c_void;

use runnel::error;
use runnel::error::Result;
use runnel::shortage::Limit;

use crate::abi::MPI_Aint;
use crate::arguments::pointer::Out;
use crate::lifecycle::engine;
use crate::objects::info::Info;

/// A cache line, which is also enough for any vector instruction.
const LEAST_ALIGNMENT: usize = 64;
const ALIGNMENT_KEY: &str = "mpi_minimum_memory_alignment";

pub fn get_address(location: *const c_void, address: Out<MPI_Aint>) -> Result<()> {
    // The address comes back as a displacement from `MPI_BOTTOM`.
    address.set(location.expose_provenance() as MPI_Aint);
    Ok(())
}

pub fn aint_add(base: MPI_Aint, displacement: MPI_Aint) -> Result<MPI_Aint> {
    Ok(base.wrapping_add(displacement))
}

pub fn aint_diff(left: MPI_Aint, right: MPI_Aint) -> Result<MPI_Aint> {
    Ok(left.wrapping_sub(right))
}

pub fn alloc_mem(size: usize, hints: Option<&Info>, base: Out<*mut c_void>) -> Result<()> {
    let alignment = requested_alignment(hints)?.max(LEAST_ALIGNMENT);
    if let Some(shared) = engine().allocate(size, alignment) {
        base.set(shared.as_ptr().cast());
        return Ok(());
    }
    let mut memory = std::ptr::null_mut();
    // SAFETY: `memory` may be written.
    if unsafe { libc::posix_memalign(&mut memory, alignment, size) } != 0 {
        let limit = Limit::on_memory(size);
        return Err(error!(NoMemory, "size is {size}, and so much is not available; {limit}"));
    }
    base.set(memory);
    Ok(())
}

/// # Safety
/// `base` came from [`alloc_mem`], and has not been freed.
pub unsafe fn free_mem(base: *mut c_void) -> Result<()> {
    engine().free(base.addr()).unwrap_or_else(|| {
        // SAFETY: the caller's promise.
        unsafe { libc::free(base) };
        Ok(())
    })
}

pub(super) fn requested_alignment(hints: Option<&Info>) -> Result<usize> {
    let Some(text) = hints.and_then(|hints| hints.get(ALIGNMENT_KEY.as_bytes())) else {
        return Ok(1);
    };
    let text = String::from_utf8_lossy(&text);
    match text.trim().parse::<usize>() {
        Ok(alignment) if alignment.is_power_of_two() => Ok(alignment),
        _ => Err(error!(InfoValue, "{ALIGNMENT_KEY} is {text:?}, which is not a power of two")),
    }
}
