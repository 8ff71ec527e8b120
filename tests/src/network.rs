//! Running jobs over a network within one machine.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::paths::programs;
use crate::{Job, Outcome, peer};

/// The suite's tests of what holds only on shared memory, each with the reason.
const SHARED_MEMORY_ONLY: &[(&str, &str)] = &[
    ("point_02_every_stream_has_a_communicator_and_a_message", DESCRIPTORS),
    ("point_02_every_stream_is_in_one_multiplex_communicator", DESCRIPTORS),
    ("point_01_small_messages_need_no_atomic_operation", "network libraries use atomic operations"),
    ("small_blocking_collectives_need_no_allocation", "network libraries allocate"),
    ("point_01_small_messages_keep_to_a_budget_of_instructions", "the budget is for shared memory"),
    ("an_allocated_window_needs_nothing_of_its_target", "it stops the target's service too"),
    ("allocated_memory_needs_neither_its_sender_nor_the_kernel", ONE_HOST),
    ("allocated_memory_is_backed_when_touched_and_given_back", ONE_HOST),
    ("allocated_memory_is_freed_only_once", ONE_HOST),
];

const ONE_HOST: &str = "memory is shared only with ranks on the same host";
const DESCRIPTORS: &str =
    "each stream that uses a network has descriptors of its own, and 1,024 are too few for 4,096";

/// Whether this test of the suite must be left out when ranks talk over a network. If so, it prints
/// the reason.
pub fn skipped_on_a_network(name: &str) -> bool {
    let skipped = SHARED_MEMORY_ONLY.iter().find(|(test, _)| *test == name);
    skipped.inspect(|(_, reason)| println!("skipped on a network: {name}: {reason}")).is_some()
}

/// An installation of UCX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ucx {
    /// Version 1.13, which the loader finds by itself.
    Debian,
    /// Version 1.22.
    CondaForge,
}

impl Ucx {
    /// Both installations.
    pub const ALL: [Self; 2] = [Self::Debian, Self::CondaForge];

    const LIBRARIES: [&str; 4] = ["libucp.so.0", "libuct.so.0", "libucs.so.0", "libucm.so.0"];

    /// `mpiexec -n ranks`, with all ranks talking through this UCX by TCP on loopback.
    pub fn job(self, ranks: usize) -> Job {
        let job = Job::new(ranks)
            .env("RUNNEL_TRANSPORT", "ucx")
            .env("UCX_TLS", "tcp,self")
            .env("UCX_NET_DEVICES", "lo");
        match self {
            Self::Debian => job,
            Self::CondaForge => job.env("LD_LIBRARY_PATH", self.apart()),
        }
    }

    /// Runs the job. Panics unless the dynamic loader's logs show that each of its `ranks` loaded
    /// this UCX and no other.
    #[track_caller]
    pub fn run(self, job: Job, ranks: usize) -> Outcome {
        let (outcome, loaded) = job.run_noting_libraries();
        for name in Self::LIBRARIES {
            let copies = loaded.iter().filter(|library| library.ends_with(name));
            let copies: Vec<_> = copies.map(|library| library.canonicalize().ok()).collect();
            let wanted = self.directory().join(name).canonicalize().expect("UCX's library");
            // A rank that fails in `MPI_Init` may end the job before the others get that far.
            let least = if outcome.status.success() { ranks } else { ranks.min(1) };
            let loaders = copies.len().clamp(least, ranks);
            assert_eq!(copies, vec![Some(wanted); loaders], "{outcome}");
        }
        outcome
    }

    fn directory(self) -> PathBuf {
        match self {
            Self::Debian => format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH).into(),
            Self::CondaForge => peer("mpich5").join("lib"),
        }
    }

    /// A directory with only UCX in it, since its own has another MPI too.
    pub fn apart(self) -> PathBuf {
        let directory = programs().join(format!("ucx-{self:?}"));
        fs::create_dir_all(&directory).expect("a directory for links to UCX");
        for name in Self::LIBRARIES {
            // It may be there already. `run` finds out if it is wrong.
            let _ = symlink(self.directory().join(name), directory.join(name));
        }
        directory
    }
}
