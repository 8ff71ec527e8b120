//! `runnel doctor`: what a job that started here and now would find.
//!
//! Each section of the `report` has a module. Wherever it can, a section runs the code that
//! `mpiexec` or the library would, and what loads foreign code does so in a `probe`.

mod cores;
mod devices;
mod launchers;
mod probe;
mod program;
mod report;
mod settings;

use crate::failure::{Failure, Result};
use crate::installation::Installation;
use crate::options::Application;
use crate::plan::{Program, Surroundings};
use crate::{loading, print};
use report::Report;
use runnel::config::spelling::{nearest, suggestion};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

const HELP: &str = "\
Usage: runnel doctor [PROGRAM [ARGUMENT]...]

Says which MPI library PROGRAM would load and how to make it load Runnel, which transports,
launchers, GPUs and cores a job can use, and every setting in force. PROGRAM is not run.
The status is 1 if there is a problem.

  -h, --help       Print this text
  -V, --version    Print the version
";

/// Obeys the command line of `runnel`.
pub fn run(words: &[OsString]) -> Result<ExitCode> {
    let Some((command, rest)) = words.split_first() else {
        return Err(Failure::usage("no command was given; try `runnel doctor` or `runnel --help`"));
    };
    match &*command.to_string_lossy() {
        "-h" | "--help" | "help" => print(HELP.as_bytes()),
        "-V" | "--version" => print(format!("runnel {}\n", env!("CARGO_PKG_VERSION")).as_bytes()),
        probe::OPTION => probe::serve(rest),
        "doctor" => match rest.first().map(|word| word.to_string_lossy()).as_deref() {
            Some("-h" | "--help") => print(HELP.as_bytes()),
            Some("--") => examine(&rest[1..]),
            Some(option) if option.starts_with('-') => Err(Failure::usage(format!(
                "doctor has no option {option:?}; it takes a program, as mpiexec would run it"
            ))),
            _ => examine(rest),
        },
        other => {
            let guess = nearest(other, ["doctor", "--help", "--version"]).unwrap_or("doctor");
            Err(Failure::usage(format!("{other:?} is not a command{}", suggestion(Some(guess)))))
        }
    }
}

fn examine(command: &[OsString]) -> Result<ExitCode> {
    let installation = Installation::locate()?;
    let program = command.split_first().map(|(name, rest)| find(name, rest)).transpose()?;
    let mut report = Report::default();
    describe_installation(&mut report, &installation);
    if let Some(program) = program {
        program::describe(&mut report, program, &installation);
    }
    devices::describe(&mut report, &installation)?;
    launchers::describe(&mut report, &installation);
    cores::describe(&mut report);
    settings::describe(&mut report);
    print(report.to_string().as_bytes())?;
    Ok(if report.has_problems() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn find(name: &OsString, arguments: &[OsString]) -> Result<Program> {
    let (program, arguments) = (name.clone(), arguments.to_vec());
    let application = Application { program, arguments, ..Application::default() };
    let program = Program::find(application, Surroundings::inherited(Vec::new()), Path::new(""))?;
    if !program.file.is_file() {
        return Err(Failure { status: 126, message: format!("{name:?} is not a file") });
    }
    if loading::is_library(&program.file) {
        let message =
            format!("{name:?} is a library; name the program that loads it, whose paths count too");
        return Err(Failure { status: 126, message });
    }
    Ok(program)
}

fn describe_installation(report: &mut Report, installation: &Installation) {
    report.section(format!("Runnel {}", env!("CARGO_PKG_VERSION")));
    let libraries = installation.libraries();
    for name in ["libmpi.so.12", "libmpich.so.12", "librunnel.so.0"] {
        let file = libraries.join(name);
        if !file.is_file() {
            report.problem(format!("{} is missing; run `make install` again", file.display()));
        }
    }
    for (label, name) in [("MPICH's ABI", "libmpi.so.12"), ("standard ABI", "libmpi_abi.so.1")] {
        match libraries.join(name) {
            file if file.is_file() => report.row(label, file.display()),
            _ => report.row(label, "not installed"),
        }
    }
}
