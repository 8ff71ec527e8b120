//! Deadlocks end and are explained, and nothing else is taken for one.
//!
//! These jobs mostly sleep, so each test starts all of its own at once.

use std::path::PathBuf;
use std::sync::LazyLock;

use runnel_tests::{Build, Job, Outcome, Running, Ucx, peer, prefix, stress};
use rustix::process::{Pid, Signal, kill_process};

const DEADLOCKED: i32 = 35;
const ON_WORLD: &str = "on MPI_COMM_WORLD, default stream";

static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| Build::new("hangs").source("tests/programs/hangs.c").compile());

fn job(ranks: usize, case: &str) -> Job {
    Job::new(ranks).arg(&*PROGRAM).arg(case)
}

/// `script` ends by running `"$@"`. The job's errors come among its output, where a test can await them.
fn in_shell(script: &str) -> Job {
    Job::command("sh").args(["-c", &format!("{script} 2>&1"), "sh"])
}

/// With `SIGQUIT` as in a terminal, whatever started the tests.
fn watched(ranks: usize, case: &str) -> Job {
    watched_with("--default-signal=QUIT", ranks, case)
}

fn watched_with(disposition: &str, ranks: usize, case: &str) -> Job {
    let shell = in_shell(r#"ulimit -c 0; echo "process $$"; exec env "$@""#).arg(disposition);
    shell
        .arg(prefix().join("bin/mpiexec"))
        .args(["-n", &ranks.to_string()])
        .arg(&*PROGRAM)
        .arg(case)
}

fn send(signal: Signal, job: &mut Running) {
    let launcher = Pid::from_raw(job.await_line("process ").parse().unwrap()).unwrap();
    kill_process(launcher, signal).unwrap();
}

/// It must still be running, since only the signal gives this status.
fn end_by(signal: Signal, mut job: Running) -> Outcome {
    send(signal, &mut job);
    let outcome = job.finish();
    assert_eq!(outcome.status.code(), Some(128 + signal.as_raw()), "{outcome}");
    outcome
}

/// Each job must end with just this picture, in which `@` stands for [`ON_WORLD`].
fn assert_deadlocks<const N: usize>(cases: [(Job, &[&str]); N]) -> [Outcome; N] {
    let outcomes =
        cases.map(|(job, lines)| (job.start(), lines)).map(|(job, it)| (job.finish(), it));
    let mut mistakes = String::new();
    for (outcome, lines) in &outcomes {
        let picture: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        let expected = format!("deadlock: no rank can go on\n{}", picture.replace('@', ON_WORLD));
        let report =
            outcome.stderr.trim_end_matches("mpiexec: ended the job, which was deadlocked\n");
        if (outcome.status.code(), report) != (Some(DEADLOCKED), &expected) {
            mistakes += &format!("{outcome}--- expected\n{expected}\n");
        }
    }
    assert!(mistakes.is_empty(), "{mistakes}");
    outcomes.map(|(outcome, _)| outcome)
}

const MUTUAL: &str = "cycle: rank 0 -> rank 1 -> rank 0";

#[test]
fn the_stress_probes_deadlock_and_mismatch_are_explained() {
    let probe = |arguments: &str| Job::new(2).arg(stress()).args(arguments.split(' '));
    let _ = assert_deadlocks([
        (
            probe("deadlock"),
            &[
                "rank 0: MPI_Recv: receive from rank 1, tag 0, @",
                "rank 1: MPI_Recv: receive from rank 0, tag 0, @",
                MUTUAL,
            ],
        ),
        (
            probe("mismatch 0"),
            &[
                "rank 0: MPI_Barrier: barrier @",
                "rank 1: MPI_Bcast: broadcast @",
                MUTUAL,
                "rank 1: near miss (another collective): a message from rank 0 in its barrier on MPI_COMM_WORLD",
            ],
        ),
        (
            probe("mismatch 1"),
            &[
                "rank 0: MPI_Barrier: barrier @",
                "rank 1: MPI_Allreduce: allreduce @",
                MUTUAL,
                "rank 0: near miss (another collective): a message from rank 1 in its broadcast on MPI_COMM_WORLD",
                "rank 0: near miss (another collective): a message from rank 1 in its allreduce on MPI_COMM_WORLD",
                "rank 1: near miss (another collective): a message from rank 0 in its barrier on MPI_COMM_WORLD",
            ],
        ),
    ]);
}

#[test]
fn every_kind_of_wait_is_named_and_ranks_are_grouped() {
    let [ring, ..] = assert_deadlocks([
        (
            job(5, "ring"),
            &[
                "ranks 0-4: MPI_Recv: receive from rank (own + 1) mod 5, tag 3, @",
                "cycle: rank 0 -> rank 1 -> rank 2 -> rank 3 -> rank 4 -> rank 0",
            ],
        ),
        (
            Job::command(&*PROGRAM).arg("ring"),
            &["rank 0: MPI_Recv: receive from rank 0, tag 3, @", "cycle: rank 0 -> rank 0"],
        ),
        (
            job(6, "straggler"),
            &[
                "ranks 0-1, 3-5: MPI_Barrier: barrier @",
                "rank 2: MPI_Recv: receive from any rank, any tag, @",
            ],
        ),
        (
            job(2, "large_sends"),
            &[
                "rank 0: MPI_Send: send of 1048576 bytes to rank 1, tag 5, @",
                "rank 1: MPI_Send: send of 1048576 bytes to rank 0, tag 5, @",
                MUTUAL,
                "rank 0: unreceived: a message of 1048576 bytes from rank 1, tag 5, @",
                "rank 1: unreceived: a message of 1048576 bytes from rank 0, tag 5, @",
            ],
        ),
        (
            job(2, "early_finalize"),
            &[
                "rank 0: MPI_Probe: probe for a message from rank 1, tag 4, @",
                "rank 1: MPI_Finalize: waits for every rank, default stream",
                MUTUAL,
            ],
        ),
        (
            job(2, "waitany"),
            &[
                "rank 0: MPI_Waitany, pending: receive from rank 1, tag 1, @",
                "rank 0: MPI_Waitany, pending: barrier @",
                "rank 1: MPI_Waitany, pending: receive from rank 0, tag 1, @",
                MUTUAL,
            ],
        ),
        (
            job(2, "peer_exited"),
            &[
                "rank 0: MPI_Recv: receive from rank 1, tag 0, on \"all\", default stream",
                "rank 1: has exited",
            ],
        ),
        (
            job(1, "crowd"),
            &["rank 0: MPI_Recv: receive from rank 0, tag 1, @", "cycle: rank 0 -> rank 0"],
        ),
        (
            job(1, "main_thread_left"),
            &["rank 0: MPI_Recv: receive from rank 0, tag 1, @", "cycle: rank 0 -> rank 0"],
        ),
        (
            job(2, "threads"),
            &[
                "rank 0: MPI_Recv: receive from rank 1, tag 2, @",
                "rank 0: MPI_Recv: receive from rank 1, tag 1, on \"lanes\", stream 1",
                "rank 1: MPI_Recv: receive from rank 0, tag 2, @",
                "rank 1: MPI_Recv: receive from rank 0, tag 1, on \"lanes\", stream 1",
                MUTUAL,
            ],
        ),
        (
            job(2, "idle_servants").env("RUNNEL_SINGLE_COPY", "off"),
            &[
                "rank 0: MPI_Recv: receive from rank 1, tag 1, on \"lanes\", stream 2",
                "rank 1: MPI_Win_lock, default stream",
            ],
        ),
    ]);
    assert_eq!(ring.stdout.matches("unflushed").count(), 5, "{ring}");
}

#[test]
fn near_misses_are_pointed_out() {
    let unattended: &[&str] = &[
        "rank 0: MPI_Recv: receive from rank 1, tag 2, @",
        "rank 1: MPI_Ssend: send of 4 bytes to rank 0, tag 7, on \"lanes\", stream 1",
        MUTUAL,
        "rank 0: near miss (no thread is advancing its stream): a message of 4 bytes from rank 1, tag 7, on \"lanes\", stream 1",
        "rank 0: near miss (no thread is advancing its stream): receive from rank 1, tag 7, on \"lanes\", stream 1",
    ];
    let _ = assert_deadlocks([
        (
            job(2, "wrong_tag"),
            &[
                "rank 0: MPI_Recv: receive from rank 1, tag 7, @",
                "rank 1: MPI_Recv: receive from rank 0, tag 7, @",
                MUTUAL,
                "rank 0: near miss (another tag): a message of 4 bytes from rank 1, tag 8, @",
            ],
        ),
        (
            job(2, "wrong_communicator"),
            &[
                r#"rank 0: MPI_Recv: receive from rank 1 (rank 0 of the communicator), tag 7, on "a \"b\"\ncycle", default stream"#,
                r#"rank 1: MPI_Recv: receive from rank 0 (rank 1 of the communicator), tag 7, on "a \"b\"\ncycle", default stream"#,
                MUTUAL,
                "rank 0: near miss (another communicator): a message of 4 bytes from rank 1, tag 7, @",
            ],
        ),
        (
            job(2, "wrong_index"),
            &[
                "rank 0: MPIX_Stream_recv: receive from rank 1, tag 7, stream index 0 to 0, on \"lanes\", stream 1",
                "rank 1: MPIX_Stream_recv: receive from rank 0, tag 7, stream index 0 to 0, on \"lanes\", stream 1",
                MUTUAL,
                "rank 0: near miss (another stream index): a message of 4 bytes from rank 1, tag 7, stream index 1 to 0, on \"lanes\", stream 1",
            ],
        ),
        (job(2, "unattended_inbox"), unattended),
        (job(2, "unattended_ring"), unattended),
    ]);
}

#[test]
fn slow_but_correct_programs_run_to_their_end() {
    let cases = [
        "sleeps",
        "computes",
        "late_thread",
        "timer_thread",
        "signal_handler",
        "task",
        "progress_thread",
        "slow_operation",
        "stopped",
        "slow_child",
    ];
    let typist = in_shell(r#"(sleep 2; echo x) | "$@""#).arg(prefix().join("bin/mpiexec"));
    let others = [typist.args(["-n", "2"]).arg(&*PROGRAM).arg("reads"), job(3, "slow_token")];
    let jobs =
        Vec::from_iter(cases.map(|case| job(2, case)).into_iter().chain(others).map(Job::start));
    for outcome in jobs.into_iter().map(Running::finish) {
        outcome.assert_ok();
        assert!(!outcome.stderr.contains("deadlock"), "{outcome}");
    }
}

#[test]
fn a_hang_that_is_not_ended_is_shown() {
    let timed = Job::new(3).args(["--timeout", "5"]).arg(&*PROGRAM).arg("one_is_away").start();
    let ignored = Job::new(2).args(["--timeout", "5"]).arg(&*PROGRAM).arg("ring");
    let ignored = ignored.env("RUNNEL_DEADLOCK", "off").start();
    let mut kept = watched(2, "ring").env("RUNNEL_DEADLOCK", "Report").start();
    let mut reporting = watched_with("--ignore-signal=QUIT", 2, "one_is_away")
        .env("RUNNEL_HANG_REPORT", "1")
        .start();
    let mut doubtful = watched(7, "doubts").start();
    let server = Job::new(2).args(["--timeout", "5"]).arg(&*PROGRAM).arg("open_port").start();

    kept.await_line("deadlock: no rank can go on, but RUNNEL_DEADLOCK keeps the job running");
    let picture = format!(
        "mpiexec: the ranks at SIGQUIT\n  rank 0: MPI_Recv: receive from rank 1, tag 3, {ON_WORLD}\n"
    );
    let outcome = end_by(Signal::QUIT, kept);
    assert!(outcome.stdout.contains(&picture), "{outcome}");

    reporting.await_line("runnel: rank 1 has waited for ");
    assert_eq!(reporting.await_line("  rank 1: MPI_Recv: receive from rank 0, tag 6, "), ON_WORLD);
    send(Signal::QUIT, &mut reporting);
    reporting.await_line("  rank 0: is outside MPI");
    drop(end_by(Signal::TERM, reporting));

    let outcome = timed.finish();
    let picture = format!(
        "mpiexec: the ranks at the timeout\n  rank 0: is outside MPI, polls, or has only just begun to wait\n  \
         ranks 1-2: MPI_Recv: receive from rank 0, tag 6, {ON_WORLD}\nmpiexec: the job timed out after 5 s\n"
    );
    assert_eq!((outcome.status.code(), &outcome.stderr), (Some(124), &picture), "{outcome}");
    let outcome = ignored.finish();
    outcome.assert_failure(&["timed out", MUTUAL]);
    assert!(!outcome.stderr.contains("deadlock"), "{outcome}");

    let port = "rank 0: may yet go on: has opened a port or met another job";
    server.finish().assert_failure(&["timed out", "rank 1: MPI_Comm_accept", port]);

    doubtful.await_line("possible hang: ");
    let outcome = end_by(Signal::TERM, doubtful);
    for line in [
        "rank 3: MPI_Wait: a generalized request, default stream",
        "rank 0: may yet go on: 1 thread is not waiting in MPI (\"hangs\")",
        "ranks 1, 5: may yet go on: a timer is set",
        "rank 2: may yet go on: has a handler for SIGUSR1",
        "rank 3: may yet go on: a generalized request is pending",
        "rank 4: may yet go on: an async task or a file access is pending",
        "rank 6: may yet go on: a debugger is attached",
    ] {
        assert!(outcome.stdout.contains(&format!("\n  {line}\n")), "expected {line}: {outcome}");
    }
}

#[test]
#[ignore = "needs Hydra"]
fn under_another_launcher_each_rank_reports_its_own_wait() {
    let hydra = in_shell(r#"exec "$@""#).arg(peer("mpich5").join("bin/mpiexec.hydra"));
    let hydra = hydra.args(["-n", "2"]).arg(&*PROGRAM).arg("wrong_tag");
    let mut job = hydra.env("RUNNEL_HANG_REPORT", "1s").start();
    for line in [
        "  rank 0: MPI_Recv: receive from rank 1, tag 7, ",
        "  rank 1: MPI_Recv: receive from rank 0, tag 7, ",
        "  rank 0: near miss (another tag): a message of 4 bytes from rank 1, tag 8, ",
    ] {
        assert_eq!(job.await_line(line), ON_WORLD);
    }
}

#[test]
#[ignore = "needs UCX"]
fn on_a_network_a_deadlock_is_not_proved() {
    let outcome =
        Ucx::Debian.job(2).args(["--timeout", "5"]).arg(&*PROGRAM).arg("ring").start().finish();
    outcome.assert_failure(&[
        "timed out",
        MUTUAL,
        "ranks 0-1: may yet go on: messages may be on the network",
    ]);
}
