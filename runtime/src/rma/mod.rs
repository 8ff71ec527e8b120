//! One-sided communication.
//!
//! An origin reaches a target in the first of these ways that works:
//!
//! | Way | For |
//! |---|---|
//! | loads and stores | its own memory, and memory on its host that MPI has allocated |
//! | the kernel's single copy | a put or get of one piece, to other memory on its host |
//! | a command to the target's [`Service`] | everything else |
//!
//! All three meet in the target's `Control`, which has its lock and the latch for accumulates.

mod attachments;
mod client;
mod command;
mod control;
mod creation;
mod epochs;
mod layout;
mod ledger;
mod messenger;
mod operations;
mod service;
mod site;
mod synchronization;
mod update;

use std::sync::{Arc, OnceLock};

use attachments::Attachments;
pub use control::LockKind;
pub use creation::Memory;
use epochs::Epochs;
use messenger::Messenger;
pub use operations::{Elements, Issued, TargetBuffer};
use parking_lot::{Mutex, RwLock};
use service::Registration;
pub use service::Service;
use site::{Route, Site};
pub use update::Update;

use crate::channel::{Plot, Station};
use crate::comm::Group;
use crate::envelope::{Rank, StreamIndex};
use crate::error;
use crate::error::Result;

/// Where a window's memory comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Created,
    Allocated,
    Shared,
    Dynamic,
}

/// Any thread may use it, as far as its stream allows. [`Window::finish`] comes before the drop.
pub struct Window {
    flavor: Flavor,
    site: Arc<Site>,
    epochs: Epochs,
    /// Made when the program first names ranks by a group.
    group: OnceLock<Group>,
    /// Absent if all of the window is mapped.
    remote: Option<(Messenger, Registration)>,
    /// The first of several neighbours has it.
    plot: Mutex<Option<Plot>>,
}

/// A rank's memory, as this process can load from it and store to it.
#[derive(Clone, Copy)]
pub struct View {
    pub address: usize,
    pub size: usize,
    pub unit: usize,
}

impl Window {
    pub fn flavor(&self) -> Flavor {
        self.flavor
    }

    pub fn size(&self) -> u32 {
        self.site.members.size()
    }

    /// Of the stream that it was made on.
    pub fn station(&self) -> &'static Station {
        self.site.members.station(StreamIndex::FIRST)
    }

    pub fn group(&self) -> Group {
        self.site.members.local_group()
    }

    pub fn own_view(&self) -> View {
        self.view(self.site.rank())
    }

    /// Empty if the memory is out of reach. `None` is the first rank that has any (MPI 5.0, 13.2.3).
    pub fn shared_view(&self, rank: Option<Rank>) -> Result<View> {
        if self.flavor == Flavor::Dynamic {
            return Err(error!(RmaFlavor, "win is a dynamic window, which has no memory to share"));
        }
        let first = || self.site.parts.iter().position(|part| part.size > 0).unwrap_or(0);
        Ok(self.view(rank.unwrap_or_else(|| Rank(first() as u32))))
    }

    /// # Safety
    /// The memory can be read and written until it is detached, or the window is dropped.
    pub unsafe fn attach(&self, address: usize, size: usize) -> Result<()> {
        let attachments = self.attachments()?;
        creation::check_given(address, size)?;
        attachments.write().attach(address..address + size)
    }

    pub fn detach(&self, address: usize) -> Result<()> {
        self.attachments()?.write().detach(address)
    }

    fn attachments(&self) -> Result<&RwLock<Attachments>> {
        let attachments = self.site.attachments.as_ref();
        attachments.ok_or_else(|| error!(RmaFlavor, "win is not a dynamic window"))
    }

    fn view(&self, rank: Rank) -> View {
        let part = self.site.part(rank);
        match part.route {
            Route::Mapped(address) if self.flavor != Flavor::Dynamic => {
                View { address, size: part.size, unit: part.unit }
            }
            _ => View { address: 0, size: 0, unit: part.unit },
        }
    }

    fn messenger(&self) -> &Messenger {
        &self.remote.as_ref().expect("a window with memory out of reach has services").0
    }
}
