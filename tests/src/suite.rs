//! The C suite in `tests/suite`, and the ways in which each of its tests is run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::{Build, Job, Outcome, SingleCopy, repository};

/// A test as `tests/suite/support/suite.h` has it declared. `PROGRAM name level` runs it.
#[derive(Debug)]
pub struct Declaration {
    /// The C file's name, without `.c`.
    pub file: &'static str,
    /// The macro that declares it.
    pub kind: &'static str,
    /// Unique in the suite.
    pub name: &'static str,
    /// The job sizes, smallest first.
    pub ranks: &'static [usize],
    /// A thread level, `PLAIN_INIT` or `ANY_LEVEL`.
    pub level: &'static str,
    /// What a `FATAL_TEST` must leave on standard error. Empty for a test that must pass.
    pub failure: &'static [&'static str],
}

macro_rules! declaration {
    ($file:ident, $kind:ident($name:ident, RANKS($($size:literal),+), $level:ident $(, $word:literal)*)) => {
        Declaration {
            file: stringify!($file),
            kind: stringify!($kind),
            name: stringify!($name),
            ranks: &[$($size),+],
            level: stringify!($level),
            failure: &[$($word),*],
        }
    };
}
pub(crate) use declaration;

/// Makes a module for each file of a suite, `"suite"` or `"gpu"`, and in it a test for each of the
/// file's. Each passes its name to `$run`, a function of the module in which this is used.
#[macro_export]
macro_rules! suite_tests {
    ($suite:literal, $run:ident $(, #[$attribute:meta])?) => {
        macro_rules! suite_test {
            ($name:ident) => {
                #[test]
                $(#[$attribute])?
                fn $name() {
                    super::$run(stringify!($name));
                }
            };
        }

        include!(concat!(env!("OUT_DIR"), "/", $suite, "_tests.rs"));
    };
}

/// Every test of the suite, by file and then in the file's order.
pub static DECLARATIONS: &[Declaration] =
    include!(concat!(env!("OUT_DIR"), "/suite_declarations.rs"));

impl Declaration {
    /// Panics if the suite has no such test.
    #[track_caller]
    pub fn named(name: &str) -> &'static Self {
        let Some(test) = DECLARATIONS.iter().find(|test| test.name == name) else {
            panic!("the suite has no test named {name}");
        };
        test
    }

    /// The levels that the test runs at, as the program takes them.
    pub fn levels(&self) -> &[&'static str] {
        match self.level {
            "ANY_LEVEL" => &["PLAIN_INIT", "MULTIPLE"],
            _ => std::slice::from_ref(&self.level),
        }
    }

    /// Panics unless `outcome` is what the declaration asks for.
    #[track_caller]
    pub fn judge(&self, outcome: &Outcome) {
        if self.failure.is_empty() {
            outcome.assert_ok();
        } else {
            outcome.assert_failure(self.failure);
            assert!(!outcome.stderr.contains("check failed"), "the wrong failure: {outcome}");
        }
    }
}

/// The whole suite, compiled with Runnel's `mpicc` on first use.
pub fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| compile(Build::new("suite"), |_| true));
    &PROGRAM
}

/// Compiles the suite with `build`, from those source files whose text `wanted` accepts.
pub fn compile(build: Build, wanted: impl Fn(&str) -> bool) -> PathBuf {
    compile_files(build, |source| wanted(&fs::read_to_string(source).expect("reading a source")))
}

pub(crate) fn compile_files(build: Build, wanted: impl Fn(&Path) -> bool) -> PathBuf {
    include!(concat!(env!("OUT_DIR"), "/suite_sources.rs"))
        .into_iter()
        .map(|source| repository().join("tests").join(source))
        .filter(|source| wanted(source))
        .fold(build.flag("-D_GNU_SOURCE"), Build::source)
        .compile()
}

/// The jobs for one test of the suite: at each size and thread level, one with single-copy
/// transfer and, if there is another rank to copy from, one without.
pub fn jobs(program: &Path, test: &str, sizes: &[usize], level: &str) -> Vec<Job> {
    let settings: &[_] = match level {
        "ANY_LEVEL" => &[("PLAIN_INIT", SingleCopy::Denied), ("MULTIPLE", SingleCopy::Off)],
        _ => &[(level, SingleCopy::Denied)],
    };
    let mut jobs = Vec::new();
    for &ranks in sizes {
        for &(level, without) in settings {
            jobs.push(SingleCopy::Allowed.job(ranks, program).args([test, level]));
            if ranks > 1 {
                jobs.push(without.job(ranks, program).args([test, level]));
            }
        }
    }
    jobs
}
