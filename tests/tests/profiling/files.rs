//! Where a trace goes, and what becomes of a file that is there.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;

use runnel_tests::{Job, prefix};
use tempfile::tempdir;

use crate::PROGRAM;
use crate::trace::Trace;

fn names_in(directory: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names: Vec<_> = fs::read_dir(directory).unwrap().flat_map(name).collect();
    names.sort();
    names
}

fn started_in(directory: &Path, program: impl AsRef<OsStr>) -> Job {
    Job::command("env").arg("-C").arg(directory).arg(program)
}

#[test]
fn a_file_outlives_a_job_that_fails_and_a_link_outlives_one_that_succeeds() {
    let directory = tempdir().unwrap();
    let (file, link) = (directory.path().join("file"), directory.path().join("link"));
    fs::write(&file, "earlier").unwrap();
    symlink("file", &link).unwrap();
    let job = || Job::new(2).arg("--trace").arg(&link);
    job().arg("no-such-program").run().assert_failure(&["no-such-program"]);
    job().arg(&*PROGRAM).arg("aborting").run().assert_failure(&[]);
    let refused = job().env("RUNNEL_TRACE_LIMIT", "lots").arg(&*PROGRAM).arg("names").run();
    refused.assert_failure(&["RUNNEL_TRACE_LIMIT", "200M"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "earlier");

    job().arg(&*PROGRAM).arg("names").run().assert_ok();
    assert_eq!(Trace::read(&file).slices("MPI_Barrier").len(), 2);
    assert!(link.is_symlink());
    assert_eq!(names_in(directory.path()), ["file", "link"]);
}

#[test]
fn a_place_that_cannot_take_the_trace_is_refused_at_the_start() {
    let directory = tempdir().unwrap();
    let [missing, script] = ["missing/trace.json", "wrapper"].map(|it| directory.path().join(it));
    fs::write(&script, "#!/bin/sh\n").unwrap();
    for path in [directory.path().into(), missing, script] {
        let outcome = Job::new(2).arg("--trace").arg(&path).arg(&*PROGRAM).arg("names").run();
        outcome.assert_failure(&["MPI_Init", "cannot write the trace", path.to_str().unwrap()]);
    }
    for name in ["", "-n"].map(OsStr::new).into_iter().chain([OsStr::from_bytes(b"\xff")]) {
        let outcome = Job::new(1).arg("--trace").arg(name).arg(&*PROGRAM).run();
        outcome.assert_failure(&["--trace", "must be a file's name"]);
    }
}

#[test]
fn a_trace_that_does_not_fit_is_reported_and_fails_no_job() {
    let outcome = Job::new(1).args(["--trace", "/dev/full"]).arg(&*PROGRAM).arg("names").run();
    outcome.assert_ok();
    assert!(outcome.stderr.contains("cannot write the trace to \"/dev/full\""), "{outcome}");
}

#[test]
fn a_relative_name_starts_where_the_user_did() {
    let directory = tempdir().unwrap();
    let launched = started_in(directory.path(), prefix().join("bin/mpiexec"));
    launched.args(["-wdir", "/", "--trace=1"]).arg(&*PROGRAM).arg("wandering").run().assert_ok();
    let alone = started_in(directory.path(), &*PROGRAM);
    alone.env("RUNNEL_TRACE", "1").arg("wandering").run().assert_ok();
    assert_eq!(names_in(directory.path()), ["1", "runnel-trace.json"]);
}

#[test]
fn with_only_sessions_each_rank_reports_for_itself() {
    let directory = tempdir().unwrap();
    let job = Job::new(2).args(["--profile", "--trace"]).arg(directory.path().join("t.json"));
    let outcome = job.arg(&*PROGRAM).arg("session").run();
    outcome.assert_ok();
    assert_eq!(names_in(directory.path()), ["t.rank-0.json", "t.rank-1.json"]);
    for rank in 0..2 {
        assert!(outcome.stderr.contains(&format!("profile of rank {rank},")), "{outcome}");
        let trace = Trace::read(&directory.path().join(format!("t.rank-{rank}.json")));
        assert_eq!(trace.slices("MPI_Barrier").len(), 1);
    }
}

#[test]
fn a_spawned_job_has_a_file_of_its_own() {
    let directory = tempdir().unwrap();
    let job = Job::new(1).arg("--trace").arg(directory.path().join("t.json"));
    job.arg(&*PROGRAM).arg("spawning").run().assert_ok();
    let names = names_in(directory.path());
    assert!(names.len() == 2 && names[1].starts_with("t.spawned-"), "{names:?}");
    for (name, call) in names.iter().zip(["MPI_Send", "MPI_Recv"]) {
        assert_eq!(Trace::read(&directory.path().join(name)).slices(call).len(), 1);
    }
}
