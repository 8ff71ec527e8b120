//! The examples do what they say. `cuda_halo.c` is among the GPU tests.

use std::env;

use runnel_tests::{Build, Job, peer, prefix, repository};

/// Returns what it prints at each number of ranks. The check must find nothing to say.
fn run_in_c(name: &str) -> [String; 3] {
    let program = Build::new(name).source(format!("examples/{name}.c")).flag("-lm").compile();
    [Job::new(1), Job::new(3).arg("--check"), Job::new(6)].map(|job| {
        let outcome = job.arg(&program).run();
        outcome.assert_ok();
        assert!(outcome.stderr.is_empty(), "{outcome}");
        outcome.stdout
    })
}

#[test]
fn threads_exchange_messages_on_their_own_streams() {
    let program = Build::new("streams").source("examples/streams.c").compile();
    for (ranks, messages) in [(1, 2_048_000), (2, 4_096_000)] {
        let outcome = Job::new(ranks).arg(&program).run();
        outcome.assert_success();
        assert!(outcome.stdout.contains(&format!("{messages} messages, 0 wrong")), "{outcome}");
        assert!(outcome.stdout.contains("million messages a second"), "{outcome}");
    }
}

#[test]
fn heat_decays_at_the_known_rate() {
    run_in_c("heat");
}

#[test]
fn k_means_finds_the_centres() {
    run_in_c("kmeans");
}

#[test]
fn the_task_pool_has_the_same_bits_at_any_size() {
    let [one, three, six] = run_in_c("task_pool");
    assert!(one.contains(" is 0x1.921fb5") && one == three && one == six, "{one}{three}{six}");
}

#[test]
fn pencils_are_transposed() {
    assert!(run_in_c("transpose")[2].contains("3 by 2"));
}

/// `cargo test --workspace` has built it, without optimization.
#[test]
fn streams_work_from_rust() {
    let program = env::current_exe().unwrap().with_file_name("../examples/streams");
    let outcome = Job::new(2).arg(program).arg("100").run();
    outcome.assert_success();
    assert!(outcome.stdout.contains("25600 messages, 0 wrong"), "{outcome}");
}

#[test]
#[ignore = "needs a C++ compiler with OpenMP"]
fn streams_work_under_openmp() {
    let build = Build::new("streams-cxx").compiler(prefix().join("bin/mpicxx")).flag("-fopenmp");
    let program = build.source("examples/streams.cpp").compile();
    for threads in ["1", "3", "4"] {
        Job::new(2).arg("--check").arg(&program).env("OMP_NUM_THREADS", threads).run().assert_ok();
    }
}

#[test]
#[ignore = "needs gfortran"]
fn streams_work_from_fortran() {
    let build = Build::new("streams-fortran").compiler(prefix().join("bin/mpifort"));
    Job::new(3).arg(build.source("examples/streams.f90").compile()).run().assert_ok();
}

#[test]
#[ignore = "needs mpi4py, which ci/install installs"]
fn streams_work_from_python() {
    let job = Job::new(2).arg(peer("mpi4py").join("bin/python"));
    job.arg(repository().join("examples/streams.py")).succeed_on_runnel(2).assert_ok();
}
