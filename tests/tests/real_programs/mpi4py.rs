//! The test suite of mpi4py, on its wheel from PyPI.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use runnel_tests::{Job, Outcome, Ucx, peer};

/// How many tests MPICH 5 finds in the whole suite.
const TESTS: usize = 2127;

/// The one test that cannot pass. The wheel was compiled with some optional Fortran types as
/// `MPI_DATATYPE_NULL`, and expects `MPI_Abi_get_fortran_info` to deny them. But that call reports
/// what the library supports (MPI 5.0, "Fortran Type Registration").
const EXCEPTION: &str = "test_mpiabi.TestMPIABI.testGetFortranInfo";

/// The modules whose results depend most on the number of ranks, and how many tests they have.
const COMMUNICATING: (&str, usize) = (
    "p2p_buf p2p_buf_matched p2p_obj p2p_obj_matched request grequest status \
     datatype pack address msgspec msgzero group comm comm_inter comm_topo \
     attributes info errhandler errorcode op cco_buf cco_vec cco_obj cco_nb_buf cco_nb_vec \
     cco_pr_buf cco_pr_vec cco_buf_inter cco_vec_inter cco_obj_inter \
     cco_ngh_buf cco_ngh_obj cco_pr_ngh_buf",
    1303,
);

/// Has `launcher` run the named tests, or all of them.
fn suite(launcher: Job, names: impl IntoIterator<Item: AsRef<str>>) -> Job {
    let mpi4py = peer("mpi4py");
    (launcher.arg(mpi4py.join("bin/python")).arg("-B"))
        .arg(mpi4py.join("sources/test/main.py"))
        .args(["--no-builddir", "--verbose"])
        .args(names.into_iter().map(|name| name.as_ref().to_owned()))
        .env("OMP_NUM_THREADS", "1")
        .limit(Duration::from_secs(600))
}

/// Runs the named tests on MPICH 5.
fn on_mpich(ranks: usize, names: impl IntoIterator<Item: AsRef<str>>) -> Outcome {
    // Hydra would mix the ranks' lines.
    let (mpich, logs) = (peer("mpich5"), tempfile::tempdir().expect("a directory for logs"));
    let launcher = (Job::command(mpich.join("bin/mpiexec")).args(["-n", &ranks.to_string()]))
        .arg("-errfile-pattern")
        .arg(logs.path().join("%r"))
        .env("LD_LIBRARY_PATH", mpich.join("lib"))
        .env("UCX_TLS", "sm,self");
    let (mut outcome, loaded) = suite(launcher, names).run_noting_libraries();
    let log = |rank: usize| fs::read_to_string(logs.path().join(rank.to_string()));
    outcome.stderr.extend((0..ranks).map(|rank| log(rank).expect("reading a rank's log")));
    let wanted = mpich.join("lib/libmpi.so.12").canonicalize().expect("MPICH's library");
    let copies =
        loaded.iter().filter(|library| library.canonicalize().is_ok_and(|it| it == wanted));
    assert_eq!(copies.count(), ranks, "not on MPICH: {outcome}");
    outcome
}

/// The full names of the tests that any rank skipped.
fn skipped(outcome: &Outcome) -> BTreeSet<&str> {
    (outcome.stderr.lines().filter_map(|line| line.split_once(" skipped ")))
        .map(|(test, _)| {
            let name = test.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
            name.unwrap_or_else(|| panic!("a skip without a name: {test}")).0
        })
        .collect()
}

/// mpi4py also skips a test when a call fails, so MPICH must skip each that Runnel did.
fn judge(outcome: &Outcome, ranks: usize, tests: usize) {
    let totals = outcome.stderr.matches(&format!("] Ran {tests} tests in ")).count();
    assert_eq!(totals, ranks, "expected {tests} tests on each rank: {outcome}");

    let on_runnel = skipped(outcome);
    assert!(!on_runnel.is_empty(), "the GPU tests, at least, are skipped: {outcome}");
    let reference = on_mpich(ranks, &on_runnel);
    reference.assert_success();
    let on_mpich = skipped(&reference);
    let unexcused: Vec<_> = on_runnel.difference(&on_mpich).collect();
    assert!(unexcused.is_empty(), "on {ranks} ranks, only Runnel skips {unexcused:#?}");
}

fn whole_suite_passes(launcher: Job, ranks: usize) {
    let job = suite(launcher.arg("-prepend-rank"), [""; 0]).args(["--failfast", "-x", EXCEPTION]);
    judge(&job.succeed_on_runnel_with_children(ranks), ranks, TESTS - 1);
}

#[test]
#[ignore = "needs mpi4py and its sources"]
fn the_exception_fails_just_as_on_mpich() {
    let failures = |outcome: Outcome| -> Vec<_> {
        outcome.assert_failure(&["FAILED (failures="]);
        outcome.stderr.lines().filter(|line| line.contains("FAIL: ")).map(String::from).collect()
    };
    let on_runnel = suite(Job::new(1), [EXCEPTION]).run();
    assert_eq!(failures(on_runnel), failures(on_mpich(1, [EXCEPTION])));
}

#[test]
#[ignore = "needs mpi4py and its sources"]
fn the_whole_suite_passes_on_one_rank() {
    whole_suite_passes(Job::new(1), 1);
}

#[test]
#[ignore = "needs mpi4py and its sources"]
fn the_whole_suite_passes_on_two_ranks() {
    whole_suite_passes(Job::new(2), 2);
}

#[test]
#[ignore = "needs mpi4py and its sources"]
fn the_whole_suite_passes_on_three_ranks() {
    whole_suite_passes(Job::new(3), 3);
}

#[test]
#[ignore = "needs mpi4py and its sources"]
fn under_the_check_the_whole_suite_passes_on_two_ranks() {
    whole_suite_passes(Job::new(2).env("RUNNEL_CHECK", "1"), 2);
}

#[test]
#[ignore = "needs mpi4py, its sources and UCX"]
fn the_whole_suite_passes_over_ucx() {
    whole_suite_passes(Ucx::Debian.job(2), 2);
}

#[test]
#[ignore = "needs mpi4py and its sources"]
fn communication_passes_on_five_ranks() {
    let (modules, tests) = COMMUNICATING;
    let modules = modules.split(' ').map(|module| format!("test_{module}"));
    judge(
        &suite(Job::new(5).arg("-prepend-rank"), modules).arg("--failfast").succeed_on_runnel(5),
        5,
        tests,
    );
}
