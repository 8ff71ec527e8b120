//! Where a message goes, which ones a receive accepts, and what came.

use runnel::channel;

/// Where a message goes. The tag and the stream's index are 0 unless they are set.
///
/// ```
/// # use runnel_mpi::Destination;
/// let third_stream_of_rank_one = Destination::rank(1).tag(7).stream(2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    pub(crate) rank: u32,
    pub(crate) tag: u32,
    pub(crate) stream: u16,
}

impl Destination {
    /// That rank of the communicator.
    pub const fn rank(rank: u32) -> Self {
        Self { rank, tag: 0, stream: 0 }
    }

    /// With a tag, of at most `i32::MAX`.
    pub const fn tag(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// In a multiplex communicator, to the rank's stream with this index.
    pub const fn stream(self, index: u16) -> Self {
        Self { stream: index, ..self }
    }
}

/// The messages that a receive or a probe accepts.
///
/// ```
/// # use runnel_mpi::Source;
/// let only_tag_zero = Source::rank(1);
/// let any_rank_and_stream = Source::ANY.tag(7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) rank: Option<u32>,
    pub(crate) tag: Option<u32>,
    pub(crate) stream: Option<u16>,
}

impl Source {
    /// Any rank, tag and stream.
    pub const ANY: Self = Self { rank: None, tag: None, stream: None };

    /// That rank of the communicator, with tag 0, from its stream 0.
    pub const fn rank(rank: u32) -> Self {
        Self { rank: Some(rank), tag: Some(0), stream: Some(0) }
    }

    /// With this tag instead.
    pub const fn tag(self, tag: u32) -> Self {
        Self { tag: Some(tag), ..self }
    }

    /// With any tag instead.
    pub const fn any_tag(self) -> Self {
        Self { tag: None, ..self }
    }

    /// From the sender's stream with this index instead.
    pub const fn stream(self, index: u16) -> Self {
        Self { stream: Some(index), ..self }
    }

    /// From any of the sender's streams instead.
    pub const fn any_stream(self) -> Self {
        Self { stream: None, ..self }
    }
}

/// Of a message that has been received or probed. After any other operation it is all zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// The sender.
    pub rank: u32,
    /// What the sender gave.
    pub tag: u32,
    /// The index of the sender's stream.
    pub stream: u16,
    /// The message's length.
    pub bytes: usize,
}

impl Status {
    /// Fails if the operation has, as when a message was longer than its buffer.
    #[inline(always)]
    pub(crate) fn of(status: channel::Status) -> runnel::error::Result<Self> {
        status.check()?;
        let channel::Status::Message { envelope, size, .. } = status else {
            return Ok(Self::default());
        };
        let (rank, tag, stream) = (envelope.source().0, envelope.tag().0, envelope.index().0);
        Ok(Self { rank, tag, stream, bytes: size })
    }

    /// How many of `T` the message has. `None` unless that is a whole number.
    pub fn count<T>(&self) -> Option<usize> {
        let count = self.bytes.checked_div(size_of::<T>()).unwrap_or(0);
        (count * size_of::<T>() == self.bytes).then_some(count)
    }

    /// Accepts the next message with the same envelope.
    pub fn source(&self) -> Source {
        Source::rank(self.rank).tag(self.tag).stream(self.stream)
    }

    /// Where an answer goes: to the sender's stream, with the same tag.
    pub fn sender(&self) -> Destination {
        Destination::rank(self.rank).tag(self.tag).stream(self.stream)
    }
}
