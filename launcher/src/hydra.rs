//! Hands a job on other hosts to Hydra, MPICH's launcher. This process becomes Hydra.

use crate::binding::{Binding, Unit};
use crate::failure::{Failure, Result};
use crate::options::Remote;
use crate::plan::{Plan, Program};
use crate::search;
use std::env;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub const SETTING: &str = "RUNNEL_HYDRA";
/// Not `mpiexec`, which may be this program or Open MPI's.
const NAME: &str = "mpiexec.hydra";

/// Returns only if it fails.
pub fn run(plan: &Plan, remote: &Remote) -> Result<ExitCode> {
    let hydra = find()?;
    let mut command = Command::new(&hydra);
    command.args(&remote.options);
    if plan.settings.label {
        command.arg("-prepend-rank");
    }
    if let Some(Binding { unit, width }) = plan.settings.binding {
        command.args(["-bind-to", &format!("{}:{width}", unit_name(unit))]);
    }
    match plan.settings.timeout {
        Some(timeout) => command.env("MPIEXEC_TIMEOUT", timeout.as_secs_f64().ceil().to_string()),
        None => command.env_remove("MPIEXEC_TIMEOUT"),
    };
    for (index, program) in plan.programs.iter().enumerate() {
        command.args((index > 0).then_some(":"));
        add_program(&mut command, program);
    }
    Err(Failure::cannot_run(hydra.as_os_str(), &command.exec()))
}

fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::HardwareThread => "hwthread",
        Unit::Core => "core",
        Unit::Socket => "socket",
        Unit::Numa => "numa",
    }
}

/// The variables go to the ranks alone, so that neither Hydra nor a remote shell loads Runnel.
fn add_program(command: &mut Command, program: &Program) {
    let Program { ranks, file, name, arguments, surroundings, .. } = program;
    command.args(["-n", &ranks.to_string()]);
    if !surroundings.directory.as_os_str().is_empty() {
        command.arg("-wdir").arg(&surroundings.directory);
    }
    for (name, value) in &surroundings.variables {
        command.arg("-env").arg(name).arg(value);
    }
    let looks_like_option = name.as_bytes().starts_with(b"-");
    command.arg(if looks_like_option { Path::new(".").join(file) } else { name.into() });
    command.args(arguments);
}

pub fn find() -> Result<PathBuf> {
    let own = search::own_file()?;
    let is_hydra = |file: &PathBuf| {
        // Hydra starts the proxy that lies beside its real file.
        let is_complete =
            |real: PathBuf| real.ends_with(NAME) && real.with_file_name("hydra_pmi_proxy").exists();
        file.canonicalize().is_ok_and(is_complete) && !search::same_file(file, &own)
    };
    let path = search::inherited_path();
    let Some(chosen) = env::var_os(SETTING).filter(|chosen| !chosen.is_empty()) else {
        let mut files = env::split_paths(&path).map(|directory| directory.join(NAME));
        let message = format!(
            "a job on other hosts needs Hydra, and no {NAME} is on PATH; install MPICH \
             (`apt install mpich`, or mpich from conda-forge), or set {SETTING} to that program"
        );
        return files.find(is_hydra).ok_or(Failure { status: 127, message });
    };
    let message = format!(
        "{SETTING} is {chosen:?}, which is not Hydra; it must name an {NAME} that has a \
         hydra_pmi_proxy beside it"
    );
    let file = search::executable(&chosen, &path, Path::new(""));
    file.filter(is_hydra).ok_or(Failure { status: 127, message })
}
