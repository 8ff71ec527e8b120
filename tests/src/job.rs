//! Running a command with a time limit, and judging what came of it.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::paths::prefix;

/// Far above what any job needs: the limit catches hangs and does not judge speed.
const DEFAULT_LIMIT: Duration = Duration::from_secs(60);
/// How long a launcher has to end its ranks before it is killed.
const GRACE: Duration = Duration::from_secs(5);

/// Jobs take turns. Their ranks then run side by side even on two cores, so races can show.
static TURN: Mutex<()> = Mutex::new(());

/// A command to run to its end.
#[must_use]
pub struct Job {
    command: Command,
    limit: Duration,
}

impl Job {
    /// `mpiexec -n ranks`. The arguments that follow are further options, then the program.
    pub fn new(ranks: usize) -> Self {
        Self::command(prefix().join("bin/mpiexec")).arg("-n").arg(ranks.to_string())
    }

    /// Any other program.
    pub fn command(program: impl AsRef<OsStr>) -> Self {
        let mut command = Command::new(program);
        // Cargo puts its own directories on the library path, and one of them has a libmpi.so.
        command.stdin(Stdio::null()).env_remove("LD_LIBRARY_PATH");
        // No test's port is open to the machine's own network.
        command.env("RUNNEL_LISTEN", "127.0.0.1");
        Self { command, limit: DEFAULT_LIMIT }
    }

    /// Adds an argument.
    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    /// Adds several arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Replaces the default time limit.
    pub fn limit(mut self, limit: Duration) -> Self {
        self.limit = limit;
        self
    }

    /// Runs the command. Panics if it cannot start or passes its time limit.
    #[track_caller]
    pub fn run(self) -> Outcome {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        self.start().finish()
    }

    /// Starts the command, without waiting for its turn: for a job that the test interferes with,
    /// or a command that it needs meanwhile.
    #[track_caller]
    pub fn start(mut self) -> Running {
        let command = format!("{:?}", self.command);
        // Files never fill, and a stray process that keeps one open cannot block the reader.
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().expect("a file for output"));
        let share = |file: &File| file.try_clone().expect("duplicating a descriptor");
        let child = (self.command.stdout(share(&stdout)).stderr(share(&stderr)).spawn())
            .unwrap_or_else(|error| panic!("cannot start {command}: {error}"));
        Running { command, child, stdout, stderr, started: Instant::now(), limit: self.limit }
    }
}

/// A command that has started. Dropping it stops the command.
#[must_use]
pub struct Running {
    command: String,
    child: Child,
    stdout: File,
    stderr: File,
    started: Instant,
    limit: Duration,
}

impl Running {
    /// Waits for a line of standard output that starts with `prefix`, and returns the rest of it.
    /// Panics if the command ends or passes its time limit first.
    #[track_caller]
    pub fn await_line(&mut self, prefix: &str) -> String {
        loop {
            let over = wait_for(&mut self.child, Duration::ZERO).is_some()
                || self.started.elapsed() > self.limit;
            let output = text(&self.stdout);
            let mut lines = output.split_inclusive('\n');
            if let Some(rest) = lines.find_map(|l| l.strip_prefix(prefix)?.strip_suffix('\n')) {
                return rest.into();
            }
            assert!(!over, "expected a line that starts with {prefix:?}: {}", self.end());
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// Signals the command's own process.
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).expect("signalling a child");
    }

    /// Waits for the command's end. Panics if it passes its time limit.
    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        let left = self.limit.saturating_sub(self.started.elapsed());
        let in_time = wait_for(&mut self.child, left).is_some();
        let outcome = self.end();
        assert!(in_time, "stopped after {:?}: {outcome}", self.limit);
        outcome
    }

    fn end(&mut self) -> Outcome {
        let status = stop(&mut self.child);
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(text);
        Outcome { command: self.command.clone(), status, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        stop(&mut self.child);
    }
}

fn wait_for(child: &mut Child, limit: Duration) -> Option<ExitStatus> {
    let deadline = Instant::now() + limit;
    loop {
        let status = child.try_wait().expect("waiting for a child");
        if status.is_some() || Instant::now() >= deadline {
            return status;
        }
        thread::sleep(Duration::from_millis(2));
    }
}

fn stop(child: &mut Child) -> ExitStatus {
    if let Some(status) = wait_for(child, Duration::ZERO) {
        return status;
    }
    kill_process(Pid::from_child(child), Signal::TERM).expect("signalling a child");
    wait_for(child, GRACE)
        .unwrap_or_else(|| child.kill().and_then(|()| child.wait()).expect("killing a child"))
}

/// Leaves the file's position alone, since the command writes at it.
fn text(file: &File) -> String {
    let mut bytes = vec![0; file.metadata().expect("the output's size").len() as usize];
    file.read_exact_at(&mut bytes, 0).expect("reading the output");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// How a command ended. Its `Display` form has all that a failure message needs.
#[must_use]
pub struct Outcome {
    command: String,
    /// The exit status.
    pub status: ExitStatus,
    /// All of standard output.
    pub stdout: String,
    /// All of standard error.
    pub stderr: String,
}

impl Outcome {
    /// Panics unless the command exited with status 0.
    #[track_caller]
    pub fn assert_success(&self) {
        assert!(self.status.success(), "{self}");
    }

    /// Panics unless the command exited with status 0, and printed the line `ok` with which a
    /// self-checking program says that it reached its end.
    #[track_caller]
    pub fn assert_ok(&self) {
        self.assert_success();
        assert!(self.stdout.lines().any(|line| line == "ok"), "expected \"ok\": {self}");
    }

    /// Panics unless `mpiexec` exited with `status`, and had just that to say.
    #[track_caller]
    pub fn assert_verdict(&self, status: i32, verdict: &str) {
        let said =
            Vec::from_iter(self.stderr.lines().filter_map(|it| it.strip_prefix("mpiexec: ")));
        assert_eq!((self.status.code(), &said[..]), (Some(status), &[verdict][..]), "{self}");
    }

    /// Panics unless the command failed, with each of `words` on standard error.
    #[track_caller]
    pub fn assert_failure(&self, words: &[&str]) {
        assert!(!self.status.success(), "expected a failure: {self}");
        for word in words {
            assert!(self.stderr.contains(word), "expected {word:?} on standard error: {self}");
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { command, status, stdout, stderr } = self;
        write!(formatter, "{command}\n{status}\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }
}
