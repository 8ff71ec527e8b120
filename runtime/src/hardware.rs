//! Which parts of the machine a process runs on, as the kernel describes them.

use std::fs;

use rustix::thread::{CpuSet, Pid, sched_getaffinity};

/// A kind of hardware that each processor belongs to one instance of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Machine,
    Package,
    NumaNode,
    /// For data, at this level.
    Cache(u8),
    Core,
    HardwareThread,
}

/// How much of one kind of hardware a process may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The number tells it from the others on the host.
    OneInstance(u32),
    Several,
}

impl Reach {
    pub fn sole_instance(self) -> Option<u32> {
        match self {
            Self::OneInstance(instance) => Some(instance),
            Self::Several => None,
        }
    }
}

impl Resource {
    /// A number that is equal for two processors exactly if they are in one instance. `None` if
    /// the machine has no such hardware, or does not say.
    pub fn instance_of(self, processor: usize) -> Option<u32> {
        let directory = format!("/sys/devices/system/cpu/cpu{processor}");
        let read = |file: &str| fs::read_to_string(format!("{directory}/{file}")).ok();
        let first_of = |list: &str| read(list)?.trim().split([',', '-']).next()?.parse().ok();
        match self {
            Self::Machine => Some(0),
            Self::Package => first_of("topology/core_siblings_list"),
            Self::NumaNode => (fs::read_dir(&directory).ok()?.flatten())
                .find_map(|entry| entry.file_name().to_str()?.strip_prefix("node")?.parse().ok()),
            Self::Cache(level) => (0..)
                .map(|index| format!("cache/index{index}"))
                .map_while(|cache| Some((read(&format!("{cache}/level"))?, cache)))
                .filter(|(found, _)| found.trim().parse() == Ok(level))
                .find(|(_, cache)| {
                    read(&format!("{cache}/type")).as_deref() != Some("Instruction\n")
                })
                .and_then(|(_, cache)| first_of(&format!("{cache}/shared_cpu_list"))),
            Self::Core => first_of("topology/thread_siblings_list"),
            Self::HardwareThread => processor.try_into().ok(),
        }
    }
}

/// The processors that any thread of this process may run on, at one moment.
pub struct Affinity(Vec<usize>);

impl Affinity {
    pub fn of_this_process() -> Self {
        let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let threads = threads.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        // The first is the calling thread, in case `/proc` is not there.
        let threads = [None].into_iter().chain(threads.map(Pid::from_raw));
        let sets: Vec<_> = threads.filter_map(|thread| sched_getaffinity(thread).ok()).collect();
        Self((0..CpuSet::MAX_CPU).filter(|&it| sets.iter().any(|set| set.is_set(it))).collect())
    }

    /// In rising order.
    pub fn processors(&self) -> &[usize] {
        &self.0
    }

    /// `None` if the machine has no such hardware, or does not say.
    pub fn reach(&self, resource: Resource) -> Option<Reach> {
        let mut instances = self.0.iter().map(|&processor| resource.instance_of(processor));
        let first = instances.next()??;
        let is_confined = instances.all(|instance| instance == Some(first));
        Some(if is_confined { Reach::OneInstance(first) } else { Reach::Several })
    }
}
