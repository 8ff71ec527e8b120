//! Communicators, and the calls that make them. Every rank of the parent makes the same call.

use std::marker::PhantomData;
use std::ops::Deref;

use runnel::channel::Label;
use runnel::envelope::StreamIndex;
use runnel::error::Call;
use runnel::{comm, error};

use crate::error::call;
use crate::post::Post;
use crate::stream::sealed::Token;
use crate::{Carrier, DefaultStream, Endpoint, Result};

/// A group of ranks, with this rank on the stream `S`. It is an [`Endpoint`] that also has the
/// collectives. Dropping it involves no other rank.
pub struct Communicator<'job, S = DefaultStream>(Endpoint<'job, S>);

impl<'job, S> Deref for Communicator<'job, S> {
    type Target = Endpoint<'job, S>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Communicator<'_> {
    pub(crate) fn plain(members: comm::Communicator, kind: &'static str) -> Self {
        Self(endpoints(members, kind, [DefaultStream]).remove(0))
    }
}

impl<'job, S> Communicator<'job, S> {
    /// The same ranks, with messages of their own, and this rank on `stream`. Each rank chooses its
    /// stream for itself.
    ///
    /// ```
    /// # use runnel_mpi::{DefaultStream, Result, Stream};
    /// # runnel_mpi::run(|world| -> Result<()> {
    /// let movable = world.with_stream(Stream::new(&world)?)?;
    /// let on_the_same_stream = world.with_stream(movable.stream())?;
    /// let duplicate = world.with_stream(DefaultStream)?;
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn with_stream<C: Carrier>(&self, stream: C) -> Result<Communicator<'job, C>> {
        call!("with_stream", |call| {
            Ok(Communicator(self.attach(call, "on a stream", vec![stream])?.remove(0)))
        })
    }

    /// The same ranks, with any of this rank's `streams` able to reach any stream of any rank.
    /// Returns an endpoint for each, in order. Ranks may give different numbers of streams.
    ///
    /// ```
    /// # use runnel_mpi::{Destination, Result, Source, Stream};
    /// # runnel_mpi::run(|world| -> Result<()> {
    /// let mut endpoints = world.multiplex([Stream::new(&world)?, Stream::new(&world)?])?;
    /// let (worker, dispatcher) = (endpoints.remove(1), endpoints.remove(0));
    /// std::thread::scope(|threads| {
    ///     threads.spawn(move || worker.send(&[42], Destination::rank(worker.rank())).unwrap());
    ///     let (numbers, status) = dispatcher.receive_vec::<i32>(Source::ANY)?;
    ///     assert_eq!((numbers[0], status.stream), (42, 1));
    ///     Ok(())
    /// })
    /// # }).unwrap();
    /// ```
    pub fn multiplex<C: Carrier>(
        &self,
        streams: impl IntoIterator<Item = C>,
    ) -> Result<Vec<Endpoint<'job, C>>> {
        let streams = Vec::from_iter(streams);
        call!("multiplex", |call| self.attach(call, "multiplex", streams))
    }

    /// The ranks that give the same `color`, in the order of their keys, on the default stream.
    pub fn split(&self, color: u32, key: i32) -> Result<Communicator<'job>> {
        call!("split", |call| {
            let bound = i32::MAX.cast_unsigned();
            if color > bound {
                return Err(error!(Argument, "the color is {color}, but may be at most {bound}"));
            }
            self.post.members.split(call, Some(color), key).map(part)
        })
    }

    /// The ranks on this one's host, on the default stream.
    pub fn split_by_host(&self) -> Result<Communicator<'job>> {
        call!("split_by_host", |call| self.post.members.split_by_node(call, 0).map(part))
    }

    fn attach<C: Carrier>(
        &self,
        call: &'static Call,
        kind: &'static str,
        streams: Vec<C>,
    ) -> error::Result<Vec<Endpoint<'job, C>>> {
        let (count, limit) = (streams.len(), StreamIndex::LIMIT);
        if count > limit {
            return Err(error!(Argument, "there are {count} streams, but the limit is {limit}"));
        }
        let mut attachments = Vec::from_iter(streams.iter().map(|it| it.attachment(Token(()))));
        // As in C, giving no stream is giving the default one.
        attachments.resize(count.max(1), None);
        let (members, announcement) = self.post.members.with_streams(attachments);
        announcement.start(call, Label::default())?.wait(call).status.check()?;
        Ok(endpoints(members, kind, streams))
    }
}

fn endpoints<'job, S>(
    members: comm::Communicator,
    kind: &'static str,
    streams: impl IntoIterator<Item = S>,
) -> Vec<Endpoint<'job, S>> {
    let pairs = Post::all_of(members, kind).zip(streams);
    pairs.map(|(post, stream)| Endpoint { post, stream, serial: PhantomData }).collect()
}

fn part<'job>(members: Option<comm::Communicator>) -> Communicator<'job> {
    Communicator::plain(members.expect("this rank gave a color"), "split")
}
