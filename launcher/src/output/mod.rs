//! Carries the ranks' output to `mpiexec`'s own.
//!
//! Each file that is written has a thread. A reader that stalls, such as a pager, then blocks that
//! thread and the ranks that write, but not the handling of signals, failures and the timeout.

mod merger;
mod outlet;
mod pipe;

use crate::wait;
use outlet::{Arrival, Entrance, Outlet};
use pipe::Pipe;
use runnel::shortage::explain_start;
use rustix::event::{PollFd, PollFlags};
use rustix::stdio::{stderr, stdout};
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::panic::resume_unwind;
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Instant;

/// Makes the ranks' pipes.
pub struct Output {
    /// Standard output, then standard error. Where those are one file there is one outlet, so
    /// that lines stay whole across both.
    entrances: Vec<Entrance>,
    /// Until their threads start.
    outlets: Vec<Outlet>,
    terminal: Option<BorrowedFd<'static>>,
    label: bool,
}

impl Output {
    pub fn new(label: bool) -> io::Result<Self> {
        let identity = |file| rustix::fs::fstat(file).ok().map(|file| (file.st_dev, file.st_ino));
        let mut outlets = vec![Outlet::new(stdout())?];
        if identity(stdout()) != identity(stderr()) {
            outlets.push(Outlet::new(stderr())?);
        }
        let (outlets, entrances) = outlets.into_iter().unzip();
        let terminal = rustix::termios::isatty(stdout()).then(stdout);
        Ok(Self { entrances, outlets, terminal, label })
    }

    /// Makes a rank's standard output and standard error. Spawned jobs count from 1.
    pub fn connect(&self, job: u32, rank: u32) -> io::Result<(OwnedFd, OwnedFd)> {
        let label = match job {
            _ if !self.label => String::new(),
            0 => format!("[{rank}] "),
            _ => format!("[{job}:{rank}] "),
        };
        let arrival =
            |pipe| Arrival { pipe, label: label.clone(), reads_input: (job, rank) == (0, 0) };
        let (output, errors) = (Pipe::open(self.terminal)?, Pipe::open(None)?);
        self.entrances[0].add(arrival(output.reader));
        self.entrances[self.entrances.len() - 1].add(arrival(errors.reader));
        Ok((output.writer, errors.writer))
    }

    /// Writes `mpiexec`'s own lines among the ranks' errors, and does not wait for a slow reader.
    pub fn announce(&self, text: &str) -> io::Result<()> {
        let Pipe { reader, writer } = Pipe::open(None)?;
        // Where a pipe cannot be made to hold it all, the end is lost.
        let _ = rustix::pipe::fcntl_setpipe_size(&writer, text.len());
        rustix::io::ioctl_fionbio(&writer, true)?;
        rustix::io::write(&writer, text.as_bytes())?;
        let arrival = Arrival { pipe: reader, label: String::new(), reads_input: false };
        self.entrances[self.entrances.len() - 1].add(arrival);
        Ok(())
    }

    pub fn start(&mut self) -> io::Result<Forwarder> {
        let (bell, threads_bell) = UnixStream::pair()?;
        let threads_bell = Arc::new(threads_bell);
        let epilogue = Arc::new(OnceLock::new());
        let last = self.outlets.len() - 1;
        let threads = self.outlets.drain(..).enumerate().map(|(index, outlet)| {
            let (bell, epilogue) = (Arc::clone(&threads_bell), Arc::clone(&epilogue));
            thread::Builder::new().spawn(move || {
                outlet.forward(bell.as_fd(), || epilogue.get().filter(|_| index == last).cloned())
            })
        });
        Ok(Forwarder {
            threads: threads.collect::<io::Result<_>>().map_err(explain_start)?,
            bell,
            epilogue,
        })
    }
}

/// Whether what read `mpiexec`'s standard output has closed it, as `head` does.
pub fn reader_has_left() -> bool {
    let mut entry = [PollFd::from_borrowed_fd(stdout(), PollFlags::empty())];
    wait::poll(&mut entry, Some(Instant::now())) == Ok(1)
}

/// The running threads. Its descriptor becomes readable when they have all ended.
pub struct Forwarder {
    /// The threads share the other end.
    bell: UnixStream,
    epilogue: Arc<OnceLock<String>>,
    threads: Vec<JoinHandle<io::Result<()>>>,
}

impl Forwarder {
    /// Tells the threads to write what is left, then `epilogue` on standard error, and to end.
    pub fn conclude(&self, epilogue: Option<String>) -> io::Result<()> {
        if let Some(epilogue) = epilogue {
            self.epilogue.get_or_init(|| epilogue);
        }
        self.bell.shutdown(Shutdown::Write)
    }

    /// Fails if output was lost that somebody wanted.
    pub fn join(self) -> io::Result<()> {
        let join =
            |thread: JoinHandle<_>| thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        self.threads.into_iter().try_for_each(join)
    }
}

impl AsFd for Forwarder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }
}
