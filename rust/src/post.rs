//! One stream's place in a communicator: it checks envelopes, and starts messages on the engine.

use std::marker::PhantomData;
use std::sync::Arc;

use runnel::channel::{self, Label, Request, SendMode, Station};
use runnel::comm::{self, Communicator, Target};
use runnel::datatype::Buffer;
use runnel::envelope::{Pattern, Rank, StreamIndex, Tag};
use runnel::error;
use runnel::error::{Call, Result};

use crate::listing::Listing;
use crate::stream::Serial;
use crate::{Destination, Source};

/// Whoever has a reference to it is the only one who can call on its stream, or that is the
/// default stream.
pub(crate) struct Post {
    _listing: Arc<Listing>,
    pub members: Arc<Communicator>,
    pub station: &'static Station,
    pub index: StreamIndex,
    serial: Serial<'static>,
}

impl Post {
    /// One for each of this rank's streams. The caller keeps each together with that stream.
    pub fn all_of(members: Communicator, kind: &'static str) -> impl Iterator<Item = Self> {
        let members = Arc::new(members);
        let listing = Arc::new(Listing::new(&members, kind));
        (0..members.own_stream_count() as u16).map(StreamIndex).map(move |index| Self {
            _listing: Arc::clone(&listing),
            members: Arc::clone(&members),
            station: members.station(index),
            index,
            serial: PhantomData,
        })
    }

    /// `None` if the send is complete already.
    #[inline(always)]
    pub fn start_send(
        &self,
        call: &'static Call,
        data: Buffer,
        to: Destination,
        mode: SendMode,
    ) -> Result<Option<Request>> {
        self.station.send(call, self.destination(to)?, &data, mode, Label::default())
    }

    #[inline(always)]
    pub fn start_receive(
        &self,
        call: &'static Call,
        room: Buffer,
        from: Pattern,
    ) -> Result<Request> {
        match self.station.try_post(call, from, room, Label::default()) {
            Some(request) => Ok(request),
            None => self.station.receive(call, from, &room, Label::default()),
        }
    }

    #[inline(always)]
    pub fn destination(&self, to: Destination) -> Result<channel::Destination> {
        let rank = self.rank(to.rank)?;
        let (tag, index) = (tag(to.tag)?, self.stream_of(Some(rank), to.stream)?);
        Ok(self.members.destination(Target { rank, tag, from: self.index, to: index }))
    }

    #[inline(always)]
    pub fn pattern(&self, from: Source) -> Result<Pattern> {
        let rank = from.rank.map(|rank| self.rank(rank)).transpose()?;
        let index = from.stream.map(|index| self.stream_of(rank, index)).transpose()?;
        let tag = from.tag.map(tag).transpose()?;
        Ok(self.members.pattern(comm::Source { rank, tag, from: index, to: self.index }))
    }

    #[inline(always)]
    pub fn rank(&self, rank: u32) -> Result<Rank> {
        let size = self.members.size();
        if rank >= size {
            return Err(error!(Rank, "the rank is {rank}, but the communicator's size is {size}"));
        }
        Ok(Rank(rank))
    }

    #[inline(always)]
    fn stream_of(&self, rank: Option<Rank>, index: u16) -> Result<StreamIndex> {
        if index > 0 {
            let members = &self.members;
            let count = rank.map_or(members.greatest_stream_count(), |it| members.stream_count(it));
            if usize::from(index) >= count {
                let last = count - 1;
                return Err(error!(
                    Argument,
                    "the stream index is {index}, but the last is {last}"
                ));
            }
        }
        Ok(StreamIndex(index))
    }
}

#[inline(always)]
fn tag(tag: u32) -> Result<Tag> {
    let Tag(bound) = Tag::UPPER_BOUND;
    if tag > bound {
        return Err(error!(Tag, "the tag is {tag}, but may be at most {bound}"));
    }
    Ok(Tag(tag))
}
