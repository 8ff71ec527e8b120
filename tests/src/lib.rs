//! Tests of an installed Runnel, as its users run it.
//!
//! This library is the harness: [`Build`] compiles a C program with the installed `mpicc`, and
//! [`Job`] runs it under the installed `mpiexec` with a time limit.
//!
//! ```no_run
//! use runnel_tests::{Build, Job};
//!
//! let program = Build::new("demo").source("examples/streams.c").compile();
//! Job::new(2).arg(program).run().assert_success();
//! ```

mod build;
mod cluster;
pub mod gpu;
mod guest;
mod job;
mod loading;
mod network;
mod paths;
mod single_copy;
pub mod suite;
mod symbols;
mod thread_ranks;
pub mod two_jobs;

pub use build::{Build, spawner, stress};
pub use cluster::{Cluster, Host, Link};
pub use guest::Guest;
pub use job::{Job, Outcome, Running};
pub use network::{Ucx, skipped_on_a_network};
pub use paths::{peer, prefix, repository};
pub use single_copy::SingleCopy;
pub use symbols::{Symbol, exports_of};
pub use thread_ranks::ThreadRanks;

/// Whether `make test-real BRIEF=yes` has asked for the longest repetitions to be left out.
pub fn is_brief() -> bool {
    std::env::var_os("BRIEF").is_some_and(|value| value == "yes")
}
