//! A value that its owner uses without a lock, and that a caretaker can take over meanwhile.
//!
//! The owner marks itself inside and then looks whether the value is lent; a caretaker marks it
//! lent and then looks whether the owner is inside. The caretaker pays for the fence between the
//! two steps on both sides. A lent value is under a lock, which its owner takes once to reclaim it.

use super::shim::{heavy_fence, light_fence, yield_now};
use super::{AtomicBool, Lock, Ordering, UnsafeCell};

pub struct Tended<T> {
    /// Written by the owner.
    inside: AtomicBool,
    /// Written under the lock.
    lent: AtomicBool,
    lock: Lock<()>,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value, by the protocol above.
unsafe impl<T: Send> Sync for Tended<T> {}

impl<T> Tended<T> {
    /// It starts out lent.
    pub fn new(value: T) -> Self {
        Self {
            inside: AtomicBool::new(false),
            lent: AtomicBool::new(true),
            lock: Lock::new(()),
            value: UnsafeCell::new(value),
        }
    }

    /// May be out of date at once.
    #[inline(always)]
    pub fn is_lent(&self) -> bool {
        self.lent.load(Ordering::Relaxed)
    }

    /// The owner's way in. `work` also learns whether the value had to be reclaimed.
    ///
    /// # Safety
    /// Each call happens before the next begins.
    #[inline(always)]
    pub unsafe fn own<R>(&self, work: impl FnOnce(&mut T, bool) -> R) -> R {
        self.inside.store(true, Ordering::Relaxed);
        light_fence();
        let was_lent = self.is_lent();
        if was_lent {
            self.reclaim();
        }
        // SAFETY: it is not lent, and a caretaker who comes now waits for `leave`.
        let result = self.value.with_mut(
            #[inline(always)]
            |value| work(unsafe { &mut *value }, was_lent),
        );
        self.leave();
        result
    }

    #[cold]
    fn reclaim(&self) {
        // A caretaker may hold the lock while it waits for this.
        self.leave();
        let _lock = self.lock.lock();
        self.lent.store(false, Ordering::Relaxed);
        self.inside.store(true, Ordering::Relaxed);
    }

    #[inline(always)]
    fn leave(&self) {
        // Pairs with the acquire in `take_over`.
        self.inside.store(false, Ordering::Release);
    }

    /// Any thread's way in. The value stays lent until its owner next comes.
    pub fn take_over<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let _lock = self.lock.lock();
        if !self.is_lent() {
            self.lent.store(true, Ordering::Relaxed);
            heavy_fence();
            while self.inside.load(Ordering::Acquire) {
                yield_now();
            }
        }
        // SAFETY: it is lent and the owner has left, so the lock guards it.
        self.value.with_mut(|value| work(unsafe { &mut *value }))
    }

    /// Like `take_over`, but leaves alone a value that its owner has.
    pub fn if_lent<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let _lock = self.lock.lock();
        // SAFETY: as in `take_over`.
        self.is_lent().then(|| self.value.with_mut(|value| work(unsafe { &mut *value })))
    }
}

#[cfg(all(test, loom))]
mod model {
    use loom::thread;

    use super::Tended;
    use crate::testing::{bounded_model, leak};

    fn add_as_owner(counter: &Tended<u32>) {
        // SAFETY: one thread is the owner.
        unsafe { counter.own(|count, _| *count += 1) }
    }

    #[test]
    fn owner_and_caretaker_take_turns() {
        bounded_model(3, || {
            let counter = leak(Tended::new(0));
            let owner = thread::spawn(move || (0..3).for_each(|_| add_as_owner(counter)));
            counter.take_over(|count| *count += 1);
            let again = counter.if_lent(|count| *count += 1).is_some();
            owner.join().unwrap();
            assert_eq!(counter.take_over(|count| *count), 4 + u32::from(again));
        });
    }
}
