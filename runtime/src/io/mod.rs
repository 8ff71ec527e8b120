//! Files (MPI 5.0, chapter 15). Each process reaches the file through a descriptor of its own, and
//! nothing is cached. `docs/files.md` describes the behaviour.
//!
//! A collective call takes its arguments as a `Result`, so that a process whose own are wrong can
//! tell the others, who would otherwise wait for it.

mod access;
mod aggregation;
mod aggregator;
mod control;
mod data;
mod hints;
mod independent;
mod lifetime;
mod shared_pointer;
mod storage;
mod team;
#[cfg(all(test, not(loom)))]
mod tests;
mod view;

use parking_lot::Mutex;

pub use access::{Direction, Order, Place};
pub use control::{Displacement, Seek};
pub use data::{Conversion, Converter, Data, External32, Items};
pub use hints::{Given, Hints};
pub use lifetime::{Mode, delete};
use shared_pointer::SharedPointer;
pub use storage::Byte;
use storage::Storage;
use team::{Manner, Team, Turns};
pub use view::View;

use crate::channel::Station;
use crate::comm::{Communicator, Group};
use crate::envelope::StreamIndex;
use crate::error;
use crate::error::{Call, Result};

/// Threads may share it as far as they may share its stream.
pub struct File {
    /// A duplicate, on the same streams.
    communicator: Communicator,
    mode: Mode,
    storage: Storage,
    state: Mutex<State>,
    shared_pointer: SharedPointer,
    turns: Turns,
    /// The ranks in the order in which they become aggregators: one of each host, and so on.
    candidates: Box<[usize]>,
}

/// An access takes what it needs of this as it starts.
struct State {
    view: View,
    /// In etypes, as are all offsets.
    individual_pointer: usize,
    is_atomic: bool,
    hints: Hints,
}

impl File {
    /// Of the stream that it was opened on.
    pub fn station(&self) -> &'static Station {
        self.communicator.station(StreamIndex::FIRST)
    }

    pub fn group(&self) -> Group {
        self.communicator.local_group()
    }

    pub fn hints(&self) -> Hints {
        self.state.lock().hints
    }

    pub fn is_atomic(&self) -> bool {
        self.state.lock().is_atomic
    }

    pub fn size(&self) -> Result<usize> {
        self.storage.size()
    }

    pub fn displacement(&self) -> usize {
        self.state.lock().view.displacement
    }

    pub fn byte_offset(&self, offset: usize) -> Result<usize> {
        self.state.lock().view.byte_offset(offset)
    }

    pub fn position(&self) -> Result<usize> {
        self.require_random_access()?;
        Ok(self.state.lock().individual_pointer)
    }

    pub fn shared_position(&self, call: &'static Call) -> Result<usize> {
        // An access that is refused for lying beyond the largest file has still moved it.
        Ok(self.shared_pointer.advance(call, 0)?.min(isize::MAX as usize))
    }

    fn team(&self, call: &'static Call, manner: Manner) -> Team<'_> {
        Team { communicator: &self.communicator, call, manner }
    }

    /// Does the work of a blocking collective call, once the earlier ones have finished.
    fn together<T>(&self, call: &'static Call, work: impl AsyncFnOnce(Team) -> T) -> T {
        let team = self.team(call, Manner::Blocking);
        Team::block_on(self.turns.run(self.turns.take(), team, work(team)))
    }

    fn require(&self, direction: Direction) -> Result<()> {
        match direction {
            Direction::Read if !self.mode.reads => {
                Err(error!(Access, "the file was opened with MPI_MODE_WRONLY"))
            }
            Direction::Write if !self.mode.writes => {
                Err(error!(ReadOnly, "the file was opened with MPI_MODE_RDONLY"))
            }
            _ => Ok(()),
        }
    }

    fn require_random_access(&self) -> Result<()> {
        if self.mode.is_sequential {
            return Err(error!(
                UnsupportedOperation,
                "the file was opened with MPI_MODE_SEQUENTIAL"
            ));
        }
        Ok(())
    }
}
