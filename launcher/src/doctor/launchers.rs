//! What can start a job here. No launcher is run, since that may contact a scheduler.

use super::report::Report;
use crate::hydra;
use crate::installation::Installation;
use crate::loading::Loader;
use crate::plan::Surroundings;
use crate::search::{is_executable, same_file};
use std::env;
use std::path::PathBuf;

const PMIX: &str = "libpmix.so.2";

pub fn describe(report: &mut Report, installation: &Installation) {
    report.section("Launchers");
    let here = Surroundings::inherited(Vec::new());
    for name in ["mpiexec", "mpicc"] {
        let own = installation.commands().join(name);
        let (file, advice) = (own.display(), "put Runnel's bin/ first on PATH");
        let text = match here.find(name.as_ref()) {
            _ if !is_executable(&own) => {
                report.problem(format!("{file} is missing; run `make install` again"));
                "not installed".into()
            }
            Some(found) if same_file(&found, &own) => file.to_string(),
            Some(found) => format!("{file}, but a shell runs {}; {advice}", found.display()),
            None => format!("{file}, which a shell does not find; {advice}"),
        };
        report.row(name, text);
    }

    match hydra::find() {
        Ok(hydra) => report.row("Hydra", format!("{}, for other hosts", hydra.display())),
        Err(failure) => {
            report.row("Hydra", format!("not usable: {}", failure.message));
            if !here.get(hydra::SETTING).is_empty() {
                report.problem(failure.message);
            }
        }
    }
    let found = |file: Option<PathBuf>, how: &str| {
        file.map_or("not on PATH".into(), |file| format!("{}, {how}", file.display()))
    };
    report.row("Slurm", found(here.find("srun".as_ref()), "with --mpi=pmi2 or --mpi=pmix"));
    report.row("Open MPI", found(open_mpi(&here), "through PMIx"));
    match Loader::new(&here).open(PMIX.as_ref()) {
        Some(library) => report.row("PMIx", library.display()),
        None => report
            .row("PMIx", format!("no {PMIX} on the library path; a rank tries its launcher's")),
    }
}

/// Its `mpiexec` is a link to `mpirun`, or to `orterun` before version 5.
fn open_mpi(here: &Surroundings) -> Option<PathBuf> {
    let is_open_mpi = |real: PathBuf| {
        (real.ends_with("mpirun") || real.ends_with("orterun"))
            && real.with_file_name("ompi_info").exists()
    };
    env::split_paths(&here.get("PATH"))
        .flat_map(|directory| ["mpiexec", "mpiexec.openmpi"].map(|name| directory.join(name)))
        .find(|file| file.canonicalize().is_ok_and(is_open_mpi))
}
