//! PMI-1, which Hydra and `srun --mpi=pmi2` speak: a line of text each way, on a socket.

#[cfg(all(test, not(loom)))]
mod fuzz;
pub(super) mod services;
mod text;

use super::lineage::Suspect;
use super::{Interface, Place, Store, malformed};
use crate::bootstrap::connection::peer_credentials;
use crate::error;
use crate::error::Result;
use parking_lot::Mutex;
use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd, read, retry_on_intr};
use rustix::net::{RecvFlags, SendFlags, SocketType, recv, send, sockopt};
use rustix::process::{Pid, getpid};
use std::net::TcpStream;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::{env, io};
use text::Answer;

pub(super) const DESCRIPTOR: &str = "PMI_FD";
pub(super) const PORT: &str = "PMI_PORT";

/// Slurm offers values of 1,024 bytes, but reads no longer a line, and loses what does not fit.
const REQUEST_LIMIT: usize = 1000;
const VALUE_LIMIT: usize = 900;
/// Far more than any launcher says.
const ANSWER_LIMIT: usize = 8192;

pub(super) fn suspect() -> Option<Suspect> {
    env::var_os(DESCRIPTOR).or(env::var_os(PORT))?;
    let (socket, has_port) = (inherited_socket().ok(), env::var_os(PORT).is_some());
    let is_reachable = socket.is_some() || has_port;
    // Without its socket, the size may be that of a shell in which `srun` was run.
    let is_in_larger_step = number("SLURM_STEP_NUM_TASKS").is_ok_and(|tasks| tasks > 1);
    Some(Suspect {
        interface: Interface::Pmi,
        variables: &[DESCRIPTOR, "PMI_RANK", PORT, "PMI_ID"],
        daemon: socket.and_then(maker),
        is_reachable,
        is_single: !has_port
            && (is_reachable || !is_in_larger_step)
            && number("PMI_SIZE").is_ok_and(|size| size == 1),
    })
}

pub(super) fn connect() -> Result<(Pmi, Place)> {
    let (name, connected) = match env::var(PORT) {
        Ok(address) => (PORT, dial(&address)),
        Err(_) => (DESCRIPTOR, adopt()),
    };
    connected.and_then(|(socket, rank, size)| Pmi::start(socket, rank, size)).map_err(|cause| {
        let value = env::var(name).unwrap_or_default();
        error!(
            Other,
            "cannot talk to the launcher at {name}={value}: {cause}; under Hydra or srun, each \
             rank may run one MPI program, and a wrapper must leave its descriptors open"
        )
    })
}

fn number(name: &str) -> io::Result<u32> {
    let text = env::var(name).unwrap_or_default();
    text.parse().map_err(|_| malformed(format!("{name} is {text:?} and not a number")))
}

fn inherited_socket() -> io::Result<BorrowedFd<'static>> {
    let descriptor = number(DESCRIPTOR)?.try_into().map_err(io::Error::other)?;
    // SAFETY: it takes no pointer, and fails if the descriptor is closed.
    if unsafe { libc::fcntl(descriptor, libc::F_GETFD) } < 0 {
        return Err(io::Error::other("that descriptor is closed"));
    }
    // SAFETY: it is open, Runnel never closes it, and callers duplicate it rather than keep this.
    let socket = unsafe { BorrowedFd::borrow_raw(descriptor) };
    // Once the launcher's is closed, the program may get its number for a file of its own.
    if sockopt::socket_type(socket) != Ok(SocketType::STREAM) || maker(socket) == Some(getpid()) {
        return Err(io::Error::other("that descriptor is not the launcher's socket"));
    }
    Ok(socket)
}

fn maker(socket: BorrowedFd<'_>) -> Option<Pid> {
    Pid::from_raw(peer_credentials(socket).ok()?.pid)
}

/// The usual way: the launcher has left a socket open. Returns the rank and the size too.
fn adopt() -> io::Result<(Socket, u32, u32)> {
    let socket = inherited_socket()?;
    // The launcher learns of this process's death when the socket closes.
    fcntl_setfd(socket, FdFlags::CLOEXEC)?;
    Ok((Socket(fcntl_dupfd_cloexec(socket, 0)?), number("PMI_RANK")?, number("PMI_SIZE")?))
}

/// Hydra's `-pmi-port`.
fn dial(address: &str) -> io::Result<(Socket, u32, u32)> {
    let identity = number("PMI_ID")?;
    // Hydra names this very machine, which a name server need not know.
    let machine = rustix::system::uname();
    let own_port = address.strip_prefix(&*machine.nodename().to_string_lossy());
    let stream = match own_port.filter(|port| port.starts_with(':')) {
        Some(port) => {
            TcpStream::connect(format!("127.0.0.1{port}")).or_else(|_| TcpStream::connect(address))
        }
        None => TcpStream::connect(address),
    }?;
    stream.set_nodelay(true)?;
    let socket = Socket(stream.into());
    socket.ask(&format!("initack pmiid={identity}"), "initack")?;
    let size = socket.hear("set")?.field("size")?;
    let rank = socket.hear("set")?.field("rank")?;
    socket.hear("set")?;
    Ok((socket, rank, size))
}

#[derive(Debug)]
struct Socket(OwnedFd);

impl Socket {
    fn ask(&self, request: &str, answer: &str) -> io::Result<Answer> {
        self.say(request, SendFlags::empty())?;
        self.hear(answer)
    }

    fn say(&self, request: &str, flags: SendFlags) -> io::Result<()> {
        self.send(&format!("cmd={request}\n"), flags)
    }

    fn send(&self, lines: &str, flags: SendFlags) -> io::Result<()> {
        let mut rest = lines.as_bytes();
        while !rest.is_empty() {
            rest = &rest[retry_on_intr(|| send(&self.0, rest, flags | SendFlags::NOSIGNAL))?..];
        }
        Ok(())
    }

    /// Takes one line, and leaves any that follow in the socket.
    fn hear(&self, answer: &str) -> io::Result<Answer> {
        let (mut line, mut buffer) = (Vec::new(), [0; 1024]);
        while !line.ends_with(b"\n") {
            let (waiting, _) = retry_on_intr(|| recv(&self.0, &mut buffer, RecvFlags::PEEK))?;
            if waiting == 0 {
                return Err(io::Error::other("it closed the connection"));
            }
            let end = buffer[..waiting].iter().position(|&byte| byte == b'\n');
            let wanted = end.map_or(waiting, |end| end + 1);
            let taken = retry_on_intr(|| read(&self.0, &mut buffer[..wanted]))?;
            line.extend(&buffer[..taken]);
            if line.len() > ANSWER_LIMIT {
                return Err(malformed("its answer has no end"));
            }
        }
        Answer::parse(&String::from_utf8_lossy(&line), answer)
    }
}

#[derive(Debug)]
pub(in crate::bootstrap) struct Pmi {
    socket: Socket,
    /// Held from a request to its answer: Slurm cannot take a second request meanwhile.
    turn: Mutex<()>,
    rank: u32,
    /// The name of the job's table.
    table: String,
    /// The most characters in one value.
    room: usize,
}

impl Pmi {
    fn start(socket: Socket, rank: u32, size: u32) -> io::Result<(Self, Place)> {
        socket.ask("init pmi_version=1 pmi_subversion=1", "response_to_init")?;
        let offered: usize = socket.ask("get_maxes", "maxes")?.field("vallen_max")?;
        // Slurm says -1.
        let application: i32 = socket.ask("get_appnum", "appnum")?.field("appnum")?;
        let table: String = socket.ask("get_my_kvsname", "my_kvsname")?.field("kvsname")?;

        // What a request has beside its value and the table's name is under 100 characters.
        let room = (REQUEST_LIMIT - 100).saturating_sub(table.len());
        let room = room.min(VALUE_LIMIT).min(offered.saturating_sub(1));
        if room < 3 {
            return Err(malformed("its values are too short to use"));
        }
        let place = Place { rank, size, application: application.try_into().unwrap_or(0) };
        Ok((Self { socket, turn: Mutex::new(()), rank, table, room }, place))
    }

    fn ask(&self, request: &str, answer: &str) -> io::Result<Answer> {
        let _turn = self.turn.lock();
        self.socket.ask(request, answer)
    }

    fn key(&self, topic: &str, process: u32, part: usize) -> String {
        format!("kvsname={} key=runnel-{topic}-{process}-{part}", self.table)
    }
}

impl Store for Pmi {
    fn exchange(&self, topic: &str, value: Option<&[u8]>) -> io::Result<()> {
        let parts = value.map(|value| text::split(value, self.room)).unwrap_or_default();
        for (index, part) in parts.iter().enumerate() {
            let key = self.key(topic, self.rank, index);
            self.ask(&format!("put {key} value={part}"), "put_result")?;
        }
        self.fence()
    }

    fn get(&self, topic: &str, process: u32) -> io::Result<Vec<u8>> {
        text::join(|index| {
            let key = self.key(topic, process, index);
            self.ask(&format!("get {key}"), "get_result")?.field("value")
        })
    }

    fn fence(&self) -> io::Result<()> {
        self.ask("barrier_in", "barrier_out").map(drop)
    }

    fn finalize(&self) {
        // This fails only if the launcher is gone, and then nobody needs the news.
        let _ = self.ask("finalize", "finalize_ack");
    }

    fn abort(&self, code: i32) {
        let _ = self.socket.say(&format!("abort exitcode={code}"), SendFlags::DONTWAIT);
    }

    fn pmi(&self) -> Option<&Pmi> {
        Some(self)
    }
}

#[cfg(all(test, not(loom)))]
mod tests;
