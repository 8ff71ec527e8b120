//! The launcher's side of the handshake.

use super::connection::{Connection, packet_socket};
use crate::shortage::explain;
use rustix::io::Errno;
use rustix::net::{self, SocketAddrUnix, SocketFlags};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

/// The socket at which ranks join. Neither it nor its connections ever block.
#[derive(Debug)]
pub struct Listener {
    socket: OwnedFd,
    name: String,
}

const FLAGS: SocketFlags = SocketFlags::CLOEXEC.union(SocketFlags::NONBLOCK);

impl Listener {
    /// Listens under a new random name.
    pub fn bind() -> io::Result<Self> {
        // The standard library seeds its hasher from the kernel's random source.
        Self::bind_as(format!("runnel-{:016x}", RandomState::new().hash_one(std::process::id())))
    }

    pub(super) fn bind_as(name: String) -> io::Result<Self> {
        let socket = packet_socket(FLAGS)?;
        net::bind(&socket, &SocketAddrUnix::new_abstract_name(name.as_bytes())?)?;
        net::listen(&socket, libc::SOMAXCONN)?;
        Ok(Self { socket, name })
    }

    /// The value for [`SOCKET_VARIABLE`](super::SOCKET_VARIABLE).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Turns away all who come from now on, even if a forked process still holds the socket.
    pub(super) fn refuse(&self) {
        let _ = net::shutdown(&self.socket, net::Shutdown::Both);
    }

    /// The next connection that waits, if any. Those of other users are closed unanswered.
    pub fn accept(&self) -> io::Result<Option<Connection>> {
        loop {
            match net::accept_with(&self.socket, FLAGS) {
                Ok(socket) => {
                    if let Ok(connection) = Connection::authenticate(socket) {
                        return Ok(Some(connection));
                    }
                }
                Err(Errno::AGAIN) => return Ok(None),
                Err(Errno::INTR | Errno::CONNABORTED) => {}
                Err(errno) => return Err(explain(errno)),
            }
        }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
