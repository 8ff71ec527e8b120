//! Thread levels. The world model and all sessions share one default stream, which takes a lock
//! while any of them needs it to.

use std::ffi::c_int;

use runnel::channel::Engine;
use runnel::error::Call;

use crate::abi::{
    MPI_THREAD_FUNNELED, MPI_THREAD_MULTIPLE, MPI_THREAD_SERIALIZED, MPI_THREAD_SINGLE,
};

/// Each thread level with its name, the lowest first.
pub const THREAD_LEVELS: [(c_int, &str); 4] = [
    (MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"),
    (MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"),
    (MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"),
    (MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"),
];

pub fn thread_level_name(level: c_int) -> Option<&'static str> {
    THREAD_LEVELS.into_iter().find_map(|(known, name)| (known == level).then_some(name))
}

/// The terms on which the world model, or one session, uses the default stream.
#[derive(Clone, Copy)]
pub struct Access {
    pub level: c_int,
    /// Without one, it needs the lock.
    promise: Option<Promise>,
}

/// What the program promised to `MPI_Init`: calls on the default stream do not overlap.
#[derive(Clone, Copy)]
struct Promise {
    level: c_int,
    main_thread: libc::pthread_t,
}

impl Access {
    pub fn of_world(level: c_int) -> Self {
        let promise = Promise { level, main_thread: this_thread() };
        Self { level, promise: (level != MPI_THREAD_MULTIPLE).then_some(promise) }
    }

    pub fn is_locked(self) -> bool {
        self.promise.is_none()
    }
}

pub struct Threading {
    is_locked: bool,
    needing_lock: usize,
    promising: usize,
    /// While any user relies on it.
    promise: Option<Promise>,
}

impl Threading {
    pub const NEW: Self = Self { is_locked: false, needing_lock: 0, promising: 0, promise: None };

    /// For an engine that was started to suit `access`.
    pub fn starting_with(access: Access) -> Self {
        Self { is_locked: access.is_locked(), ..Self::NEW }
    }

    /// The terms for a session that the calling thread begins.
    ///
    /// Sessions know nothing of each other, so they need the lock at any level. But a lock cannot
    /// be put on a channel that another thread may be in, and `MPI_Session_init` may overlap any
    /// call. The session then shares the world model's promise, and gets no higher level.
    pub fn offer(&self, level: c_int) -> Access {
        let Some(promise) = self.promise.filter(|_| !self.is_locked) else {
            return Access { level, promise: None };
        };
        if height(level) <= height(promise.level) {
            Access { level, promise: Some(promise) }
        } else if promise.level != MPI_THREAD_SERIALIZED && promise.main_thread == this_thread() {
            Access { level, promise: None }
        } else {
            Access { level: promise.level, promise: Some(promise) }
        }
    }

    pub fn admit(&mut self, call: &'static Call, engine: &Engine, access: Access) {
        if access.is_locked() {
            self.needing_lock += 1;
            if !std::mem::replace(&mut self.is_locked, true) {
                engine.default_stations().iter().for_each(|station| station.share(call));
            }
        } else {
            self.promising += 1;
            self.promise = access.promise;
        }
    }

    pub fn dismiss(&mut self, engine: &Engine, access: Access) {
        if access.is_locked() {
            self.needing_lock -= 1;
            if self.needing_lock == 0 {
                self.is_locked = false;
                engine.default_stations().iter().for_each(|station| station.unshare());
            }
        } else {
            self.promising -= 1;
            self.promise = self.promise.filter(|_| self.promising > 0);
        }
    }
}

fn height(level: c_int) -> Option<usize> {
    THREAD_LEVELS.iter().position(|&(known, _)| known == level)
}

pub fn this_thread() -> libc::pthread_t {
    // SAFETY: it has no requirements.
    unsafe { libc::pthread_self() }
}
