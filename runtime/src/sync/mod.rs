//! Synchronisation. All lock-free code takes its primitives from here, so that under
//! `--cfg loom` the code that ships is the code that is modelled.

mod directory;
mod doorbell;
mod exclusive;
mod latch;
mod late_slice;
mod poller;
#[cfg_attr(loom, path = "shim_loom.rs")]
mod shim;
mod summons;
mod tended;
mod thread;

pub use directory::Directory;
pub use doorbell::{Alarm, Doorbell, Sleeper};
pub use exclusive::{Access, Exclusive};
pub use latch::Latch;
pub(crate) use late_slice::LateSlice;
pub use poller::await_events;
pub use shim::*;
pub use summons::Summons;
pub use tended::Tended;
pub use thread::{cannot_start_thread, spawn_without_signals, without_signals};
