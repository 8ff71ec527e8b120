//! PMIx, which `srun --mpi=pmix` and Open MPI's `mpiexec` offer, through its own client library.

mod library;

use super::lineage::Suspect;
use super::{Interface, Place, Store, malformed};
use crate::error;
use crate::error::Result;
use crate::sync::without_signals;
use library::{Bytes, Data, Functions, Info, Process, SONAME, Value};
use rustix::process::Pid;
use std::error::Error;
use std::ffi::{CStr, CString};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, io, ptr, slice, thread};

pub(super) const NAMESPACE: &str = "PMIX_NAMESPACE";

/// The topic that marks a round as taken.
const USED: &str = "used";

/// How long the library's thread gets to pass an abort on.
const ABORT_TIME: Duration = Duration::from_secs(1);

pub(super) fn suspect() -> Option<Suspect> {
    let namespace = env::var(NAMESPACE).ok()?;
    let is_slurm = namespace.starts_with("slurm.");
    // A step that is started from within another keeps that one's variables: `slurm.pmix.JOB.STEP`.
    let number = |text: &str| text.parse::<u32>().ok();
    let step = namespace.rsplit('.').next().and_then(number);
    let own_step = env::var("SLURM_STEP_ID").ok().as_deref().and_then(number);
    if is_slurm && step.zip(own_step).is_some_and(|(step, own_step)| step != own_step) {
        return None;
    }
    let size = if is_slurm { "SLURM_STEP_NUM_TASKS" } else { "OMPI_COMM_WORLD_SIZE" };
    Some(Suspect {
        interface: Interface::Pmix,
        variables: &[NAMESPACE, "PMIX_RANK"],
        daemon: None,
        is_reachable: true,
        is_single: env::var(size).is_ok_and(|size| size == "1"),
    })
}

pub(super) fn connect(daemon: Option<Pid>) -> Result<(Pmix, Place)> {
    let namespace = env::var(NAMESPACE).unwrap_or_default();
    let theirs = daemon.and_then(library_of).and_then(|file| Functions::load(file.as_ref()).ok());
    let connected = theirs.map_or_else(|| Functions::load(SONAME.as_ref()), Ok);
    let functions = connected.map_err(|cause| {
        let cause = cause.source().unwrap_or(&cause).to_string();
        error!(
            Other,
            "a PMIx launcher started this process, but its library cannot be loaded ({cause}); \
             install {SONAME} (Debian's libpmix2) or put its directory on LD_LIBRARY_PATH, or use \
             srun --mpi=pmi2"
        )
    })?;
    Pmix::start(functions, &namespace).map_err(|cause| {
        error!(
            Other,
            "cannot talk to the launcher of {NAMESPACE}={namespace}: {cause}; put the {SONAME} \
             that it was built with on LD_LIBRARY_PATH, or use srun --mpi=pmi2"
        )
    })
}

/// The launcher's own copy suits it best, and is often where the loader does not look.
fn library_of(daemon: Pid) -> Option<String> {
    let mappings = fs::read_to_string(format!("/proc/{daemon}/maps")).ok()?;
    let mut files = mappings.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    files.find(|file| file.contains(&format!("/{SONAME}"))).map(String::from)
}

#[derive(Debug)]
pub(super) struct Pmix {
    functions: Functions,
    own: Process,
    /// How many programs this rank's wrapper has run before. Their values stay with the server, and
    /// would be found in place of new ones under the same keys.
    round: u32,
    size: u32,
}

/// The kinds of value that Runnel asks for.
enum Found {
    Number(u32),
    Bytes(Vec<u8>),
    Other,
}

impl Pmix {
    fn start(functions: Functions, namespace: &str) -> io::Result<(Self, Place)> {
        let mut own = Process { namespace: [0; 256], rank: 0 };
        // SAFETY: it writes to `own`, and is given no options.
        let status = without_signals(|| unsafe { (functions.init)(&raw mut own, ptr::null(), 0) });
        functions.check("PMIx_Init", status)?;
        // A library that finds no server may make up a job of one rank.
        if own.namespace.split(|&byte| byte == 0).next() != Some(namespace.as_bytes()) {
            return Err(io::Error::other("PMIx_Init found no server"));
        }
        let mut pmix = Self { functions, own, round: 0, size: 0 };
        let immediately = [Info::flag(c"pmix.immediate", true)];
        while pmix.find(&pmix.key(USED)?, own.rank, &immediately).is_ok() {
            pmix.round += 1;
        }
        pmix.put(USED, &[1])?;
        let Found::Number(size) = pmix.find(c"pmix.job.size", library::WHOLE_JOB, &[])? else {
            return Err(malformed("the job's size is not a number"));
        };
        pmix.size = size;
        let application = match pmix.find(c"pmix.appnum", own.rank, &[]) {
            Ok(Found::Number(application)) => application,
            _ => 0,
        };
        Ok((pmix, Place { rank: own.rank, size, application }))
    }

    fn find(&self, key: &CStr, rank: u32, options: &[Info]) -> io::Result<Found> {
        let (process, mut value) = (Process { rank, ..self.own }, ptr::null_mut());
        let first = options.first().map_or(ptr::null(), |_| options.as_ptr());
        // SAFETY: it reads `process`, `key` and the options, and writes to `value`.
        let status = unsafe {
            (self.functions.get)(
                &raw const process,
                key.as_ptr(),
                first,
                options.len(),
                &raw mut value,
            )
        };
        self.functions.check("PMIx_Get", status)?;
        // SAFETY: the value and its bytes are from `malloc` and now ours, and its kind says which
        // member it has. An empty object may have a null pointer.
        unsafe {
            let found = match value.as_ref() {
                Some(Value { kind: library::UINT32, data }) => Found::Number(data.number),
                Some(Value { kind: library::BYTE_OBJECT, data }) => {
                    let Bytes { start, length } = data.bytes;
                    let copy = (length > 0).then(|| slice::from_raw_parts(start, length).to_vec());
                    libc::free(start.cast_mut().cast());
                    Found::Bytes(copy.unwrap_or_default())
                }
                _ => Found::Other,
            };
            libc::free(value.cast());
            Ok(found)
        }
    }

    fn put(&self, topic: &str, value: &[u8]) -> io::Result<()> {
        let bytes = Bytes { start: value.as_ptr(), length: value.len() };
        let mut value = Value { kind: library::BYTE_OBJECT, data: Data { bytes } };
        let key = self.key(topic)?;
        // SAFETY: it copies the key and the bytes before it returns.
        let status = unsafe { (self.functions.put)(library::GLOBAL, key.as_ptr(), &raw mut value) };
        self.functions.check("PMIx_Put", status)?;
        // SAFETY: it takes no arguments.
        self.functions.check("PMIx_Commit", unsafe { (self.functions.commit)() })
    }

    fn key(&self, topic: &str) -> io::Result<CString> {
        Ok(CString::new(format!("runnel.{}.{topic}", self.round))?)
    }
}

impl Store for Pmix {
    fn exchange(&self, topic: &str, value: Option<&[u8]>) -> io::Result<()> {
        if let Some(value) = value {
            self.put(topic, value)?;
        }
        self.fence()
    }

    fn get(&self, topic: &str, process: u32) -> io::Result<Vec<u8>> {
        match self.find(&self.key(topic)?, process, &[])? {
            Found::Bytes(bytes) => Ok(bytes),
            _ => Err(malformed("it has damaged a value")),
        }
    }

    /// It always has the launcher bring every value to each host's server. Slurm 22.05 may let a
    /// fence that collects nothing end on one host before the others have come.
    fn fence(&self) -> io::Result<()> {
        let option = Info::flag(c"pmix.collect", true);
        // No list means the whole job, by the server's count of its clients. That may be short once
        // some have left, so a wrapper's later programs name every rank.
        let named = if self.round == 0 { 0 } else { self.size };
        let ranks = Vec::from_iter((0..named).map(|rank| Process { rank, ..self.own }));
        let first = ranks.first().map_or(ptr::null(), |_| ranks.as_ptr());
        // SAFETY: it reads the list and one option.
        let status = unsafe { (self.functions.fence)(first, ranks.len(), &raw const option, 1) };
        self.functions.check("PMIx_Fence", status)
    }

    fn finalize(&self) {
        // SAFETY: it is given no options.
        unsafe { (self.functions.finalize)(ptr::null(), 0) };
    }

    /// `PMIx_Abort` waits for the server, so another thread makes the call.
    fn abort(&self, code: i32) {
        let (abort, (sender, receiver)) = (self.functions.abort, mpsc::channel());
        let _ = thread::Builder::new().spawn(move || {
            // SAFETY: it reads the message. No list of processes means the whole job.
            sender.send(unsafe { abort(code, c"MPI_Abort".as_ptr(), ptr::null(), 0) })
        });
        let _ = receiver.recv_timeout(ABORT_TIME);
    }
}
