//! An installation in a scratch directory, and shell commands run in it with a time limit.

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};
use tempfile::TempDir;

/// Far above what any command needs: it catches hangs and does not judge speed.
const LIMIT: Duration = Duration::from_secs(60);

/// A working directory. The commands are installed in its `the prefix/`, which is on `PATH`.
pub struct Site(TempDir);

impl Site {
    pub fn new() -> Self {
        let site = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        let binaries = site.path("the prefix/bin");
        fs::create_dir_all(&binaries).unwrap();
        for built in [
            env!("CARGO_BIN_EXE_mpiexec"),
            env!("CARGO_BIN_EXE_mpicc"),
            env!("CARGO_BIN_EXE_mpicxx"),
            env!("CARGO_BIN_EXE_mpifort"),
            env!("CARGO_BIN_EXE_runnel"),
            env!("CARGO_BIN_EXE_fake-rank"),
        ] {
            // A symbolic link would lead the command back to Cargo's directory.
            fs::hard_link(built, binaries.join(Path::new(built).file_name().unwrap())).unwrap();
        }
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    /// Writes an executable script. A shell does the writing, because a file that this process
    /// has open while another test forks cannot be run.
    pub fn script(&self, name: &str, text: &str) {
        self.run(&format!("cat > {name} <<'END'\n#!/bin/sh\n{text}\nEND\nchmod +x {name}"))
            .output();
    }

    pub fn shell(&self, line: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap();
        let path = [self.path("the prefix/bin")].into_iter().chain(env::split_paths(&inherited));
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.path("")).stdin(Stdio::null()).env_clear();
        command.env("PATH", env::join_paths(path).unwrap());
        command.env("SOURCES", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs"));
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(|| {
                // The tests may have been started in the background, or under nohup.
                for signal in [libc::SIGINT, libc::SIGQUIT, libc::SIGHUP] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                Ok(())
            })
        };
        command
    }

    pub fn start(&self, line: &str) -> Running {
        let files = ["stdout", "stderr"].map(|name| self.path(name));
        let [stdout, stderr] = files.each_ref().map(|file| File::create(file).unwrap());
        let child = self.shell(line).stdout(stdout).stderr(stderr).process_group(0).spawn();
        Running { line: line.into(), group: Group(child.unwrap()), files }
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Outcome {
        self.start(line).finish()
    }
}

/// A child that leads a process group, which is killed if a test fails.
pub struct Group(pub Child);

impl Group {
    #[track_caller]
    pub fn wait(&mut self, what: &str) -> ExitStatus {
        eventually(what, || self.0.try_wait().unwrap())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}

pub struct Running {
    line: String,
    group: Group,
    files: [PathBuf; 2],
}

impl Running {
    /// Signals the shell, or what it has become through `exec`.
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.group.0), signal).unwrap();
    }

    /// Waits until standard output has `count` complete lines.
    #[track_caller]
    pub fn await_lines(&self, count: usize) -> String {
        eventually(&self.line, || {
            Some(text(&self.files[0])).filter(|text| text.matches('\n').count() >= count)
        })
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        let status = self.group.wait(&self.line).code();
        let [stdout, stderr] = self.files.each_ref().map(|file| text(file));
        Outcome { line: self.line, status, stdout, stderr }
    }
}

#[derive(Debug)]
#[must_use]
pub struct Outcome {
    line: String,
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Standard output, of a command that must have succeeded without complaint.
    #[track_caller]
    pub fn output(self) -> String {
        assert!(self.status == Some(0) && self.stderr.is_empty(), "{self:#?}");
        self.stdout
    }

    /// The same as lines, sorted because ranks run in any order.
    #[track_caller]
    pub fn lines(self) -> Vec<String> {
        let mut lines: Vec<_> = self.output().lines().map(String::from).collect();
        lines.sort();
        lines
    }

    #[track_caller]
    pub fn assert_ends(&self, status: i32, message: &str) {
        let Self { line, stderr, .. } = self;
        assert_eq!(self.status, Some(status), "{line}\n{stderr}");
        assert!(stderr.contains(message), "{line}\nexpected {message:?} in {stderr:?}");
    }
}

#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + LIMIT;
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for: {what}");
        thread::sleep(Duration::from_millis(2));
    }
}

/// The process numbers that a job printed, one to a line.
pub fn pids(lines: &str) -> Vec<Pid> {
    lines.lines().map(|line| Pid::from_raw(line.parse().unwrap()).unwrap()).collect()
}

/// A zombie counts as gone: a container's first process may never reap orphans.
pub fn is_gone(pid: Pid) -> bool {
    test_kill_process(pid).is_err()
        || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "))
}

fn text(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}
