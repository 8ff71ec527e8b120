//! Compiling test programs.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use crate::Job;
use crate::paths::{peer, prefix, programs, repository};

/// A C program to compile, by default with Runnel's `mpicc`. Any warning is an error.
#[must_use]
pub struct Build {
    name: String,
    compiler: PathBuf,
    arguments: Vec<OsString>,
}

impl Build {
    /// `name` is the executable's file name. Different programs need different names.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), compiler: prefix().join("bin/mpicc"), arguments: Vec::new() }
    }

    /// Uses another compiler, such as `mpicxx` or plain `cc`.
    pub fn compiler(mut self, compiler: impl Into<PathBuf>) -> Self {
        self.compiler = compiler.into();
        self
    }

    /// Builds against the MPI installed in `peer`, leaving the RPATH that its own wrapper would.
    /// The compiler becomes `cc`. The headers there are not ours, so they may have warnings.
    pub fn against(self, peer: &Path) -> Self {
        let peer = peer.display();
        self.compiler("cc")
            .flag(format!("-isystem{peer}/include"))
            .flag(format!("-L{peer}/lib"))
            .flag(format!("-Wl,--disable-new-dtags,-rpath,{peer}/lib"))
            .flag("-Wl,--no-as-needed,-lmpi")
    }

    /// Builds with MPICH 5's Fortran library, and the only gfortran that can read its modules.
    pub fn against_fortran_of_mpich(self) -> Self {
        let mpich = peer("mpich5");
        self.against(&mpich)
            .compiler(peer("gfortran15").join("bin/x86_64-conda-linux-gnu-gfortran"))
            // gfortran looks for modules only after `-I`.
            .flag(format!("-I{}/include", mpich.display()))
            .flag("-lmpifort")
            .flag("-fallow-argument-mismatch")
    }

    /// Like `compile`. The macro `binding` is `WITH_INCLUDE`, `WITH_MODULE` or `WITH_F08`.
    pub fn compile_fortran(self, source: &str, binding: &str) -> PathBuf {
        let modules = tempfile::tempdir().expect("a directory for modules");
        // The standard fixes the parameters of callbacks. And without interfaces, a buffer of a
        // second type is a warning that has no switch of its own.
        let quiet = if binding == "WITH_INCLUDE" { "-w" } else { "-Wno-unused-dummy-argument" };
        self.flag(format!("-J{}", modules.path().display()))
            .flag(format!("-D{binding}"))
            .flag(quiet)
            .flag("-O2")
            .source(source)
            .compile()
    }

    /// Adds a source file; a relative path starts at the repository's root.
    pub fn source(self, path: impl AsRef<Path>) -> Self {
        self.flag(repository().join(path))
    }

    /// Adds an argument for the compiler.
    pub fn flag(mut self, flag: impl Into<OsString>) -> Self {
        self.arguments.push(flag.into());
        self
    }

    /// Compiles and returns the executable's path, or panics with the compiler's output.
    pub fn compile(self) -> PathBuf {
        let directory = programs();
        fs::create_dir_all(&directory).expect("creating the directory for programs");
        // Renamed into place, because another test may be running the previous copy.
        let scratch = tempfile::tempdir_in(&directory).expect("creating a scratch directory");
        let (fresh, program) = (scratch.path().join(&self.name), directory.join(&self.name));
        Job::command(self.compiler)
            .args(["-Wall", "-Wextra", "-Werror", "-O1", "-g", "-pthread"])
            .args(self.arguments)
            .arg("-o")
            .arg(&fresh)
            // The whole suite takes a minute on a busy machine.
            .limit(Duration::from_secs(300))
            .run()
            .assert_success();
        fs::rename(fresh, &program).expect("moving the program into place");
        program
    }
}

/// `tests/programs/stress.c`, compiled on first use.
pub fn stress() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        (Build::new("stress").source("tests/programs/stress.c"))
            .flag("-Wno-missing-field-initializers")
            .flag("-lm")
            .compile()
    });
    &PROGRAM
}

/// `tests/programs/spawn.c`, compiled on first use.
pub fn spawner() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        Build::new("spawn").flag("-D_GNU_SOURCE").source("tests/programs/spawn.c").compile()
    });
    &PROGRAM
}
