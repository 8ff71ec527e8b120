//! Where a member of a communicator receives.

use super::{ProcessId, Purpose};
use crate::channel::Engine;
use crate::envelope::{ContextId, StreamIndex};
use crate::stream::Stream;
use crate::transport::Address;

/// The library's own kinds of traffic on a communicator. Each has a context, and so its own tags.
#[derive(Clone, Copy)]
pub(super) enum Traffic {
    /// The check's comparison of a collective's arguments.
    Agreement,
    /// Within the local group.
    Collective,
    /// Between the groups of an inter-communicator.
    CollectiveAcross,
    /// The invitations by which partitioned requests match, with the program's tag.
    Partitioned,
    /// A constructor that every member calls, tagged with its number.
    Construction,
    /// A constructor that only some members call, with the program's tag.
    Subgroup,
    /// Between the leaders of two groups that are to be joined, with the program's tag.
    Leaders,
    /// A constructor with no parent, tagged with a hash of the program's string.
    Parentless,
}

/// The context ids that one member receives on: one for each kind of [`Traffic`], then one for
/// each of its stream indices, since one stream may stand at several.
#[derive(Clone, Copy)]
pub(super) struct ContextRange(u64);

impl ContextRange {
    const RESERVED: usize = Traffic::Parentless as usize + 1;

    /// Marks a thread's contexts, and so tells every other member what it is. No count gets here.
    const OF_THREAD: u64 = 1 << 47;

    /// Likewise for a member whose stream 0 is a GPU stream.
    const OF_GPU: u64 = 1 << 46;

    pub fn take(engine: &Engine, streams: usize, is_of_thread: bool) -> Self {
        let mark = if is_of_thread { Self::OF_THREAD } else { 0 };
        Self(engine.take_contexts(Self::RESERVED + streams).0 | mark)
    }

    pub fn on(self, stream: Option<&Stream>) -> Self {
        if stream.and_then(Stream::queue).is_some() { Self(self.0 | Self::OF_GPU) } else { self }
    }

    pub fn is_of_gpu(self) -> bool {
        self.0 & Self::OF_GPU != 0
    }

    pub fn is_of_thread(self) -> bool {
        self.0 & Self::OF_THREAD != 0
    }

    pub fn of(self, traffic: Traffic) -> ContextId {
        ContextId(self.0 + traffic as u64)
    }

    /// `None` unless the context is in this range, of a member with so many streams.
    pub fn purpose(self, context: ContextId, streams: usize) -> Option<Purpose> {
        let place = context.0.checked_sub(self.0)? as usize;
        let is = |traffic| place == traffic as usize;
        Some(match place.checked_sub(Self::RESERVED) {
            Some(index) if index >= streams => return None,
            Some(index) => Purpose::PointToPoint(StreamIndex(index as u16)),
            None if is(Traffic::Collective) || is(Traffic::CollectiveAcross) => Purpose::Collective,
            None if is(Traffic::Partitioned) => Purpose::Partitioned,
            None if is(Traffic::Agreement) => Purpose::Agreement,
            None => Purpose::Construction,
        })
    }

    #[inline(always)]
    pub fn point_to_point(self, index: StreamIndex) -> ContextId {
        ContextId(self.0 + Self::RESERVED as u64 + u64::from(index.0))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub contexts: ContextRange,
    /// Of its stream at index 0.
    pub address: Address,
}

impl Member {
    pub fn process(&self) -> ProcessId {
        ProcessId(self.address.process())
    }

    /// Who it is in any communicator: its process and, if it is a thread, its stream.
    pub fn identity(&self) -> (ProcessId, Option<u64>) {
        (self.process(), self.contexts.is_of_thread().then(|| self.address.to_bits()))
    }

    pub fn to_words(self) -> [u64; 2] {
        [self.contexts.0, self.address.to_bits()]
    }

    /// # Safety
    /// The words came from `to_words` in `process`, which may have another number for itself.
    pub unsafe fn from_words([contexts, address]: [u64; 2], process: ProcessId) -> Self {
        // SAFETY: the caller's promise.
        let address = unsafe { Address::from_bits(address).renumbered(process.0) };
        Self { contexts: ContextRange(contexts), address }
    }
}
