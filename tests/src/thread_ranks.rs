//! The suite's communication tests once more, on a thread communicator.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::suite::{DECLARATIONS, Declaration, compile_files};
use crate::{Build, Job};

/// The files that take part. Others are about streams, thread levels, or what only processes have:
/// groups, windows and files.
const FILES: &[&str] = &[
    "abandoning",
    "async_tasks",
    "attributes",
    "bad_arguments",
    "collective_arguments",
    "collective_forms",
    "collectives",
    "completion",
    "datatypes",
    "derived_messages",
    "duplicates",
    "error_handlers",
    "flow",
    "meetings",
    "matching",
    "neighborhoods",
    "null_and_self",
    "packing",
    "partitioned",
    "persistent",
    "probes",
    "progress",
    "random",
    "reductions",
    "send_modes",
    "sendrecv",
    "sizes",
    "truncation",
    "user_operations",
    "waiting",
];

/// Their tests that cannot hold for threads, each with the reason.
const PROCESSES_ONLY: &[(&str, &str)] = &[
    ("buffered_send_without_room_is_an_error", "the attached buffer is the process's"),
    ("duplicates_after_uneven_histories", SELF),
    ("user_operations_may_call_mpi", SELF),
];

const SELF: &str = "the threads of a process share MPI_COMM_SELF";

/// It needs a large message to stay in flight, but within a process the receiver copies it at once.
const TWO_PROCESSES_ONLY: &str = "a_small_send_does_not_wait_behind_a_large_one";

/// The most ranks worth running as threads.
const MOST_RANKS: usize = 7;

/// How a test is run with threads as ranks.
pub struct ThreadRanks {
    name: &'static str,
    /// The threads of each process.
    counts: Vec<usize>,
}

impl ThreadRanks {
    /// At the test's largest size: in one process and then, unevenly if possible, in two. None if
    /// the test does not run on threads, with the reason printed if it is an exception.
    pub fn of(test: &Declaration) -> Vec<Self> {
        if test.kind != "COMMUNICATION_TEST" || !FILES.contains(&test.file) {
            return Vec::new();
        }
        if let Some((name, reason)) = PROCESSES_ONLY.iter().find(|(name, _)| *name == test.name) {
            println!("skipped with threads as ranks: {name}: {reason}");
            return Vec::new();
        }
        let &ranks =
            test.ranks.iter().rfind(|&&ranks| ranks <= MOST_RANKS).unwrap_or(&test.ranks[0]);
        let fewer = ((ranks - 1) / 2).max(1);
        let layouts = [vec![ranks], vec![fewer, ranks - fewer]].into_iter().take(ranks);
        let layouts = layouts.skip((test.name == TWO_PROCESSES_ONLY).into());
        layouts.map(|counts| Self { name: test.name, counts }).collect()
    }

    /// How many processes the job needs.
    pub fn processes(&self) -> usize {
        self.counts.len()
    }

    /// Adds the program and its arguments to a launcher's. Plain `MPI_Init` has to be enough.
    pub fn launched_by(&self, launcher: Job) -> Job {
        let counts = Vec::from_iter(self.counts.iter().map(usize::to_string)).join(" ");
        launcher.arg(program()).args([self.name, "PLAIN_INIT", &counts])
    }
}

fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let is_left_out = |file: &Path| {
            let is_of_tests =
                |test: &Declaration| file.file_stem().is_some_and(|it| it == test.file);
            let mut tests = DECLARATIONS.iter().filter(|test| is_of_tests(test));
            tests.next().is_some_and(|test| !FILES.contains(&test.file))
        };
        compile_files(Build::new("thread_ranks").flag("-DTHREADS_AS_RANKS"), |it| !is_left_out(it))
    });
    &PROGRAM
}

#[test]
fn the_lists_name_what_the_suite_has() {
    for file in FILES {
        assert!(DECLARATIONS.iter().any(|test| test.file == *file), "no tests are in {file}.c");
    }
    for name in PROCESSES_ONLY.iter().map(|(name, _)| *name).chain([TWO_PROCESSES_ONLY]) {
        assert!(FILES.contains(&Declaration::named(name).file), "{name} would not run anyway");
    }
}
