//! Ranks, tags and stream indices.

use std::ffi::c_int;
use std::fmt::Display;

use runnel::comm::{Source, Target};
use runnel::envelope::{Rank, Root, StreamIndex, Tag};
use runnel::error;
use runnel::error::{Error, ErrorClass, Result, out_of_line};

use super::Argument;
use super::object::{Comm, Intracomm};
use crate::abi::{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_PROC_NULL, MPI_ROOT, MPIX_ANY_INDEX};

/// The `dest` of a send; `None` is `MPI_PROC_NULL`.
#[derive(Clone, Copy)]
pub struct Receiver(Option<Rank>);

/// The `source` of a receive.
#[derive(Clone, Copy)]
pub enum Sender {
    Rank(Rank),
    Any,
    NoProcess,
}

impl Receiver {
    /// From stream 0 to stream 0.
    #[inline(always)]
    pub fn tagged(self, tag: Tag) -> Option<Target> {
        self.indexed(tag, StreamIndex::FIRST, StreamIndex::FIRST)
    }

    #[inline(always)]
    pub fn indexed(self, tag: Tag, from: StreamIndex, to: StreamIndex) -> Option<Target> {
        self.0.map(|rank| Target { rank, tag, from, to })
    }
}

impl Sender {
    /// From stream 0 to stream 0. `None` is `MPI_PROC_NULL`.
    #[inline(always)]
    pub fn tagged(self, tag: Option<Tag>) -> Option<Source> {
        self.indexed(tag, Some(StreamIndex::FIRST), StreamIndex::FIRST)
    }

    #[inline(always)]
    pub fn indexed(
        self,
        tag: Option<Tag>,
        from: Option<StreamIndex>,
        to: StreamIndex,
    ) -> Option<Source> {
        match self {
            Self::Rank(rank) => Some(Source { rank: Some(rank), tag, from, to }),
            Self::Any => Some(Source { rank: None, tag, from, to }),
            Self::NoProcess => None,
        }
    }
}

#[inline(always)]
pub fn destination(dest: Argument<c_int>, comm: &Comm) -> Result<Receiver> {
    match peer(dest.value, comm) {
        None if dest.value != MPI_PROC_NULL => Err(no_such_rank(ErrorClass::Rank, dest, comm)),
        rank => Ok(Receiver(rank)),
    }
}

#[inline(always)]
pub fn source(source: Argument<c_int>, comm: &Comm) -> Result<Sender> {
    match (peer(source.value, comm), source.value) {
        (Some(rank), _) => Ok(Sender::Rank(rank)),
        (_, MPI_ANY_SOURCE) => Ok(Sender::Any),
        (_, MPI_PROC_NULL) => Ok(Sender::NoProcess),
        _ => Err(no_such_rank(ErrorClass::Rank, source, comm)),
    }
}

/// A rank that must be a process.
pub fn peer_rank(rank: Argument<c_int>, comm: &Comm) -> Result<Rank> {
    peer(rank.value, comm).ok_or_else(|| no_such_rank(ErrorClass::Rank, rank, comm))
}

pub fn leader(rank: Argument<c_int>, Intracomm(comm): &Intracomm) -> Result<Rank> {
    peer_rank(rank, comm)
}

pub fn local_root(root: Argument<c_int>, Intracomm(comm): &Intracomm) -> Result<Rank> {
    peer(root.value, comm).ok_or_else(|| no_such_rank(ErrorClass::Root, root, comm))
}

/// One of the `size` ranks of `whole`, such as "group".
pub fn rank_among(name: impl Display, rank: i64, whole: &str, size: u32) -> Result<Rank> {
    let valid = u32::try_from(rank).ok().filter(|&rank| rank < size);
    valid.map(Rank).ok_or_else(|| out_of_range(ErrorClass::Rank, name, rank, whole, size))
}

pub fn root(root: Argument<c_int>, comm: &Comm) -> Result<Root> {
    match (peer(root.value, comm), root.value, comm.remote_size()) {
        (Some(rank), ..) => Ok(Root::Rank(rank)),
        (_, MPI_ROOT, Some(_)) => Ok(Root::ThisProcess),
        (_, MPI_PROC_NULL, Some(_)) => Ok(Root::NoProcess),
        _ => Err(no_such_rank(ErrorClass::Root, root, comm)),
    }
}

#[inline(always)]
pub fn peer(rank: c_int, comm: &Comm) -> Option<Rank> {
    (rank.cast_unsigned() < comm.peer_count()).then_some(Rank(rank.cast_unsigned()))
}

#[inline(always)]
fn no_such_rank(
    class: ErrorClass,
    Argument { name, value }: Argument<c_int>,
    comm: &Comm,
) -> Error {
    let comm = comm.object;
    out_of_line(move || {
        let group = if comm.remote_size().is_some() { "remote group" } else { "communicator" };
        out_of_range(class, name, value.into(), group, comm.peer_count())
    })
}

fn out_of_range(class: ErrorClass, name: impl Display, rank: i64, whole: &str, size: u32) -> Error {
    let plural = plural(size as usize);
    Error::new(class, format_args!("{name} is {rank}, but the {whole} has {size} rank{plural}"))
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// Every `int` that is not negative is a tag.
#[inline(always)]
pub fn send_tag(Argument { name, value }: Argument<c_int>) -> Result<Tag> {
    u32::try_from(value).map(Tag).map_err(|_| error!(Tag, "{name} is {value}, which is negative"))
}

/// `None` is `MPI_ANY_TAG`.
#[inline(always)]
pub fn receive_tag(tag: Argument<c_int>) -> Result<Option<Tag>> {
    if tag.value == MPI_ANY_TAG { Ok(None) } else { send_tag(tag).map(Some) }
}

#[inline(always)]
pub fn own_stream_index(index: Argument<c_int>, comm: &Comm) -> Result<StreamIndex> {
    stream_index(index, comm.own_stream_count(), Some(comm.rank()))
}

#[inline(always)]
pub fn destination_stream_index(
    index: Argument<c_int>,
    comm: &Comm,
    dest: &Receiver,
) -> Result<StreamIndex> {
    peer_stream_index(index, comm, dest.0)
}

/// `None` is `MPIX_ANY_INDEX`.
#[inline(always)]
pub fn source_stream_index(
    index: Argument<c_int>,
    comm: &Comm,
    source: &Sender,
) -> Result<Option<StreamIndex>> {
    let rank = if let Sender::Rank(rank) = source { Some(*rank) } else { None };
    if index.value == MPIX_ANY_INDEX {
        Ok(None)
    } else {
        peer_stream_index(index, comm, rank).map(Some)
    }
}

/// With no particular rank, an index will do that any rank has.
#[inline(always)]
fn peer_stream_index(
    index: Argument<c_int>,
    comm: &Comm,
    rank: Option<Rank>,
) -> Result<StreamIndex> {
    let count = rank.map_or_else(|| comm.greatest_stream_count(), |rank| comm.stream_count(rank));
    stream_index(index, count, rank)
}

#[inline(always)]
fn stream_index(index: Argument<c_int>, count: usize, rank: Option<Rank>) -> Result<StreamIndex> {
    match (u16::try_from(index.value), rank) {
        (Ok(index), _) if usize::from(index) < count => Ok(StreamIndex(index)),
        (_, Some(rank)) => {
            Err(error!(Argument, "{index}, but rank {rank} has {count} stream{}", plural(count)))
        }
        (_, None) => Err(error!(
            Argument,
            "{index}, but no rank has more than {count} stream{}",
            plural(count)
        )),
    }
}
