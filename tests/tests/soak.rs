//! `tests/soak` on every transport. It is short unless `make soak` gives it a length.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, thread};

use runnel_tests::Host::{Alpha, Beta};
use runnel_tests::two_jobs::{client, serve};
use runnel_tests::{Build, Cluster, Guest, Job, Outcome, SingleCopy, Ucx, prefix};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let own = ["audit", "holdings", "lane", "layout", "plan", "receiver", "rounds", "sender"];
    let support = ["checks", "communicators", "driver", "messages", "system", "thread_ranks"];
    (own.map(|name| format!("tests/soak/{name}.c")).into_iter())
        .chain(support.map(|name| format!("tests/suite/support/{name}.c")))
        .fold(Build::new("soak").flag("-D_GNU_SOURCE"), Build::source)
        .compile()
});

/// One test's soak. If the test fails in any way, dropping this says how to repeat it.
struct Soak {
    seed: u64,
    /// Even with none, each kind of round is played twice.
    seconds: u64,
}

impl Soak {
    fn new() -> Self {
        let number = |name, default| match env::var(name) {
            Ok(text) => text.parse().unwrap_or_else(|_| panic!("{name} is {text:?}, not a number")),
            Err(_) => default,
        };
        LazyLock::force(&PROGRAM);
        Self { seed: number("SOAK_SEED", 1), seconds: number("SOAK_SECONDS", 0) }
    }

    /// The second half may take longer than the first. The program notices a hang by itself.
    fn limit(&self) -> Duration {
        Duration::from_secs(300 + 10 * self.seconds)
    }

    fn job(&self, launcher: Job, level: &str) -> Job {
        self.with_program(launcher.arg(&*PROGRAM), level)
    }

    fn with_program(&self, job: Job, level: &str) -> Job {
        (job.args(["soak", level]).limit(self.limit()))
            .env("SOAK_SEED", self.seed.to_string())
            .env("SOAK_SECONDS", self.seconds.to_string())
            .env("SOAK_PERCENT", "100")
    }

    fn on_shared_memory(&self, single_copy: SingleCopy, ranks: usize, level: &str) {
        judge(self.with_program(single_copy.job(ranks, &*PROGRAM), level).run());
    }

    fn between(&self, server: Job, other: Job) {
        let (server, port) = serve(self.job(server, "MULTIPLE"));
        let other = client(self.job(other, "MULTIPLE"), &port).run();
        let server = server.finish();
        assert!(other.status.success(), "{other}\n=== the server\n{server}");
        judge(server);
    }
}

impl Drop for Soak {
    fn drop(&mut self) {
        if thread::panicking() {
            let (Self { seed, seconds }, test) = (self, thread::current());
            let test = test.name().unwrap_or_default();
            eprintln!("To repeat this: make soak SEED={seed} LENGTH={seconds} ONLY={test}");
        }
    }
}

#[track_caller]
fn judge(outcome: Outcome) {
    outcome.assert_ok();
    print!("{}", outcome.stdout);
}

#[test]
fn shared_memory_with_single_copy() {
    let soak = Soak::new();
    soak.on_shared_memory(SingleCopy::Allowed, 2, "PLAIN_INIT");
    soak.on_shared_memory(SingleCopy::Allowed, 3, "MULTIPLE");
}

#[test]
fn shared_memory_without_single_copy() {
    let soak = Soak::new();
    soak.on_shared_memory(SingleCopy::Denied, 3, "PLAIN_INIT");
    soak.on_shared_memory(SingleCopy::Off, 2, "MULTIPLE");
}

#[test]
fn gateway_on_one_host() {
    Soak::new().between(Job::new(1), Job::new(2));
}

#[test]
#[ignore = "needs root"]
fn gateway_between_hosts() {
    let (soak, cluster) = (Soak::new(), Cluster::start());
    let on = |host| cluster.command(host, prefix().join("bin/mpiexec")).args(["-n", "1"]);
    soak.between(on(Alpha).env("RUNNEL_LISTEN", "network"), on(Beta));
}

#[test]
#[ignore = "needs UCX"]
fn ucx_on_loopback() {
    let soak = Soak::new();
    for (ucx, ranks, level) in [(Ucx::Debian, 2, "PLAIN_INIT"), (Ucx::CondaForge, 3, "MULTIPLE")] {
        judge(ucx.run(soak.job(ucx.job(ranks), level), ranks));
    }
}

#[test]
#[ignore = "needs root, Hydra and UCX"]
fn two_hosts() {
    let (soak, cluster) = (Soak::new(), Cluster::start());
    judge(soak.job(cluster.job(&[Alpha, Beta, Alpha, Beta]), "MULTIPLE").run());
}

#[test]
#[ignore = "needs qemu and the plug-in"]
fn verbs_on_soft_roce() {
    let (soak, guest) = (Soak::new(), Guest::boot());
    let launcher = guest.command_within(soak.limit(), prefix().join("bin/mpiexec"));
    let job = soak.job(launcher.args(["-n", "2"]), "MULTIPLE").env("RUNNEL_TRANSPORT", "verbs");
    // Emulation makes a round about a hundred times slower.
    judge(job.env("SOAK_PERCENT", "10").run());
}
