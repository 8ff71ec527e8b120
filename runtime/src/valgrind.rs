//! What valgrind must be told, since it sees only what this process writes.
//!
//! A request is a run of instructions that does nothing on a processor, and that valgrind
//! recognizes. Its header `valgrind.h` defines the protocol.

use std::arch::asm;

const RUNNING_ON_VALGRIND: usize = 0x1001;
const MAKE_MEMORY_DEFINED_IF_ADDRESSABLE: usize = 0x4d43_000b;

pub fn is_running() -> bool {
    request([RUNNING_ON_VALGRIND, 0, 0, 0, 0, 0]) != 0
}

/// Another process may have written these bytes, whatever this one last left there.
#[inline]
pub fn note_foreign_write(address: usize, length: usize) {
    request([MAKE_MEMORY_DEFINED_IF_ADDRESSABLE, address, length, 0, 0, 0]);
}

/// Valgrind's answer, or 0 without it.
#[inline]
fn request(words: [usize; 6]) -> usize {
    let mut answer = 0;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the rotations add up to two whole turns, and the exchange is of a register with itself.
    unsafe {
        asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") words.as_ptr(), inout("rdx") answer, options(nostack),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the rotations add up to two whole turns, and the last instruction changes nothing.
    unsafe {
        asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61",
            "orr x10, x10, x10",
            in("x4") words.as_ptr(), inout("x3") answer, options(nostack),
        );
    }
    answer
}
