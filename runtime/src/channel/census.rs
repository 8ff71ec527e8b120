//! What is left undone on a channel, for the report of a hang. Taking stock changes nothing.

use super::remark::without_remark;
use super::requests::{Operation, Owner, RequestId, Stage, Status};
use super::vigil::{Subject, Wait};
use super::{Channel, Engine, Station};
use crate::envelope::{Envelope, Pattern};
use crate::error::Call;

/// The most that a census lists of each. It counts the rest.
const OPERATION_LIMIT: usize = 16;
const MESSAGE_LIMIT: usize = 64;

#[derive(Clone, Copy)]
pub enum Pending {
    Receive(Pattern),
    Probe(Pattern),
    Send {
        process: u32,
        message: Message,
    },
    /// Matched, with its data still to move.
    Transfer,
    Partitioned,
    Generalized,
}

#[derive(Clone, Copy)]
pub struct Message {
    pub envelope: Envelope,
    pub size: usize,
}

pub struct Census {
    pub station: &'static Station,
    pub pending: Vec<Pending>,
    pub further_pending: usize,
    /// Those that no receive has taken.
    pub messages: Vec<Message>,
    /// Whether any generalized request is active, listed or not.
    pub has_generalized: bool,
}

impl Wait<'_> {
    /// Of each station that it attends, with only the operations that it may be waiting for.
    pub fn take_census(&self) -> Vec<Census> {
        let mut stations = Vec::from_iter(self.attended());
        stations.sort_by_key(|station| station.address().to_bits());
        stations.dedup_by_key(|station| station.address());
        let census = |station: &'static Station| {
            let is_given = !station.is_default()
                || self.stations.iter().any(|given| given.address() == station.address());
            let mut census = station.take_census(self.call, |id, owner| match self.subject {
                Subject::Unknown => is_given,
                Subject::Probe(_) => false,
                Subject::Request(it) => {
                    it.station.address() == station.address()
                        && (id == it.id || owner == Owner::Schedule(it.id))
                }
            });
            if let (Subject::Probe(pattern), true) = (self.subject, is_given) {
                census.pending.push(Pending::Probe(pattern));
            }
            census
        };
        stations.into_iter().map(census).collect()
    }
}

impl Engine {
    pub(crate) fn has_network(&self) -> bool {
        self.network.is_some()
    }

    pub(crate) fn has_tasks(&self) -> bool {
        self.every_station().iter().any(|station| !station.tasks.is_empty())
    }

    /// Of the stations that no wait attends. No other thread may be using those.
    pub(crate) fn census_of_rest(
        &self,
        call: &'static Call,
        is_attended: impl Fn(&Station) -> bool,
    ) -> Vec<Census> {
        let rest = self.every_station().into_iter().filter(|station| !is_attended(station));
        rest.map(|station| station.take_census(call, |_, _| true)).collect()
    }
}

impl Station {
    /// This is a call on the station.
    fn take_census(
        &'static self,
        call: &'static Call,
        is_wanted: impl Fn(RequestId, Owner) -> bool,
    ) -> Census {
        let visit = self.enter(call);
        let (messages, requests) = (visit.unreceived(), &visit.protocol.requests);
        let (pending, further_pending, has_generalized) = Default::default();
        let mut census =
            Census { station: self, pending, further_pending, messages, has_generalized };
        for id in (0..requests.stages().count() as u32).map(RequestId) {
            let Some(pending) = visit.pending(self, id) else { continue };
            census.has_generalized |= matches!(pending, Pending::Generalized);
            match is_wanted(id, requests[id].owner) {
                true if census.pending.len() < OPERATION_LIMIT => census.pending.push(pending),
                is_wanted => census.further_pending += usize::from(is_wanted),
            }
        }
        census
    }
}

impl Channel {
    /// `None` for a schedule too, whose steps are operations of their own.
    fn pending(&self, station: &'static Station, id: RequestId) -> Option<Pending> {
        let protocol = &self.protocol;
        let Operation { stage, status, sign, .. } = protocol.requests[id];
        match (stage, status) {
            (Stage::Idle, _) => {
                sign.request(station, id).is_active().then_some(Pending::Generalized)
            }
            (Stage::Running(_), _) => protocol.is_partitioned(id).then_some(Pending::Partitioned),
            (Stage::Posted(place), _) => Some(Pending::Receive(protocol.posted.pattern(place))),
            (
                Stage::Backlogged(peer, _) | Stage::Offered(peer, _),
                Status::Message { envelope, size, .. },
            ) => {
                let process = protocol.peers[peer].connection.address().process();
                let message = Message { envelope: without_remark(envelope), size };
                Some(Pending::Send { process, message })
            }
            _ => Some(Pending::Transfer),
        }
    }

    fn unreceived(&self) -> Vec<Message> {
        let unexpected = &self.protocol.unexpected;
        let polled = unexpected.iter().map(|(place, it)| (unexpected.get(place).0, it.size()));
        let messages = polled.chain(self.inbound.unread()).take(MESSAGE_LIMIT);
        messages
            .map(|(envelope, size)| Message { envelope: without_remark(envelope), size })
            .collect()
    }
}
