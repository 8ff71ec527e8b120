//! How the processes of a file work together.
//!
//! What a collective access sends depends on what it has received, so it cannot be one schedule.
//! It is an `async` function that awaits schedules. A blocking call runs it straight through, and
//! a nonblocking one has a task of the file's stream poll it.

use std::future::poll_fn;
use std::hash::{BuildHasher, Hash};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::channel::{Label, Request, Schedule, Station, Step, wait_until};
use crate::collective::{Collective, Operands};
use crate::comm::{Communicator, Source, Target};
use crate::datatype::{Buffer, Datatype, Element, Scalar};
use crate::envelope::{Rank, Root, StreamIndex, Tag};
use crate::error;
use crate::error::{Call, Error, ErrorClass, Result, fatal};
use crate::reduce::{Operation, Reduction};

/// A `usize`.
pub static WORD: Datatype = Datatype::predefined(Element::Integer(Scalar::U64));

/// Greater than any rank, position or size.
pub const NONE: usize = usize::MAX;

/// The classes that one process can pass to the others. Any other becomes the first.
const CLASSES: &[ErrorClass] = {
    use ErrorClass::*;
    &[
        Other,
        Access,
        AccessMode,
        Argument,
        BadFile,
        Buffer,
        Conversion,
        Count,
        Datatype,
        FileExists,
        FileInUse,
        InputOutput,
        NoMemory,
        NoSpace,
        NoSuchFile,
        Quota,
        ReadOnly,
        UnsupportedOperation,
        UnsupportedRepresentation,
    ]
};

/// Equal on every process for equal values.
pub fn fingerprint(value: impl Hash) -> usize {
    FxBuildHasher.hash_one(value) as usize
}

/// No waker is needed, since whoever advances the stream polls again.
pub fn poll<T>(operation: Pin<&mut impl Future<Output = T>>) -> Option<T> {
    match operation.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Blocking,
    Nonblocking,
}

/// A file's collective operations run one after another, in the order in which they were started.
/// So their messages cannot be confused, and one set of buffers is all that they ever take.
#[derive(Default)]
pub struct Turns(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    started: u64,
    finished: u64,
}

pub struct Turn(u64);

impl Turns {
    pub fn take(&self) -> Turn {
        let mut counts = self.0.lock();
        counts.started += 1;
        Turn(counts.started - 1)
    }

    pub async fn run<T>(&self, turn: Turn, team: Team<'_>, work: impl Future<Output = T>) -> T {
        team.until(|| self.0.lock().finished == turn.0).await;
        let result = work.await;
        let mut counts = self.0.lock();
        counts.finished += 1;
        if counts.finished < counts.started {
            team.station().wake();
        }
        result
    }
}

/// One operation's use of a file's own communicator. Its futures lend their memory to the engine,
/// so each is polled to its end. The others depend on every exchange, so one that fails ends the job.
#[derive(Clone, Copy)]
pub struct Team<'a> {
    pub communicator: &'a Communicator,
    pub call: &'static Call,
    pub manner: Manner,
}

impl Team<'_> {
    /// For the work of a team that blocks.
    pub fn block_on<T>(work: impl Future<Output = T>) -> T {
        poll(pin!(work)).expect("a blocking team is never pending")
    }

    pub fn rank(self) -> usize {
        self.communicator.rank().index()
    }

    pub fn station(self) -> &'static Station {
        self.communicator.station(StreamIndex::FIRST)
    }

    async fn until(self, is_ready: impl Fn() -> bool) {
        if self.manner == Manner::Blocking && !is_ready() {
            wait_until(self.call, &[self.station()], || is_ready().then_some(()));
        }
        poll_fn(move |_| if is_ready() { Poll::Ready(()) } else { Poll::Pending }).await;
    }

    pub fn send(self, rank: usize, tag: Tag, buffer: Buffer) -> Step {
        let (rank, from, to) = (Rank(rank as u32), StreamIndex::FIRST, StreamIndex::FIRST);
        Step::Send(self.communicator.destination(Target { rank, tag, from, to }), buffer)
    }

    pub fn receive(self, rank: usize, tag: Tag, buffer: Buffer) -> Step {
        let (rank, from, to) =
            (Some(Rank(rank as u32)), Some(StreamIndex::FIRST), StreamIndex::FIRST);
        Step::Receive(self.communicator.pattern(Source { rank, tag: Some(tag), from, to }), buffer)
    }

    pub fn start(self, schedule: Schedule) -> Request {
        let started = self.station().run(self.call, schedule, Label::default());
        started.unwrap_or_else(|error| self.fail(error))
    }

    pub async fn finish(self, request: Request) {
        self.until(move || !request.is_active()).await;
        request.finish(self.call).status.check().unwrap_or_else(|error| self.fail(error));
    }

    async fn collective(self, collective: Collective) {
        let started = self.communicator.start_collective(self.call, collective, Label::default());
        self.finish(started.unwrap_or_else(|error| self.fail(error))).await;
    }

    pub fn fail(self, error: Error) -> ! {
        fatal(format_args!("{}: {error}", self.call.name))
    }

    /// Every process's words, by rank.
    pub async fn gather<const N: usize>(self, own: [usize; N]) -> Vec<[usize; N]> {
        let mut all = vec![own; self.communicator.size() as usize];
        // SAFETY: the words outlive the wait.
        let receive = unsafe { Buffer::lend(&mut all) };
        self.collective(Collective::Allgather { send: None, receive }).await;
        all
    }

    /// The least of each word. If any process has an error, all get one: their own, or else that
    /// of the lowest rank.
    pub async fn least<const N: usize>(self, own: Result<[usize; N]>) -> Result<[usize; N]> {
        let mut words = Vec::from(*own.as_ref().unwrap_or(&[NONE; N]));
        words.push(if own.is_ok() { NONE } else { self.rank() });
        let reduction = Reduction::new(Operation::Minimum, &WORD).expect("integers have a minimum");
        // SAFETY: the words outlive the wait.
        let receive = unsafe { Buffer::lend(&mut words) };
        self.collective(Collective::Allreduce(Operands { send: None, receive, reduction })).await;
        match words[N] {
            NONE => Ok(std::array::from_fn(|index| words[index])),
            rank => Err(self.spread(own.err(), Rank(rank as u32)).await),
        }
    }

    async fn spread(self, own: Option<Error>, rank: Rank) -> Error {
        let mut text = own.as_ref().map(Error::to_string).unwrap_or_default().into_bytes();
        let class = CLASSES.iter().position(|&it| Some(it) == own.as_ref().map(Error::class));
        let (mut heading, root) = ([class.unwrap_or(0), text.len()], Root::Rank(rank));
        // SAFETY: the heading outlives the wait.
        let buffer = unsafe { Buffer::lend(&mut heading) };
        self.collective(Collective::Broadcast { buffer, root }).await;
        text.resize(heading[1], 0);
        // SAFETY: as does the text.
        let buffer = unsafe { Buffer::lend(&mut text) };
        self.collective(Collective::Broadcast { buffer, root }).await;
        let text = format!("on rank {}: {}", rank.0, String::from_utf8_lossy(&text));
        own.unwrap_or_else(|| Error::new(CLASSES[heading[0]], text))
    }

    /// Succeeds on every process or on none, and only once all have got here.
    pub async fn agree<T>(self, own: Result<T>) -> Result<T> {
        let outcome = own.as_ref().map(|_| []).map_err(Error::clone);
        self.least(outcome).await.and(own)
    }

    /// Like `agree`, for arguments of which the standard has all give the same `part`.
    pub async fn same<T>(
        self,
        name: &str,
        own: Result<T>,
        part: impl FnOnce(&T) -> usize,
    ) -> Result<T> {
        let word = own.as_ref().map(part).map_err(Error::clone);
        match self.least(word.map(|word| [word, !word])).await? {
            [least, greatest] if least == !greatest => own,
            _ => Err(error!(NotSame, "{name} is not the same on every rank")),
        }
    }

    /// Has rank 0 do the work, and tell the others what came of it.
    pub async fn delegate<const N: usize>(
        self,
        work: impl FnOnce() -> Result<[usize; N]>,
    ) -> Result<[usize; N]> {
        self.least(if self.rank() == 0 { work() } else { Ok([NONE; N]) }).await
    }
}
