//! Ranks that die, fork or run short, and jobs of many ranks: the cases of
//! `tests/programs/faults.c`. None is timed here; `bench/faults` does that.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use runnel_tests::{Build, Job, Outcome, SingleCopy, prefix};
use rustix::process::{Pid, Signal, kill_process};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    Build::new("faults").flag("-D_GNU_SOURCE").source("tests/programs/faults.c").compile()
});

/// Adds the program, and the words of a case.
fn running(job: Job, case: &str) -> Job {
    job.arg(&*PROGRAM).args(case.split(' '))
}

/// `script` runs the rest of the command as `"$@"`.
fn through_shell(job: Job, script: &str) -> Job {
    job.args(["sh", "-c", script, "sh"])
}

fn mpiexec_behind(job: Job, ranks: usize) -> Job {
    job.arg(prefix().join("bin/mpiexec")).args(["-n", &ranks.to_string()])
}

/// In a mount namespace, where `script` may mount what it likes.
fn apart(script: &str, ranks: usize) -> Job {
    mpiexec_behind(through_shell(Job::command("unshare").arg("--mount"), script), ranks)
}

/// A zombie counts as gone: a container's first process may never reap orphans.
fn is_gone(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).map_or(true, |stat| stat.contains(") Z "))
}

fn announced(outcome: &Outcome) -> Vec<&str> {
    outcome.stdout.lines().filter_map(|line| line.strip_prefix("process ")).collect()
}

/// The last of three ranks takes `steps`.
#[track_caller]
fn assert_death(job: Job, steps: &str, status: i32, cause: &str) -> Outcome {
    let outcome = running(job, &format!("die {steps}")).run();
    outcome.assert_verdict(status, &format!("rank 2 {cause}"));
    assert_eq!(
        Vec::from_iter(announced(&outcome).into_iter().map(is_gone)),
        [true; 3],
        "{outcome}"
    );
    outcome
}

const SEGMENTATION: &str = "was killed by signal 11 (SIGSEGV)";
const ABORTED: &str = "called MPI_Abort with code 7";
const UNFINALIZED: &str = "exited with status 0 without calling MPI_Finalize";

#[test]
fn every_death_has_its_rank_cause_and_status() {
    for (steps, status, cause) in [
        ("fault", 139, SEGMENTATION),
        ("fork fault", 139, SEGMENTATION),
        ("abort", 134, "was killed by signal 6 (SIGABRT)"),
        ("MPI_Abort", 7, ABORTED),
        ("exit", 3, "exited with status 3 without calling MPI_Finalize"),
        ("_exit", 1, UNFINALIZED),
        ("exec", 1, UNFINALIZED),
        (
            "overflow",
            153,
            "was killed by signal 25 (SIGXFSZ), at the limit on file size (ulimit -f)",
        ),
    ] {
        let _ = assert_death(Job::new(3), steps, status, cause);
    }
}

#[test]
fn a_thread_that_reads_holds_up_neither_an_abort_nor_its_output() {
    let fatal = "exited with status 6 without calling MPI_Finalize";
    for (steps, status, cause) in [("MPI_Abort", 7, ABORTED), ("error", 6, fatal)] {
        let outcome = assert_death(Job::new(3), &format!("read print {steps}"), status, cause);
        assert!(outcome.stdout.contains("last words\n"), "{outcome}");
    }
}

/// The child keeps both the rank's connection and its pipeline open.
#[test]
fn a_crash_in_a_pipeline_is_noticed_although_a_child_lives_on() {
    let job = through_shell(Job::new(3), r#""$@" | cat"#);
    running(job, "die fork fault").run().assert_failure(&["mpiexec: rank 2 "]);
}

#[test]
fn a_wrapper_hides_no_cause_that_the_kernel_remembers() {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let version = Vec::from_iter(release.split(['.', '-']).map_while(|it| it.parse::<u32>().ok()));
    if version < vec![6, 16] {
        return println!("skipped: it needs Linux 6.16, and this is {release}");
    }
    for script in [r#""$@"; true"#, r#""$@"; exit $?"#] {
        let _ = assert_death(through_shell(Job::new(3), script), "fault", 139, SEGMENTATION);
    }
}

#[test]
fn ranks_behind_wrappers_die_with_both_of_the_launchers_processes() {
    let wrapped = through_shell(Job::new(2), r#"SUPERVISOR=$PPID "$@"; true"#);
    let mut job = running(wrapped, "die ready sleep").start();
    let supervisor = Pid::from_raw(job.await_line("ready ").parse().unwrap()).unwrap();
    let rank = job.await_line("process ");
    // Stopped, it cannot clean up after the supervisor.
    job.signal(Signal::STOP);
    kill_process(supervisor, Signal::KILL).unwrap();
    job.signal(Signal::KILL);
    let (outcome, start) = (job.finish(), Instant::now());
    while !announced(&outcome).into_iter().chain([&*rank]).all(is_gone) {
        assert!(start.elapsed() < Duration::from_secs(60), "a rank lives on: {outcome}");
        thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn children_of_fork_and_system_leave_their_rank_alone() {
    for (case, copying) in
        [("children", SingleCopy::Allowed), ("children-multiple", SingleCopy::Off)]
    {
        let outcome = copying.job(2, &*PROGRAM).arg(case).run();
        outcome.assert_ok();
        for (call, count) in [("MPI_Send", 4), ("MPI_Waitall", 2)] {
            let refusal = format!("{call} was called in a child of fork");
            assert_eq!(outcome.stderr.matches(&refusal).count(), count, "{outcome}");
        }
    }
}

const DESCRIPTORS: &str = "the limit on open files (ulimit -n) is 64";
const ADDRESSES: &str = "the limit on address space (ulimit -v) is ";
const DATA: &str = "the limit on data (ulimit -d) is ";

/// Each attempt returns an error that names `limit`, and the job then ends well.
#[track_caller]
fn assert_refusals(job: Job, resource: &str, attempts: &str, limit: &str) {
    let outcome = running(job, &format!("short {resource} {attempts}")).run();
    outcome.assert_ok();
    for attempt in attempts.split(' ') {
        let mut lines = outcome.stdout.lines();
        let is_named = lines.any(|line| line.starts_with(attempt) && line.contains(limit));
        assert!(is_named, "expected {limit:?} for {attempt}: {outcome}");
    }
}

/// The same for memory, and then for what no call can return: the library's own heap running out.
#[track_caller]
fn assert_memory_refusals(resource: &str, attempts: &str, limit: &str) {
    assert_refusals(Job::new(1), resource, attempts, limit);
    let outcome = running(Job::new(1), &format!("short {resource} requests")).run();
    outcome.assert_failure(&["runnel: out of memory", limit, "mpiexec: rank 0"]);
}

#[test]
fn a_lack_of_descriptors_names_the_limit() {
    assert_refusals(Job::new(1), "descriptors", "file port name spawn", DESCRIPTORS);
    let start = |job, spare| running(job, &format!("start-short descriptors {spare}")).run();
    for spare in [0, 1] {
        start(Job::new(2), spare).assert_failure(&["MPI_Init", DESCRIPTORS]);
    }
    start(Job::new(2), 2).assert_ok();
    start(Job::command("env"), 0).assert_failure(&["MPI_Init", DESCRIPTORS]);
}

#[test]
fn a_lack_of_memory_names_the_limit() {
    assert_memory_refusals("addresses", "memory window copy thread", ADDRESSES);
    assert_memory_refusals("data", "memory copy thread", DATA);
    running(Job::new(2), "start-short addresses 0").run().assert_failure(&["MPI_Init", ADDRESSES]);
    let is_strict = fs::read_to_string("/proc/sys/vm/overcommit_memory").unwrap().trim() == "2";
    let limit = if is_strict { "vm.overcommit_memory" } else { "the machine has" };
    assert_refusals(Job::new(1), "nothing", "vast", limit);
}

#[test]
fn a_lack_of_mappings_names_the_limit() {
    let most = fs::read_to_string("/proc/sys/vm/max_map_count").unwrap();
    let most: u64 = most.trim().parse().unwrap();
    if most > 1 << 20 {
        return println!("skipped: {most} mappings are too many to use up");
    }
    let limit = format!("the limit on mappings (vm.max_map_count) is {most}");
    assert_memory_refusals("mappings", "memory window copy thread", &limit);
    running(Job::new(1), "start-short mappings 0").run().assert_failure(&[&limit]);
}

#[test]
fn a_lack_of_threads_names_the_limit() {
    assert_refusals(Job::new(1), "threads", "thread port", "(ulimit -u) is 1,");
}

/// Files stand in for a control group of either version, and a rank for the kernel.
#[test]
#[ignore = "needs root, for a mount namespace"]
fn a_control_groups_limit_is_named() {
    const GROUP: &str = r#"mount -t tmpfs tmpfs /sys/fs/cgroup && cd /sys/fs/cgroup && ln -s . memory &&
        echo 33554432 | tee memory.max >memory.limit_in_bytes && echo anon 0 >memory.stat &&
        echo oom_kill 4 >memory.events && ln -s memory.events memory.oom_control && exec "$@""#;
    assert_refusals(apart(GROUP, 2), "nothing", "window", ") is 32 MiB");
    let killed = |kills| {
        through_shell(apart(GROUP, 1), &format!("echo oom_kill {kills} >memory.events; kill -9 $$"))
    };
    killed(4).run().assert_verdict(137, "rank 0 was killed by signal 9 (SIGKILL)");
    killed(5).run().assert_failure(&["run out of memory, and the control group's", ") is 32 MiB"]);
}

#[test]
fn many_ranks_run_an_all_to_all_with_1024_descriptors() {
    let limited = through_shell(Job::command("env"), r#"ulimit -n 1024 && exec "$@""#);
    running(mpiexec_behind(limited, 256), "all-to-all").run().assert_ok();
}

#[test]
#[ignore = "needs root, for a mount namespace"]
fn many_ranks_fit_a_small_dev_shm_and_no_job_leaves_a_file() {
    const SMALL: &str = r#"mount -t tmpfs -o size=1m tmpfs /dev/shm && cd /dev/shm &&
        ulimit -n 1024 && HOME=$PWD TMPDIR=$PWD "$@"; echo "status $?, left: [$(ls -A)]""#;
    for (ranks, case, status) in [
        (256, "all-to-all", 0),
        (3, "die fault", 139),
        (3, "die MPI_Abort", 7),
        (3, "die _exit", 1),
    ] {
        let outcome = running(apart(SMALL, ranks), case).run();
        assert!(outcome.stdout.ends_with(&format!("\nstatus {status}, left: []\n")), "{outcome}");
    }
}

#[test]
fn in_a_ring_each_of_256_ranks_takes_at_most_twice_the_memory_of_each_of_16() {
    let [few, many] = [16, 256].map(|ranks| {
        let outcome = running(Job::new(ranks), "ring").run();
        outcome.assert_ok();
        let figure = outcome.stdout.lines().find_map(|it| it.strip_prefix("KiB for each rank: "));
        figure.expect("a figure").parse::<u64>().unwrap()
    });
    assert!(many <= 2 * few, "{many} KiB against {few}");
}
