//! The memory that processes share: the machine's, and that of their control groups.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use super::{Limit, process};

/// The room that is left and its limit, if so many more bytes would not fit. The kernel would not
/// refuse them: it would kill a process.
pub fn refusal_of(bytes: usize) -> Option<(u64, Limit)> {
    const WORTH_ASKING: usize = 16 << 20;
    (bytes >= WORTH_ASKING).then(headroom)?.filter(|&(room, _)| bytes as u64 > room)
}

/// How many more bytes this process can be given, and by which limit, if any says.
fn headroom() -> Option<(u64, Limit)> {
    let machine = read_to_string("/proc/meminfo").ok().and_then(|text| {
        let left = field(&text, "MemAvailable:")? + field(&text, "SwapFree:").unwrap_or(0);
        Some((left << 10, Limit::Machine(machine_bytes())))
    });
    let groups = groups().into_iter().filter_map(|group| group.headroom());
    groups.chain(machine).min_by_key(|&(left, _)| left)
}

/// What refuses an allocation that the process's own limits allow. A control group never does.
pub fn allocation_limit() -> Limit {
    const STRICT: u64 = 2;
    match process::number(c"/proc/sys/vm/overcommit_memory", 0) {
        Some(STRICT) => Limit::Commitment,
        _ => Limit::Machine(machine_bytes()),
    }
}

/// How many processes the kernel has killed for lack of memory: in this one's control group, or
/// else on the machine.
#[derive(Clone, Copy)]
pub struct Kills(Option<u64>);

impl Kills {
    pub fn so_far() -> Self {
        let count = |text: String| field(&text, "oom_kill");
        let in_group = groups().iter().find_map(|group| count(group.read(group.hierarchy.events)?));
        Self(in_group.or_else(|| count(read_to_string("/proc/vmstat").ok()?)))
    }

    /// The lowest limit, if there has been another kill.
    pub fn cause_of_more(self) -> Option<Limit> {
        (Self::so_far().0? > self.0?).then(|| {
            let machine = machine_bytes();
            let groups = groups().into_iter().filter_map(|group| group.limit());
            let limits = groups.chain([(machine, Limit::Machine(machine))]);
            limits.min_by_key(|&(bytes, _)| bytes).map(|(_, limit)| limit)
        })?
    }
}

fn machine_bytes() -> u64 {
    let machine = rustix::system::sysinfo();
    (machine.totalram + machine.totalswap) * u64::from(machine.mem_unit)
}

/// One version of control groups.
struct Hierarchy {
    root: &'static str,
    limit: &'static str,
    events: &'static str,
    /// The statistics of memory that cannot be dropped, as cached files can.
    held: [&'static str; 2],
}

const UNIFIED: Hierarchy = Hierarchy {
    root: "/sys/fs/cgroup",
    limit: "memory.max",
    events: "memory.events",
    held: ["anon", "shmem"],
};

const LEGACY: Hierarchy = Hierarchy {
    root: "/sys/fs/cgroup/memory",
    limit: "memory.limit_in_bytes",
    events: "memory.oom_control",
    held: ["total_rss", "total_shmem"],
};

struct Group {
    hierarchy: &'static Hierarchy,
    directory: PathBuf,
}

/// Those that this process is in, each followed by its ancestors.
fn groups() -> Vec<Group> {
    let memberships = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own =
        memberships.lines().filter_map(|line| match line.split_once(':')?.1.split_once(':')? {
            ("", path) => Some((&UNIFIED, path)),
            ("memory", path) => Some((&LEGACY, path)),
            _ => None,
        });
    own.flat_map(|(hierarchy, path)| {
        let group =
            move |path| Group { hierarchy, directory: Path::new(hierarchy.root).join(path) };
        Path::new(path.trim_start_matches('/')).ancestors().map(group)
    })
    .collect()
}

impl Group {
    fn read(&self, name: &str) -> Option<String> {
        read_to_string(self.directory.join(name)).ok()
    }

    fn limit(&self) -> Option<(u64, Limit)> {
        let file = self.hierarchy.limit;
        let bytes = self.read(file)?.trim().parse().ok()?;
        Some((bytes, Limit::ControlGroup { file, bytes }))
    }

    fn headroom(&self) -> Option<(u64, Limit)> {
        let ((bytes, limit), statistics) = (self.limit()?, self.read("memory.stat")?);
        let held = self.hierarchy.held.iter().filter_map(|name| field(&statistics, name));
        Some((bytes.saturating_sub(held.sum()), limit))
    }
}

/// The number that follows `name` at the start of a line.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|&first| first == name).and(words.next())?.parse().ok()
    })
}
