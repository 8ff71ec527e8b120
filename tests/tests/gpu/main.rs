//! The GPU tests: a module for each file of `tests/gpu`, and a test for each test in it.
//! A test with `simulated_` in its path needs the simulated driver, and `make test-gpu` skips it.

mod late_driver;
mod over_ucx;
mod programs;

use std::env;

use runnel_tests::suite::{self, Declaration};
use runnel_tests::{Job, gpu};

fn declaration(name: &str) -> &'static Declaration {
    gpu::DECLARATIONS.iter().find(|test| test.name == name).expect("a declared test")
}

/// Gives a test's job number `index` its driver, and delays of its own.
fn on_gpu(job: Job, index: usize) -> Job {
    let first_seed: usize = env::var("CUDA_SIMULATOR_SEED")
        .map_or(1, |seed| seed.parse().expect("a number in CUDA_SIMULATOR_SEED"));
    job.on_gpu().env("CUDA_SIMULATOR_SEED", (first_seed + index).to_string())
}

fn run(name: &str) {
    let test = declaration(name);
    let jobs = suite::jobs(gpu::program(), name, test.ranks, test.level);
    for (index, job) in jobs.into_iter().enumerate() {
        test.judge(&on_gpu(job, index).run());
    }
}

runnel_tests::suite_tests!("gpu", run);
