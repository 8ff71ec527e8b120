//! Calling another gateway, and the reads and writes that come before a socket carries frames.
//! All of it blocks, so it runs on threads that have nothing else to do.

use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};
use std::{io, thread};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketType, sockopt};

use super::Gateway;
use super::card::{Contact, Secret};
use super::frame::{Hello, WELCOME, banner};
use super::listeners::{FLAGS, tcp_socket, unix_address};
use crate::shortage::explain;

/// How often a wait asks whether to go on.
pub const GLANCE: Duration = Duration::from_millis(20);

/// A gateway with too many callers drops the slowest, who then try again.
const ATTEMPTS: usize = 50;

/// Says whether to wait any longer.
pub type GoOn<'a> = &'a mut dyn FnMut() -> bool;

impl Gateway {
    /// A socket to the gateway at `contact`, which has accepted the secret.
    pub(super) fn dial(
        &self,
        contact: &Contact,
        secret: Secret,
        go_on: GoOn,
    ) -> io::Result<OwnedFd> {
        let hello = Hello { secret, caller: self.card.identity }.encode();
        let mut attempts = 1;
        loop {
            let (socket, mut verdict) = (self.reach(contact, go_on)?, [0]);
            let said = write_all(socket.as_fd(), &hello, go_on);
            match said.and_then(|()| read_exact(socket.as_fd(), &mut verdict, go_on)) {
                Ok(()) if verdict == [WELCOME] => return Ok(socket),
                Ok(()) => return Err(io::ErrorKind::PermissionDenied.into()),
                Err(cause) if attempts == ATTEMPTS || !go_on() => return Err(cause),
                Err(_) => attempts += 1,
            }
        }
    }

    fn reach(&self, contact: &Contact, go_on: GoOn) -> io::Result<OwnedFd> {
        if contact.host == self.card.contact.host {
            return first_to_answer(vec![call_this_host(contact.token, go_on)?], contact, go_on);
        }
        // Some addresses may lead nowhere from here, so all are tried at once.
        let calls = contact.addresses.iter().map(|&address| {
            let socket = tcp_socket(address)?;
            match net::connect(&socket, &SocketAddr::new(address, contact.tcp_port)) {
                Ok(()) | Err(Errno::INPROGRESS) => Ok(socket),
                Err(cause) => Err(cause),
            }
        });
        let mut failure = Errno::HOSTUNREACH;
        let calls = Vec::from_iter(calls.filter_map(|call| call.map_err(|it| failure = it).ok()));
        if calls.is_empty() {
            return Err(explain(failure));
        }
        let (start, limit) = (Instant::now(), self.gate.config.peer_timeout);
        let go_on = &mut || go_on() && limit.is_none_or(|limit| start.elapsed() < limit);
        let socket = first_to_answer(calls, contact, go_on)?;
        self.tune(&socket)?;
        Ok(socket)
    }

    /// Has a TCP socket send at once, and break when its host has been silent for too long.
    pub(super) fn tune(&self, socket: &OwnedFd) -> io::Result<()> {
        if sockopt::socket_domain(socket)? == AddressFamily::UNIX {
            return Ok(());
        }
        sockopt::set_tcp_nodelay(socket, true)?;
        let Some(limit) = self.gate.config.peer_timeout else { return Ok(()) };
        let pause = Duration::from_secs((limit.as_secs() / 4).clamp(1, 3600));
        sockopt::set_socket_keepalive(socket, true)?;
        sockopt::set_tcp_keepidle(socket, pause)?;
        sockopt::set_tcp_keepintvl(socket, pause)?;
        Ok(sockopt::set_tcp_user_timeout(socket, limit.as_millis().min(i32::MAX as u128) as u32)?)
    }
}

fn call_this_host(token: u64, go_on: GoOn) -> io::Result<OwnedFd> {
    let socket =
        net::socket_with(AddressFamily::UNIX, SocketType::STREAM, FLAGS, None).map_err(explain)?;
    loop {
        match net::connect(&socket, &unix_address(token)) {
            Err(Errno::AGAIN) if go_on() => thread::sleep(GLANCE),
            outcome => return Ok(outcome.map(|()| socket)?),
        }
    }
}

/// The first of the calls on which the right banner comes.
fn first_to_answer(calls: Vec<OwnedFd>, contact: &Contact, go_on: GoOn) -> io::Result<OwnedFd> {
    let banner = banner(contact.token);
    let mut calls = Vec::from_iter(calls.into_iter().map(|socket| (socket, &banner[..])));
    loop {
        await_any(calls.iter().map(|(socket, _)| socket.as_fd()), PollFlags::IN, go_on)?;
        for at in (0..calls.len()).rev() {
            let ((socket, expected), mut heard) = (&mut calls[at], banner);
            let failure = match read(socket.as_fd(), &mut heard[..expected.len()]) {
                Ok(length) => match expected.strip_prefix(&heard[..length]) {
                    Some([]) => return Ok(calls.swap_remove(at).0),
                    Some(rest) => {
                        *expected = rest;
                        continue;
                    }
                    None => io::Error::other("another program, or another version, answers there"),
                },
                Err(cause) => cause,
            };
            calls.swap_remove(at);
            if calls.is_empty() {
                return Err(failure);
            }
        }
    }
}

/// Never waits: 0 means that nothing has come yet, and the end is an error.
pub fn read(socket: BorrowedFd, room: &mut [u8]) -> io::Result<usize> {
    match net::recv(socket, room, RecvFlags::DONTWAIT) {
        Ok((0, _)) => Err(io::Error::other("it has closed the connection")),
        Ok((length, _)) => Ok(length),
        Err(Errno::AGAIN | Errno::INTR) => Ok(0),
        Err(cause) => Err(cause.into()),
    }
}

pub fn read_exact(socket: BorrowedFd, mut room: &mut [u8], go_on: GoOn) -> io::Result<()> {
    while !room.is_empty() {
        match read(socket, room)? {
            0 => await_any([socket], PollFlags::IN, go_on)?,
            length => room = &mut room[length..],
        }
    }
    Ok(())
}

pub fn write_all(socket: BorrowedFd, mut bytes: &[u8], go_on: GoOn) -> io::Result<()> {
    while !bytes.is_empty() {
        match net::send(socket, bytes, SendFlags::DONTWAIT | SendFlags::NOSIGNAL) {
            Ok(length) => bytes = &bytes[length..],
            Err(Errno::AGAIN | Errno::INTR) => await_any([socket], PollFlags::OUT, go_on)?,
            Err(cause) => return Err(cause.into()),
        }
    }
    Ok(())
}

pub fn has_hung_up(socket: &OwnedFd) -> bool {
    poll(&mut [PollFd::new(socket, PollFlags::RDHUP)], Some(&Default::default())) == Ok(1)
}

fn await_any<'a>(
    sockets: impl IntoIterator<Item = BorrowedFd<'a>>,
    wanted: PollFlags,
    go_on: GoOn,
) -> io::Result<()> {
    let watch = |socket| PollFd::from_borrowed_fd(socket, wanted);
    let mut sockets = Vec::from_iter(sockets.into_iter().map(watch));
    loop {
        match poll(&mut sockets, GLANCE.try_into().ok().as_ref()) {
            Ok(0) | Err(Errno::INTR) if go_on() => {}
            Ok(0) | Err(Errno::INTR) => return Err(Errno::TIMEDOUT.into()),
            outcome => return Ok(outcome.map(drop)?),
        }
    }
}
