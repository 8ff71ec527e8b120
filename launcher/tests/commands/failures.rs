//! A failed rank ends its job, is named, and decides the status.

use crate::support::{Site, is_gone, pids};

/// Runs `failing` as rank 1, beside a rank that would outlast the test.
#[track_caller]
fn check(failing: &str, status: i32, cause: &str) {
    let outcome = Site::new().run(&format!("mpiexec fake-rank hang : {failing}"));
    outcome.assert_ends(status, &format!("mpiexec: rank 1 {cause}\n"));
    assert_eq!(outcome.stderr.matches("mpiexec:").count(), 1, "{outcome:?}");
}

#[test]
fn a_bad_exit() {
    check("sh -c 'exit 3'", 3, "exited with status 3");
    check("fake-rank exit=4", 4, "exited with status 4 without calling MPI_Finalize");
    check("fake-rank finalize exit=5", 5, "exited with status 5 after MPI_Finalize");
}

#[test]
fn a_signal() {
    check("fake-rank 'shell=kill -9 $PPID' hang", 137, "was killed by signal 9 (SIGKILL)");
}

#[test]
fn an_abort() {
    for (code, status) in [(7, 7), (0, 0), (256, 1), (-1, 255)] {
        check(
            &format!("fake-rank abort={code}"),
            status,
            &format!("called MPI_Abort with code {code}"),
        );
    }
}

#[test]
fn a_quiet_exit_that_would_leave_others_waiting() {
    check("fake-rank", 1, "exited with status 0 without calling MPI_Finalize");
    check("true", 1, "exited without calling MPI_Init, which other ranks have called");
}

#[test]
fn a_wrapper_cannot_hide_a_failure() {
    check("sh -c 'fake-rank abort=7; sleep 100'", 7, "called MPI_Abort with code 7");
    check("sh -c 'fake-rank; true'", 1, "exited with status 0 without calling MPI_Finalize");
    check("sh -c 'fake-rank; fake-rank finalize'", 1, "left the job without calling MPI_Finalize");
    check("sh -c 'fake-rank; sleep 100'", 1, "left the job without calling MPI_Finalize");
}

#[test]
fn a_rank_that_skips_the_second_program_fails() {
    let line = "mpiexec sh -c 'fake-rank finalize; fake-rank hang' : fake-rank finalize";
    Site::new().run(line).assert_ends(1, "rank 1 exited without calling MPI_Init");
}

#[test]
fn when_all_fail_at_once_the_status_is_still_theirs() {
    let site = Site::new();
    for _ in 0..20 {
        site.run("mpiexec -n 8 fake-rank exit=9").assert_ends(9, "exited with status 9");
    }
}

#[test]
fn the_verdict_follows_the_last_output() {
    let outcome = Site::new().run("mpiexec sh -c 'printf dying >&2; exit 1'");
    assert_eq!(outcome.stderr, "dying\nmpiexec: rank 0 exited with status 1\n");
}

#[test]
fn no_process_outlives_a_failed_job() {
    let site = Site::new();
    // An orphan in a session of its own, a child, and the rank itself, all deaf to SIGTERM.
    site.script(
        "stubborn",
        "trap '' TERM; (setsid sleep 100 & echo $!); sleep 100 & echo $!; echo $$; echo > ready; wait",
    );
    let outcome = site.run("mkfifo ready; mpiexec ./stubborn : sh -c 'read line < ready; exit 3'");
    outcome.assert_ends(3, "rank 1 exited with status 3");
    assert_eq!(pids(&outcome.stdout).into_iter().map(is_gone).collect::<Vec<_>>(), [true; 3]);
}

#[test]
fn a_rank_that_handles_sigterm_may_but_cannot_stay() {
    let site = Site::new();
    site.script("handler", "trap 'echo saved' TERM; echo $$; echo > ready; while :; do :; done");
    let outcome = site.run("mkfifo ready; mpiexec ./handler : sh -c 'read line < ready; exit 3'");
    outcome.assert_ends(3, "rank 1 exited with status 3");
    assert!(is_gone(pids(outcome.stdout.strip_suffix("saved\n").expect("the handler's line"))[0]));
}

/// Were both killed at the end of the grace, the handler would never see the other go.
#[test]
fn a_rank_that_ignores_sigterm_gets_no_grace() {
    let site = Site::new();
    site.script("deaf", "trap '' TERM; echo $$ > pid; exec sleep 100");
    site.script(
        "handler",
        "read deaf < pid; trap 'while kill -0 $deaf 2>&-; do :; done; echo gone; exit' TERM
        echo > ready; while :; do :; done",
    );
    let line = "mkfifo pid ready; mpiexec ./deaf : ./handler : sh -c 'read line < ready; exit 3'";
    let outcome = site.run(line);
    outcome.assert_ends(3, "rank 2 exited with status 3");
    assert_eq!(outcome.stdout, "gone\n");
}

#[test]
fn after_success_stragglers_may_finish_but_not_stay() {
    let site = Site::new();
    let line = "mpiexec sh -c '(while kill -0 $$ 2>&-; do :; done; echo late) &'";
    assert_eq!(site.run(line).output(), "late\n");
    let outcome = site.run("mpiexec sh -c 'sleep 100 & echo $!'");
    outcome.assert_ends(0, "left running");
    assert!(is_gone(pids(&outcome.stdout)[0]));
}

#[test]
fn a_child_that_mpiexec_inherited_is_not_part_of_the_job() {
    let outcome = Site::new().run("sleep 100 & echo $!; exec mpiexec false");
    outcome.assert_ends(1, "rank 0");
    let bystander = pids(&outcome.stdout)[0];
    assert!(!is_gone(bystander));
    rustix::process::kill_process(bystander, rustix::process::Signal::KILL).unwrap();
}

#[test]
fn a_timeout() {
    let site = Site::new();
    site.run("mpiexec --timeout=0.1 -n 2 fake-rank hang").assert_ends(124, "timed out after 0.1 s");
    site.run("MPIEXEC_TIMEOUT=0.1 mpiexec sleep 100").assert_ends(124, "timed out after 0.1 s");
    site.run("MPIEXEC_TIMEOUT=0.001 mpiexec --timeout 0 sleep 0.1").output();
}
