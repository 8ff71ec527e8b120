//! How a caller comes by `&mut`: on its promise not to overlap with others, or under a lock.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr;

use super::shim::{heavy_fence, light_fence, prepare_fences, this_thread, yield_now};
use super::{AtomicPtr, AtomicU32, AtomicU64, Lock, LockGuard, Ordering, UnsafeCell};
use crate::error::Call;

const NOBODY: u64 = 0;

type Entered<'a, T> = Result<Access<'a, T>, &'static Call>;

pub struct Exclusive<T> {
    /// The call that is inside without the lock. Plain loads and stores: it notices overlaps, and
    /// prevents none. The favourite may still write it when its favour has ended.
    busy: AtomicPtr<Call>,
    /// While above zero, callers take the lock.
    lock_demands: AtomicU32,
    /// Reasons that a caller has to come back. Changed only from inside, so without a locked
    /// instruction.
    holds: AtomicU32,
    /// The thread that needs no lock although it is demanded. It changes only to [`NOBODY`].
    favourite: AtomicU64,
    /// The call that is inside under the lock.
    locked_busy: AtomicPtr<Call>,
    lock: Lock<()>,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value, by the lock, by favour or by the promise made to `new`.
unsafe impl<T: Send> Sync for Exclusive<T> {}

impl<T> Exclusive<T> {
    /// # Safety
    /// Unless the lock is demanded, each access must happen before the next begins.
    pub unsafe fn new(value: T) -> Self {
        Self {
            busy: AtomicPtr::new(ptr::null_mut()),
            lock_demands: AtomicU32::new(0),
            holds: AtomicU32::new(0),
            favourite: AtomicU64::new(NOBODY),
            locked_busy: AtomicPtr::new(ptr::null_mut()),
            lock: Lock::new(()),
            value: UnsafeCell::new(value),
        }
    }

    /// Fails with the call that is inside already, which means that the promise was broken.
    #[inline(always)]
    pub fn enter(&self, call: &'static Call) -> Entered<'_, T> {
        match self.enter_unshared(call) {
            Some(entered) => entered,
            None => self.enter_locked(call, self.lock.lock()),
        }
    }

    /// Like `enter`, but `None` if that would take the lock. The access then costs two stores.
    #[inline(always)]
    pub fn enter_unshared(&self, call: &'static Call) -> Option<Entered<'_, T>> {
        if !self.is_locking() {
            return Some(self.mark(&self.busy, call, None));
        }
        // Not rare, but a stream's path is the one to run straight through.
        std::hint::cold_path();
        let is_favourite = || self.favourite.load(Ordering::Relaxed) == this_thread();
        if !is_favourite() {
            return None;
        }
        let entered = self.mark(&self.busy, call, None);
        // Pairs with the fence in `end_favour`: it sees the mark, or this sees the end.
        light_fence();
        match entered {
            Ok(access) if !is_favourite() => {
                access.leave();
                None
            }
            entered => Some(entered),
        }
    }

    /// Like `enter`, but `None` rather than waiting for the lock.
    pub fn try_enter(&self, call: &'static Call) -> Option<Entered<'_, T>> {
        self.enter_unshared(call).or_else(|| Some(self.enter_locked(call, self.lock.try_lock()?)))
    }

    #[inline(always)]
    fn enter_locked<'a>(&'a self, call: &'static Call, lock: LockGuard<'a, ()>) -> Entered<'a, T> {
        if self.favourite.load(Ordering::Relaxed) != NOBODY {
            self.end_favour();
        }
        self.mark(&self.locked_busy, call, Some(lock))
    }

    /// Under the lock.
    #[cold]
    #[inline(never)]
    fn end_favour(&self) {
        self.favourite.store(NOBODY, Ordering::Relaxed);
        heavy_fence();
        while !self.busy.load(Ordering::Acquire).is_null() {
            yield_now();
        }
    }

    #[inline(always)]
    fn mark<'a>(
        &'a self,
        mark: &'a AtomicPtr<Call>,
        call: &'static Call,
        lock: Option<LockGuard<'a, ()>>,
    ) -> Entered<'a, T> {
        // SAFETY: a mark is null or a `&'static Call`.
        if let Some(inside) = unsafe { mark.load(Ordering::Relaxed).as_ref() } {
            return Err(inside);
        }
        mark.store(ptr::from_ref(call).cast_mut(), Ordering::Relaxed);
        Ok(Access { exclusive: self, mark, lock })
    }

    /// Spares the calling thread the lock until any other thread comes. Many programs ask for
    /// `MPI_THREAD_MULTIPLE` and then call from one thread. Once only, before other threads know of it.
    pub fn favour_caller(&self) {
        prepare_fences();
        self.favourite.store(this_thread(), Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn is_locking(&self) -> bool {
        self.lock_demands.load(Ordering::Acquire) != 0
    }

    /// Whether the last hold is gone and the access that ended it is over. If callers come only
    /// for what they hold, the value is then the asker's.
    pub fn is_abandoned(&self) -> bool {
        let is_out = |mark: &AtomicPtr<Call>| mark.load(Ordering::Acquire).is_null();
        self.holds.load(Ordering::Acquire) == 0 && is_out(&self.busy) && is_out(&self.locked_busy)
    }

    /// Has every later caller find `call` inside, and none wait for the lock. For a process that
    /// has one thread.
    pub fn seal(&self, call: &'static Call) {
        for mark in [&self.busy, &self.locked_busy] {
            mark.store(ptr::from_ref(call).cast_mut(), Ordering::Relaxed);
        }
        self.favourite.store(NOBODY, Ordering::Relaxed);
        self.lock_demands.store(0, Ordering::Relaxed);
    }

    /// From now on callers may overlap. This call itself counts as an access.
    pub fn demand_lock(&self) {
        self.lock_demands.fetch_add(1, Ordering::Relaxed);
    }

    /// The last thing that a thread does which shared the value under `demand_lock`.
    pub fn withdraw_demand(&self) {
        // Pairs with the acquire in `is_locking`, after which the owner skips the lock.
        self.lock_demands.fetch_sub(1, Ordering::Release);
    }
}

pub struct Access<'a, T> {
    exclusive: &'a Exclusive<T>,
    mark: &'a AtomicPtr<Call>,
    lock: Option<LockGuard<'a, ()>>,
}

impl<T> Access<'_, T> {
    /// Like dropping it, but certain to be inlined.
    #[inline(always)]
    pub fn leave(self) {
        let mut access = ManuallyDrop::new(self);
        access.unmark();
        if let Some(lock) = access.lock.take() {
            drop(lock);
        }
    }

    #[inline(always)]
    fn unmark(&self) {
        // Pairs with the acquires in `is_abandoned` and `end_favour`.
        self.mark.store(ptr::null_mut(), Ordering::Release);
    }

    /// Whether other threads may be waiting on the value.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.lock.is_some()
    }

    #[inline(always)]
    pub fn is_held(&self) -> bool {
        self.exclusive.holds.load(Ordering::Relaxed) != 0
    }

    #[inline(always)]
    pub fn add_hold(&mut self) {
        let holds = &self.exclusive.holds;
        holds.store(holds.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn remove_holds(&mut self, count: u32) {
        let holds = &self.exclusive.holds;
        // Pairs with the acquire in `is_abandoned`, which then sees this access's busy mark.
        holds.store(holds.load(Ordering::Relaxed) - count, Ordering::Release);
    }
}

impl<T> Deref for Access<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: this is the only access, by the lock, by favour or by the promise.
        self.exclusive.value.with(|value| unsafe { &*value })
    }
}

impl<T> DerefMut for Access<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the only access, by the lock, by favour or by the promise.
        self.exclusive.value.with_mut(|value| unsafe { &mut *value })
    }
}

impl<T> Drop for Access<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.unmark();
    }
}

#[cfg(all(test, loom))]
mod model {
    use loom::thread;

    use super::Exclusive;
    use crate::testing::{CALL, bounded_model, leak};

    fn counter() -> &'static Exclusive<u32> {
        // SAFETY: loom checks the promise.
        leak(unsafe { Exclusive::new(0) })
    }

    fn add_one(counter: &Exclusive<u32>) {
        *counter.enter(CALL).ok().unwrap() += 1;
    }

    #[test]
    fn a_stream_moves_between_threads() {
        loom::model(|| {
            let counter = counter();
            add_one(counter);
            thread::spawn(move || add_one(counter)).join().unwrap();
            assert_eq!(*counter.enter(CALL).ok().unwrap(), 2);
        });
    }

    #[test]
    fn a_freed_stream_is_taken_over_only_after_its_last_wait() {
        loom::model(|| {
            let counter = counter();
            // On another thread, because after a yield loom hides a thread's own older stores.
            thread::spawn(|| counter.enter(CALL).ok().unwrap().add_hold()).join().unwrap();
            thread::spawn(move || {
                let mut access = counter.enter(CALL).ok().unwrap();
                access.remove_holds(1);
                *access += 1;
            });
            while !counter.is_abandoned() {
                thread::yield_now();
            }
            assert_eq!(*counter.enter(CALL).ok().unwrap(), 1);
        });
    }

    #[test]
    fn a_last_wait_under_the_lock_is_seen_out_too() {
        bounded_model(3, || {
            let counter = counter();
            counter.demand_lock();
            thread::spawn(|| counter.enter(CALL).ok().unwrap().add_hold()).join().unwrap();
            thread::spawn(move || {
                let mut access = counter.enter(CALL).ok().unwrap();
                access.remove_holds(1);
                *access += 1;
            });
            counter.withdraw_demand();
            while !counter.is_abandoned() {
                thread::yield_now();
            }
            assert_eq!(*counter.enter(CALL).ok().unwrap(), 1);
        });
    }

    #[test]
    fn the_favourite_is_out_before_another_thread_is_in() {
        bounded_model(3, || {
            let counter = counter();
            counter.demand_lock();
            counter.favour_caller();
            let other = thread::spawn(move || add_one(counter));
            (0..2).for_each(|_| add_one(counter));
            other.join().unwrap();
            assert_eq!(*counter.enter(CALL).ok().unwrap(), 3);
        });
    }

    #[test]
    fn the_owner_goes_on_while_a_progress_thread_comes_and_goes() {
        loom::model(|| {
            let counter = counter();
            counter.demand_lock();
            let progress = thread::spawn(move || {
                add_one(counter);
                counter.withdraw_demand();
            });
            add_one(counter);
            add_one(counter);
            progress.join().unwrap();
            assert_eq!(*counter.enter(CALL).ok().unwrap(), 3);
        });
    }
}
