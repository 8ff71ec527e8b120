//! The whole C suite over UCX. A test of any thread level gets one level on each version.
//! With `BRIEF=yes` it runs on only one.

use runnel_tests::suite::{self, Declaration};
use runnel_tests::{Build, ThreadRanks, Ucx, is_brief, skipped_on_a_network};

fn run(name: &str) {
    if skipped_on_a_network(name) {
        return;
    }
    let test = Declaration::named(name);
    // The name decides which version gets which level, so that all four pairs are tried.
    let levels = test.levels().iter().cycle().skip(name.len() % 2);
    let (left_out, versions) = if is_brief() { (name.len() / 2 % 2, 1) } else { (0, 2) };
    for (ucx, level) in Ucx::ALL.into_iter().zip(levels).skip(left_out).take(versions) {
        for &ranks in test.ranks {
            // A lone rank has no use for a network.
            let users = if ranks > 1 { ranks } else { 0 };
            test.judge(&ucx.run(ucx.job(ranks).arg(suite::program()).args([name, level]), users));
        }
    }
    if let Some(threads) = ThreadRanks::of(test).iter().find(|it| it.processes() > 1) {
        let (ucx, processes) = (Ucx::ALL[name.len() % 2], threads.processes());
        test.judge(&ucx.run(threads.launched_by(ucx.job(processes)), processes));
    }
}

#[test]
#[ignore = "needs UCX"]
fn more_streams_than_descriptors_end_the_job_with_advice() {
    for ucx in Ucx::ALL {
        let test = ["point_02_every_stream_has_a_communicator_and_a_message", "PLAIN_INIT"];
        ucx.run(ucx.job(2).arg(suite::program()).args(test), 2).assert_failure(&["ulimit -n"]);
    }
}

/// With seven ranks, the last barrier has some send to a rank whose address they have yet to fetch.
#[test]
#[ignore = "needs UCX"]
fn a_link_may_open_as_the_job_ends() {
    let program = Build::new("empty").source("tests/programs/empty.c").compile();
    for ucx in Ucx::ALL {
        ucx.run(ucx.job(7).arg(&program), 7).assert_success();
    }
}

runnel_tests::suite_tests!("suite", run, #[ignore = "needs UCX"]);
