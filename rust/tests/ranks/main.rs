//! The interface at work, on several ranks.

mod collectives;
mod failures;
mod gpu;
mod messages;

use std::{env, thread};

use runnel_mpi::{Communicator, Result};
use runnel_tests::{Job, Outcome};

/// Starts this test again as a job, in which each rank runs `body`. Only the first start returns.
fn launch(job: Job, body: impl FnOnce(Communicator) -> Result<()>) -> Outcome {
    if env::var_os("RUNNEL_RANK").is_some() {
        let outcome = runnel_mpi::run(body);
        outcome.as_ref().map_or_else(|error| eprintln!("{error}"), |()| println!("\nok"));
        std::process::exit(outcome.is_err().into());
    }
    let name = thread::current().name().expect("a test's thread has its name").to_owned();
    let program = env::current_exe().expect("the test's own path");
    job.arg(program).args(["--exact", &name, "--nocapture", "--test-threads=1"]).run()
}

fn on_ranks(counts: &[usize], body: impl Fn(Communicator) -> Result<()>) {
    counts.iter().for_each(|&ranks| launch(Job::new(ranks), &body).assert_ok());
}

/// The ranks after and before this one, in a ring.
fn neighbors<S>(comm: &Communicator<S>) -> (u32, u32) {
    let (rank, size) = (comm.rank(), comm.size());
    ((rank + 1) % size, (rank + size - 1) % size)
}
