//! The settings. Each is declared here, once, and is then an environment variable and a control
//! variable of the tool interface. A test generates the table in `docs/settings.md`.

mod guess;
mod kind;
mod mistakes;
mod setting;
pub mod spelling;

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use kind::{
    AUTOMATIC_SWITCH, DEADLOCKS, INTERFACES, SIZE, SWITCH, TEXT, TIMEOUT, TRACE_FILE, TRANSPORTS,
};
pub use kind::{Choices, Form, Value, time};
pub use mistakes::{COMMAND_VARIABLES, Mistakes};
pub use setting::{Control, Declaration, Refusal, Scope, Setting};

use crate::error::Result;
use crate::topic;

/// A row is `NAME: type = kind, default, scope, topic, description`. Its variable is `RUNNEL_NAME`.
macro_rules! settings {
    ($($name:ident: $type:ty = $kind:ident, $default:literal, $scope:ident, $topic:ident, $description:literal;)+) => {
        $(
            #[doc = $description]
            pub static $name: Setting<$type> = Setting::new($kind, Declaration {
                name: concat!("RUNNEL_", stringify!($name)),
                default: $default,
                scope: Scope::$scope,
                topic: &topic::$topic,
                description: $description,
            });
        )+
        pub static SETTINGS: &[&dyn Control] = &[$(&$name),+];
    };
}

settings! {
    SINGLE_COPY: bool = SWITCH, "on", Process, SHARED_MEMORY,
        "With off, a rank never calls process_vm_readv or process_vm_writev. Large messages then \
         move only while their sender's stream is advanced. Where the kernel refuses the calls this \
         happens by itself; set it for a sandbox that kills instead of refusing.";
    TRANSPORT: Option<Transport> = TRANSPORTS, "auto", Job, NETWORK,
        "Naming a network uses it between all processes, even on one host.";
    PEER_TIMEOUT: Option<Duration> = TIMEOUT, "60", Process, NETWORK,
        "How many seconds a rank on the network may be silent before the job ends.";
    LINGER: bool = SWITCH, "off", Process, NETWORK,
        "With on, every rank keeps the network from MPI_Finalize until it exits, so that a first \
         session can begin in between.";
    LISTEN: Listen = INTERFACES, "auto", Process, NETWORK,
        "Where a process listens for other jobs. With auto, a job on one host opens ports only to \
         that host. With network its ports are open to every IPv4 interface, and with an address \
         to that one.";
    DEADLOCK: OnDeadlock = DEADLOCKS, "end", Process, WAITING,
        "What a proved deadlock leads to. With report the job keeps running, and with ignore no \
         hang is reported either.";
    HANG_REPORT: Option<Duration> = TIMEOUT, "off", Process, WAITING,
        "After how many seconds in one wait a rank prints what it waits for, under any launcher.";
    VERBS_DEVICE: String = TEXT, "", Process, NETWORK,
        "The device that ibverbs uses, with or without a port: mlx5_0 or mlx5_0:1.";
    VERBS_GID_INDEX: String = TEXT, "", Process, NETWORK,
        "Which of that port's addresses ibverbs uses, from 0 to 255.";
    CUDA: bool = SWITCH, "on", Process, GPU,
        "With off, all memory is taken for the host's, the driver is never called, and there are \
         no GPU streams.";
    CUDA_IPC: bool = SWITCH, "on", Process, GPU,
        "With off, device messages between processes go through the host.";
    PROFILE: bool = SWITCH, "off", Process, PROFILING,
        "With on, MPI_Finalize prints a table of calls, bytes and waiting time by rank and stream.";
    TRACE: Option<String> = TRACE_FILE, "off", Process, PROFILING,
        "Where MPI_Finalize writes a timeline that Perfetto opens. With on, that is runnel-trace.json.";
    TRACE_LIMIT: u64 = SIZE, "200M", Process, PROFILING,
        "The most that a trace may take. Each rank has an equal share, and records nothing past it.";
    CHECK: bool = SWITCH, "off", Job, CHECKING,
        "With on, calls are checked for misuse of MPI, as with mpiexec --check. Every rank of a \
         job needs the same value.";
    SHARED_HEAP: bool = SWITCH, "on", Process, SHARED_MEMORY,
        "With off, MPI_Alloc_mem gives private memory, as malloc does, and the rank maps no other's.";
    LENDING: Option<bool> = AUTOMATIC_SWITCH, "auto", Process, SHARED_MEMORY,
        "Whether a message of more than 16 and up to 64 KiB is copied once, from its sender's \
         memory, where that is possible. With auto, the sender times both ways.";
}

/// What the start of a process needs to know.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub single_copy: bool,
    pub shared_heap: bool,
    pub transport: Option<Transport>,
    pub peer_timeout: Option<Duration>,
    pub listen: Listen,
}

impl Config {
    /// Checks every setting, also those that are first used later.
    pub fn from_environment() -> Result<Self> {
        SETTINGS.iter().try_for_each(|setting| setting.close())?;
        Ok(Self {
            single_copy: SINGLE_COPY.get()?,
            shared_heap: SHARED_HEAP.get()?,
            transport: TRANSPORT.get()?,
            peer_timeout: PEER_TIMEOUT.get()?,
            listen: LISTEN.get()?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listen {
    Auto,
    Network,
    At(IpAddr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Ucx,
    Verbs,
}

/// From the strictest to the most lenient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OnDeadlock {
    #[default]
    End,
    Report,
    Ignore,
}

impl OnDeadlock {
    pub const ALL: [Self; 3] = [Self::End, Self::Report, Self::Ignore];
}

impl fmt::Display for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Ucx => "ucx",
            Self::Verbs => "verbs",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_the_same_table() {
        let row = |setting: &&dyn Control| {
            let Declaration { name, default, description, .. } = setting.declaration();
            let default = if default.is_empty() { "none" } else { default };
            format!("| `{name}` | {} | {default} | {description} |\n", setting.expected())
        };
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.md");
        let manual = std::fs::read_to_string(path).unwrap();
        let (before, rest) = manual.split_once("---|\n").expect("the page has a table");
        let (_, after) = rest.split_once("\n\n").expect("text follows the table");
        let rows: String = SETTINGS.iter().map(row).collect();
        let generated = format!("{before}---|\n{rows}\n{after}");
        if std::env::var_os("REWRITE").is_some() {
            std::fs::write(path, &generated).unwrap();
        }
        let is_current = std::fs::read_to_string(path).unwrap() == generated;
        assert!(is_current, "run `REWRITE=yes cargo test -p runnel --lib config`");
    }
}
