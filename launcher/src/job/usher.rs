//! Stands between Hydra and one rank that it spawns.
//!
//! The usher finds the program and makes it load Runnel, tells it of its parent when it calls
//! `MPI_Init`, and ends the job if it exits without having asked, since the parent waits for it.

use super::fault::Exit;
use super::signals::Signals;
use crate::failure::{Context, Failure, Result, say};
use crate::plan::{Program, Surroundings};
use crate::{spawning, wait};
use runnel::bootstrap::{self, Listener, Reply, USHER_VARIABLE};
use rustix::process::{self, Signal, WaitOptions};
use std::ffi::OsString;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::{env, iter};

pub fn run(words: impl Iterator<Item = OsString>) -> Result<ExitCode> {
    attend(words).or_else(|failure| {
        say("mpiexec", &failure.message);
        bootstrap::abort_for_rank(failure.status).cannot("have Hydra end the job")?;
        Ok(ExitCode::from(failure.status))
    })
}

/// Fails unless the rank has joined its job.
fn attend(words: impl Iterator<Item = OsString>) -> Result<ExitCode> {
    let order = bootstrap::usher_order(words).cannot("understand the request to spawn")?;
    let rank = env::var("PMI_RANK").ok().and_then(|rank| rank.parse().ok());
    let mut commands = order.commands.iter().flat_map(|it| iter::repeat_n(it, it.ranks as usize));
    let (rank, command) = (rank.and_then(|rank| Some((rank, commands.nth(rank)?))))
        .ok_or_else(|| Failure::new("PMI_RANK is no rank of the spawned job"))?;
    let surroundings = Surroundings::inherited(order.environment.clone());
    let program = spawning::program(command, &order, surroundings)?;

    // Hydra signals the whole process group, so this process only has to outlast them.
    let signals = Signals::intercept().cannot("intercept signals")?;
    let listener = Listener::bind().cannot("listen for the rank")?;
    start(&program, &listener, &signals)?;
    let mut listener = Some(listener);
    let exit = loop {
        let watched =
            listener.iter().map(|it| (true, it.as_fd())).chain([(false, signals.as_fd())]);
        if wait::readable(watched, None).cannot("wait for the rank")?.contains(&true) {
            if let Some(Ok(Some(connection))) = listener.as_ref().map(Listener::accept) {
                // This fails if the rank has died, and Hydra knows of it by now.
                let _ = connection.reply(Reply::Spawned(command.parent.clone()), None);
                listener = None;
            }
        } else if signals.next().cannot("read a signal")?.signal == Signal::CHILD
            && let Some((_, status)) = process::wait(WaitOptions::NOHANG).cannot("wait")?
        {
            break Exit::from(status);
        }
    };
    let message = format!("rank {rank} of a spawned job ({:?}) {exit}", program.name);
    if listener.is_some() {
        let message = format!("{message} without calling MPI_Init");
        return Err(Failure { status: exit.status().max(1), message });
    }
    if exit != Exit::SUCCESS {
        say("mpiexec", &message);
        // Hydra would end every job by itself, but forgets a spawned one's status and may exit with 0.
        let _ = bootstrap::abort_unless_finalized(exit.status());
    }
    Ok(ExitCode::from(exit.status()))
}

fn start(program: &Program, listener: &Listener, signals: &Signals) -> Result<()> {
    let Program { file, name, arguments, surroundings, .. } = program;
    let mut command = Command::new(file);
    command.arg0(name).args(arguments).current_dir(&surroundings.directory);
    command.envs(surroundings.variables.iter().cloned()).env(USHER_VARIABLE, listener.name());
    let mask = signals.original_mask();
    // SAFETY: it only makes system calls.
    unsafe {
        command.pre_exec(move || {
            mask.restore();
            Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)
        })
    };
    command.spawn().map(drop).map_err(|cause| Failure::cannot_run(name, &cause))
}
