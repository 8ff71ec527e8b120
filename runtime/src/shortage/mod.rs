//! Which limit is behind a shortage. The kernel says only that it has refused.

mod allocator;
mod machine;
mod process;

pub use allocator::{Allocator, try_reserve};
pub use machine::{Kills, refusal_of};

use std::{fmt, io};

use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

/// Displayed as a clause, with the name under which the user can raise it. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Descriptors(u64),
    SystemDescriptors,
    AddressSpace(u64),
    Data(u64),
    Mappings(u64),
    Commitment,
    ControlGroup { file: &'static str, bytes: u64 },
    Machine(u64),
    Tasks(Option<u64>),
}

/// Whether shared memory counts against some limit as soon as it is mapped, or faults past one.
pub fn counts_mappings() -> bool {
    let is_set = |resource| getrlimit(resource).current.is_some();
    [Resource::As, Resource::Data, Resource::Fsize].into_iter().any(is_set)
        || machine::allocation_limit() == Limit::Commitment
}

impl Limit {
    pub fn on_descriptors() -> Self {
        getrlimit(Resource::Nofile).current.map_or(Self::SystemDescriptors, Self::Descriptors)
    }

    /// The one that has just denied this process so many bytes. It allocates nothing.
    pub fn on_memory(bytes: usize) -> Self {
        process::reached_by(bytes).unwrap_or_else(machine::allocation_limit)
    }

    /// The kernel has one error for a thread's stack and for the number of threads.
    fn on_tasks() -> Self {
        const STACK_BYTES: usize = 2 << 20;
        process::reached_by(STACK_BYTES).unwrap_or(Self::Tasks(getrlimit(Resource::Nproc).current))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut say = |clause: fmt::Arguments<'_>| formatter.write_fmt(clause);
        match *self {
            Self::Descriptors(most) => {
                say(format_args!("the limit on open files (ulimit -n) is {most}"))
            }
            Self::SystemDescriptors => {
                say(format_args!("the system's limit on open files (fs.file-max) is reached"))
            }
            Self::AddressSpace(bytes) => {
                say(format_args!("the limit on address space (ulimit -v) is {} KiB", bytes >> 10))
            }
            Self::Data(bytes) => {
                say(format_args!("the limit on data (ulimit -d) is {} KiB", bytes >> 10))
            }
            Self::Mappings(most) => {
                say(format_args!("the limit on mappings (vm.max_map_count) is {most}"))
            }
            Self::Commitment => say(format_args!(
                "the limit on committed memory (vm.overcommit_memory is 2) is reached"
            )),
            Self::ControlGroup { file, bytes } => {
                say(format_args!("the control group's limit ({file}) is {} MiB", bytes >> 20))
            }
            Self::Machine(bytes) => {
                say(format_args!("the machine has {} MiB of memory and swap", bytes >> 20))
            }
            Self::Tasks(Some(most)) => say(format_args!(
                "the limit on processes and threads (ulimit -u) is {most}, \
                 and the control group's pids.max may be lower"
            )),
            Self::Tasks(None) => say(format_args!(
                "the control group's pids.max or the kernel's threads-max is reached"
            )),
        }
    }
}

/// Adds the limit to an error that is a shortage. Any other stays as it is.
pub fn explain(cause: impl Into<io::Error>) -> io::Error {
    let cause = cause.into();
    let limit = match Errno::from_io_error(&cause) {
        Some(Errno::MFILE | Errno::TOOMANYREFS) => Limit::on_descriptors(),
        Some(Errno::NFILE) => Limit::SystemDescriptors,
        Some(Errno::NOMEM) => Limit::on_memory(0),
        _ => return cause,
    };
    naming(limit, &cause)
}

/// The same for a call that asked for so many bytes of memory.
pub fn explain_memory(cause: Errno, bytes: usize) -> io::Error {
    match cause {
        // The second is how a memfd refuses.
        Errno::NOMEM | Errno::NOSPC => naming(Limit::on_memory(bytes), &cause.into()),
        _ => explain(cause),
    }
}

/// The same for the start of a thread or a process.
pub fn explain_start(cause: io::Error) -> io::Error {
    match Errno::from_io_error(&cause) {
        Some(Errno::AGAIN) => naming(Limit::on_tasks(), &cause),
        _ => explain(cause),
    }
}

fn naming(limit: Limit, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{cause}; {limit}"))
}
