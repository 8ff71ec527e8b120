//! The C suite: a module for each file of `tests/suite`, and a test for each test in it.

use runnel_tests::suite::{self, Declaration};
use runnel_tests::{Job, ThreadRanks, two_jobs};

fn run(name: &str) {
    let test = Declaration::named(name);
    for job in suite::jobs(suite::program(), name, test.ranks, test.level) {
        test.judge(&job.run());
    }
    for threads in ThreadRanks::of(test) {
        test.judge(&threads.launched_by(Job::new(threads.processes())).run());
    }
}

/// A compiler that vectorises a reduction's outer loop uses them, at a third of the speed.
#[test]
#[cfg(target_arch = "x86_64")]
fn no_kernel_gathers_or_scatters() {
    let library = runnel_tests::prefix().join("lib/libmpi.so.12");
    let is_kernel = |name: &&str| name.contains("combine_with_avx");
    let symbols = Job::command("nm").args(["--numeric-sort", "--defined-only"]).arg(&library).run();
    let kernels: Vec<_> = symbols.stdout.lines().filter(is_kernel).collect();
    assert!(kernels.len() > 50, "{symbols}");
    let bound = |name, line: &str| format!("--{name}-address=0x{}", &line[..16]);
    let end = symbols.stdout.lines().skip_while(|line| Some(line) != kernels.last()).nth(1);
    let bounds = [bound("start", kernels[0]), bound("stop", end.expect("more code follows"))];
    let code = Job::command("objdump").arg("--disassemble").args(bounds).arg(library).run();
    assert!(code.stdout.contains("%zmm"), "{}", code.stderr);
    for word in ["vgather", "vpgather", "vscatter", "vpscatter"] {
        assert_eq!(code.stdout.lines().find(|line| line.contains(word)), None);
    }
}

#[test]
fn a_sample_passes_on_two_merged_jobs() {
    let tests = [
        ("a_random_mix", 3),
        ("every_boundary_unexpected", 2),
        ("nothing_overtakes_a_backlog", 2),
        ("a_send_is_cancelled_or_delivered", 2),
        ("short_and_long_messages_in_a_derived_type", 2),
        ("each_side_has_partitions_of_its_own", 2),
        ("many_collectives_in_flight", 3),
        ("creating_from_groups", 5),
        ("parts_of_an_intercommunicator", 7),
        ("disconnecting_delivers_what_was_sent", 3),
        ("every_epoch_moves_data_on_every_flavor", 3),
        ("file_views_match_a_model", 2),
        ("even_ranks_accept_the_odd_ones", 5),
    ];
    for ((name, ranks), turn) in tests.into_iter().zip(0..) {
        let levels = Declaration::named(name).levels();
        let level = levels[turn % levels.len()];
        let job = |ranks| Job::new(ranks).arg(suite::program()).args([name, level]);
        two_jobs::assert_ok(job(ranks / 2), job(ranks - ranks / 2));
    }
}

#[test]
fn a_sample_passes_with_every_possible_loan() {
    let tests = [
        "a_random_mix",
        "every_boundary_unexpected",
        "nothing_overtakes_a_backlog",
        "a_send_is_cancelled_or_delivered",
        "short_and_long_messages_in_a_derived_type",
        "many_collectives_in_flight",
        "many_threads_send_to_one_stream",
        "disconnecting_delivers_what_was_sent",
    ];
    for test in tests.map(Declaration::named) {
        let job = Job::new(*test.ranks.last().expect("a test has a size"));
        let job = job.env("RUNNEL_LENDING", "on").arg(suite::program());
        test.judge(&job.args([test.name, test.levels()[0]]).run());
    }
}

/// Once, at a size with more than a pair of ranks if it has one.
fn passes_under_the_check(test: &Declaration, turn: usize) {
    let level = test.levels()[turn % test.levels().len()];
    let ranks = test.ranks.iter().find(|&&ranks| ranks > 2).or(test.ranks.last());
    let job = Job::new(*ranks.expect("a test has a size")).arg("--check");
    test.judge(&job.arg(suite::program()).args([test.name, level]).run());
}

#[test]
fn a_sample_passes_under_the_check() {
    let tests = [
        "a_random_mix",
        "every_boundary_unexpected",
        "a_send_is_cancelled_or_delivered",
        "short_and_long_messages_in_a_derived_type",
        "many_collectives_in_flight",
        "parts_of_an_intercommunicator",
        "many_threads_send_to_one_stream",
        "a_wait_polls_tasks_and_they_may_communicate",
    ];
    for (turn, name) in tests.into_iter().enumerate() {
        passes_under_the_check(Declaration::named(name), turn);
    }
}

const NOT_UNDER_THE_CHECK: &[&str] = &[
    // The standard forbids what they do, and the check says so.
    "a_collective_reports_a_block_that_is_too_long",
    "a_nonblocking_collective_matches_a_blocking_one",
    "a_tiny_allreduce_reports_an_operand_that_is_too_long",
    // The check takes locks, and makes every message an unexpected one.
    "point_01_small_messages_need_no_atomic_operation",
    "point_01_small_messages_keep_to_a_budget_of_instructions",
    "small_blocking_collectives_need_no_allocation",
    "point_01_a_stopped_thread_holds_up_no_stream",
    "another_thread_watches_a_flood",
];

#[test]
#[ignore = "repeats the suite"]
fn every_test_passes_under_the_check() {
    let tests = suite::DECLARATIONS.iter().filter(|it| !NOT_UNDER_THE_CHECK.contains(&it.name));
    for (turn, test) in tests.enumerate() {
        passes_under_the_check(test, turn);
    }
}

runnel_tests::suite_tests!("suite", run);
