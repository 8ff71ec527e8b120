//! How a process joins its job.
//!
//! `mpiexec` listens on an abstract Unix socket and names it in each rank's environment. A name,
//! unlike an inherited descriptor, survives wrapper scripts, and an abstract one leaves no file.
//! A rank connects, says which rank it is, and receives the job's shared memory. It then keeps
//! the connection until it exits, which is how the launcher tells a finalized rank from a lost one.
//!
//! The rank's side is [`join`] and the launcher's is [`Listener`]. Under other launchers, `join`
//! speaks PMI-1 or PMIx, and the ranks of a host hand each other the memory (`foreign`).
//!
//! A [`Family`] starts further jobs, and holds the names that they publish.

mod connection;
mod exit;
mod family;
mod fields;
mod foreign;
#[cfg(all(test, not(loom)))]
mod fuzz;
mod hosts;
mod launcher;
mod lifeline;
mod listener;
mod member;
mod message;
mod names;
mod native;
mod order;
mod private;
mod testimony;

pub use connection::Connection;
pub use exit::at_successful_exit;
pub use family::{Family, UNIVERSE_VARIABLE};
pub use foreign::{
    FOREIGN_VARIABLES, USHER_OPTION, USHER_VARIABLE, abort_for_rank, abort_unless_finalized,
    usher_order,
};
pub use hosts::{HostId, Hosts};
pub use launcher::{CARD_LIMIT, Launcher};
pub use lifeline::Lifeline;
pub use listener::Listener;
pub use member::{Membership, join};
pub use message::{Reply, Request};
pub use order::{Command, FamilyId, InitialHandler, Order, Parent, Variable};
pub use private::PRIVATE_OPTION;
pub(crate) use testimony::INQUIRY_PLACE;
pub use testimony::post_inquiry;

use crate::shortage::explain;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{PTracer, Pid, set_ptracer};
use std::io;
use std::os::fd::OwnedFd;

/// The environment variable that holds the name of the launcher's socket.
pub const SOCKET_VARIABLE: &str = "RUNNEL_SOCKET";

/// The environment variable that holds a process's rank.
pub const RANK_VARIABLE: &str = "RUNNEL_RANK";

const MEMORY_NAME: &str = "runnel";

/// Creates a job's shared memory, empty: its ranks decide the size.
pub fn create_memory() -> io::Result<OwnedFd> {
    memfd_create(MEMORY_NAME, MemfdFlags::CLOEXEC).map_err(explain)
}

/// Under Yama this lets the launcher's descendants, the other ranks, copy from this process.
/// Without Yama it fails, and is not needed.
fn allow_single_copy(launcher: Option<Pid>) {
    if let Some(launcher) = launcher {
        let _ = set_ptracer(PTracer::ProcessID(launcher));
    }
}
