//! The programs around the library: `mpiexec`, the compiler wrappers and `runnel` (`doctor`).
//!
//! `mpiexec` reads its command line (`options`), works out how to start each program (`plan`,
//! `loading`, `binding`), and runs the ranks to their end (`job`) while merging what they print
//! (`output`). A job on other hosts goes to MPICH's launcher instead (`hydra`). The jobs that
//! ranks spawn take the same way, from an order in place of a command line (`spawning`).

mod binding;
mod compiler;
mod doctor;
mod failure;
mod hydra;
mod installation;
mod job;
mod loading;
mod options;
mod output;
mod plan;
mod search;
mod spawning;
mod wait;

pub use compiler::Language;

use failure::Result;
use options::Invocation;
use runnel::bootstrap::{PRIVATE_OPTION, USHER_OPTION};
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

/// The whole of `mpiexec`. Call it before any thread starts, since it forks.
pub fn mpiexec() -> ExitCode {
    let mut words = env::args_os().skip(1).peekable();
    let outcome = if words.next_if(|word| word == PRIVATE_OPTION).is_some() {
        spawning::serve_parent(words.next())
    } else if words.next_if(|word| word == USHER_OPTION).is_some() {
        job::usher::run(words)
    } else {
        obey(words)
    };
    outcome.unwrap_or_else(|failure| failure.report("mpiexec"))
}

fn obey(command_line: impl Iterator<Item = OsString>) -> Result<ExitCode> {
    match options::parse(command_line)? {
        Invocation::Help => print(options::help().as_bytes()),
        Invocation::Version => {
            print(format!("mpiexec (Runnel) {}\n", env!("CARGO_PKG_VERSION")).as_bytes())
        }
        Invocation::Run(options) => {
            let plan = plan::Plan::new(options)?;
            match &plan.settings.remote {
                Some(remote) => hydra::run(&plan, remote),
                None => job::run(job::Start::Plan(&plan)),
            }
        }
    }
}

/// The whole of `mpicc`, `mpicxx` or `mpifort`.
pub fn compiler_wrapper(language: Language) -> ExitCode {
    compiler::run(language, env::args_os())
        .unwrap_or_else(|failure| failure.report(language.wrapper()))
}

/// The whole of `runnel`.
pub fn runnel() -> ExitCode {
    let words = Vec::from_iter(env::args_os().skip(1));
    doctor::run(&words).unwrap_or_else(|failure| failure.report("runnel"))
}

/// Prints a program's only output. A reader that has seen enough is no error.
fn print(text: &[u8]) -> Result<ExitCode> {
    match io::stdout().write_all(text) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(failure::Failure::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}
