//! The C suite under Hydra, with its ranks divided between two hosts.

use std::time::Duration;

use runnel_tests::Host::{self, Alpha, Beta};
use runnel_tests::skipped_on_a_network;
use runnel_tests::suite::{self, Declaration};

use crate::two_hosts::CLUSTER;

/// The files whose tests also run in round-robin, which takes collectives down other paths.
const COLLECTIVE: [&str; 6] = [
    "collective_forms",
    "collectives",
    "intercommunicators",
    "meetings",
    "reductions",
    "user_operations",
];

/// Some tests make a hundred thousand round trips, which is slow over TCP on a busy machine.
const LIMIT: Duration = Duration::from_secs(240);

/// One rank on each host if the test allows it, since many use only ranks 0 and 1. Then two on
/// each, or else the fewest that need both transports. A lone rank runs away from the launcher.
fn placements(test: &Declaration) -> Vec<Vec<Host>> {
    let allowed = |wanted: fn(usize) -> bool| test.ranks.iter().copied().find(|&n| wanted(n));
    let several = allowed(|n| n == 4).or(allowed(|n| n > 2));
    let halves = |n: usize| [vec![Alpha; n / 2], vec![Beta; n.div_ceil(2)]].concat();
    let round_robin = |n| [Alpha, Beta].into_iter().cycle().take(n).collect();

    let mut all = Vec::from_iter(allowed(|n| n == 2).into_iter().chain(several).map(halves));
    if COLLECTIVE.contains(&test.file) {
        all.extend(allowed(|n| n > 4).or(several).map(round_robin));
    }
    if all.is_empty() { vec![vec![Beta]] } else { all }
}

/// The thread levels take turns, from one job to the next and from test to test.
fn run(name: &str) {
    if name == "splitting_by_type" {
        return println!("skipped: {name} expects one host; two_hosts.c has its counterpart");
    }
    if skipped_on_a_network(name) {
        return;
    }
    let test = Declaration::named(name);
    let levels = test.levels().iter().cycle().skip(name.len());
    for (placement, level) in placements(test).iter().zip(levels) {
        let job = CLUSTER.job(placement).arg(suite::program()).args([name, level]);
        test.judge(&job.limit(LIMIT).run());
    }
}

runnel_tests::suite_tests!("suite", run, #[ignore = "needs root, Hydra and UCX"]);
