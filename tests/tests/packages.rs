//! A newcomer's ways in: the README's commands, the tarball, the wheel and the git URL.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use runnel_tests::{Job, Outcome, peer, repository};
use tempfile::TempDir;

/// Enough to build Runnel on a busy machine.
const BUILDING: Duration = Duration::from_secs(1200);

/// What an installation on `PATH` must be able to do.
const STREAM_PROGRAM: &str = "mpicc -O2 -pthread examples/streams.c -o streams
    mpiexec -n 2 ./streams | grep '4096000 messages, 0 wrong'
    ./streams | grep '2048000 messages, 0 wrong'
    runnel doctor ./streams | grep 'loads Runnel: '";

/// An empty directory but for the examples, where an ordinary user works with no variable set.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::set_permissions(&home.0, Permissions::from_mode(0o777)).unwrap();
        home.prepare("cp -R \"$0/examples\" .", repository());
        home
    }

    fn with_packages() -> Self {
        let home = Self::new();
        home.prepare("make -C \"$0\" dist DIST=\"$PWD\"", repository());
        home
    }

    /// As the user who runs the tests, who has the tools and the caches. `$0` is `path`.
    #[track_caller]
    fn prepare(&self, script: &str, path: impl AsRef<OsStr>) {
        let shell = Job::command("env").arg("--chdir").arg(self.0.path());
        shell.args(["sh", "-ec", script]).arg(path).limit(BUILDING).run().assert_success();
    }

    #[track_caller]
    fn run(&self, script: &str) -> Outcome {
        let nobody = ["--reuid=65534", "--regid=65534", "--clear-groups"];
        let is_root = rustix::process::geteuid().is_root();
        let outcome = (Job::command("setpriv").args(if is_root { &nobody[..] } else { &[] }))
            .args(["env", "--ignore-environment", "--chdir"])
            .arg(self.0.path())
            .args(["PATH=/usr/bin:/bin", "bash", "-eo", "pipefail", "-c", script])
            .limit(BUILDING)
            .run();
        outcome.assert_success();
        outcome
    }
}

const MOVED_TARBALL: &str = "tar -xf runnel-*.tar.gz; mv runnel-*/ 'moved here'
    PATH=\"$PWD/moved here/bin:$PATH\"";

const INSTALLED_WHEEL: &str = "python3 -m venv 'an environment'; . 'an environment/bin/activate'
    pip install --quiet --no-index --no-cache-dir *.whl";

const CMAKE_PROJECT: &str = "cmake -S examples -B build; cmake --build build --parallel 2
    ctest --test-dir build --output-on-failure | grep '100% tests passed, 0 tests failed out of 7'";

#[test]
#[ignore = "needs Python, CMake, pkg-config and gfortran"]
fn a_moved_tarball_is_found_by_cmake_and_pkg_config() {
    let with_pkg_config = "export PKG_CONFIG_PATH=\"$PWD/moved here/lib/pkgconfig\"
        eval \"cc examples/kmeans.c -lm $(pkg-config --cflags --libs mpich)\"; ./a.out | grep ok
        eval \"gfortran examples/streams.f90 $(pkg-config --cflags --libs mpi-fort)\"; ./a.out | grep ok";
    let steps = [MOVED_TARBALL, STREAM_PROGRAM, CMAKE_PROJECT, with_pkg_config];
    let outcome = Home::with_packages().run(&steps.join("\n"));
    assert_eq!(outcome.stdout.matches("moved here/lib/libmpi").count(), 4, "{outcome}");
}

#[test]
#[ignore = "needs Python, CMake, gfortran, NetPIPE and mpi4py's wheel"]
fn the_wheel_serves_compilers_mpi4py_and_programs_built_for_mpich() {
    let home = Home::with_packages();
    home.prepare("cp \"$0\"/*.whl .", peer("wheels"));
    let others = "python examples/streams.py | grep ok
        mpiexec -n 2 python examples/streams.py | grep ok
        mpicc_abi examples/kmeans.c -lm; mpirun -n 2 ./a.out | grep ok
        mpiexec -n 2 python -c 'from mpi4py import MPI; print(MPI.Get_library_version())' | grep Runnel
        # Only Runnel writes a profile.
        mpiexec --profile -n 2 NPmpich2 -i -u 64 -n 2 2>&1 | grep MPI_Send
        mpiexec --profile -n 2 env NPmpich2 -i -u 64 -n 2 2>&1 | grep MPI_Send
        pip uninstall --quiet --yes runnel-mpi; test -z \"$(find 'an environment' -name 'lib*mpi*.so*')\"";
    let _ = home.run(&[INSTALLED_WHEEL, STREAM_PROGRAM, CMAKE_PROJECT, others].join("\n"));
}

/// It builds what is committed, from nothing.
#[test]
#[ignore = "needs Python and git, and takes minutes"]
fn pip_installs_from_the_git_url() {
    let home = Home::new();
    let install = "unset CARGO_TARGET_DIR MAKEFLAGS; /usr/bin/python3 -m venv environment
        CARGO_NET_OFFLINE=true environment/bin/pip install --no-index \"git+file://$0\"";
    home.prepare(install, repository());
    let _ = home.run(&[". environment/bin/activate", STREAM_PROGRAM].join("\n"));
}

#[test]
#[ignore = "needs libclang and rsmpi's crates, and takes minutes"]
fn rsmpi_builds_against_it() {
    let home = Home::new();
    let build = "PATH=\"$RUNNEL_PREFIX/bin:$PATH\" cargo build --frozen --target-dir . \
        --manifest-path \"$0/tests/real/rsmpi/Cargo.toml\"";
    home.prepare(build, repository());
    Job::new(3).arg(home.0.path().join("debug/on-rsmpi")).succeed_on_runnel(3).assert_ok();
}

#[test]
fn the_commands_of_the_readme_work() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let blocks = readme.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    // That one is what runs this test.
    let commands = blocks.flat_map(str::lines).filter(|line| !line.starts_with("make test"));
    let make = "make() { HOME=$OWN_HOME command make -C \"$0\" \"$@\"; }; OWN_HOME=$HOME HOME=$PWD";
    let script = Vec::from_iter([make].into_iter().chain(commands)).join("\n");

    let home = tempfile::tempdir().unwrap();
    symlink(repository().join("examples"), home.path().join("examples")).unwrap();
    let shell = Job::command("env").arg("--chdir").arg(home.path()).args(["sh", "-ec", &script]);
    let outcome = shell.arg(repository()).limit(BUILDING).run();
    outcome.assert_success();
    assert_eq!(outcome.stdout.matches("4096000 messages, 0 wrong").count(), 2, "{outcome}");
}
