//! Error handlers.
//!
//! A handle is stale once the program and all objects have let go of it. A pending request keeps a
//! copy that is not counted and may outlive its communicator, so the latest plain functions to be
//! freed can still be called. A handler with state cannot, since its destructor has run.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};

use parking_lot::Mutex;
use runnel::error::Result;

use super::subject::{Function, FunctionWithState, Kind};
use crate::abi::*;
use crate::handle::{Handle, Table};
use crate::objects::state::State;

static HANDLERS: Table<MPI_Errhandler, Created> = Table::new();
/// Plain handlers that have no use left, the oldest first.
static RETIRED: Mutex<VecDeque<MPI_Errhandler>> = Mutex::new(VecDeque::new());
const MOST_RETIRED: usize = 4096;

struct Created {
    action: Action,
    /// The program's handles, and the objects. The table's lock orders the changes.
    uses: AtomicUsize,
}

/// What a handler does.
#[derive(Clone)]
pub enum Action {
    EndJob,
    Return,
    Call(Function),
    /// The state is shared with a call in progress, which may free its own handler.
    CallWithState(FunctionWithState, Arc<State>),
}

impl Action {
    /// `None` if it serves every kind.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::EndJob | Self::Return => None,
            Self::Call(function) => Some(function.kind()),
            Self::CallWithState(function, _) => Some(function.kind()),
        }
    }
}

pub fn create(function: Function) -> Result<MPI_Errhandler> {
    insert(&Action::Call(function))
}

pub fn create_with_state(function: FunctionWithState, state: State) -> Result<MPI_Errhandler> {
    insert(&Action::CallWithState(function, Arc::new(state)))
}

/// With a clone, a full table does not run the program's destructor under its lock.
fn insert(action: &Action) -> Result<MPI_Errhandler> {
    HANDLERS.insert(Created { action: action.clone(), uses: AtomicUsize::new(1) })
}

/// `None` if `handler` is not one, or is stale.
pub fn action(handler: MPI_Errhandler) -> Option<Action> {
    predefined(handler).or_else(|| count(handler, 0).and_then(|_| lasting_action(handler)))
}

/// For an operation that began while `handler` was in use.
pub fn lasting_action(handler: MPI_Errhandler) -> Option<Action> {
    predefined(handler).or_else(|| HANDLERS.inspect(handler, |created| created.action.clone()))
}

fn predefined(handler: MPI_Errhandler) -> Option<Action> {
    match handler {
        // `MPI_ERRORS_ABORT` acts as `MPI_Abort` does, which may end more than the communicator.
        MPI_ERRORS_ARE_FATAL | MPI_ERRORS_ABORT => Some(Action::EndJob),
        MPI_ERRORS_RETURN => Some(Action::Return),
        // MPICH's C++ binding throws when it sees the returned code.
        #[cfg(not(standard_abi))]
        MPIR_ERRORS_THROW_EXCEPTIONS => Some(Action::Return),
        _ => None,
    }
}

/// Counts a further use, and returns the handler to use. That is another only if this one has just
/// ended, because a second thread replaced it while the caller was reading it from an object.
pub fn retain(handler: MPI_Errhandler) -> MPI_Errhandler {
    let is_alive = predefined(handler).is_some() || count(handler, 1).is_some();
    if is_alive { handler } else { MPI_ERRORS_RETURN }
}

/// Ends a use. After the last, the program's destructor runs.
pub fn release(handler: MPI_Errhandler) {
    if predefined(handler).is_none() && count(handler, -1) == Some(0) {
        let is_plain = matches!(lasting_action(handler), Some(Action::Call(_)));
        let ended = if is_plain { retire(handler) } else { Some(handler) };
        ended.and_then(|handler| HANDLERS.remove(handler));
    }
}

/// Returns the one that has to make room, if any.
fn retire(handler: MPI_Errhandler) -> Option<MPI_Errhandler> {
    let mut retired = RETIRED.lock();
    retired.push_back(handler);
    if retired.len() > MOST_RETIRED { retired.pop_front() } else { None }
}

/// The number of uses after the change, unless there were none before it.
fn count(handler: MPI_Errhandler, change: isize) -> Option<usize> {
    HANDLERS.inspect(handler, |Created { uses, .. }| {
        let before = Some(uses.load(Ordering::Relaxed)).filter(|&before| before > 0)?;
        uses.store(before.wrapping_add_signed(change), Ordering::Relaxed);
        Some(uses.load(Ordering::Relaxed))
    })?
}

/// An object's handler. Replacing or dropping it may run the program's destructor.
pub struct HandlerUse(AtomicI32);

impl HandlerUse {
    pub fn new(handler: MPI_Errhandler) -> Self {
        Self(AtomicI32::new(retain(handler).to_int()))
    }

    /// Relaxed is enough: what a handler does is looked up under a lock.
    #[inline(always)]
    pub fn get(&self) -> MPI_Errhandler {
        MPI_Errhandler::from_int(self.0.load(Ordering::Relaxed))
    }

    pub fn set(&self, handler: MPI_Errhandler) {
        release(MPI_Errhandler::from_int(self.0.swap(retain(handler).to_int(), Ordering::Relaxed)));
    }
}

impl Drop for HandlerUse {
    fn drop(&mut self) {
        release(self.get());
    }
}
