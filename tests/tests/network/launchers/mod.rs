//! Runnel under the launchers that clusters have, and its own `mpiexec` in front of Hydra.

mod site;
mod slurm;
mod spawning;

use std::path::PathBuf;
use std::sync::LazyLock;

use runnel_tests::Host::Alpha;
use runnel_tests::suite::{self, Declaration};
use runnel_tests::{Build, Cluster, Job, Link, peer, prefix, repository};
use site::{HYDRA_4, Launcher, Site, assert_prints, hydra_5};

const SUBSET: [(&str, usize); 4] = [
    ("source_and_tag_select", 3),
    ("every_boundary_in_a_blocking_round_trip", 2),
    ("point_08_each_rank_gives_a_stream_or_none", 3),
    ("allreduce_in_every_form", 2),
];

const ONE_RANK: &str = "size 1, sum 0, on Runnel";
const THREE_RANKS: &str = "size 3, sum 3, on Runnel";
const IN_TURNS: [&str; 4] = [
    "0 of 0 on alpha with 0",
    "1 of 0 on beta with 1",
    "2 of 0 on alpha with 0",
    "3 of 0 on beta with 1",
];

static JOB: LazyLock<PathBuf> =
    LazyLock::new(|| Build::new("launchers-job").source("tests/launcher/job.c").compile());
static PLACE: LazyLock<PathBuf> =
    LazyLock::new(|| Build::new("launchers-place").source("tests/launcher/place.c").compile());
/// Its RPATH leads to MPICH.
static STREAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = Build::new("launchers-streams").against(&peer("mpich5")).compiler("c++");
    build.source("tests/launcher/streams.cpp").compile()
});

/// What every launcher must do.
fn exercise(launcher: Launcher) -> Site {
    let site = Site::start(launcher);
    passes_the_subset(&site);
    one_host_needs_no_network(&site);
    assert_prints(&site.job_on_both_hosts().arg(&*PLACE).run(), &IN_TURNS);
    let nested = site.job(3).arg(&*JOB).arg("nest").run();
    assert_prints(&nested, &[ONE_RANK, THREE_RANKS]);
    spawning::exercise(&site);
    a_failure_ends_the_job(&site);
    a_mistake_is_reported_once(&site);
    a_host_without_a_network_ends_the_job(&site);
    site
}

fn passes_the_subset(site: &Site) {
    for (name, ranks) in SUBSET {
        for (transport, level) in [("", "PLAIN_INIT"), ("ucx", "MULTIPLE")] {
            let job = site.job(ranks).env("RUNNEL_TRANSPORT", transport);
            Declaration::named(name).judge(&job.arg(suite::program()).args([name, level]).run());
        }
    }
}

fn one_host_needs_no_network(site: &Site) {
    for (transport, copies) in [("", 0), ("ucx", 2)] {
        let job = site.job(2).env("RUNNEL_TRANSPORT", transport).arg(&*PLACE);
        let (outcome, loaded) = job.run_noting_libraries();
        assert_prints(&outcome, &["0 of 0 on alpha with 0", "1 of 0 on alpha with 0"]);
        let count = |name| loaded.iter().filter(|library| library.ends_with(name)).count();
        assert_eq!((count("libmpi.so.12"), count("libucp.so.0")), (2, copies), "{outcome}");
    }
}

fn a_failure_ends_the_job(site: &Site) {
    let aborted = site.job(3).arg(&*JOB).arg("abort").run();
    aborted.assert_failure(&["rank 2 aborts the job with code 7"]);
    // Slurm kills the step, and then reports that.
    if !matches!(site.launcher, Launcher::Srun(_)) {
        assert_eq!(aborted.status.code(), Some(7), "{aborted}");
    }
    // Runnel steps in where the launcher would leave the job hanging, or call it a success.
    let (crash, exit): (&[_], &[_]) = match site.launcher {
        Launcher::Srun("pmi2") => (&["left the job without"], &["rank 2 exited without"]),
        Launcher::Hydra4 | Launcher::Hydra5 => (&[], &["rank 2 exited without"]),
        _ => (&[], &[]),
    };
    for (ending, words) in [("crash", crash), ("exit", exit)] {
        let outcome = site.job(3).arg(&*JOB).arg(ending).run();
        outcome.assert_failure(words);
        assert!(outcome.stdout.contains(THREE_RANKS), "{outcome}");
    }
}

fn a_mistake_is_reported_once(site: &Site) {
    let report = |setting: &str, guess: &str| {
        let script = format!(r#"{setting}; exec "$0""#);
        let outcome = site.job_on_both_hosts().args(["sh", "-c", &script]).arg(&*PLACE).run();
        assert_eq!(outcome.stderr.matches(guess).count(), 1, "{outcome}");
        outcome
    };
    assert_prints(&report("export RUNNEL_LIGNER=on", "did you mean RUNNEL_LINGER?"), &IN_TURNS);
    report("export RUNNEL_LINGER=onn", "did you mean on?").assert_failure(&[]);
    // Rank 0 knows nothing of this one.
    let on_beta = r#"[ "$(uname -n)" = alpha ] || export RUNNEL_LINGER=onn"#;
    report(on_beta, "did you mean on?").assert_failure(&[]);
}

fn a_host_without_a_network_ends_the_job(site: &Site) {
    let spoil = r#"[ "$(uname -n)" = alpha ] || export UCX_TLS=absent; exec "$0""#;
    let outcome = site.job_on_both_hosts().args(["sh", "-c", spoil]).arg(&*PLACE).run();
    outcome.assert_failure(&["MPI_Init", "a job on 2 hosts needs UCX or ibverbs"]);
}

fn numbers_the_applications(site: &Site) {
    let outcome = site.job(1).arg(&*PLACE).args([":", "-n", "1"]).arg(&*PLACE).run();
    assert_prints(&outcome, &["0 of 0 on alpha with 0", "1 of 1 on alpha with 0"]);
}

#[test]
#[ignore = "needs root, Debian's Hydra and UCX"]
fn hydra_4_0() {
    numbers_the_applications(&exercise(Launcher::Hydra4));
}

#[test]
#[ignore = "needs root, Hydra and UCX"]
fn hydra_5_0() {
    numbers_the_applications(&exercise(Launcher::Hydra5));
}

#[test]
#[ignore = "needs root and Hydra"]
fn hydra_with_a_port() {
    let cluster = Cluster::start();
    for hydra in [HYDRA_4.into(), hydra_5()] {
        let job = cluster.command(Alpha, hydra).args(["-pmi-port", "-n", "3"]);
        let job = job.args(["-localhost", "127.0.0.1", "-hosts", "127.0.0.1"]);
        assert_prints(&job.arg(&*JOB).arg("nest").run(), &[ONE_RANK, THREE_RANKS]);
    }
}

#[test]
#[ignore = "needs root, Open MPI and UCX"]
fn open_mpi() {
    let site = exercise(Launcher::OpenMpi);
    numbers_the_applications(&site);
    // The second program must not be given the first one's addresses.
    let twice = site.job(3).env("RUNNEL_TRANSPORT", "ucx");
    let twice = twice.arg(repository().join("tests/launcher/wrapper.sh")).arg(&*JOB);
    assert_prints(&twice.run(), &[THREE_RANKS; 2]);
}

#[test]
#[ignore = "needs root, Open MPI and UCX"]
fn a_second_program_starts_though_a_rank_is_slow_to_leave_pmix() {
    let build =
        Build::new("launchers-late-goodbye.so").compiler("cc").flag("-shared").flag("-fPIC");
    let preload = build.source("tests/launcher/late_goodbye.c").compile();
    let site = Site::start(Launcher::OpenMpi);
    let check = |job: Job, late_rank: u32, setting: &str, size| {
        let job = job.args(["env", setting, &format!("LATE_RANK={late_rank}")]);
        let job = job.arg(format!("LD_PRELOAD={}", preload.display()));
        let outcome = job.arg(repository().join("tests/launcher/wrapper.sh")).arg(&*JOB).run();
        assert_prints(&outcome, &["late", "late", size, size]);
    };
    // Any of them may be the one that keeps the host's memory.
    for late_rank in 0..3 {
        check(site.job(3), late_rank, "RUNNEL_LINGER=off", THREE_RANKS);
    }
    // As with sessions, the ranks then leave only as they exit.
    check(site.job(3), 1, "RUNNEL_LINGER=on", THREE_RANKS);
    check(site.job_on_both_hosts(), 3, "RUNNEL_LINGER=off", "size 4, sum 6, on Runnel");
}

#[test]
#[ignore = "needs root and Open MPI"]
fn a_second_program_starts_though_the_pmix_server_miscounts_its_clients() {
    let build = Build::new("launchers-lost-client").compiler("cc");
    let lost_client = build.source("tests/launcher/lost_client.c").flag("-ldl").compile();
    let (site, directory) = (Site::start(Launcher::OpenMpi), tempfile::tempdir().unwrap());
    let job = site.job(3).arg(repository().join("tests/launcher/miscount.sh")).arg(&*JOB);
    let job = job.arg(lost_client).arg(peer("ompi").join("lib/libpmix.so.2"));
    assert_prints(&job.arg(directory.path().join("mark")).run(), &[THREE_RANKS; 2]);
}

#[test]
#[ignore = "needs root, Slurm, PMIx and UCX"]
fn a_second_program_starts_under_slurms_pmix() {
    let site = Site::start(Launcher::Srun("pmix"));
    let job = site.job_on_both_hosts().arg(repository().join("tests/launcher/wrapper.sh"));
    assert_prints(&job.arg(&*JOB).run(), &["size 4, sum 6, on Runnel"; 2]);
}

#[test]
#[ignore = "needs root, Slurm and UCX"]
fn srun_with_pmi2() {
    let site = exercise(Launcher::Srun("pmi2"));
    let bare = site.slurm_command("srun").args(["--mpi=none", "-n", "2"]).arg(&*JOB).run();
    bare.assert_failure(&["SLURM_STEP_NUM_TASKS=2", "use srun --mpi=pmi2"]);
    assert_eq!(bare.stdout, "", "{bare}");
}

#[test]
#[ignore = "needs root, Slurm, PMIx and UCX"]
fn srun_with_pmix() {
    let site = exercise(Launcher::Srun("pmix"));
    // Hydra starts its proxies with srun, so these ranks have PMIx's variables too.
    let allocation = site.slurm_command("salloc").args(["--nodes=2", "--ntasks=4"]);
    let job = (allocation.arg(prefix().join("bin/mpiexec")))
        .env("SLURM_MPI_TYPE", "pmix")
        .env("RUNNEL_HYDRA", hydra_5())
        .args(["-localhost", &Alpha.address(Link::Control), "-ppn", "1", "-n", "4"]);
    assert_prints(&job.arg(&*PLACE).run(), &IN_TURNS);
}

#[test]
#[ignore = "needs root, Slurm, PMIx and UCX"]
fn a_rank_may_exit_later_than_slurm_waits_at_a_fence() {
    let site = Site::start(Launcher::Srun("pmix"));
    let job = site.job_on_both_hosts().env("SLURM_PMIX_TIMEOUT", "4").env("RUNNEL_LINGER", "on");
    let outcome = job.arg(&*JOB).arg("dawdle").run();
    assert_prints(&outcome, &["size 4, sum 6, on Runnel"]);
    assert_eq!(outcome.stderr, "", "{outcome}");
}

#[test]
#[ignore = "needs root and Hydra"]
fn a_destructor_may_finalize_and_a_forked_child_may_exit() {
    let program = Build::new("launchers-late").source("tests/launcher/late.c").compile();
    let site = Site::start(Launcher::Hydra5);
    assert_prints(&site.job(2).arg(program).run(), &["ok"; 2]);
}

#[test]
#[ignore = "needs root, Slurm and PMIx"]
fn a_step_within_a_step_of_one_task_is_not_taken_for_it() {
    let site = Site::start(Launcher::Srun("none"));
    let step =
        |interface: &str, tasks| format!("srun --overlap --mpi={interface} --ntasks={tasks}");
    for outer in ["pmi2", "pmix"] {
        for inner in ["pmi2", "pmix", "none"] {
            let steps = format!("{} {}", step(outer, 1), step(inner, 3));
            let job = site.slurm_command("salloc").args(["--nodes=1", "--ntasks=3"]);
            let outcome = job.args(steps.split(' ')).arg(&*JOB).run();
            match inner {
                "none" => outcome.assert_failure(&["MPI_Init", "srun"]),
                _ => assert_prints(&outcome, &[THREE_RANKS]),
            }
        }
    }
}

#[test]
#[ignore = "needs root and PMIx"]
fn a_pmix_launcher_that_cannot_be_reached_is_explained() {
    let cluster = Cluster::start();
    let rank = || cluster.command(Alpha, &*JOB).env("PMIX_NAMESPACE", "gone").env("PMIX_RANK", "1");
    rank().run().assert_failure(&["cannot talk to the launcher of PMIX_NAMESPACE=gone"]);
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("libpmix.so.2"), "").unwrap();
    let without_library = rank().env("LD_LIBRARY_PATH", directory.path()).run();
    without_library.assert_failure(&["install libpmix.so.2", "file too short"]);
}

#[test]
#[ignore = "needs root and Hydra"]
fn several_names_for_one_machine_are_one_host() {
    let cluster = Cluster::start();
    let job = (cluster.command(Alpha, hydra_5())).args([
        "-launcher",
        "fork",
        "-localhost",
        "127.0.0.1",
        "-hosts",
        "127.0.0.1,127.0.0.2",
    ]);
    let outcome = job.arg(&*PLACE).run();
    assert_prints(&outcome, &["0 of 0 on alpha with 0", "1 of 0 on alpha with 0"]);
}

#[test]
#[ignore = "needs root, Hydra and Open MPI"]
fn the_innermost_launcher_counts() {
    let runnel = prefix().join("bin/mpiexec");
    let hydra = hydra_5();
    let (hydra, runnel) = (hydra.display(), runnel.display());
    let open_mpi = peer("ompi").join("bin/mpiexec");
    let launchers = [
        format!("'{hydra}' -localhost 127.0.0.1 -hosts 127.0.0.1"),
        format!("'{}' --allow-run-as-root --oversubscribe", open_mpi.display()),
        format!("'{runnel}'"),
    ];
    let cluster = Cluster::start();
    for (outer, inner) in [(0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)] {
        // The shell keeps the outer launcher from reading the inner one's options.
        let job = cluster.command(Alpha, "sh").env("JOB", &*JOB);
        let job = job.env("INNER", format!(r#"{} -n 3 "$JOB""#, launchers[inner]));
        let line = format!(r#"{} -n 1 sh -c 'eval "$INNER"'"#, launchers[outer]);
        assert_prints(&job.args(["-c", &line]).run(), &[THREE_RANKS]);
    }
}

#[test]
#[ignore = "needs root, MPICH, UCX and a C++ compiler"]
fn a_stream_program_built_for_mpich_needs_only_a_preload() {
    let site = Site::start(Launcher::Hydra5);
    for (job, ranks) in [(site.job(2), 2), (site.job_on_both_hosts(), 4)] {
        let job = job.args(["-env", "LD_PRELOAD"]).arg(prefix().join("lib/libmpi.so.12"));
        assert_prints(&job.arg(&*STREAMS).succeed_on_runnel(ranks), &vec!["ok"; ranks]);
    }
}

#[test]
#[ignore = "needs root, MPICH, UCX and a C++ compiler"]
fn mpiexec_hands_other_hosts_to_hydra() {
    let cluster = Cluster::start();
    let mpiexec = || {
        // Runnel's own comes first on the path, and then Open MPI's.
        let path = [prefix(), peer("ompi"), peer("mpich5"), "/usr".into()];
        let path = std::env::join_paths(path.map(|prefix| prefix.join("bin"))).unwrap();
        cluster.command(Alpha, "mpiexec").env("PATH", path).args(cluster.hydra_options())
    };
    let job = mpiexec().args(["--host", "alpha,beta", "--map-by", "node", "-np", "4"]);
    assert_prints(&job.arg(&*PLACE).run(), &IN_TURNS);
    let job = mpiexec().args(["-hosts", "alpha,beta", "-ppn", "2", "-l"]).arg(&*STREAMS);
    assert_prints(&job.succeed_on_runnel(4), &["[0] ok", "[1] ok", "[2] ok", "[3] ok"]);
    let aborted = mpiexec().args(["-hosts", "alpha,beta"]).arg(&*JOB).arg("abort").run();
    assert_eq!(aborted.status.code(), Some(7), "{aborted}");
    cluster.assert_idle();
}
