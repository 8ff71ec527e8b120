//! A process's place in its job, whoever started it.

use super::{
    FOREIGN_VARIABLES, Family, Hosts, Launcher, SOCKET_VARIABLE, create_memory, foreign, native,
};
use crate::config::Mistakes;
use crate::error;
use crate::error::{Call, Result, warn};
use std::hash::{BuildHasher, RandomState};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::{env, process, thread};

#[derive(Debug)]
pub struct Membership {
    pub rank: u32,
    pub size: u32,
    /// Which of the programs on the command line this is: `MPI_APPNUM`.
    pub application: u32,
    pub hosts: Hosts,
    /// The file that the ranks of this host share. It starts empty, and is closed on `exec`.
    pub memory: OwnedFd,
    /// `None` for a process that runs alone.
    pub launcher: Option<Launcher>,
    pub family: Arc<Family>,
}

/// Joins the job that started this process, or makes a job of one rank if there is none.
///
/// Under Runnel's `mpiexec` this waits for no other rank. Under another launcher it waits for all.
///
/// One of the ranks that have the same mistakes in their settings reports them, and a bad value ends
/// the job. A process that runs alone finds its bad values as it reads them.
pub fn join(call: &Call) -> Result<Membership> {
    let mistakes = Mistakes::in_environment().found_by(call);
    let is_foreign = FOREIGN_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    let joined = match env::var_os(SOCKET_VARIABLE) {
        Some(name) if !is_foreign => native::join(&name, &mistakes)?,
        _ => foreign::join(&mistakes)?,
    };
    if joined.is_none() {
        mistakes.names.iter().for_each(warn);
    }
    joined.map_or_else(alone, Ok)
}

fn alone() -> Result<Membership> {
    let memory =
        create_memory().map_err(|cause| error!(Other, "cannot create shared memory: {cause}"))?;
    let processors = thread::available_parallelism().ok().map(|count| count.get() as u32);
    Ok(Membership {
        rank: 0,
        size: 1,
        application: 0,
        hosts: Hosts::one(1),
        memory,
        launcher: None,
        family: Family::new(
            RandomState::new().hash_one(process::id()),
            None,
            processors,
            None,
            false,
        ),
    })
}
