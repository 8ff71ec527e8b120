//! Signals as data: blocked, and read from a descriptor in their turn.

use rustix::io::retry_on_intr;
use rustix::process::{Signal, getpid, kill_process};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::{io, mem, ptr};

/// The signals that ask a job to end.
const ENDING: [Signal; 4] = [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT];
/// The signals that mean whatever the program says they mean.
const NOTIFYING: [Signal; 3] = [Signal::USR1, Signal::USR2, Signal::ALARM];

/// Delivers the signals of whichever process reads it, so it serves on both sides of a fork.
pub struct Signals {
    file: OwnedFd,
    original: Mask,
}

pub struct Received {
    pub signal: Signal,
    /// The terminal sent it to the whole process group.
    pub is_from_keyboard: bool,
}

/// A set of blocked signals.
#[derive(Clone, Copy)]
pub struct Mask(libc::sigset_t);

impl Mask {
    fn of(signals: impl IntoIterator<Item = Signal>) -> Self {
        // SAFETY: a `sigset_t` is plain bits, and the two functions only write to the one given.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigemptyset(&raw mut set);
            for signal in signals {
                libc::sigaddset(&raw mut set, signal.as_raw());
            }
            Self(set)
        }
    }

    /// Readies a new process for its program, with this mask. Only makes system calls.
    pub fn restore(&self) {
        // SAFETY: the default action runs no code. Rust's runtime had chosen to ignore SIGPIPE.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        self.apply(libc::SIG_SETMASK);
    }

    /// Returns the previous mask.
    fn apply(&self, how: libc::c_int) -> Self {
        let mut previous = Self::of([]);
        // SAFETY: both pointers are to initialised sets.
        unsafe { libc::sigprocmask(how, &raw const self.0, &raw mut previous.0) };
        previous
    }
}

impl Signals {
    /// Takes over `SIGCHLD` and the signals to pass on, except those that are being ignored, as
    /// under `nohup`. `SIGQUIT` is always taken: a script's `&` ignores it, and it also asks for a report.
    pub fn intercept() -> io::Result<Self> {
        // SAFETY: the default action runs no code. Were SIGCHLD ignored, statuses would be lost.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        let passed = ENDING.into_iter().chain(NOTIFYING).filter(|&signal| !is_ignored(signal));
        let mask = Mask::of(passed.chain([Signal::CHILD, Signal::QUIT]));
        let original = mask.apply(libc::SIG_BLOCK);
        // SAFETY: the pointer is to an initialised set.
        match unsafe { libc::signalfd(-1, &raw const mask.0, libc::SFD_CLOEXEC) } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: the descriptor is new, so nothing else owns it.
            file => Ok(Self { file: unsafe { OwnedFd::from_raw_fd(file) }, original }),
        }
    }

    /// The mask that `mpiexec` was started with, and that ranks should start with.
    pub fn original_mask(&self) -> Mask {
        self.original
    }

    /// Waits for a signal. Of several that are pending, the lowest number comes first.
    pub fn next(&self) -> io::Result<Received> {
        type Record = libc::signalfd_siginfo;
        let mut record = [0; size_of::<Record>()];
        retry_on_intr(|| rustix::io::read(&self.file, &mut record))?;
        let field =
            |offset: usize| i32::from_ne_bytes(std::array::from_fn(|index| record[offset + index]));
        let signal = Signal::from_named_raw(field(mem::offset_of!(Record, ssi_signo)))
            .ok_or(io::ErrorKind::InvalidData)?;
        let is_from_kernel = field(mem::offset_of!(Record, ssi_code)) == libc::SI_KERNEL;
        let is_from_keyboard = is_from_kernel && [Signal::INT, Signal::QUIT].contains(&signal);
        Ok(Received { signal, is_from_keyboard })
    }

    /// Lets `signal` take its default course in this process.
    pub fn die_of(&self, signal: Signal) {
        let _ = kill_process(getpid(), signal);
        Mask::of([signal]).apply(libc::SIG_UNBLOCK);
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

/// For a process whose starter had them all blocked.
pub fn unblock_signals() {
    Mask::of([]).apply(libc::SIG_SETMASK);
}

fn is_ignored(signal: Signal) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal.as_raw(), ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// An ending signal that was being ignored when `mpiexec` started asks for nothing.
pub fn asks_to_end(signal: Signal) -> bool {
    ENDING.contains(&signal) && !is_ignored(signal)
}

/// The exit status by which shells report death by signal `number`.
pub fn status(number: i32) -> u8 {
    128 | number as u8
}

/// "signal 11 (SIGSEGV)".
pub fn describe(number: i32) -> String {
    macro_rules! names {
        ($($name:ident)*) => { [$((libc::$name, stringify!($name))),*] };
    }
    let names = names!(
        SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2
        SIGPIPE SIGALRM SIGTERM SIGXCPU SIGXFSZ SIGSYS
    );
    match names.iter().find(|(known, _)| *known == number) {
        Some((_, name)) => format!("signal {number} ({name})"),
        None => format!("signal {number}"),
    }
}
