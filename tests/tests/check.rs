//! What `mpiexec --check` says of each case in `tests/programs/misuse.c`.

use std::path::PathBuf;
use std::sync::LazyLock;

use runnel_tests::{Build, Job, Outcome};

fn run(launcher: Job, case: &str) -> Outcome {
    static PROGRAM: LazyLock<PathBuf> =
        LazyLock::new(|| Build::new("misuse").source("tests/programs/misuse.c").compile());
    launcher.arg(&*PROGRAM).args(case.split(' ')).run()
}

#[track_caller]
fn assert_error(ranks: usize, case: &str, message: &str) {
    let outcome = run(Job::new(ranks).arg("--check"), case);
    outcome.assert_failure(&["runnel: check error at world rank ", message]);
    assert!(!outcome.stdout.contains("ok"), "{outcome}");
}

/// The job succeeds, and this is all that it says.
#[track_caller]
fn assert_warning(ranks: usize, case: &str, rank: usize, message: &str) {
    let outcome = run(Job::new(ranks).arg("--check"), case);
    outcome.assert_ok();
    assert_eq!(outcome.stderr, format!("runnel: check warning at world rank {rank}: {message}\n"));
}

#[test]
fn collectives_of_different_kinds() {
    for (variant, call) in [
        ("reduce", "MPI_Reduce"),
        ("barrier", "MPI_Barrier"),
        ("nonblocking", "MPI_Ibcast"),
        ("constructor", "MPI_Comm_dup"),
        ("nothing", "MPI_Finalize"),
    ] {
        let message = format!("on MPI_COMM_WORLD, rank 0 calls MPI_Bcast, but rank 2 calls {call}");
        assert_error(3, &format!("kind {variant}"), &format!("collectives mismatch: {message}"));
    }
}

#[test]
fn collectives_with_different_roots() {
    let message = r#"in MPI_Bcast on communicator "the\nsolver", the root is rank 0 for rank 0, but rank 1 for rank 2"#;
    assert_error(3, "root", message);
    let message = "the root is local rank 0 for local rank 0, but local rank 1 for remote rank 0";
    assert_error(3, "root inter", message);
}

#[test]
fn collectives_with_different_operations() {
    let cause = "on MPI_COMM_WORLD, the operation is MPI_SUM for rank 0, but MPI_MAX for rank 2";
    assert_error(3, "operation", &format!("in MPI_Allreduce {cause}"));
    assert_error(3, "operation persistent", &format!("in MPI_Allreduce_init {cause}"));
}

#[test]
fn collectives_of_different_sizes() {
    assert_error(
        3,
        "size",
        "sizes mismatch: in MPI_Bcast on MPI_COMM_WORLD, \
         rank 0 gives 4 MPI_INT (16 bytes), but rank 2 expects 2 MPI_INT (8 bytes)",
    );
    assert_error(
        3,
        "size gatherv",
        "in MPI_Gatherv on MPI_COMM_WORLD, \
         rank 2 gives 2 MPI_INT (8 bytes), but rank 0 expects 3 MPI_INT (12 bytes)",
    );
    assert_error(2, "size nonblocking", "sizes mismatch: in MPI_Iallreduce on MPI_COMM_WORLD");
}

#[test]
fn collectives_of_different_types() {
    for (variant, place, count) in [
        ("bcast", "MPI_Bcast on MPI_COMM_WORLD", 4),
        ("alltoallw", "MPI_Alltoallw on MPI_COMM_WORLD", 1),
        ("neighbors", "MPI_Neighbor_allgather on communicator \"line\"", 2),
    ] {
        let bytes = 4 * count;
        let message = format!(
            "type signatures mismatch: in {place}, rank 0 gives {count} MPI_INT ({bytes} bytes), \
             but rank 1 expects {count} MPI_FLOAT ({bytes} bytes)"
        );
        assert_error(2, &format!("collective_types {variant}"), &message);
    }
}

#[test]
fn messages_of_different_types() {
    for (variant, count, send, receive) in [
        ("short", 4, "MPI_Send", "rank 1's MPI_Recv on MPI_COMM_WORLD"),
        ("unexpected", 4, "MPI_Send", "rank 1's MPI_Recv on MPI_COMM_WORLD"),
        ("long", 100_000, "MPI_Send", "rank 1's MPI_Recv on MPI_COMM_WORLD"),
        ("swapped", 4, "MPI_Send", "rank 1's MPI_Irecv on MPI_COMM_WORLD"),
        ("persistent", 4, "MPI_Send_init", "rank 1's MPI_Recv_init on MPI_COMM_WORLD"),
        ("sendrecv", 4, "MPI_Sendrecv", "rank 1's MPI_Sendrecv on MPI_COMM_WORLD"),
        ("matched", 4, "MPI_Send", "MPI_Mrecv"),
    ] {
        let bytes = 4 * count;
        let message = format!(
            "rank 1: type signatures mismatch: rank 0 sends {count} MPI_INT ({bytes} bytes) by {send} \
             with tag 7, but {receive} takes that for {count} MPI_FLOAT ({bytes} bytes)"
        );
        assert_error(2, &format!("types {variant}"), &message);
    }
    assert_error(2, "types struct", "mismatch: rank 0 sends 16 bytes of mixed types");
}

#[test]
fn a_send_buffer_that_changes() {
    let message = "from rank 0 to rank 1 with tag 7";
    for (variant, call, about, ender) in [
        ("short", "MPI_Isend", message, "MPI_Wait"),
        ("long", "MPI_Isend", message, "MPI_Testall"),
        ("persistent", "MPI_Send_init", message, "MPI_Wait"),
        ("collective", "MPI_Iallreduce", "of rank 0", "MPI_Wait"),
    ] {
        let message = format!(
            "send buffer changed in flight: the buffer of {call} {about} on MPI_COMM_WORLD \
             was modified before {ender} found the request complete"
        );
        assert_error(2, &format!("changed {variant}"), &message);
    }
}

#[test]
fn an_overlap_that_no_busy_mark_shows() {
    for (case, stream) in [("overlap", "stream 1"), ("overlap default", "the default stream")] {
        run(Job::new(1), case).assert_ok();
        let message = format!("rank 0: MPI_Iprobe overlaps MPIX_Stream_progress on {stream}");
        run(Job::new(1).arg("--check"), case).assert_failure(&[&message]);
    }
}

#[test]
fn reliance_on_buffering() {
    let send = |from, to, call, tag| {
        format!("rank {from} waits for rank {to} to receive its {call} with tag {tag}")
    };
    let ring =
        |ranks| Vec::from_iter((0..ranks).map(|it| send(it, (it + 1) % ranks, "MPI_Send", 7)));
    let receive = "rank 1 waits for a message from rank 0 with tag 2".to_owned();
    let barrier = "rank 0 waits for rank 1 in a collective".to_owned();
    for (ranks, variant, waits) in [
        (1, "ring", ring(1)),
        (3, "ring", ring(3)),
        (2, "any", ring(2)),
        (2, "order", vec![send(0, 1, "MPI_Send", 1), receive]),
        (2, "barrier", vec![send(1, 0, "MPI_Isend", 7), barrier]),
    ] {
        let message = format!(
            "the program relies on buffering, and can hang with longer messages or another MPI. \
             If no send is buffered, then in MPI_COMM_WORLD {}",
            waits.join("; ")
        );
        assert_warning(ranks, &format!("buffering {variant}"), 0, &message);
    }
}

#[test]
fn unreceived_messages() {
    let message = "MPI_Finalize: unreceived message: rank 0 sent 4 MPI_INT (16 bytes) by MPI_Send \
                   with tag 7 on MPI_COMM_WORLD, and 2 more with that tag";
    assert_warning(2, "unreceived", 1, message);
}

#[test]
fn leaked_handles() {
    let message = "MPI_Finalize: leaked handles, never freed or completed: 1 communicator (\"halo\"), \
                   2 datatypes, 1 group, 1 stream, 1 request of MPI_Irecv";
    assert_warning(1, "leaks", 0, message);
}

#[test]
fn a_deadlock_is_still_explained() {
    let words = ["deadlock", "to rank 1, tag 7, on MPI_COMM_WORLD", "check on MPI_COMM_WORLD"];
    run(Job::new(2).arg("--check"), "deadlock").assert_failure(&words);
}

#[test]
fn a_correct_program_draws_no_word() {
    let outcome = run(Job::new(3).arg("--check"), "correct");
    outcome.assert_ok();
    assert_eq!(outcome.stderr, "");
}

#[test]
fn the_variable_does_as_the_option_does() {
    run(Job::new(2).env("RUNNEL_CHECK", "1"), "types").assert_failure(&["signatures mismatch"]);
    run(Job::new(2).env("RUNNEL_CHECK", "0"), "types").assert_ok();
}
