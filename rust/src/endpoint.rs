//! Point-to-point communication.

use bytemuck::Pod;
use runnel::channel::{SendMode, Subject, advance, wait_for};
use runnel::envelope::Pattern;
use runnel::error;
use runnel::error::Call;

use crate::data::{incoming, outgoing};
use crate::error::call;
use crate::post::Post;
use crate::stream::Serial;
use crate::{DefaultStream, Destination, Request, Result, Scope, Source, Status};

/// Sends and receives on one stream of a communicator.
///
/// A [`Communicator`](crate::Communicator) is one, and
/// [`multiplex`](crate::Communicator::multiplex) gives one for each stream.
pub struct Endpoint<'job, S = DefaultStream> {
    pub(crate) post: Post,
    pub(crate) stream: S,
    pub(crate) serial: Serial<'job>,
}

impl<S> Endpoint<'_, S> {
    /// This process's, from 0.
    #[inline]
    pub fn rank(&self) -> u32 {
        self.post.members.rank().0
    }

    /// How many ranks there are.
    #[inline]
    pub fn size(&self) -> u32 {
        self.post.members.size()
    }

    /// What it was made with.
    pub fn stream(&self) -> &S {
        &self.stream
    }

    /// Its stream's place among those that this rank gave.
    pub fn index(&self) -> u16 {
        self.post.index.0
    }

    /// Returns once `data` may be used again, which for a long message needs its receive.
    #[inline]
    pub fn send<T: Pod>(&self, data: &[T], to: Destination) -> Result<()> {
        call!("send", |call| self.send_in(call, data, to, SendMode::Standard))
    }

    /// Returns once a receive has matched the message.
    pub fn send_synchronously<T: Pod>(&self, data: &[T], to: Destination) -> Result<()> {
        call!("send_synchronously", |call| self.send_in(call, data, to, SendMode::Synchronous))
    }

    /// A shorter message leaves the rest of `room` alone. A longer one is an error.
    #[inline]
    pub fn receive<T: Pod>(&self, room: &mut [T], from: Source) -> Result<Status> {
        call!("receive", |call| self.receive_from(call, room, self.post.pattern(from)?))
    }

    /// Receives a message of any length. One that is no whole number of `T` is an error, and stays.
    ///
    /// ```
    /// # use runnel_mpi::{Destination, Result, Source};
    /// # runnel_mpi::run(|world| -> Result<()> {
    /// let sending = world.start_send(vec![1.5, 2.5], Destination::rank(world.rank()).tag(3))?;
    /// let (numbers, status) = world.receive_vec::<f64>(Source::ANY)?;
    /// assert_eq!((numbers, status.tag), (vec![1.5, 2.5], 3));
    /// sending.wait()?;
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn receive_vec<T: Pod>(&self, from: Source) -> Result<(Vec<T>, Status)> {
        call!("receive_vec", |call| {
            let found = self.await_message(call, from)?;
            let (bytes, size) = (found.bytes, size_of::<T>());
            let count = found.count::<T>().ok_or_else(|| {
                error!(Datatype, "the message has {bytes} bytes, but an element has {size}")
            })?;
            let mut room = vec![T::zeroed(); count];
            let status = self.receive_from(call, &mut room, self.post.pattern(found.source())?)?;
            // If that one has been cancelled since, this is the next, which may be shorter.
            room.truncate(status.bytes.div_ceil(size.max(1)));
            Ok((room, status))
        })
    }

    /// Sends and receives at once, so that a ring of such calls cannot deadlock.
    pub fn send_receive<T: Pod, U: Pod>(
        &self,
        data: &[T],
        to: Destination,
        room: &mut [U],
        from: Source,
    ) -> Result<Status> {
        call!("send_receive", |call| {
            let pattern = self.post.pattern(from)?;
            // SAFETY: the send is waited for, whatever comes of the receive.
            let send =
                self.post.start_send(call, unsafe { outgoing(data) }, to, SendMode::Standard)?;
            let received = self.receive_from(call, room, pattern);
            send.map(|request| request.wait(call));
            received
        })
    }

    /// Waits for a message, and leaves it to be received.
    pub fn probe(&self, from: Source) -> Result<Status> {
        call!("probe", |call| self.await_message(call, from))
    }

    /// Like [`probe`](Self::probe), without the wait.
    pub fn try_probe(&self, from: Source) -> Result<Option<Status>> {
        call!("try_probe", |call| {
            let (station, pattern) = (self.post.station, self.post.pattern(from)?);
            advance(call, &[station]);
            station.probe(call, &pattern).map(Status::of).transpose()
        })
    }

    /// Starts a send, which has `data` until it is waited for.
    #[inline]
    pub fn start_send<T: Pod>(&self, data: Vec<T>, to: Destination) -> Result<Request<'_, T>> {
        call!("start_send", |call| {
            // SAFETY: the request takes the vector, whose elements do not move.
            let sent = unsafe { outgoing(&data) };
            let operation = self.post.start_send(call, sent, to, SendMode::Standard)?;
            Ok(Request::new(&self.post, operation, data))
        })
    }

    /// Starts a receive into the elements of `room`, which it has until it is waited for.
    #[inline]
    pub fn start_receive<T: Pod>(&self, mut room: Vec<T>, from: Source) -> Result<Request<'_, T>> {
        call!("start_receive", |call| {
            // SAFETY: the request takes the vector, whose elements do not move.
            let (buffer, pattern) = (unsafe { incoming(&mut room) }, self.post.pattern(from)?);
            let operation = self.post.start_receive(call, buffer, pattern)?;
            Ok(Request::new(&self.post, Some(operation), room).cancelled_on_drop())
        })
    }

    /// Lets `body` start operations on borrowed buffers, and then waits for all of them.
    ///
    /// If `body` fails, those that have no match yet are cancelled. If it panics while any is
    /// under way, the job ends.
    #[inline]
    pub fn scope<'env, T>(&'env self, body: impl FnOnce(&Scope<'env>) -> Result<T>) -> Result<T> {
        Scope::run(&self.post, body)
    }

    #[inline(always)]
    fn send_in<T: Pod>(
        &self,
        call: &'static Call,
        data: &[T],
        to: Destination,
        mode: SendMode,
    ) -> error::Result<()> {
        // SAFETY: the send is complete on return.
        let send = self.post.start_send(call, unsafe { outgoing(data) }, to, mode)?;
        send.map_or(Ok(()), |request| request.wait(call).status.check())
    }

    #[inline(always)]
    fn receive_from<T: Pod>(
        &self,
        call: &'static Call,
        room: &mut [T],
        pattern: Pattern,
    ) -> error::Result<Status> {
        // SAFETY: the receive is complete on return.
        let buffer = unsafe { incoming(room) };
        Status::of(match self.post.station.receive_directly(call, pattern, buffer) {
            Some(status) => status,
            None => self.post.start_receive(call, buffer, pattern)?.wait(call).status,
        })
    }

    fn await_message(&self, call: &'static Call, from: Source) -> error::Result<Status> {
        let (station, pattern) = (self.post.station, self.post.pattern(from)?);
        let subject = || Subject::Probe(pattern);
        Status::of(wait_for(call, &[station], subject, || station.probe(call, &pattern)))
    }
}
