//! The probes of `tests/programs/stress.c`. Each checks its own result; none is timed here.

use runnel_tests::{Job, Outcome, SingleCopy, prefix, stress, suite};

/// Runs a probe with single-copy transfer and without, and returns both passing outcomes.
fn probe(ranks: usize, arguments: &str) -> [Outcome; 2] {
    [SingleCopy::Allowed, SingleCopy::Denied].map(|condition| {
        let outcome = condition.job(ranks, stress()).args(arguments.split(' ')).run();
        outcome.assert_ok();
        outcome
    })
}

/// Each rank of a flood reports `[rank] peak N MiB`.
fn flood_within_64_mib(ranks: usize, name: &str) {
    for outcome in probe(ranks, name) {
        let peaks: Vec<u32> = (outcome.stdout.lines())
            .filter_map(|line| line.split_once("peak ")?.1.split_once(" MiB")?.0.parse().ok())
            .collect();
        assert_eq!(peaks.len(), ranks, "{outcome}");
        assert!(peaks.iter().all(|&peak| peak < 64), "{outcome}");
    }
}

#[test]
fn flood() {
    flood_within_64_mib(2, "flood");
}

#[test]
fn flood_busy() {
    flood_within_64_mib(3, "flood-busy");
}

#[test]
#[ignore = "needs root, for a mount namespace"]
fn a_shared_window_may_be_larger_than_dev_shm() {
    let script = r#"mount -t tmpfs -o size=1m tmpfs /dev/shm && exec "$@""#;
    let job = Job::command("unshare").args(["--mount", "sh", "-c", script, "sh"]);
    (job.arg(prefix().join("bin/mpiexec")).args(["-n", "3"]).arg(suite::program()))
        .args(["a_shared_window_is_one_array_that_is_given_back", "PLAIN_INIT"])
        .run()
        .assert_ok();
}

/// Rank 1 fails in the middle of an exchange. The same must come of it every time.
fn assert_fault(name: &str, status: i32, cause: &str) {
    for _ in 0..10 {
        Job::new(2)
            .arg(stress())
            .arg(name)
            .run()
            .assert_verdict(status, &format!("rank 1 {cause}"));
    }
}

#[test]
fn killed() {
    assert_fault("killed", 137, "was killed by signal 9 (SIGKILL)");
}

#[test]
fn exits() {
    assert_fault("exits", 1, "exited with status 0 without calling MPI_Finalize");
}

#[test]
fn abort() {
    assert_fault("abort", 7, "called MPI_Abort with code 7");
}

/// Calls that begin at the same instant may escape the busy mark, so each rank gets one processor.
/// Its threads may then happen not to overlap, and the data must be right.
#[test]
fn misuse() {
    let run = || Job::new(2).args(["--bind-to", "hwthread"]).arg(stress()).arg("misuse").run();
    let caught = (0..50).map(|_| run()).find(|outcome| {
        assert!(!outcome.stdout.contains("wrong"), "{outcome}");
        !outcome.status.success()
    });
    caught.expect("an overlap in 50 runs").assert_failure(&[" overlaps MPI_", "on stream 1"]);
}

#[test]
fn stale_handles() {
    for (name, call) in
        [("freed-comm", "MPI_Barrier: comm"), ("freed-request", "MPI_Wait: request")]
    {
        for is_reused in [0, 1] {
            for outcome in probe(2, &format!("{name} {is_reused}")) {
                assert_eq!(outcome.stdout.matches(call).count(), 2, "{outcome}");
            }
        }
    }
}

macro_rules! probes {
    ($($(#[$attribute:meta])* $name:ident: $ranks:literal, [$($arguments:expr),+];)+) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            $(let _ = probe($ranks, $arguments);)+
        }
    )+};
}

probes! {
    reverse: 2, ["reverse"];
    idle: 2, ["idle"];
    truncation: 2, ["truncation", "truncation 1048576"];
    reproducible_on_3: 3, ["reproducible"];
    reproducible_on_5: 5, ["reproducible"];
    reproducible_on_6: 6, ["reproducible"];
    alltoall_on_2: 2, ["alltoall"];
    alltoall_on_7: 7, ["alltoall"];
    bad_buffers: 2, ["uncommitted", "negative-count", "null-buffer"];
    threads_may_share_a_plain_communicator: 2, ["misuse 0"];
    mux_pairs: 2, ["mux-pairs", "mux-pairs 3 3", "mux-pairs 1 3"];
    mux_any: 2, ["mux-any", "mux-any 3 3", "mux-any 1 3"];
    mux_select: 2, ["mux-select", "mux-select 3 3", "mux-select 1 3"];
    mux_status: 2, ["mux-status", "mux-status 3 3", "mux-status 1 3"];
    mux_any_tag: 2, ["mux-any-tag", "mux-any-tag 3 3", "mux-any-tag 1 3"];
    mux_get: 2, ["mux-get", "mux-get 3 3", "mux-get 1 3"];
    mux_big: 2, ["mux-big", "mux-big 3 3", "mux-big 1 3"];
    #[ignore = "takes several seconds and over 512 MiB of memory"]
    a_million_communicators: 2, ["comms 1000000"];
    #[ignore = "needs over 3 GiB of memory"]
    big: 2, ["big"];
    #[ignore = "needs over 3 GiB of memory"]
    big_c: 2, ["big-c"];
}
