//! Communicators, as the C interface sees them.

mod hints;
pub mod listing;
pub mod parent;
mod threads;

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hints::Hints;
use parking_lot::Mutex;
use runnel::channel::BufferScope;
use runnel::comm;
use runnel::error::Result;
pub use threads::Threads;

use super::attribute::Attributes;
use super::info::Info;
use super::session::{Lineage, PROCESS_BUFFER};
use super::stream::StreamUse;
use crate::abi::{MPI_COMM_NULL, MPI_Comm, MPI_Errhandler};
use crate::errors::handler::HandlerUse;
use crate::handle::Table;
use crate::lifecycle;

pub static COMMUNICATORS: Table<MPI_Comm, Communicator> = Table::new();

/// The job's processes, with or without `MPI_COMM_WORLD`. Only once MPI has run.
pub fn world() -> &'static comm::Communicator {
    lifecycle::process().world()
}

/// Gives a constructor's result its handle.
pub fn insert(object: Communicator) -> Result<MPI_Comm> {
    COMMUNICATORS.insert(object.guarded())
}

pub struct Communicator {
    members: comm::Communicator,
    /// By stream index; empty if the communicator is a plain one.
    pub streams: Arc<[StreamUse]>,
    errhandler: HandlerUse,
    errhandler_was_set: AtomicBool,
    pub name: Mutex<Vec<u8>>,
    pub hints: Hints,
    pub attributes: Attributes,
    pub lineage: Lineage,
    pub buffer: Arc<BufferScope>,
    threads: Option<Box<Threads>>,
}

impl Communicator {
    pub fn new(
        members: comm::Communicator,
        streams: Arc<[StreamUse]>,
        name: &str,
        errhandler: MPI_Errhandler,
    ) -> Self {
        Self {
            members,
            streams,
            errhandler: HandlerUse::new(errhandler),
            errhandler_was_set: AtomicBool::new(false),
            name: Mutex::new(name.into()),
            hints: Hints::default(),
            attributes: Attributes::new(),
            threads: None,
            lineage: Lineage::default(),
            buffer: BufferScope::within(&PROCESS_BUFFER, None),
        }
    }

    /// Without this, it belongs to the world model.
    pub fn derived_from(self, lineage: &Lineage) -> Self {
        Self {
            buffer: BufferScope::within(lineage.buffer(), None),
            lineage: lineage.clone(),
            ..self
        }
    }

    #[inline(always)]
    pub fn errhandler(&self) -> MPI_Errhandler {
        self.errhandler.get()
    }

    pub fn set_errhandler(&self, errhandler: MPI_Errhandler) {
        self.errhandler.set(errhandler);
        self.errhandler_was_set.store(true, Ordering::Relaxed);
    }

    /// The scope of a buffered send that the caller is about to start or prepare.
    pub fn buffer_for_send(&self) -> &Arc<BufferScope> {
        if let Some(seat) = self.seat() {
            seat.prepare_for_buffering();
        }
        &self.buffer
    }

    pub fn offspring(&self) -> Offspring {
        let streams = self.seat().map_or_else(Arc::default, |_| Arc::clone(&self.streams));
        Offspring { streams, ..Offspring::new(self.errhandler()).derived_from(&self.lineage) }
    }

    /// Whether the program chose the handler, and did not just leave the one it began with.
    pub fn errhandler_was_set(&self) -> bool {
        self.errhandler_was_set.load(Ordering::Relaxed)
    }
}

impl Deref for Communicator {
    type Target = comm::Communicator;

    #[inline(always)]
    fn deref(&self) -> &comm::Communicator {
        &self.members
    }
}

/// What a plain communicator starts with. A constructor notes this before it blocks, since
/// another thread may then free the parent.
pub struct Offspring {
    errhandler: HandlerUse,
    hints: Hints,
    lineage: Lineage,
    /// Empty, except that a thread stays on its stream.
    streams: Arc<[StreamUse]>,
}

impl Offspring {
    pub fn new(errhandler: MPI_Errhandler) -> Self {
        let (hints, lineage, streams) = Default::default();
        Self { errhandler: HandlerUse::new(errhandler), hints, lineage, streams }
    }

    pub fn derived_from(self, lineage: &Lineage) -> Self {
        Self { lineage: lineage.clone(), ..self }
    }

    pub fn with_hints(self, hints: Option<&Info>) -> Self {
        self.hints.update(hints);
        self
    }

    /// `MPI_COMM_NULL` where the constructor has left this process out.
    pub fn adopt(self, members: Option<comm::Communicator>) -> Result<MPI_Comm> {
        let Some(members) = members else { return Ok(MPI_COMM_NULL) };
        let object = Communicator::new(members, self.streams, "", self.errhandler.get());
        insert(Communicator { hints: self.hints, ..object.derived_from(&self.lineage) })
    }
}
