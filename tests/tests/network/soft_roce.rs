//! The suite's stream and point-to-point tests on soft-RoCE, through the ibverbs plug-in and through
//! UCX. Each way has one guest, and the two run side by side.
//!
//! Emulation makes a job about a hundred times slower, so a test runs at one size and one level, and
//! most point-to-point tests are left out. `RUNNEL_TEST_SOFT_ROCE=all` runs them too.

use std::env;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::Instant;

use runnel_tests::suite::{self, DECLARATIONS, Declaration};
use runnel_tests::{Guest, Job, Outcome, Ucx, prefix, skipped_on_a_network, stress};

const STREAM_FILES: &[&str] = &["streams", "stream_communicators", "multiplex"];

const POINT_TO_POINT_FILES: &[&str] = &[
    "abandoning",
    "completion",
    "derived_messages",
    "flow",
    "matching",
    "persistent",
    "probes",
    "progress",
    "random",
    "send_modes",
    "sendrecv",
    "sizes",
    "threads",
    "truncation",
    "waiting",
];

/// One test for each thing that a network does differently.
const SAMPLE: &[&str] = &[
    "point_01_a_stream_moves_between_threads",
    "point_06_a_progress_thread_advances_its_stream_alone",
    "point_11_every_stream_reaches_every_other",
    "point_13_any_index_keeps_each_pairs_order",
    "a_message_wakes_its_receiver",
    "a_probe_finds_the_oldest_match",
    "a_send_is_cancelled_or_delivered",
    "finalize_delivers_freed_sends",
    "short_and_long_messages_in_a_derived_type",
    "small_standard_sends_need_no_receiver",
    "source_and_tag_select",
    "truncation_in_sendrecv",
    "unexpected_standard_sends",
    "unexpected_synchronous_sends",
];

const THROUGH_UCX: &[(&str, &str)] = &[
    ("RUNNEL_TRANSPORT", "ucx"),
    ("UCX_TLS", "rc_verbs,ud_verbs,self"),
    ("UCX_NET_DEVICES", "rxe0:1"),
    ("UCX_IB_GID_INDEX", "0"),
];

/// A flood of small messages, which takes over a minute through UCX in the guest.
const FLOOD: &str = "a_rank_that_only_sends_gets_its_backlog_out";

/// They fail if each of UCX's workers pins as much memory as it would by itself.
const FRUGAL: &[&str] =
    &["a_flood_is_throttled_and_a_later_message_matches", "many_streams_take_turns_to_send_to_one"];

/// Too much for an emulated machine, even when all are asked for.
const TOO_LARGE: &str = "a_scattered_message_over_2_gib_is_never_packed_whole";

#[test]
#[ignore = "needs qemu and the plug-in"]
fn through_the_plug_in() {
    let files = [STREAM_FILES, &["matching", "send_modes"]].concat();
    run(&[("RUNNEL_TRANSPORT", "verbs")], &[SAMPLE, &[FLOOD]].concat(), &files);
}

#[test]
#[ignore = "needs qemu and UCX"]
fn through_ucx() {
    run(THROUGH_UCX, &[SAMPLE, FRUGAL].concat(), &["multiplex"]);
}

#[test]
#[ignore = "needs qemu and UCX"]
fn through_ucx_queues_are_short_unless_the_user_says_otherwise() {
    let (suite, versions) = (suite::program(), Ucx::ALL.map(Ucx::apart));
    let guest = Guest::boot();
    for libraries in versions {
        // The most receive buffers that a worker allocates for its connections in one go.
        let growth = |setting: (&str, &str)| {
            let job = guest.command(prefix().join("bin/mpiexec")).args(["-n", "3"]);
            let job = job.env("LD_LIBRARY_PATH", &libraries).env("UCX_LOG_LEVEL", "debug");
            let settings = THROUGH_UCX.iter().chain([&setting]);
            let job = settings.fold(job, |job, (name, value)| job.env(name, value));
            let outcome = job.arg(suite).args(["source_and_tag_select", "MULTIPLE"]).run();
            outcome.assert_success();
            let chunks = outcome.stdout.lines().filter(|line| line.contains("rc_recv_desc: alloc"));
            let sizes = chunks.filter_map(|line| line.rsplit(' ').nth(1)?.parse::<u32>().ok());
            sizes.max().unwrap_or_else(|| panic!("expected a pool: {outcome}"))
        };
        assert!((64..128).contains(&growth(("UCX_TCP_RX_BUFS_GROW", "4"))));
        assert!(growth(("UCX_IB_RX_BUFS_GROW", "300")) >= 300);
    }
}

fn chosen(names: &[&str], whole_files: &[&str]) -> Vec<&'static Declaration> {
    let all = env::var_os("RUNNEL_TEST_SOFT_ROCE").is_some_and(|value| value == "all");
    let files = if all { &[STREAM_FILES, POINT_TO_POINT_FILES].concat() } else { whole_files };
    let more = DECLARATIONS.iter().filter(|test| files.contains(&test.file));
    let more = more.filter(|test| !names.contains(&test.name) && test.name != TOO_LARGE);
    let tests = names.iter().map(|name| Declaration::named(name)).chain(more);
    tests.filter(|test| !skipped_on_a_network(test.name)).collect()
}

fn run(settings: &[(&str, &str)], names: &[&str], whole_files: &[&str]) {
    let (suite, stress) = (suite::program(), stress());
    let guest = Guest::boot();
    let on_roce = |ranks: usize, program: &Path, arguments: &[&str]| {
        let job = guest.command(prefix().join("bin/mpiexec")).args(["-n", &ranks.to_string()]);
        let job = settings.iter().fold(job, |job, (name, value)| job.env(name, value));
        job.arg(program).args(arguments).start().finish()
    };

    let expected = digests(Job::new(3).arg(stress).arg("reproducible").run());
    assert_eq!(digests(on_roce(3, stress, &["reproducible"])), expected);
    // Each rank's vector of 800,000 bytes must have crossed the device, in packets of 1,024.
    assert!(packets_sent(&guest) > 3 * 800_000 / 1024);

    let mut failed = Vec::new();
    for (index, test) in chosen(names, whole_files).into_iter().enumerate() {
        // A lone rank has no use for a network.
        let Some(&ranks) = test.ranks.iter().find(|&&ranks| ranks > 1) else { continue };
        let (level, start) = (test.levels()[index % test.levels().len()], Instant::now());
        let outcome = on_roce(ranks, suite, &[test.name, level]);
        println!("{} took {:.1?}", test.name, start.elapsed());
        if panic::catch_unwind(AssertUnwindSafe(|| test.judge(&outcome))).is_err() {
            failed.push(test.name);
        }
    }
    assert!(failed.is_empty(), "these failed: {failed:?}");
}

fn digests(outcome: Outcome) -> String {
    outcome.assert_ok();
    let line = outcome.stdout.lines().find(|line| line.contains("digests"));
    line.unwrap_or_else(|| panic!("expected digests: {outcome}")).into()
}

fn packets_sent(guest: &Guest) -> u64 {
    let counter = "/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts";
    let outcome = guest.command("cat").arg(counter).run();
    outcome.stdout.trim().parse().unwrap_or_else(|_| panic!("expected a count: {outcome}"))
}
