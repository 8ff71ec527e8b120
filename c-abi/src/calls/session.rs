//! The sessions model.

use std::ffi::c_int;
use std::sync::{Arc, LazyLock};

use runnel::channel::{Request, Tally};
use runnel::error;
use runnel::error::{Call, Result};

use super::group;
use crate::abi::*;
use crate::arguments::pointer::{InOut, Out};
use crate::arguments::session::{NamedSession, ProcessSet, not_a_session};
use crate::arguments::text::SizedTextOut;
use crate::errors::{Failure, Route, handler};
use crate::objects::communicator::COMMUNICATORS;
use crate::objects::group::Group;
use crate::objects::info::{INFOS, Info};
use crate::objects::session::{MEMORY_KINDS, SESSIONS, Session};
use crate::threading::{THREAD_LEVELS, thread_level_name};
use crate::{completion, lifecycle};

const THREAD_LEVEL: &[u8] = b"thread_level";

/// Requests that were freed after their communicator, and so may be any session's.
static STRAYS: LazyLock<Arc<Tally>> = LazyLock::new(Arc::default);

pub fn session_init(
    call: &'static Call,
    hints: Option<&Info>,
    errhandler: MPI_Errhandler,
    created: Out<MPI_Session>,
) -> Result<()> {
    let asked = hints.and_then(|hints| hints.get(THREAD_LEVEL));
    let level = asked.map_or(Ok(MPI_THREAD_MULTIPLE), |name| thread_level(&name))?;
    let access = lifecycle::begin_session(call, level)?;
    match SESSIONS.insert(Session::new(access, hints, errhandler)) {
        Ok(handle) => created.set(handle),
        Err(error) => return lifecycle::end_session(call, access, || {}).and(Err(error)),
    }
    Ok(())
}

fn thread_level(name: &[u8]) -> Result<c_int> {
    let is_named =
        |(_, known): &(_, &str)| known.as_bytes().eq_ignore_ascii_case(name.trim_ascii());
    THREAD_LEVELS.into_iter().find(is_named).map(|(level, _)| level).ok_or_else(|| {
        let name = String::from_utf8_lossy(name);
        error!(Argument, "thread_level is {name:?}, and not a name such as MPI_THREAD_MULTIPLE")
    })
}

/// It waits for the session's own operations, and so only for the processes that must match them.
pub fn session_finalize(call: &'static Call, handle: InOut<MPI_Session>) -> Result<(), Failure> {
    let route = Route::session(handle.get());
    let session = SESSIONS.remove(handle.get()).ok_or_else(|| not_a_session(handle.argument()))?;
    handle.set(MPI_SESSION_NULL);
    if runnel::channel::is_forked() {
        // As in `MPI_Finalize`. What is under way is the parent's to see through.
        std::mem::forget(session);
        return Ok(());
    }
    let Session { access, lineage, errhandler } = session;
    // Its destructor may call MPI.
    drop(errhandler);
    let wait =
        |tally: &Arc<Tally>| tally.wait(call, Some(lifecycle::engine().default_stations()[0]));
    lineage.leftovers().into_iter().for_each(wait);
    lifecycle::end_session(call, access, || wait(&STRAYS))
        .map_err(|error| Failure::routed(error, route))
}

/// Where to count a request that is about to be freed, so that its session's end can wait for it.
pub fn tally_for(call: &'static Call, request: Request) -> Option<Arc<Tally>> {
    // Programs of the world model take no lock here.
    if !(lifecycle::has_sessions() && request.is_active()) {
        return None;
    }
    let comm = completion::communicator(request.peek(call).label)?;
    let leftovers = COMMUNICATORS.inspect(comm, |comm| comm.lineage.leftovers().cloned());
    leftovers.unwrap_or_else(|| Some(Arc::clone(&STRAYS)))
}

pub fn session_get_info(session: NamedSession, used: Out<MPI_Info>) -> Result<()> {
    let info = Info::default();
    info.set(THREAD_LEVEL, thread_level_name(session.access.level).unwrap_or_default().as_bytes());
    info.set(MEMORY_KINDS, session.lineage.memory_kinds().as_bytes());
    used.set(INFOS.insert(info)?);
    Ok(())
}

pub fn session_get_num_psets(
    _session: NamedSession,
    _hints: Option<&Info>,
    count: Out<c_int>,
) -> Result<()> {
    count.set_count(Some(ProcessSet::ALL.len()));
    Ok(())
}

pub fn session_get_nth_pset(
    _session: NamedSession,
    _hints: Option<&Info>,
    index: usize,
    name: SizedTextOut,
) -> Result<()> {
    let count = ProcessSet::ALL.len();
    let set = (ProcessSet::ALL.get(index))
        .ok_or_else(|| error!(Argument, "n is {index}, but there are {count} process sets"))?;
    name.set(set.name().as_bytes());
    Ok(())
}

pub fn session_get_pset_info(
    _session: NamedSession,
    set: ProcessSet,
    created: Out<MPI_Info>,
) -> Result<()> {
    let info = Info::default();
    info.set(b"mpi_size", set.group().size().to_string().as_bytes());
    created.set(INFOS.insert(info)?);
    Ok(())
}

pub fn group_from_session_pset(
    session: NamedSession,
    set: ProcessSet,
    created: Out<MPI_Group>,
) -> Result<()> {
    group::give(Group::new(set.group(), &session.lineage), created)
}

pub fn session_set_errhandler(session: NamedSession, errhandler: MPI_Errhandler) -> Result<()> {
    session.errhandler.set(errhandler);
    Ok(())
}

pub fn session_get_errhandler(
    session: NamedSession,
    errhandler: Out<MPI_Errhandler>,
) -> Result<()> {
    errhandler.set(handler::retain(session.errhandler.get()));
    Ok(())
}
