//! Starts the ranks.

use super::exec;
use super::roster::Roster;
use super::signals::Mask;
use crate::binding;
use crate::failure::{Context, Failure, Result, say};
use crate::options::Settings;
use crate::output::Output;
use crate::plan::{Plan, Program};
use runnel::bootstrap::{FOREIGN_VARIABLES, RANK_VARIABLE, SOCKET_VARIABLE, USHER_VARIABLE};
use runnel::shortage::{explain, explain_start};
use rustix::io::fcntl_dupfd_cloexec;
use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use rustix::stdio;
use rustix::thread::{CpuSet, sched_setaffinity};
use std::ffi::{CString, OsStr};
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::{io, thread};

/// Two pipes and a connection.
const DESCRIPTORS_PER_RANK: u64 = 3;
/// The supervisor's own, with some to spare.
const OTHER_DESCRIPTORS: u64 = 24;

/// Wrapper scripts written for Hydra read all of these but Runnel's own.
const RANK_VARIABLES: [&str; 3] = [RANK_VARIABLE, "PMI_RANK", "MPI_LOCALRANKID"];
const SIZE_VARIABLES: [&str; 2] = ["PMI_SIZE", "MPI_LOCALNRANKS"];

/// What the ranks of all jobs start with.
pub struct Starter {
    pub output: Output,
    /// The default of `MPI_UNIVERSE_SIZE`.
    pub universe: u32,
    mask: Mask,
    /// The one that `mpiexec` was started with.
    descriptor_limit: Rlimit,
}

impl Starter {
    pub fn new(settings: &Settings, mask: Mask) -> Result<Self> {
        let processors = || thread::available_parallelism().map_or(1, |count| count.get() as u32);
        Ok(Self {
            output: Output::new(settings.label)
                .map_err(explain)
                .cannot("prepare for the ranks' output")?,
            universe: if settings.slots > 0 { settings.slots } else { processors() },
            mask,
            descriptor_limit: process::getrlimit(Resource::Nofile),
        })
    }

    /// Raises the supervisor's own limit as far as it goes, for `size` ranks beside `others`.
    pub fn reserve_descriptors(&self, size: u32, others: u32) -> Result<()> {
        let needed =
            DESCRIPTORS_PER_RANK * (u64::from(size) + u64::from(others)) + OTHER_DESCRIPTORS;
        let maximum = self.descriptor_limit.maximum;
        if let Some(most) = maximum.filter(|&most| most < needed) {
            return Err(Failure::new(format!(
                "{size} ranks need {needed} open files, but the limit (ulimit -Hn) is {most}"
            )));
        }
        let raised = Rlimit { current: maximum, maximum };
        process::setrlimit(Resource::Nofile, raised).cannot("raise the limit on open files")?;
        // Growing the descriptor table stalls for milliseconds once there are threads, so grow it now.
        drop(fcntl_dupfd_cloexec(stdio::stderr(), i32::try_from(needed - 1).unwrap_or(0)));
        Ok(())
    }

    /// Starts every rank and enters it in `roster`. After an error, those started so far still run.
    pub fn start_ranks(
        &self,
        plan: &Plan,
        job: u32,
        socket: &str,
        roster: &mut Roster,
    ) -> Result<()> {
        let (supervisor, &Self { mask, descriptor_limit, .. }) = (process::getpid(), self);
        let null = File::open("/dev/null").cannot("open /dev/null")?;
        let mut ranks = 0..plan.size;
        for (program, application) in plan.programs.iter().zip(0..) {
            let image = Image::new(program, socket, plan.size);
            for rank in ranks.by_ref().take(program.ranks as usize) {
                let processors =
                    plan.placement.as_ref().map(|placement| placement.processors(rank));
                if plan.settings.report_bindings {
                    report_binding(rank, processors.as_ref());
                }
                let (stdout, stderr) = self
                    .output
                    .connect(job, rank)
                    .map_err(explain)
                    .cannot(format_args!("create pipes for rank {rank}"))?;
                // Rank 0 keeps the very file, so input that it leaves unread is still there afterwards.
                let stdin = ((job, rank) != (0, 0)).then_some(&null);
                let set_up =
                    SetUp { supervisor, mask, descriptor_limit, processors, stdin, stdout, stderr };
                let started =
                    image.start(rank, &set_up).map_err(|cause| cannot_start(program, cause));
                roster.add(application, started?);
            }
        }
        Ok(())
    }
}

/// What all ranks of one program have in common, in the form that the kernel takes.
struct Image {
    file: CString,
    directory: CString,
    arguments: Vec<CString>,
    environment: Vec<CString>,
}

impl Image {
    fn new(program: &Program, socket: &str, size: u32) -> Self {
        let Program { file, name, arguments, surroundings, .. } = program;
        let mut variables = surroundings.environment();
        variables.extend(SIZE_VARIABLES.map(|name| (name.into(), size.to_string().into())));
        variables.insert(SOCKET_VARIABLE.into(), socket.into());
        for name in RANK_VARIABLES.iter().chain(&FOREIGN_VARIABLES).chain(&[USHER_VARIABLE]) {
            variables.remove(OsStr::new(name));
        }
        Self {
            file: c_string(&[file.as_os_str()]),
            directory: c_string(&[surroundings.directory.as_os_str()]),
            arguments: [name].into_iter().chain(arguments).map(|word| c_string(&[word])).collect(),
            environment: variables.iter().map(|(name, value)| assignment(name, value)).collect(),
        }
    }

    fn start(&self, rank: u32, set_up: &SetUp<'_>) -> io::Result<Pid> {
        let own = RANK_VARIABLES.map(|name| assignment(name.as_ref(), rank.to_string().as_ref()));
        let set_up = || {
            if !self.directory.is_empty() {
                process::chdir(self.directory.as_c_str())?;
            }
            set_up.apply()
        };
        // SAFETY: `set_up` only makes system calls.
        unsafe {
            exec::start(&self.file, &self.arguments, self.environment.iter().chain(&own), &set_up)
        }
    }
}

fn assignment(name: &OsStr, value: &OsStr) -> CString {
    c_string(&[name, "=".as_ref(), value])
}

fn c_string(parts: &[&OsStr]) -> CString {
    let bytes: Vec<_> = parts.iter().flat_map(|part| part.as_bytes()).copied().collect();
    CString::new(bytes).expect("arguments, variables and paths hold no zero byte")
}

/// What a new rank does to itself before its program begins.
struct SetUp<'a> {
    supervisor: Pid,
    mask: Mask,
    descriptor_limit: Rlimit,
    processors: Option<CpuSet>,
    stdin: Option<&'a File>,
    stdout: OwnedFd,
    stderr: OwnedFd,
}

impl SetUp<'_> {
    /// Only makes system calls, as [`exec::start`] demands.
    fn apply(&self) -> io::Result<()> {
        // The last resort, for when both of mpiexec's processes are killed at once.
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if process::getppid() != Some(self.supervisor) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        self.stdin.map(stdio::dup2_stdin).transpose()?;
        stdio::dup2_stdout(&self.stdout)?;
        stdio::dup2_stderr(&self.stderr)?;
        if let Some(processors) = &self.processors {
            sched_setaffinity(None, processors)?;
        }
        process::setrlimit(Resource::Nofile, self.descriptor_limit)?;
        self.mask.restore();
        Ok(())
    }
}

fn cannot_start(program: &Program, mut cause: io::Error) -> Failure {
    if cause.kind() == io::ErrorKind::NotFound && program.file.exists() {
        cause = io::Error::new(cause.kind(), "the interpreter or loader that it names is missing");
    }
    Failure::cannot_run(&program.name, &explain_start(cause))
}

fn report_binding(rank: u32, processors: Option<&CpuSet>) {
    let Some(processors) = processors else {
        return say("mpiexec", &format!("rank {rank} is not bound"));
    };
    let numbers: Vec<_> = binding::members(processors).map(|number| number.to_string()).collect();
    say("mpiexec", &format!("rank {rank} is bound to processors {}", numbers.join(",")));
}
