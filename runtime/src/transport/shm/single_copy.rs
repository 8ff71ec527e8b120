//! Copying straight from or to another process's memory, where the kernel allows it.

use std::hash::{BuildHasher, RandomState};
use std::mem::MaybeUninit;
use std::sync::{LazyLock, OnceLock};
use std::{process, ptr};

use crate::sync::{AtomicU32, AtomicU64, Ordering};
use crate::transport::Bytes;

/// Lets others check that they can read a process, and that its number means the same to them:
/// ranks may sit in different namespaces. Read only after a record from that process.
#[repr(C)]
pub struct Identity {
    pid: AtomicU32,
    secret: AtomicU64,
    secret_address: AtomicU64,
}

impl Identity {
    pub fn publish(&self) {
        static SECRET: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(process::id()));
        let secret: &u64 = &SECRET;
        self.pid.store(process::id(), Ordering::Relaxed);
        self.secret.store(*secret, Ordering::Relaxed);
        self.secret_address.store(ptr::from_ref(secret).addr() as u64, Ordering::Relaxed);
    }

    fn is_readable(&self) -> bool {
        let mut found = [MaybeUninit::uninit(); 8];
        self.read(self.secret_address.load(Ordering::Relaxed) as usize, &mut found)
            // SAFETY: the kernel has written all eight bytes.
            && u64::from_ne_bytes(found.map(|byte| unsafe { byte.assume_init() }))
                == self.secret.load(Ordering::Relaxed)
    }

    pub fn read(&self, mut address: usize, mut into: &mut Bytes) -> bool {
        let pid = self.pid.load(Ordering::Relaxed) as libc::pid_t;
        // One call moves at most 2 GiB.
        while !into.is_empty() {
            let local = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
            let remote = libc::iovec { iov_base: ptr::without_provenance_mut(address), ..local };
            // SAFETY: the kernel writes only to `into`, and checks the remote range.
            let read = unsafe { libc::process_vm_readv(pid, &local, 1, &remote, 1, 0) };
            let Ok(read @ 1..) = usize::try_from(read) else { return false };
            (address, into) = (address + read, &mut into[read..]);
        }
        true
    }

    pub fn write(&self, mut address: usize, mut from: &Bytes) -> bool {
        let pid = self.pid.load(Ordering::Relaxed) as libc::pid_t;
        while !from.is_empty() {
            let local = libc::iovec { iov_base: from.as_ptr() as *mut _, iov_len: from.len() };
            let remote = libc::iovec { iov_base: ptr::without_provenance_mut(address), ..local };
            // SAFETY: the kernel only reads `from`, and checks the remote range.
            let written = unsafe { libc::process_vm_writev(pid, &local, 1, &remote, 1, 0) };
            let Ok(written @ 1..) = usize::try_from(written) else { return false };
            (address, from) = (address + written, &from[written..]);
        }
        true
    }
}

pub struct SingleCopy {
    /// By process, once tried. Empty if single copy is turned off.
    readable: Box<[OnceLock<bool>]>,
}

impl SingleCopy {
    pub fn new(processes: u32, enabled: bool) -> Self {
        Self {
            readable: (0..if enabled { processes } else { 0 }).map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn reaches(&self, process: u32, identity: &Identity) -> bool {
        let readable = self.readable.get(process as usize);
        readable.is_some_and(|readable| *readable.get_or_init(|| identity.is_readable()))
    }
}
