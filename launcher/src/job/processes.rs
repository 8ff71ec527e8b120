//! The tree of processes under this one.

use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use std::collections::{HashMap, HashSet};
use std::fs;

/// Makes orphans among this process's descendants its children, so that none can slip away.
pub fn adopt_orphans() -> bool {
    process::set_child_subreaper(Some(process::getpid())).is_ok()
}

/// The same, but only where all descendants are sure to be the job's. Returns whether it did.
pub fn adopt_orphans_if_childless() -> bool {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    matches!(process::waitid(WaitId::All, peek), Err(Errno::CHILD)) && adopt_orphans()
}

/// Parents come before their children. Reading all of `/proc` is slow, but no job that ends
/// cleanly comes here, and the kernel's own list of children is not in every build.
pub fn descendants() -> Vec<Pid> {
    trees([process::getpid()]).split_off(1)
}

/// `roots`, and then their descendants in the same order.
fn trees(roots: impl IntoIterator<Item = Pid>) -> Vec<Pid> {
    let (own, mut found) = (process::getpid(), Vec::from_iter(roots));
    // The numbers in another PID namespace's /proc would name the wrong processes.
    if !fs::read_link("/proc/self").is_ok_and(|link| link.as_os_str() == own.to_string().as_str()) {
        return found;
    }
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        if let Some(pid) = entry.file_name().to_str().and_then(parse)
            && let Some(parent) = parent(pid)
        {
            children.entry(parent).or_default().push(pid);
        }
    }
    let mut visited = 0;
    while let Some(pid) = found.get(visited) {
        found.extend(children.remove(pid).unwrap_or_default());
        visited += 1;
    }
    found
}

/// A process that has gone, or may not be signalled, is passed over.
pub fn signal(processes: impl IntoIterator<Item = Pid>, signal: Signal) {
    for pid in processes {
        let _ = process::kill_process(pid, signal);
    }
}

/// Asks each to end. One that would never hear of it is killed, so that nobody waits for it.
pub fn terminate(processes: impl IntoIterator<Item = Pid>) {
    const STATE: usize = 0;
    const IGNORED_SIGNALS: usize = 30;
    for pid in processes {
        let fields = statistics(pid).unwrap_or_default();
        let field = |index| fields.split_whitespace().nth(index);
        let ignored = field(IGNORED_SIGNALS).and_then(|set| set.parse::<u64>().ok());
        let is_deaf = field(STATE) == Some("T")
            || ignored.is_some_and(|set| set >> (libc::SIGTERM - 1) & 1 != 0);
        signal([pid], if is_deaf { Signal::KILL } else { Signal::TERM });
    }
}

/// Stops them all first, so that none forks a child that escapes between the listing and the kill.
pub fn kill_trees(roots: &[Pid]) {
    let mut stopped = HashSet::new();
    loop {
        let before = stopped.len();
        let stop = |&pid: &Pid| process::kill_process(pid, Signal::STOP).is_ok();
        stopped.extend(trees(roots.iter().copied()).into_iter().filter(stop));
        if stopped.len() == before {
            return signal(stopped, Signal::KILL);
        }
    }
}

pub fn exists(pid: Pid) -> bool {
    process::test_kill_process(pid) != Err(Errno::SRCH)
}

/// Repeats, because a process may fork between being listed and being killed.
pub fn kill_and_reap_descendants() {
    loop {
        let kill = |&pid: &Pid| process::kill_process(pid, Signal::KILL).is_ok();
        let children = descendants()
            .into_iter()
            .filter(kill)
            .filter(|&pid| parent(pid) == Some(process::getpid()));
        let killed: Vec<_> = children.collect();
        if killed.is_empty() {
            return;
        }
        for pid in killed {
            let _ = process::waitpid(Some(pid), WaitOptions::empty());
        }
    }
}

fn parent(pid: Pid) -> Option<Pid> {
    parse(statistics(pid)?.split_whitespace().nth(1)?)
}

/// What follows the name in "pid (name) state parent ...". The name may hold any bytes.
fn statistics(pid: Pid) -> Option<String> {
    let text = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let after_name = text.rsplit(|&byte| byte == b')').next()?;
    String::from_utf8(after_name.into()).ok()
}

fn parse(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}
