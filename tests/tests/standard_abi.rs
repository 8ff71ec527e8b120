//! Programs on `libmpi_abi.so.1`. `abi.rs` compares its interface with MPICH's.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use runnel_tests::suite::{self, Declaration};
use runnel_tests::{Build, Job, peer};
use tempfile::{TempDir, tempdir};

const LIBRARY: &str = "libmpi_abi.so.1";

const FACTS: &str = "mpi_aint_size=8\nmpi_count_size=8\nmpi_offset_size=8\n\
    mpi_integer_size=4\nmpi_real8_supported=true\nbooleans 1 0 1\n";

fn portable(build: Build) -> PathBuf {
    build.source("tests/programs/standard_abi.c").compile()
}

/// Where the portable program makes a file, which it deletes.
fn new_file(directory: &TempDir) -> PathBuf {
    directory.path().join("data")
}

#[test]
fn each_library_describes_its_abi_and_both_can_share_a_job() {
    let directory = tempdir().unwrap();
    let standard = portable(Build::new("portable_standard").flag("-mpi-abi"));
    let mpich = portable(Build::new("portable_mpich"));
    for (first, second, version) in [(&standard, &mpich, "1.0"), (&mpich, &standard, "-1.-1")] {
        let together = Job::new(1).arg(first).args([":", "-n", "2"]).arg(second);
        let spawning = Job::new(1).arg(first).arg(second);
        for job in [together, spawning] {
            let outcome = job.env("NEW_FILE", new_file(&directory)).run();
            outcome.assert_success();
            assert_eq!(outcome.stdout, format!("version {version}\n{FACTS}"));
        }
    }
}

#[test]
fn a_program_that_is_hidden_from_mpiexec_never_runs_on_the_wrong_library() {
    let standard = portable(Build::new("hidden_standard").flag("-mpi-abi"));
    let mpich = portable(Build::new("hidden_mpich"));
    let directory = tempdir().unwrap();
    let job = |program| {
        let shell = Job::new(2).args(["sh", "-c", "exec \"$PROGRAM\""]);
        shell.env("PROGRAM", program).env("NEW_FILE", new_file(&directory))
    };
    job(&standard).run().assert_failure(&["needs libmpi_abi.so.1", "RUNNEL_ABI=standard"]);
    // Each rank loads the library twice: as the shell, and as the program.
    let chosen = job(&standard).env("RUNNEL_ABI", "standard").succeed_on(LIBRARY, 4);
    assert!(chosen.stdout.starts_with("version 1.0"), "{chosen}");
    let wrong = job(&mpich).env("RUNNEL_ABI", "standard");
    wrong.run().assert_failure(&["needs libmpi.so.12", "RUNNEL_ABI=mpich"]);
}

#[test]
#[ignore = "needs MPICH 5"]
fn a_program_built_against_the_library_of_mpich_runs() {
    let mpich = peer("mpich5").display().to_string();
    let build = Build::new("standard_of_mpich").compiler("cc").flag("-DMPI_ABI");
    let program = portable(
        (build.flag(format!("-isystem{mpich}/include")).flag(format!("-L{mpich}/lib")))
            .flag(format!("-Wl,--disable-new-dtags,-rpath,{mpich}/lib"))
            .flag("-Wl,--no-as-needed,-lmpi_abi"),
    );
    // Left alone it finds MPICH, so what follows is the launcher's doing.
    let directory = tempdir().unwrap();
    let file = new_file(&directory);
    let (_, loaded) = Job::command(&program).env("NEW_FILE", &file).run_noting_libraries();
    assert!(loaded.contains(&Path::new(&mpich).join("lib").join(LIBRARY)), "{loaded:?}");

    let outcome = Job::new(3).arg(&program).env("NEW_FILE", &file).succeed_on(LIBRARY, 3);
    assert_eq!(outcome.stdout, format!("version 1.0\n{FACTS}"));

    // Two parents and two children.
    let spawning = Job::new(2).args([&program, &program]).env("NEW_FILE", &file);
    assert_eq!(spawning.succeed_on(LIBRARY, 4).stdout, outcome.stdout);
}

/// The engine is the same, so one job of a test is enough: the smallest that has a second rank.
fn run(name: &str) {
    static PROGRAM: LazyLock<PathBuf> =
        LazyLock::new(|| suite::compile(Build::new("suite_standard").flag("-mpi-abi"), |_| true));
    let test = Declaration::named(name);
    let ranks = *test.ranks.iter().find(|&&ranks| ranks > 1).unwrap_or(&1);
    let level = test.levels()[name.len() % test.levels().len()];
    test.judge(&suite::jobs(&PROGRAM, name, &[ranks], level).swap_remove(0).run());
}

runnel_tests::suite_tests!("suite", run);
