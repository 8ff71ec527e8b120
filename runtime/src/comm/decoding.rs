//! From contexts back to ranks and indices, for the report of a hang.

use super::{Communicator, ProcessId, Traffic};
use crate::collective::Collective;
use crate::envelope::{ContextId, Rank, StreamIndex, Tag};

/// What a context carries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To the stream at this index.
    PointToPoint(StreamIndex),
    Partitioned,
    Collective,
    Construction,
    /// Under the check, what comes before a collective.
    Agreement,
}

impl Communicator {
    /// The kind of collective whose messages have this tag.
    pub(crate) fn collective_name(tag: Tag) -> &'static str {
        Collective::KIND_NAMES[tag.0 as usize % Collective::KIND_NAMES.len()]
    }

    /// If this member receives on `context`: what for, and which process `source` names there.
    pub(crate) fn decode_incoming(
        &self,
        context: ContextId,
        source: Option<Rank>,
    ) -> Option<(Purpose, Option<ProcessId>)> {
        let purpose = self.contexts.purpose(context, self.own_stream_count())?;
        let members = self.members.get()?;
        let is = |traffic| context == self.contexts.of(traffic);
        let senders = match purpose {
            _ if is(Traffic::Collective) => self.local_members(),
            Purpose::Construction if self.is_inter || !is(Traffic::Construction) => &[],
            Purpose::Agreement if self.is_inter => &[],
            _ => members,
        };
        Some((purpose, source.and_then(|rank| Some(senders.get(rank.index())?.process()))))
    }

    /// If a peer in `process` receives on `context`: what for, and its rank.
    pub(crate) fn decode_outgoing(
        &self,
        context: ContextId,
        process: ProcessId,
    ) -> Option<(Purpose, Rank)> {
        let members = (0..).map(Rank).zip(self.members.get()?);
        members.filter(|(_, member)| member.process() == process).find_map(|(rank, member)| {
            Some((member.contexts.purpose(context, self.stream_count(rank))?, rank))
        })
    }
}
