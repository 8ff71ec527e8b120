//! Has the kernel kill a rank's program when the launcher dies, even behind wrappers.
//!
//! The launcher listens on a second socket and never accepts, so a rank costs it no descriptor.
//! Nothing can happen to a connection that waits there but the listener's end. The rank asks for
//! `SIGKILL` as the signal for any event on it.

use super::Listener;
use super::connection::{Connection, packet_socket};
use rustix::net::{self, SocketAddrUnix, SocketFlags};
use std::os::fd::{AsFd, AsRawFd};
use std::{io, mem, process};

const SUFFIX: &str = "-lifeline";
/// The `libc` crate lacks it.
const F_SETSIG: libc::c_int = 10;

/// The launcher's end. Dropping it kills the processes that hold on.
pub struct Lifeline {
    _listener: Listener,
}

impl Lifeline {
    pub fn beside(listener: &Listener) -> io::Result<Self> {
        Ok(Self { _listener: Listener::bind_as(format!("{}{SUFFIX}", listener.name()))? })
    }
}

/// `socket` is the name at which the launcher is joined. Fails once thousands have held on.
pub(super) fn hold_on(socket: &[u8]) -> io::Result<()> {
    let line = packet_socket(SocketFlags::CLOEXEC | SocketFlags::NONBLOCK)?;
    net::connect(
        &line,
        &SocketAddrUnix::new_abstract_name(&[socket, SUFFIX.as_bytes()].concat())?,
    )?;
    let line = Connection::authenticate(line)?;
    for (command, value) in [
        (libc::F_SETOWN, process::id().cast_signed()),
        (F_SETSIG, libc::SIGKILL),
        (libc::F_SETFL, libc::O_ASYNC),
    ] {
        // SAFETY: each of these commands takes an integer.
        if unsafe { libc::fcntl(line.as_fd().as_raw_fd(), command, value) } != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    mem::forget(line);
    Ok(())
}
