//! How a process ended that was some other process's child.

use super::fault::Exit;
use runnel::bootstrap::Connection;
use std::mem;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};

/// A descriptor for a process that has gone, or is going. Kernels before Linux 6.16 may give none.
pub struct Remains(OwnedFd);

impl Remains {
    /// Of the process that opened the connection.
    pub fn of(connection: &Connection) -> Option<Self> {
        let (mut process, mut length) = (-1, size_of::<libc::c_int>() as libc::socklen_t);
        // SAFETY: the kernel writes at most `length` bytes, and the descriptor that it gives is new.
        unsafe {
            let (socket, value) = (connection.as_fd().as_raw_fd(), (&raw mut process).cast());
            let result =
                libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERPIDFD, value, &mut length);
            (result == 0).then(|| Self(OwnedFd::from_raw_fd(process)))
        }
    }

    /// Known once its parent has waited for it.
    pub fn exit(&self) -> Option<Exit> {
        let wanted = u64::from(libc::PIDFD_INFO_EXIT);
        // SAFETY: all zeros is a valid record, and the request names the record's size.
        let (result, record) = unsafe {
            let mut record: libc::pidfd_info = mem::zeroed();
            record.mask = wanted;
            (libc::ioctl(self.0.as_raw_fd(), libc::PIDFD_GET_INFO, &raw mut record), record)
        };
        (result == 0 && record.mask & wanted != 0).then(|| Exit::from_raw(record.exit_code))
    }
}
