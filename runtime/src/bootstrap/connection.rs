//! One end of the socket between a rank and its launcher.

use super::message::{PACKET_LIMIT, Reply, Request, unintelligible};
use crate::shortage::explain;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::retry_on_intr;
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags,
    SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketAddrUnix, SocketFlags, SocketType,
};
use rustix::process::{Pid, geteuid};
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Seek, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

/// A connection whose other end belongs to this process's user.
#[derive(Debug)]
pub struct Connection {
    socket: OwnedFd,
    peer: Option<Pid>,
}

impl Connection {
    pub(super) fn open(name: &[u8]) -> io::Result<Self> {
        let socket = packet_socket(SocketFlags::CLOEXEC)?;
        let address = SocketAddrUnix::new_abstract_name(name)?;
        retry_on_intr(|| net::connect(&socket, &address))?;
        Self::authenticate(socket)
    }

    /// Both ends of a new connection, of which the second is for a child to inherit.
    pub(super) fn pair() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) =
            net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
                .map_err(explain)?;
        Ok((Self::authenticate(ours)?, theirs))
    }

    /// An abstract socket has no permissions, so each end checks who the other is.
    pub fn authenticate(socket: OwnedFd) -> io::Result<Self> {
        let peer = peer_credentials(socket.as_fd())?;
        if peer.uid != geteuid().as_raw() {
            let cause = format!("it belongs to another user (uid {})", peer.uid);
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
        }
        Ok(Self { socket, peer: Pid::from_raw(peer.pid) })
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self { socket: self.socket.try_clone()?, peer: self.peer })
    }

    /// The process at the other end, unless this one's PID namespace hides it.
    pub fn peer(&self) -> Option<Pid> {
        self.peer
    }

    /// The rank's next request, or `None` once it has closed its end.
    pub fn next_request(&self) -> io::Result<Option<Request>> {
        let Some((mut packet, rest)) = self.receive()? else { return Ok(None) };
        rest.map(|rest| File::from(rest).read_to_end(&mut packet)).transpose()?;
        Request::decode(&packet).map(Some)
    }

    /// `memory` goes with [`Reply::Welcome`].
    pub fn reply(&self, reply: Reply, memory: Option<BorrowedFd<'_>>) -> io::Result<()> {
        self.send(&reply.encode(), memory.as_slice())
    }

    /// What does not fit in a packet goes with it in a file, so that a request arrives whole.
    pub(super) fn request(&self, request: Request) -> io::Result<()> {
        let packet = request.encode();
        if packet.len() <= PACKET_LIMIT {
            return self.send(&packet, &[]);
        }
        let mut rest =
            File::from(memfd_create("runnel-request", MemfdFlags::CLOEXEC).map_err(explain)?);
        rest.write_all(&packet[PACKET_LIMIT..])?;
        rest.rewind()?;
        self.send(&packet[..PACKET_LIMIT], &[rest.as_fd()])
    }

    pub(super) fn ask(&self, request: Request) -> io::Result<Reply> {
        self.request(request)?;
        Ok(self.await_reply()?.0)
    }

    pub(super) fn await_reply(&self) -> io::Result<(Reply, Option<OwnedFd>)> {
        let (packet, memory) =
            self.receive()?.ok_or_else(|| io::Error::other("it closed the connection"))?;
        Ok((Reply::decode(&packet)?, memory))
    }

    fn send(&self, packet: &[u8], descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(descriptors));
        }
        let data = [IoSlice::new(packet)];
        retry_on_intr(|| net::sendmsg(&self.socket, &data, &mut control, SendFlags::NOSIGNAL))
            .map_err(explain)?;
        Ok(())
    }

    fn receive(&self) -> io::Result<Option<(Vec<u8>, Option<OwnedFd>)>> {
        let mut packet = vec![0; PACKET_LIMIT];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut data = [IoSliceMut::new(&mut packet)];
        let received = retry_on_intr(|| {
            net::recvmsg(&self.socket, &mut data, &mut control, RecvFlags::CMSG_CLOEXEC)
        })?;
        if received.bytes == 0 {
            return Ok(None);
        }
        if received.flags.contains(ReturnFlags::TRUNC) {
            return Err(unintelligible());
        }
        packet.truncate(received.bytes);
        let descriptor = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        Ok(Some((packet, descriptor)))
    }
}

impl AsFd for Connection {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

pub(super) fn packet_socket(flags: SocketFlags) -> io::Result<OwnedFd> {
    net::socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, flags, None).map_err(explain)
}

/// Not rustix's: its type cannot hold the pid 0 that the kernel gives for a hidden process.
pub(super) fn peer_credentials(socket: BorrowedFd<'_>) -> io::Result<libc::ucred> {
    let mut credentials = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut length = size_of::<libc::ucred>() as libc::socklen_t;
    // SAFETY: the kernel writes at most `length` bytes, which is the size of `credentials`.
    let result = unsafe {
        libc::getsockopt(
            socket.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            (&raw mut credentials).cast(),
            &raw mut length,
        )
    };
    if result == 0 { Ok(credentials) } else { Err(io::Error::last_os_error()) }
}
