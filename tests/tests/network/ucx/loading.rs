//! When UCX is loaded, with what settings, and what that leaves as it was.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use runnel_tests::{Build, Cluster, Host, Job, Outcome, Ucx, prefix};

fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let build = Build::new("surroundings").flag("-D_GNU_SOURCE");
        build.source("tests/programs/surroundings.c").compile()
    });
    &PROGRAM
}

fn run(ucx: Ucx, settings: &[(&str, &str)]) -> Outcome {
    let job = settings.iter().fold(ucx.job(2), |job, (name, value)| job.env(name, value));
    ucx.run(job.arg(program()), 2)
}

/// What UCX prints on both versions, given these settings, when asked for everything.
fn logs(settings: &[(&str, &str)]) -> [String; 2] {
    Ucx::ALL.map(|ucx| {
        let outcome = run(ucx, &[settings, &[("UCX_LOG_LEVEL", "debug")]].concat());
        outcome.assert_success();
        assert!(!outcome.stdout.contains("invalid configuration"), "{outcome}");
        outcome.stdout
    })
}

/// The size of a TCP segment in KiB, from the size of the buffers that hold one.
fn segment_in(log: &str) -> usize {
    let line = log.lines().find(|line| line.contains("mpool uct_tcp_iface_tx_buf_mp: align"));
    line.expect(log).rsplit(' ').next().unwrap().parse::<usize>().expect(log) >> 10
}

#[test]
#[ignore = "needs UCX"]
fn signals_and_the_environment_are_left_alone_and_nothing_is_printed() {
    for ucx in Ucx::ALL {
        let outcome = run(ucx, &[]);
        outcome.assert_success();
        assert!(outcome.stdout == "ok\n" && outcome.stderr.is_empty(), "{outcome}");
    }
}

#[test]
#[ignore = "needs UCX"]
fn a_user_may_ask_for_its_signal_handlers() {
    for ucx in Ucx::ALL {
        let outcome = run(ucx, &[("UCX_HANDLE_ERRORS", "bt"), ("UCX_DEBUG_SIGNO", "SIGUSR2")]);
        outcome.assert_ok();
        for signal in ["SIGSEGV", "SIGUSR2"] {
            assert!(outcome.stdout.contains(&format!("the handler of {signal}")), "{outcome}");
        }
    }
}

#[test]
#[ignore = "needs UCX"]
fn segments_are_large_unless_the_user_says_otherwise() {
    assert_eq!(logs(&[]).map(|log| segment_in(&log)), [392; 2]);
    assert_eq!(logs(&[("UCX_TCP_TX_SEG_SIZE", "32k")]).map(|log| segment_in(&log)), [32; 2]);
    // Runnel's segments would not fit in this, and UCX would refuse to start.
    assert_eq!(logs(&[("UCX_TCP_RX_SEG_SIZE", "16k")]).map(|log| segment_in(&log)), [8; 2]);
}

#[test]
#[ignore = "needs UCX"]
fn there_is_no_registration_cache_unless_the_user_asks() {
    let lacks_a_cache = |log: String| log.contains("could not create UCP registration cache");
    assert_eq!(logs(&[]).map(lacks_a_cache), [true; 2]);
    for setting in [("UCX_MEM_EVENTS", "yes"), ("UCX_RCACHE_ENABLE", "yes")] {
        assert_eq!(logs(&[setting]).map(lacks_a_cache), [false; 2]);
    }
}

/// In a namespace, since UCX is free to choose its transports here.
#[test]
#[ignore = "needs UCX, root and iproute2"]
fn its_shared_memory_is_off_unless_a_variable_or_a_file_chooses_transports() {
    let cluster = Cluster::start();
    let files = tempfile::tempdir().unwrap();
    let uses_shared_memory = |variables: &[&str]| {
        let outcome = (cluster.command(Host::Alpha, "env").args(["-u", "UCX_TLS"]))
            .args(["RUNNEL_TRANSPORT=ucx", "UCX_LOG_LEVEL=debug"])
            .env("UCX_CONFIG_DIR", files.path())
            .args(variables)
            .arg(prefix().join("bin/mpiexec"))
            .args(["-n", "2"])
            .arg(program())
            .run();
        outcome.assert_success();
        assert!(outcome.stdout.contains("using tcp/data"), "{outcome}");
        outcome.stdout.contains("using sysv/memory")
    };
    assert!(!uses_shared_memory(&[]));
    assert!(uses_shared_memory(&["UCX_TLS=all"]));
    fs::write(files.path().join("ucx.conf"), "UCX_TLS=tcp,sysv\n").unwrap();
    assert!(uses_shared_memory(&[]));
}

#[test]
fn a_job_on_one_host_loads_no_network_library() {
    let (outcome, loaded) = Job::new(2).arg(program()).run_noting_libraries();
    outcome.assert_ok();
    let names = loaded.iter().map(|library| library.file_name().unwrap().to_str().unwrap());
    assert_eq!(names.clone().filter(|&name| name == "libmpi.so.12").count(), 2);
    for name in names {
        assert!(!name.starts_with("libuc") && !name.contains("verbs"), "{name} was loaded");
    }
}

#[test]
fn a_library_that_cannot_serve_gives_a_message_that_says_what_to_install() {
    let directory = tempfile::tempdir().unwrap();
    let library = directory.path().join("libucp.so.0");
    let expect = |cause| {
        let job = Ucx::Debian.job(2).env("LD_LIBRARY_PATH", directory.path()).arg(program());
        job.run().assert_failure(&["MPI_Init", cause, "Install UCX 1.13 or later", "libucx0"]);
    };
    fs::write(&library, "").unwrap();
    expect("libucp.so.0: file too short");
    let empty = Job::command("cc").args(["-shared", "-x", "c", "/dev/null", "-o"]).arg(&library);
    empty.run().assert_success();
    expect("undefined symbol");
}

#[test]
#[ignore = "needs UCX"]
fn a_wrong_setting_is_named() {
    for ucx in Ucx::ALL {
        let missing = ("UCX_NET_DEVICES", "absent0");
        run(ucx, &[missing, ("UCX_TLS", "tcp")]).assert_failure(&["MPI_Init", "ucx_info -d"]);
        run(ucx, &[missing]).assert_failure(&["UCX_NET_DEVICES", "ucx_info -d"]);
        run(ucx, &[("UCX_RNDV_SCHEME", "fast")]).assert_failure(&["MPI_Init", "RNDV_SCHEME"]);
        let outcome = run(ucx, &[("UCX_MISSPELT", "yes")]);
        outcome.assert_ok();
        assert!(outcome.stdout.contains("UCX_MISSPELT"), "{outcome}");
    }
}
