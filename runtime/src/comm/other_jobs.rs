//! Communicators with members of other jobs, and the end of a connection.

use std::sync::Arc;

use super::{Communicator, Member, ProcessId};
use crate::channel::{Engine, Label};
use crate::collective::Collective;
use crate::error::{Call, Result};
use crate::transport::gateway::{Parting, Ties};

impl Member {
    pub fn is_in_job(&self, engine: &Engine) -> bool {
        engine.is_in_job(self.process().0)
    }
}

impl Communicator {
    /// For a new communicator: connects this process to those of its members that are of other jobs.
    pub(super) fn tie(&self) -> Option<Arc<Ties>> {
        let (engine, members) = (self.engine, self.members());
        members.iter().find(|member| !member.is_in_job(engine))?;
        let processes = || members.iter().map(|member| member.process().0);
        let ties = engine.gateway_if_open().expect("they came through it").tie(processes());
        ties.bind();
        if processes().min() == Some(self.process().0) {
            ties.watch();
        }
        Some(Arc::new(ties))
    }

    /// `None` for one process, or two of this job. Otherwise an order that all jobs agree on.
    pub(super) fn precedes_among_jobs(&self, one: ProcessId, other: ProcessId) -> Option<bool> {
        let is_within = self.engine.is_in_job(one.0) && self.engine.is_in_job(other.0);
        let gateway = (one != other && !is_within).then(|| self.engine.gateway_if_open())??;
        Some(gateway.identity(one.0) < gateway.identity(other.0))
    }

    /// As finalization does, sees through every freed or buffered operation between the members'
    /// first streams that has a match. The caller then drops the communicator.
    pub fn disconnect(&self, call: &'static Call, label: Label) -> Result<Parting> {
        let station = self.first.station;
        let peers = Vec::from_iter(self.members().iter().map(|member| member.address));
        let barrier = || self.await_collective(call, Collective::Barrier, label);
        station.finish_sending_to(call, &peers);
        barrier()?;
        station.finish_receiving_from(call, &peers);
        barrier()?;
        Ok(self.ties.as_deref().map(Ties::part).unwrap_or_default())
    }
}
