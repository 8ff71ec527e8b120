//! The settings in force, and the mistakes in them.

use super::report::Report;
use crate::plan::Surroundings;
use crate::{loading, options};
use runnel::bootstrap::UNIVERSE_VARIABLE;
use runnel::config::{COMMAND_VARIABLES, Declaration, Mistakes, SETTINGS};

/// The starts of further names that affect a job, and are listed if they are set.
const HEEDED: [&str; 7] = [
    "MPIEXEC_TIMEOUT",
    UNIVERSE_VARIABLE,
    "MPICH_CC",
    "MPICH_CXX",
    "MPICH_FC",
    "UCX_",
    "CUDA_VISIBLE_DEVICES",
];

/// The starts of other libraries' settings.
const UNHEEDED: [&str; 5] = ["MPIR_CVAR_", "MPICH_", "I_MPI_", "OMPI_MCA_", "MV2_"];

pub fn describe(report: &mut Report) {
    report.section("Settings");
    let here = Surroundings::inherited(Vec::new());
    for setting in SETTINGS {
        let &Declaration { name, default, .. } = setting.declaration();
        let typed = here.get(name);
        let text = match setting.read().map(|value| value.spell(setting.form())) {
            _ if typed.is_empty() && default.is_empty() => "none (default)".into(),
            _ if typed.is_empty() => format!("{default} (default)"),
            Ok(value) if typed == *value => format!("{value} (set)"),
            Ok(value) => format!("{value} (set as {typed:?})"),
            Err(_) => format!("not valid (set as {typed:?})"),
        };
        report.row(name, text);
    }
    for name in COMMAND_VARIABLES {
        match here.get(name) {
            value if value.is_empty() => report.row(name, "not set"),
            value => report.row(name, format!("{} (set)", value.display())),
        }
    }
    for (name, value) in here.environment() {
        let name = name.to_string_lossy();
        let is_among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if is_among(&HEEDED) {
            report.row(&name, format!("{} (set)", value.display()));
        } else if is_among(&UNHEEDED) {
            report.row(&name, "another MPI's, which Runnel's library does not read");
        }
    }

    let Mistakes { names, values } = Mistakes::in_environment();
    names.into_iter().chain(values).for_each(|mistake| report.problem(mistake));
    // The shortest command line leaves `mpiexec` only its variables to refuse.
    let refusals =
        [options::parse(["program".into()].into_iter()).err(), loading::chosen(&here).err()];
    refusals.into_iter().flatten().for_each(|failure| report.problem(failure.message));
}
