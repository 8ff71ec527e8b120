//! The headings under which a tool finds settings, measurements and events.

pub struct Topic {
    pub name: &'static str,
    pub description: &'static str,
}

pub static SHARED_MEMORY: Topic =
    Topic { name: "shared_memory", description: "Communication within one host." };
pub static NETWORK: Topic = Topic { name: "network", description: "Communication between hosts." };
pub static GPU: Topic = Topic { name: "gpu", description: "Device memory and GPU streams." };
pub static MESSAGES: Topic =
    Topic { name: "messages", description: "Matching, protocols and flow control." };
pub static STREAMS: Topic = Topic { name: "streams", description: "Streams and their requests." };
pub static PROFILING: Topic = Topic { name: "profiling", description: "Profiles and traces." };
pub static WAITING: Topic = Topic { name: "waiting", description: "Threads that wait in MPI." };
pub static CHECKING: Topic = Topic { name: "checking", description: "Finding misuse of MPI." };
