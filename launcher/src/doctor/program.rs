//! Which MPI a program loads by itself, and what makes it load Runnel.

use super::report::Report;
use crate::compiler::quoted;
use crate::installation::Installation;
use crate::loading::{self, Abi, Linkage, Loader};
use crate::plan::Program;
use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path};

pub fn describe(report: &mut Report, mut program: Program, installation: &Installation) {
    report.section(format!("Program {}", program.file.display()));
    let (linkages, is_hidden) = loading::linkages(&program);
    if is_hidden && loading::contains_mpi(&program.file) {
        report.row("needs", "no MPI library, since it has one built in");
        return report.problem(format!(
            "{:?} has an MPI built in, which nothing can replace; link it with Runnel's mpicc",
            program.file
        ));
    }
    if is_hidden {
        report.row("needs", "no MPI library itself, but may start or load something that does");
    }
    let loader = Loader::new(&program.surroundings);
    let mut needs_nothing = !linkages.is_empty();
    for linkage in &linkages {
        if is_hidden {
            report.row("may start", linkage.program.display());
        }
        needs_nothing &= describe_linkage(report, linkage, &loader, installation);
    }
    drop(loader);

    if let Err(failure) = loading::arrange(&mut program, installation, true) {
        report.row("under mpiexec", "does not start");
        return report.problem(failure.message);
    }
    // A later value replaces an earlier one.
    let variables = BTreeMap::from_iter(program.surroundings.variables);
    let means = match variables.iter().any(|(name, _)| name == "LD_PRELOAD") {
        true => "by the library path and a preload",
        false => "by the library path",
    };
    let condition = if linkages.is_empty() { " for whatever MPI it opens by name" } else { "" };
    report.row("under mpiexec", format!("loads Runnel{condition}, {means}"));

    let word = |bytes: &[u8]| String::from_utf8_lossy(&quoted(bytes)).into_owned();
    let assignments = (variables.iter())
        .map(|(name, value)| format!("{}={}", name.display(), word(value.as_bytes())));
    let command = [&program.name].into_iter().chain(&program.arguments);
    let command = command.map(|argument| word(argument.as_bytes()));
    let line = Vec::from_iter(assignments.chain(command)).join(" ");
    match needs_nothing {
        true => report.row("otherwise", "needs nothing more"),
        false => report.row("otherwise", format!("env {line}")),
    }
}

/// Returns whether the program is sure to load Runnel as things are.
fn describe_linkage(
    report: &mut Report,
    linkage: &Linkage,
    loader: &Loader<'_>,
    installation: &Installation,
) -> bool {
    let through =
        linkage.library.as_ref().map(|library| format!(", through {}", library.display()));
    let (name, through) = (linkage.name.display(), through.unwrap_or_default());
    report.row("needs", format!("{name}, of {}{through}", linkage.abi));
    linkage.profilers().for_each(|profiler| report.row("profiler", profiler.display()));

    let preloaded = loader.preloaded_mpi();
    let Some((file, route)) = preloaded.as_ref().or(linkage.found.as_ref()) else {
        report.row("by itself", format!("does not start, since the loader finds no {name}"));
        return false;
    };
    let is_ours = |file: &Path| match linkage.abi {
        Abi::Ours(library) => loading::is_installed_as(library, &installation.libraries(), file),
        Abi::Other(_) => false,
    };
    let which = match is_ours(file) {
        true => "Runnel",
        false if loading::is_runnel(file) => "another library of Runnel's",
        false => "another MPI",
    };
    let is_certain = preloaded.is_some() || linkage.is_certain;
    let verb = if is_certain { "loads" } else { "probably loads" };
    let whole = path::absolute(file).unwrap_or_else(|_| file.clone());
    report.row("by itself", format!("{verb} {which}: {}, from {route}", whole.display()));
    is_ours(file) && is_certain
}
