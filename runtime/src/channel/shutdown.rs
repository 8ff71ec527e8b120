//! The steps of finalization.

use std::thread;

use super::requests::Stage;
use super::{Activity, Engine, Protocol, Request, Station, Subject, advance, wait_for, wait_until};
use crate::cuda;
use crate::error::Call;
use crate::transport::gateway::Milestone;

/// The streams that finalization sees to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Streams {
    /// No other thread may call.
    All,
    /// A session is open, whose threads may be using any other.
    Default,
}

impl Engine {
    /// Polls tasks until none is left. They may make streams and more tasks. No other thread may
    /// call.
    pub fn finish_tasks(&self, call: &'static Call) {
        let mut stations = self.every_station();
        while stations.iter().any(|station| !station.tasks.is_empty()) {
            advance(call, &stations);
            thread::yield_now();
            stations = self.every_station();
        }
    }

    /// Gets every message to where its receiver's next pass finds it, as an offer if not whole.
    pub fn finish_sending(&self, call: &'static Call, streams: Streams) {
        self.wait_for_all(call, streams, |protocol| protocol.stalled.is_empty());
        for station in self.stations_of(streams) {
            station.enter(call).protocol.port.flush();
        }
        self.wait_for_all(call, streams, |protocol| protocol.port.is_flushed());
    }

    /// Empties the wires, and completes the receives that this matches.
    pub fn finish_receiving(&self, call: &'static Call, streams: Streams) {
        for station in self.stations_of(streams) {
            // The service confirms a flush before it has told the channel of the records.
            station.berth.inspect(|berth| berth.tend_if_lent());
            while station.enter(call).progress() == Activity::Busy {}
        }
        self.wait_for_all(call, streams, |protocol| {
            !protocol.requests.stages().any(|stage| matches!(stage, Stage::Arriving))
        });
        if streams == Streams::All {
            cuda::close_shelves();
        }
    }

    /// Follows the two steps above. Only while an operation is still open does it wait for the
    /// connected processes, until they have taken the same steps. No other thread may call.
    pub fn part_from_other_jobs(&self, call: &'static Call) {
        let Some(gateway) = self.gateway_if_open() else { return };
        let stations = self.every_station();
        let is_at_rest = || stations.iter().all(|station| station.is_at_rest(call));
        for milestone in [Milestone::Sent, Milestone::Received] {
            if !is_at_rest() {
                let mut have_followed = gateway.reach_milestone(milestone);
                wait_until(call, &stations, || (is_at_rest() || have_followed()).then_some(()));
                self.finish_receiving(call, Streams::All);
            }
        }
        gateway.rest();
    }

    /// Peers may need any stream in order to get as far as this request.
    pub fn await_everywhere(&self, call: &'static Call, streams: Streams, request: Request) {
        let subject = || Subject::Request(request);
        wait_for(call, &self.stations_of(streams), subject, || {
            (!request.is_active()).then_some(())
        });
    }

    fn wait_for_all(
        &self,
        call: &'static Call,
        streams: Streams,
        is_done: impl Fn(&Protocol) -> bool,
    ) {
        let stations = self.stations_of(streams);
        let is_done = |station: &&'static Station| is_done(&station.enter(call).protocol);
        wait_until(call, &stations, || stations.iter().all(is_done).then_some(()));
    }

    fn stations_of(&self, streams: Streams) -> Vec<&'static Station> {
        match streams {
            Streams::All => self.every_station(),
            Streams::Default => self.default_stations().to_vec(),
        }
    }
}
