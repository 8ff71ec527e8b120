//! The C suite under valgrind's memcheck, which must find no bad access, no use of an undefined
//! value and no lost block. Nothing is suppressed.
//!
//! Each test runs once. With `BRIEF=yes` only a sample does.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use runnel_tests::suite::{self, Declaration};
use runnel_tests::{Build, SingleCopy, is_brief};

/// Messages, datatypes, collectives, windows and the gateway.
const SAMPLE: &[&str] = &[
    "a_cancelled_receive_takes_no_message",
    "every_predefined_type_travels",
    "padding_does_not_taint_a_reply",
    "every_collective_in_every_form",
    "a_put_fills_memory_that_its_owner_never_wrote",
    "a_bad_port_fails_the_whole_group",
];

/// The tests that cannot run under valgrind, each with the reason.
const IMPOSSIBLE: &[(&str, &str)] = &[
    ("point_01_small_messages_need_no_atomic_operation", STEPPING),
    ("point_01_small_messages_keep_to_a_budget_of_instructions", STEPPING),
    ("small_blocking_collectives_need_no_allocation", STEPPING),
];
const STEPPING: &str = "it steps through real instructions";

/// Starts each of memcheck's reports, also in a rank that is then killed.
const MARK: &str = "memcheck-finding";

/// Valgrind keeps 12 descriptors, and lets no program change the limit from what is left.
const DESCRIPTORS: &str = "--nofile=1036";

const LIMIT: Duration = Duration::from_secs(900);

/// For the sample, only its own files and those with no tests are compiled.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    suite::compile(Build::new("suite_for_valgrind"), |text| {
        !is_brief() || !text.contains("RANKS(") || SAMPLE.iter().any(|name| text.contains(name))
    })
});

fn run(name: &str) {
    if let Some((_, reason)) = IMPOSSIBLE.iter().find(|(test, _)| *test == name) {
        return println!("skipped under valgrind: {name}: {reason}");
    }
    if is_brief() && !SAMPLE.iter().any(|sample| Declaration::named(sample).name == name) {
        return println!("skipped: {name} is not in the sample for BRIEF=yes");
    }
    let test = Declaration::named(name);
    let ranks = test.ranks.iter().copied().find(|&ranks| ranks > 1).unwrap_or(1);
    // The name decides, so that all four pairs are tried.
    let level = test.levels()[name.len() % test.levels().len()];
    let single_copy = [SingleCopy::Allowed, SingleCopy::Off][name.len() / 2 % 2];
    let outcome = (single_copy.job(ranks, "prlimit").args([DESCRIPTORS, "valgrind", "--quiet"]))
        .args(["--leak-check=full", "--show-leak-kinds=definite", "--read-inline-info=no"])
        // Its threads take turns, and by default one that polls can keep the turn for ever.
        .args(["--fair-sched=yes", "--vgdb=no", &format!("--error-markers={MARK}")])
        .arg(&*PROGRAM)
        .args([name, level])
        .env("SUITE_UNDER_VALGRIND", "yes")
        .limit(LIMIT)
        .run();
    assert!(!outcome.stderr.contains(MARK), "{outcome}");
    test.judge(&outcome);
}

runnel_tests::suite_tests!("suite", run, #[ignore = "needs valgrind"]);
