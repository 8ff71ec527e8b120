//! Streams, and the ways in which a communicator can hold one.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;

use runnel::channel::advance;
use runnel::error::Call;

use crate::error::call;
use crate::job::process;
use crate::{Endpoint, Result};

/// Makes a type `Send` and not `Sync`, and keeps it inside [`run`](crate::run).
pub(crate) type Serial<'job> = PhantomData<(&'job (), Cell<()>)>;

/// A serial execution context. Calls on it take no lock, so two threads cannot have it at once:
///
/// ```compile_fail,E0277
/// # use runnel_mpi::{Result, Stream};
/// # runnel_mpi::run(|world| -> Result<()> {
/// let stream = Stream::new(&world)?;
/// std::thread::scope(|threads| {
///     threads.spawn(|| stream.progress());
///     stream.progress();
/// });
/// # Ok(()) });
/// ```
///
/// It can move, by itself or in a communicator:
///
/// ```
/// # use runnel_mpi::{Result, Stream};
/// # runnel_mpi::run(|world| -> Result<()> {
/// let comm = world.with_stream(Stream::new(&world)?)?;
/// std::thread::scope(|threads| threads.spawn(move || comm.barrier()).join().unwrap())
/// # }).unwrap();
/// ```
pub struct Stream<'job> {
    pub(crate) shared: Arc<runnel::stream::Stream>,
    serial: Serial<'job>,
}

impl<'job> Stream<'job> {
    /// Involves no other rank. Any communicator of the job will do as `within`.
    pub fn new<S>(_within: &Endpoint<'job, S>) -> Result<Self> {
        call!("Stream::new", |_call| runnel::stream::Stream::new(process().engine()).map(Self::of))
    }

    pub(crate) fn of(stream: runnel::stream::Stream) -> Self {
        Self { shared: Arc::new(stream), serial: PhantomData }
    }

    /// Advances the stream's operations once, without waiting. A wait advances only its own stream.
    pub fn progress(&self) {
        advance(&Call { name: "progress" }, &[self.shared.station()]);
    }

    /// Has a thread advance the stream. Until that is stopped, calls on the stream take a lock.
    pub fn start_progress_thread(&self) -> Result<()> {
        call!("start_progress_thread", |call| process().start_progress_thread(call, &self.shared))
    }

    /// Does nothing if there is none.
    pub fn stop_progress_thread(&self) {
        self.shared.stop_progress_thread();
    }
}

/// The stream of plain communicators. It takes a lock once a second thread has used it.
#[derive(Clone, Copy, Debug)]
pub struct DefaultStream;

/// What a communicator can be on: a [`Stream`] or a [`GpuStream`](crate::GpuStream) of its own, a
/// reference to one, or the [`DefaultStream`].
///
/// With a stream of its own, a communicator can move to another thread. With a reference it cannot,
/// and in return the stream can serve several.
pub trait Carrier: sealed::Carrier {}

impl<T: sealed::Carrier> Carrier for T {}

pub(crate) mod sealed {
    /// Any other implementation could give one stream to two threads.
    pub trait Carrier {
        fn attachment(&self, token: Token) -> Attachment;
    }

    /// A bound lets anyone call the method, but only this crate can make its argument.
    pub struct Token(pub(crate) ());

    /// `None` is the default stream.
    pub type Attachment = Option<std::sync::Arc<runnel::stream::Stream>>;
}

impl sealed::Carrier for DefaultStream {
    fn attachment(&self, _: sealed::Token) -> sealed::Attachment {
        None
    }
}

impl sealed::Carrier for Stream<'_> {
    fn attachment(&self, _: sealed::Token) -> sealed::Attachment {
        Some(Arc::clone(&self.shared))
    }
}

impl<T: sealed::Carrier> sealed::Carrier for &T {
    fn attachment(&self, token: sealed::Token) -> sealed::Attachment {
        T::attachment(self, token)
    }
}
