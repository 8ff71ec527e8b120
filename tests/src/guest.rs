//! A virtual machine with a soft-RoCE device, which gives real verbs without hardware.
//!
//! It sees this machine's files, read-only. Its only interfaces are its own loopback and a dummy,
//! so nothing that it sends can leave it. The scripts are in `tests/guest`.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::time::Duration;

use rustix::fs::{CWD, Mode, mkfifoat};
use tempfile::TempDir;

use crate::{Job, Running, peer, repository};

/// For the boot, and for each command. Only a hang uses it up, although the processors are emulated.
const LIMIT: Duration = Duration::from_secs(300);

/// A running guest, whose device is `rxe0`. Dropping it stops the machine.
pub struct Guest {
    _machine: Running,
    exchange: TempDir,
}

impl Guest {
    /// Takes about ten seconds. The guest caches files, so compile programs first.
    pub fn boot() -> Self {
        let exchange = tempfile::tempdir().expect("a directory to share with the guest");
        let (directory, kernel) = (exchange.path(), peer("kernel"));
        fs::copy(repository().join("tests/guest/serve"), directory.join("serve"))
            .expect("copying the guest's script");
        for pipe in ["port.in", "port.out"] {
            mkfifoat(CWD, directory.join(pipe), Mode::RUSR | Mode::WUSR).expect("making a pipe");
        }
        pack_first_files(&kernel, &directory.join("initrd"));

        let path = directory.display();
        let share = |tag, options| format!("local,mount_tag={tag},security_model=none,{options}");
        // The machine must not outlive a test that is killed.
        let mut machine = Job::command("setpriv")
            .args(["--pdeathsig", "KILL", "qemu-system-x86_64"])
            .args(["-accel", "tcg", "-cpu", "max", "-smp", "1", "-m", "2048"])
            .args(["-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"])
            .args(["-serial", "stdio", "-serial", &format!("pipe:{path}/port")])
            .args(["-virtfs", &share("root", "path=/,readonly=on,multidevs=remap")])
            .args(["-virtfs", &share("exchange", &format!("path={path}"))])
            .args(["-append", "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests"])
            .args(["-initrd", &format!("{path}/initrd"), "-kernel"])
            .arg(kernel.join("vmlinuz"))
            .limit(LIMIT)
            .start();
        machine.await_line("guest: ready");
        Self { _machine: machine, exchange }
    }

    /// A program to run in the guest, as its root. One runs at a time.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Job {
        self.command_within(LIMIT, program)
    }

    /// The same, with another time limit.
    pub fn command_within(&self, limit: Duration, program: impl AsRef<OsStr>) -> Job {
        Job::command(repository().join("tests/guest/relay"))
            .arg(self.exchange.path())
            .arg(limit.as_secs().to_string())
            .arg(program)
            .limit(limit + Duration::from_secs(30))
    }
}

/// Makes the initial file system, of BusyBox, the kernel's modules and `tests/guest/init`.
fn pack_first_files(kernel: &Path, archive: &Path) {
    let files = tempfile::tempdir().expect("a scratch directory");
    let script = r#"cd "$1" && mkdir bin && cp /bin/busybox bin && ln -s busybox bin/sh &&
        cp -R "$2/modules" "$3" . && find . | busybox cpio -o -H newc >"$4""#;
    Job::command("sh")
        .args(["-c", script, "sh"])
        .args([files.path(), kernel, &repository().join("tests/guest/init"), archive])
        .run()
        .assert_success();
}
