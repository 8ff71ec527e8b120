//! A way to wake a thread that sleeps on descriptors.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::event::{EventfdFlags, eventfd};
use rustix::io::{self, read, write};

/// A descriptor that is readable from `raise` until `clear`. Neither ever waits.
#[derive(Debug)]
pub struct Summons(OwnedFd);

impl Summons {
    pub fn new() -> io::Result<Self> {
        eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK).map(Self)
    }

    pub fn raise(&self) {
        // This fails only if the count is full, and then it is readable.
        let _ = write(&self.0, &1_u64.to_ne_bytes());
    }

    pub fn clear(&self) {
        // This fails only if it is clear already.
        let _ = read(&self.0, &mut [0; 8]);
    }
}

impl AsFd for Summons {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
