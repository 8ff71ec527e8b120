//! `mpiexec --profile` and `--trace`, on the cases of `tests/programs/profiled.c`.

mod files;
mod table;
mod trace;

use std::path::PathBuf;
use std::sync::LazyLock;

use runnel_tests::Build;

static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| Build::new("profiled").source("tests/programs/profiled.c").compile());
