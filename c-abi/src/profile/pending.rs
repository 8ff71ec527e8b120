//! The requests and matched messages that the program holds, by the bits of their handles.

use crossbeam_utils::CachePadded;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::action::Action;
use super::ledger::{Ledger, NameId};

/// A channel takes its handles in runs of 64, so a shard for each run keeps streams apart.
const RUN: usize = 64;
const SHARDS: usize = 61;

/// The stream and the object that a call works on.
#[derive(Clone, Copy)]
pub struct Place {
    pub ledger: &'static Ledger,
    pub name: NameId,
}

#[derive(Clone, Copy)]
pub struct Pending {
    pub place: Place,
    /// What each start does, if the request is persistent.
    pub repeats: Option<Action>,
    /// `None` while it is inactive.
    pub started: Option<Started>,
}

/// Where an operation's end is to be written in its ledger.
#[derive(Clone, Copy)]
pub struct Started {
    pub row: usize,
    /// Whether its status tells how many bytes it received.
    pub takes_message: bool,
    pub send: Option<usize>,
    pub receive: Option<usize>,
}

pub struct PendingRequests(Box<[CachePadded<Mutex<Shard>>]>);

type Shard = FxHashMap<u32, Pending>;

impl PendingRequests {
    pub fn new() -> Self {
        Self((0..SHARDS).map(|_| CachePadded::default()).collect())
    }

    pub fn get(&self, bits: u32) -> Option<Pending> {
        self.shard(bits).get(&bits).copied()
    }

    pub fn set(&self, bits: u32, pending: Pending) {
        self.shard(bits).insert(bits, pending);
    }

    pub fn remove(&self, bits: u32) -> Option<Pending> {
        self.shard(bits).remove(&bits)
    }

    fn shard(&self, bits: u32) -> MutexGuard<'_, Shard> {
        // Without the generation, which is above the slot.
        self.0[(bits & 0xff_ffff) as usize / RUN % SHARDS].lock()
    }
}
