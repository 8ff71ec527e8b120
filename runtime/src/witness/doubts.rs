//! Everything other than a rank of the job that could make a stalled process go on.
//!
//! Runnel's own threads get no exemption. Each is either stalled like the program's, or a doubt.

use std::collections::BTreeSet;
use std::fs;
use std::mem::MaybeUninit;

use rustc_hash::FxHashSet;
use rustix::process::Pid;

use crate::channel::Engine;
use crate::hang::{Heading, Line};

/// The most names of threads that are given.
const NAME_LIMIT: usize = 4;

/// The signals that tell a program of an event, rather than of a fault or of its end.
const EVENTS: [(i32, &str); 5] = [
    (libc::SIGUSR1, "SIGUSR1"),
    (libc::SIGUSR2, "SIGUSR2"),
    (libc::SIGALRM, "SIGALRM"),
    (libc::SIGCHLD, "SIGCHLD"),
    (libc::SIGIO, "SIGIO"),
];

#[derive(Default)]
pub struct Doubts {
    pub lines: Vec<Line>,
    pub is_every_thread_stalled: bool,
    pub is_computing: bool,
}

/// What the kernel says of the process, at one instant.
#[derive(Debug, PartialEq)]
struct Status {
    /// Without a main thread that has left by `pthread_exit`.
    threads: usize,
    is_traced: bool,
    /// A bit for each signal that has a handler, from signal 1.
    handled: u64,
}

impl Doubts {
    pub fn of(engine: &Engine, stalled: &FxHashSet<Pid>) -> Self {
        let mut doubts = Self::default();
        match read("/proc/self/status").and_then(|text| Status::parse(&text)) {
            Some(status) => doubts.add_from(&status, stalled),
            None => doubts.add("cannot count its threads, for want of /proc"),
        }
        for (holds, words) in [
            (has_timer(), "a timer is set"),
            (engine.has_network(), "messages may be on the network"),
            (engine.gateway_if_open().is_some(), "has opened a port or met another job"),
            (engine.has_tasks(), "an async task or a file access is pending"),
        ] {
            if holds {
                doubts.add(words);
            }
        }
        doubts
    }

    pub fn add(&mut self, words: impl std::fmt::Display) {
        self.lines.push(Line::plain(Heading::Doubt, format!("may yet go on: {words}")));
    }

    fn add_from(&mut self, status: &Status, stalled: &FxHashSet<Pid>) {
        self.is_every_thread_stalled = status.threads == stalled.len();
        if !self.is_every_thread_stalled {
            self.add_threads(status.threads.abs_diff(stalled.len()), stalled);
        }
        if status.is_traced {
            self.add("a debugger is attached");
        }
        let real_time = (libc::SIGRTMIN()..=libc::SIGRTMAX()).map(|it| (it, "a real-time signal"));
        let mut events = EVENTS.into_iter().chain(real_time);
        if let Some((_, name)) = events.find(|(signal, _)| status.handled >> (signal - 1) & 1 != 0)
        {
            self.add(format_args!("has a handler for {name}"));
        }
    }

    fn add_threads(&mut self, count: usize, stalled: &FxHashSet<Pid>) {
        let mut names = BTreeSet::new();
        let mut entries = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        while let Some(entry) = entries.next().filter(|_| !self.is_computing) {
            let thread = entry.file_name().to_str().and_then(|it| Pid::from_raw(it.parse().ok()?));
            if thread.is_some_and(|thread| stalled.contains(&thread)) {
                continue;
            }
            let stat = read(entry.path().join("stat")).unwrap_or_default();
            // "id (name) state ...", where the name may hold any bytes.
            if let Some((name, state)) =
                stat.split_once('(').and_then(|(_, rest)| rest.rsplit_once(") "))
            {
                self.is_computing |= state.starts_with(['R', 'D']);
                names.extend((!state.starts_with('Z')).then(|| format!("{name:?}")));
            }
        }
        let names = Vec::from_iter(names.into_iter().take(NAME_LIMIT)).join(", ");
        let threads = if count == 1 { "thread is" } else { "threads are" };
        self.add(format_args!("{count} {threads} not waiting in MPI ({names})"));
    }
}

impl Status {
    fn parse(text: &str) -> Option<Self> {
        let field = |name| Some(text.lines().find_map(|line| line.strip_prefix(name))?.trim());
        let has_main_left = field("State:")?.starts_with('Z');
        Some(Self {
            threads: field("Threads:")?.parse::<usize>().ok()?.checked_sub(has_main_left.into())?,
            is_traced: field("TracerPid:")? != "0",
            handled: u64::from_str_radix(field("SigCgt:")?, 16).ok()?,
        })
    }
}

/// Those that count processor time stand still in a stalled process.
fn has_timer() -> bool {
    let mut timer = MaybeUninit::<libc::itimerval>::zeroed();
    // SAFETY: zeros are a valid value, and the call only overwrites them.
    let left = unsafe {
        libc::syscall(libc::SYS_getitimer, libc::ITIMER_REAL, timer.as_mut_ptr());
        timer.assume_init().it_value
    };
    (left.tv_sec, left.tv_usec) != (0, 0)
        || read("/proc/self/timers").is_some_and(|it| !it.is_empty())
}

fn read(path: impl AsRef<std::path::Path>) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_whatever_the_program_is_called() {
        let text = "Name:\tThreads: 1\nState:\tZ (zombie)\nTracerPid:\t71\nThreads:\t3\n\
                    SigCgt:\t0000000100000200\n";
        let expected = Status { threads: 2, is_traced: true, handled: 1 << 32 | 1 << 9 };
        assert_eq!(Status::parse(text), Some(expected));
        assert_eq!(Status::parse("State:\tS (sleeping)\nThreads:\t1\n"), None);
    }
}
