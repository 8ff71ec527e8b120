//! The same tests with every message between ranks going through UCX.

use runnel_tests::{Ucx, gpu};

use crate::{declaration, on_gpu};

/// The files that are left out, each with the reason.
const SKIPPED: [(&str, &str); 2] = [
    ("device_routes", "it counts the copies of CUDA IPC, which only shared memory uses"),
    ("simulated_rules", "it tests the simulator, and no transport"),
];

fn run(name: &str) {
    let test = declaration(name);
    if let Some((_, reason)) = SKIPPED.iter().find(|(file, _)| *file == test.file) {
        return println!("skipped over UCX: {name}: {reason}");
    }
    for (index, &ranks) in test.ranks.iter().enumerate() {
        for level in test.levels() {
            let job = on_gpu(Ucx::Debian.job(ranks).arg(gpu::program()).args([name, level]), index);
            // A rank that is alone has no reason to load UCX.
            test.judge(&if ranks == 1 { job.run() } else { Ucx::Debian.run(job, ranks) });
        }
    }
}

runnel_tests::suite_tests!("gpu", run, #[ignore = "needs UCX"]);
