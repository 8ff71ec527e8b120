//! Who uses MPI: the world model, any number of sessions, or nobody. The first starts the process.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use parking_lot::Mutex;
use runnel::channel::{Engine, Streams};
use runnel::comm::Group;
use runnel::config::Config;
use runnel::error::{Call, Error, Result};
use runnel::process::{Predefined, Process};
use runnel::{bootstrap, error};

use crate::abi::MPI_GROUP_EMPTY;
use crate::check::{self, Ending};
use crate::objects::communicator::{COMMUNICATORS, parent};
use crate::objects::group::GROUPS;
use crate::objects::info::ENVIRONMENT;
use crate::threading::{Access, Threading, this_thread};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Uninitialized,
    Running,
    Finalized,
}

struct PhaseCell(AtomicU8);

impl PhaseCell {
    const fn new() -> Self {
        Self(AtomicU8::new(Phase::Uninitialized as u8))
    }

    fn enter(&self, phase: Phase) {
        // Pairs with the load in `is`: a thread that sees MPI running sees all that its start made.
        self.0.store(phase as u8, Ordering::Release);
    }

    #[inline(always)]
    fn is(&self, phase: Phase) -> bool {
        self.0.load(Ordering::Acquire) == phase as u8
    }
}

/// What lasts from the first use of MPI until the process exits.
pub struct Started {
    pub process: Process,
    pub application: c_int,
    pub first_thread: libc::pthread_t,
    is_observed: bool,
}

/// Its lock is held while a use begins or ends, and by no other call.
struct Users {
    /// From the start until `MPI_Init` takes them.
    predefined: Option<Predefined>,
    world: Option<Access>,
    sessions: usize,
    threading: Threading,
}

static STARTED: OnceLock<Started> = OnceLock::new();
static LIBRARY: PhaseCell = PhaseCell::new();
static WORLD: PhaseCell = PhaseCell::new();
/// Set while the library runs, unless its calls are observed.
static UNOBSERVED: AtomicBool = AtomicBool::new(false);
/// Mirrors `USERS.sessions > 0`.
static HAS_SESSIONS: AtomicBool = AtomicBool::new(false);
static USERS: Mutex<Users> =
    Mutex::new(Users { predefined: None, world: None, sessions: 0, threading: Threading::NEW });

/// Of the library, which runs while the world model or any session does.
#[inline(always)]
pub fn is(phase: Phase) -> bool {
    LIBRARY.is(phase)
}

/// The first test of every call that [`crate::observe`] could watch. One load.
#[inline(always)]
pub fn is_running_unobserved() -> bool {
    UNOBSERVED.load(Ordering::Acquire)
}

fn enter(phase: Phase) {
    LIBRARY.enter(phase);
    let is_unobserved = phase == Phase::Running && !started().is_observed;
    // Pairs with the load in `is_running_unobserved`, as the phase does with `is`.
    UNOBSERVED.store(is_unobserved, Ordering::Release);
    COMMUNICATORS.allow_shortcuts(is_unobserved);
}

pub fn world_is(phase: Phase) -> bool {
    WORLD.is(phase)
}

pub fn has_sessions() -> bool {
    HAS_SESSIONS.load(Ordering::Relaxed)
}

#[inline(always)]
pub fn if_started() -> Option<&'static Started> {
    STARTED.get()
}

/// Only once MPI has run.
#[inline(always)]
pub fn started() -> &'static Started {
    if_started().expect("MPI has started")
}

#[inline(always)]
pub fn process() -> &'static Process {
    &started().process
}

#[inline(always)]
pub fn engine() -> &'static Engine {
    process().engine()
}

/// `define` is given the predefined communicators before any thread can see MPI initialized.
pub fn begin_world(
    call: &'static Call,
    thread_level: c_int,
    define: impl FnOnce(Predefined),
) -> Result<()> {
    let users = &mut *USERS.lock();
    if !world_is(Phase::Uninitialized) {
        return Err(error!(Other, "MPI can be initialized only once"));
    }
    let access = Access::of_world(thread_level);
    let process = users.start(call, access)?;
    process.end_rest();
    users.threading.admit(call, process.engine(), access);
    users.world = Some(access);
    define(users.predefined.take().expect("only the world model takes them"));
    enter(Phase::Running);
    WORLD.enter(Phase::Running);
    Ok(())
}

/// `undefine` runs once nothing can use the predefined communicators any more.
pub fn end_world(call: &'static Call, undefine: impl FnOnce()) -> Result<()> {
    let users = &mut *USERS.lock();
    let access = users.world.ok_or_else(world_not_running)?;
    let streams = if users.sessions == 0 { Streams::All } else { Streams::Default };
    let last_words = || check::conclude(call, streams);
    process().finalize(call, streams, last_words, crate::profile::reporter())?;
    if streams == Streams::All {
        check::report_leftovers(call, Ending::World);
    }
    undefine();
    users.world = None;
    users.dismiss(access);
    WORLD.enter(Phase::Finalized);
    Ok(())
}

/// Returns what to end the session with, which also tells its thread level.
pub fn begin_session(call: &'static Call, thread_level: c_int) -> Result<Access> {
    let users = &mut *USERS.lock();
    let access = users.threading.offer(thread_level);
    let process = users.start(call, access)?;
    process.resume()?;
    users.threading.admit(call, process.engine(), access);
    users.sessions += 1;
    HAS_SESSIONS.store(true, Ordering::Relaxed);
    enter(Phase::Running);
    Ok(access)
}

/// `if_last` runs first if nothing else uses MPI. The session is over even if this fails.
pub fn end_session(call: &'static Call, access: Access, if_last: impl FnOnce()) -> Result<()> {
    let users = &mut *USERS.lock();
    users.sessions -= 1;
    HAS_SESSIONS.store(users.sessions > 0, Ordering::Relaxed);
    let mut suspended = Ok(());
    if users.are_gone() {
        if_last();
        suspended = process().suspend(call);
        check::report_leftovers(call, Ending::Session);
    }
    users.dismiss(access);
    suspended
}

impl Users {
    /// Does nothing but the first time.
    fn start(&mut self, call: &'static Call, access: Access) -> Result<&'static Process> {
        if if_started().is_none() {
            crate::preloading::check()?;
            // In this order, so that a job reports a bad setting once.
            let (membership, config) = (bootstrap::join(call)?, Config::from_environment()?);
            let is_observed = crate::observe::start(&membership)?;
            let application = membership.application.cast_signed();
            ENVIRONMENT.set(b"maxprocs", membership.size.to_string().as_bytes());
            // SAFETY: by its thread level and the stream contract, the program promises that calls
            // do not overlap. Where it does not, `Threading` has the default stream locked.
            let (process, predefined) =
                unsafe { Process::start(call, membership, config, access.is_locked()) }?;
            self.threading = Threading::starting_with(access);
            self.predefined = Some(predefined);
            runnel::witness::list_communicators_with(crate::objects::communicator::listing::list);
            GROUPS.predefine(MPI_GROUP_EMPTY, Group::default().into());
            let first_thread = this_thread();
            STARTED.get_or_init(|| Started { process, application, first_thread, is_observed });
            parent::meet(call, self::process())?;
        }
        Ok(process())
    }

    fn are_gone(&self) -> bool {
        self.world.is_none() && self.sessions == 0
    }

    fn dismiss(&mut self, access: Access) {
        self.threading.dismiss(engine(), access);
        if self.are_gone() {
            enter(Phase::Finalized);
        }
    }
}

/// Of every call that is not marked `anytime` in the table.
#[inline(always)]
pub fn require_running() -> Result<()> {
    if is(Phase::Running) { Ok(()) } else { Err(not_running()) }
}

#[cold]
#[inline(never)]
fn not_running() -> Error {
    if is(Phase::Finalized) && world_is(Phase::Uninitialized) {
        error!(Other, "called after the last MPI_Session_finalize")
    } else {
        world_not_running()
    }
}

pub fn world_not_running() -> Error {
    if world_is(Phase::Finalized) {
        error!(Other, "called after MPI_Finalize")
    } else {
        error!(Other, "called before MPI_Init")
    }
}
