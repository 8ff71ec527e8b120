//! Telling a deadlock from a job that is merely slow, and saying what each rank waits for.
//!
//! A rank whose threads have long been asleep gives a [`Testimony`]. An [`Inquest`] weighs those of
//! all ranks, and [`picture`] puts them into words. Nothing here does input or output.

mod cycle;
mod inquest;
mod picture;

pub use inquest::{Finding, Inquest};
pub use picture::picture;

use crate::config::OnDeadlock;

/// The exit status of a deadlocked job: the number of `EDEADLK` on Linux.
pub const DEADLOCKED: u8 = 35;

/// What a rank says while a thread of its program is stalled in MPI.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Testimony {
    /// Differs from an earlier one if any thread has woken and gone back to sleep in between.
    pub epoch: u64,
    /// Every stalled thread has looked for work, and found none, since this inquiry was posted.
    pub inquiry: u64,
    pub on_deadlock: OnDeadlock,
    /// A thread outside MPI is running, or wants to.
    pub is_computing: bool,
    pub meets_other_jobs: bool,
    /// The ranks that its operations wait for.
    pub awaited: Vec<u32>,
    pub lines: Vec<Line>,
}

impl Testimony {
    /// Whether something other than a rank of the job could wake this one.
    pub fn has_doubts(&self) -> bool {
        self.lines.iter().any(|line| line.heading == Heading::Doubt)
    }
}

/// One statement about a rank. Its peer stands apart, so that a ring of ranks can share a line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub heading: Heading,
    pub before: String,
    pub peer: Option<u32>,
    pub after: String,
}

impl Line {
    pub fn plain(heading: Heading, text: impl Into<String>) -> Self {
        Self { heading, before: text.into(), peer: None, after: String::new() }
    }
}

/// The parts of a picture, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    Wait,
    /// A message or an operation that may have been meant to end a wait.
    Clue,
    /// A reason why the rank might yet go on.
    Doubt,
}

impl Heading {
    pub const ALL: [Self; 3] = [Self::Wait, Self::Clue, Self::Doubt];
}

/// What is known of a rank.
#[derive(Clone, Copy)]
pub enum Standing<'a> {
    Stalled(&'a Testimony),
    /// It may do anything. The words complete "rank 3: ".
    Free(&'static str),
    Exited,
}

impl<'a> Standing<'a> {
    fn testimony(self) -> Option<&'a Testimony> {
        match self {
            Self::Stalled(testimony) => Some(testimony),
            Self::Free(_) | Self::Exited => None,
        }
    }
}
