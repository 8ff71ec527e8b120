//! The ways in which a rank fails its job: what to say, and what status to exit with.

use super::signals;
use rustix::process::WaitStatus;
use std::fmt;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Status(u8),
    Signal { number: i32, dumped_core: bool },
}

impl Exit {
    pub const SUCCESS: Self = Self::Status(0);

    /// `status` is as `wait` gives it.
    pub fn from_raw(status: i32) -> Self {
        if libc::WIFSIGNALED(status) {
            Self::Signal { number: libc::WTERMSIG(status), dumped_core: libc::WCOREDUMP(status) }
        } else {
            Self::Status(libc::WEXITSTATUS(status) as u8)
        }
    }

    pub fn status(self) -> u8 {
        match self {
            Self::Status(status) => status,
            Self::Signal { number, .. } => signals::status(number),
        }
    }
}

impl From<WaitStatus> for Exit {
    fn from(status: WaitStatus) -> Self {
        Self::from_raw(status.as_raw())
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(status) => write!(formatter, "exited with status {status}"),
            Self::Signal { number, dumped_core } => {
                let core = if dumped_core { " and dumped core" } else { "" };
                let limit = match number {
                    libc::SIGXCPU => ", at the limit on processor time (ulimit -t)",
                    libc::SIGXFSZ => ", at the limit on file size (ulimit -f)",
                    _ => "",
                };
                write!(formatter, "was killed by {}{core}{limit}", signals::describe(number))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Aborted {
        code: i32,
    },
    /// It ended badly, either outside MPI or with no connection to show otherwise.
    Failed(Exit),
    /// It ended badly after `MPI_Finalize`, so no other rank is left waiting for it.
    FailedAfterFinalize(Exit),
    /// It ended between `MPI_Init` and `MPI_Finalize`.
    Unfinalized(Exit),
    /// Its MPI program ended in that interval, but its own status is not in yet. With how the
    /// program ended, if that was badly and the kernel has told.
    Vanished(Option<Exit>),
    /// The same, and the status never will be: its wrapper has started another MPI program.
    Superseded,
    /// It exited, and others wait for it in `MPI_Init`.
    NeverJoined,
}

impl Fault {
    pub fn status(self) -> u8 {
        match self {
            Self::Aborted { code: 0 } => 0,
            // A status has eight bits, and code 256 must not pass for success.
            Self::Aborted { code } => (code as u8).max(1),
            Self::Failed(exit)
            | Self::FailedAfterFinalize(exit)
            | Self::Unfinalized(exit)
            | Self::Vanished(Some(exit)) => exit.status().max(1),
            Self::Vanished(None) | Self::Superseded | Self::NeverJoined => 1,
        }
    }

    /// Whether a short wait may bring something: the other ranks' last output, or the status.
    pub fn can_wait(self) -> bool {
        matches!(self, Self::FailedAfterFinalize(_) | Self::Vanished(_))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Aborted { code } => write!(formatter, "called MPI_Abort with code {code}"),
            Self::Failed(exit) | Self::Unfinalized(exit @ Exit::Signal { .. }) => {
                exit.fmt(formatter)
            }
            Self::FailedAfterFinalize(exit) => write!(formatter, "{exit} after MPI_Finalize"),
            Self::Unfinalized(exit) => write!(formatter, "{exit} without calling MPI_Finalize"),
            Self::Vanished(Some(exit)) => Self::Unfinalized(*exit).fmt(formatter),
            Self::Vanished(None) | Self::Superseded => {
                formatter.write_str("left the job without calling MPI_Finalize")
            }
            Self::NeverJoined => formatter
                .write_str("exited without calling MPI_Init, which other ranks have called"),
        }
    }
}
