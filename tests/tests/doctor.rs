//! `runnel doctor` on a real installation, and what a running job says of a mistake in its settings.
//! The launcher's own tests cover the rest of the report, with stand-ins.

use std::path::PathBuf;
use std::sync::LazyLock;

use runnel_tests::{Build, Job, Outcome, SingleCopy, gpu, peer, prefix};

static JOB: LazyLock<PathBuf> =
    LazyLock::new(|| Build::new("doctor-job").source("tests/launcher/job.c").compile());

fn runnel() -> PathBuf {
    prefix().join("bin/runnel")
}

fn doctor() -> Job {
    Job::command(runnel()).arg("doctor").env("UCX_NET_DEVICES", "lo")
}

#[track_caller]
fn row<'a>(outcome: &'a Outcome, label: &str) -> &'a str {
    outcome.assert_success();
    let found = outcome.stdout.lines().find_map(|line| line.strip_prefix(&format!("  {label}  ")));
    found.unwrap_or_else(|| panic!("no row {label:?}: {outcome}")).trim_start()
}

#[test]
fn a_program_from_mpicc_needs_nothing() {
    let outcome = doctor().arg(&*JOB).run();
    let library = prefix().canonicalize().unwrap().join("lib/libmpi.so.12");
    let expected = format!("loads Runnel: {}, from a RUNPATH", library.display());
    assert_eq!(row(&outcome, "by itself"), expected);
    assert_eq!(row(&outcome, "otherwise"), "needs nothing more");
    assert!(outcome.stdout.ends_with("\nNo problem found\n"), "{outcome}");
}

#[test]
fn the_gpus_are_listed() {
    let doctor = || doctor().env("LD_LIBRARY_PATH", gpu::simulator());
    let expected = "usable: CUDA 12.0; device 0 is Simulated GPU; device 1 is Simulated GPU";
    assert_eq!(row(&doctor().env("CUDA_VISIBLE_DEVICES", "0,1").run(), "CUDA"), expected);
    let expected = "not usable: CUDA's cuInit failed with CUDA_ERROR_NO_DEVICE (100)";
    assert_eq!(row(&doctor().env("CUDA_VISIBLE_DEVICES", "").run(), "CUDA"), expected);
}

#[test]
fn a_kernel_that_refuses_single_copy_is_noticed() {
    let job = SingleCopy::Denied.job(1, runnel()).arg("doctor").env("UCX_NET_DEVICES", "lo");
    let expected = "not usable: process_vm_readv fails: Operation not permitted";
    let outcome = job.run();
    assert!(row(&outcome, "single copy").starts_with(expected), "{outcome}");
}

#[test]
#[ignore = "needs UCX, MPICH, and a kernel that allows single copy"]
fn the_advice_for_a_program_built_for_mpich_works() {
    let build = Build::new("doctor-mpich").against(&peer("mpich5"));
    let outcome = doctor().arg(build.source("tests/launcher/job.c").compile()).run();
    assert!(row(&outcome, "by itself").starts_with("loads another MPI: "), "{outcome}");
    let advised = Job::command("sh").args(["-c", row(&outcome, "otherwise")]).succeed_on_runnel(1);
    assert_eq!(advised.stdout, "size 1, sum 0, on Runnel\n");
    let found = ["single copy", "ucx", "between hosts"].map(|label| row(&outcome, label));
    assert_eq!(found, ["usable", "usable", "ucx"]);
}

#[test]
fn a_job_warns_once_of_a_misspelt_name_and_runs() {
    let warning =
        "runnel: RUNNEL_LIGNER is not a setting, and is ignored; did you mean RUNNEL_LINGER?\n";
    let behind_a_wrapper = Job::new(8).args(["env", "RUNNEL_LIGNER=on"]);
    let in_later_ranks = Job::new(1).arg(&*JOB).args([":", "-n", "7", "-env", "RUNNEL_LIGNER=on"]);
    let alone = Job::command("env").arg("RUNNEL_LIGNER=on");
    for job in [behind_a_wrapper, in_later_ranks, alone] {
        let outcome = job.arg(&*JOB).run();
        outcome.assert_success();
        assert_eq!(outcome.stderr, warning, "{outcome}");
    }
}

#[test]
fn a_job_reports_a_bad_value_once_and_ends() {
    let error = "RUNNEL_TRANSPORT is \"uxc\", but must be auto, ucx or verbs; did you mean ucx?";
    let every_rank = Job::new(16).env("RUNNEL_TRANSPORT", "uxc");
    let later_ranks = Job::new(1).arg(&*JOB).args([":", "-n", "7", "-env", "RUNNEL_TRANSPORT=uxc"]);
    let alone = Job::command("env").arg("RUNNEL_TRANSPORT=uxc");
    for job in [every_rank, later_ranks, alone] {
        let outcome = job.arg(&*JOB).run();
        outcome.assert_failure(&[]);
        assert_eq!(outcome.stderr.matches(error).count(), 1, "{outcome}");
        assert!(outcome.stdout.is_empty() && outcome.stderr.lines().count() <= 2, "{outcome}");
    }
}
