//! Trying what may crash, hang or be killed: a driver, a network library, a filtered system call.
//! Each trial is this program again, in a process of its own.

use crate::failure::{Context, Failure, Result};
use crate::installation::Installation;
use crate::plan::Surroundings;
use crate::search;
use runnel::cuda::Driver;
use runnel::transport::{ucx, verbs};
use rustix::process::{PTracer, getpid, getppid, set_ptracer};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{ptr, thread};

/// Comes first on a probe's command line.
pub const OPTION: &str = "--internal-probe";

/// A GPU's driver may take many seconds to wake.
const PATIENCE: Duration = Duration::from_secs(30);

/// These start a probe's answer, since libraries print too.
const WORKS: &str = "probe works: ";
const FAILS: &str = "probe fails: ";

/// What a probe fetches from its parent.
static SAMPLE: [u8; 6] = *b"runnel";

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    SingleCopy,
    Ucx,
    Verbs,
    Cuda,
}

pub enum Verdict {
    /// With what was found, if there is more to say.
    Works(String),
    Fails(String),
    /// So would a rank that tried the same.
    Dies(String),
}

pub struct Probe {
    child: Child,
    answer: Receiver<Verdict>,
    deadline: Instant,
}

impl Probe {
    pub fn start(subject: Subject, installation: &Installation) -> Result<Self> {
        // As a rank does, for Yama. Without Yama it fails, and is not needed.
        let _ = set_ptracer(PTracer::ProcessID(getpid()));
        let mut surroundings = Surroundings::inherited(Vec::new());
        surroundings.extend_list("LD_LIBRARY_PATH", &[installation.libraries().into()], &[]);
        let mut child = Command::new(search::own_file()?)
            .args([OPTION, &format!("{subject:?}"), &SAMPLE.as_ptr().addr().to_string()])
            .envs(surroundings.variables)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .cannot("start a process")?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, answer) = mpsc::channel();
        let read = move || {
            let mut lines = output.split(b'\n').map_while(io::Result::ok);
            lines
                .find_map(|line| verdict(&String::from_utf8_lossy(&line)))
                .map(|it| sender.send(it))
        };
        thread::Builder::new().spawn(read).cannot("start a thread")?;
        Ok(Self { child, answer, deadline: Instant::now() + PATIENCE })
    }

    pub fn finish(mut self) -> Verdict {
        let answer = self.answer.recv_timeout(self.deadline.duration_since(Instant::now()));
        // This changes no status: a process that has closed its output is already exiting.
        let _ = self.child.kill();
        // One that is stuck in a driver may outlast even that.
        if let Err(RecvTimeoutError::Timeout) = answer {
            return Verdict::Dies(format!("trying it hung for {} s", PATIENCE.as_secs()));
        }
        let status = self.child.wait().map_or_else(|it| it.to_string(), |it| it.to_string());
        answer.unwrap_or_else(|_| Verdict::Dies(format!("trying it ended a process ({status})")))
    }
}

fn verdict(line: &str) -> Option<Verdict> {
    let works = line.strip_prefix(WORKS).map(|found| Verdict::Works(found.into()));
    works.or_else(|| line.strip_prefix(FAILS).map(|cause| Verdict::Fails(cause.into())))
}

/// The probe's side. `words` follow [`OPTION`].
pub fn serve(words: &[OsString]) -> Result<ExitCode> {
    let installation = Installation::locate()?;
    let usable = |fabric| {
        // Closing it could hang too.
        std::mem::forget(fabric);
        String::new()
    };
    let words = Vec::from_iter(words.iter().filter_map(|word| word.to_str()));
    let outcome = match words[..] {
        ["SingleCopy", address] if let Ok(address) = address.parse() => read_parent(address),
        ["Ucx", _] => ucx::load().map(usable),
        ["Verbs", _] => {
            verbs::load_from(&installation.libraries().join(verbs::PLUG_IN)).map(usable)
        }
        ["Cuda", _] => Driver::load().and_then(Driver::describe),
        _ => return Err(Failure::usage(format!("{OPTION} is for this program's own use"))),
    };
    let (mark, text) = outcome.map_or_else(|cause| (FAILS, cause.to_string()), |it| (WORKS, it));
    crate::print(format!("\n{mark}{}\n", text.replace('\n', " ")).as_bytes())
}

fn read_parent(address: usize) -> runnel::error::Result<String> {
    let mut copy = [0_u8; SAMPLE.len()];
    let local = libc::iovec { iov_base: copy.as_mut_ptr().cast(), iov_len: copy.len() };
    let remote = libc::iovec { iov_base: ptr::without_provenance_mut(address), ..local };
    let parent = getppid().map_or(0, |parent| parent.as_raw_pid());
    // SAFETY: the kernel writes only to `copy`, and checks the remote range.
    unsafe { libc::process_vm_readv(parent, &local, 1, &remote, 1, 0) };
    let cause = io::Error::last_os_error();
    if copy != SAMPLE {
        return Err(runnel::error!(
            Other,
            "process_vm_readv fails: {cause}. Large messages then move only while their sender's \
             stream is advanced"
        ));
    }
    // Runnel copes if this fails, but a sandbox may kill for it.
    // SAFETY: with no ranges, it touches no memory.
    unsafe { libc::process_vm_writev(parent, ptr::null(), 0, ptr::null(), 0, 0) };
    Ok(String::new())
}
