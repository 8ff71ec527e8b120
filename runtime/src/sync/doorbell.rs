//! Sleeping and waking, at the price of one plain load for a waker whose peer is awake.
//!
//! A waker publishes its work and then looks at the doorbell; a sleeper arms the doorbell and then
//! looks for work. With no fence on the waker's side, both looks can miss. So the first sleep is a
//! short doze, after which the work is visible, and only a look after that allows a deep sleep.

use std::num::NonZeroU32;
use std::time::Duration;

use super::shim::{Futex, waker_fence};
use super::{AtomicU32, Ordering};

/// What a process's threads sleep on. Having one lets a thread wait for many channels at once.
/// Valid when zeroed, like [`Doorbell`].
#[derive(Default)]
#[repr(C)]
pub struct Alarm(Futex);

/// Says whether anyone sleeps on behalf of one channel.
#[derive(Clone, Copy)]
pub struct Doorbell {
    /// Odd while armed. It only counts up, so a sleeper can tell that it has not been rung.
    state: &'static AtomicU32,
    alarm: &'static Alarm,
    bit: NonZeroU32,
}

impl Doorbell {
    /// Doorbells whose `number` is equal modulo 32 wake each other's sleepers, harmlessly.
    pub fn new(state: &'static AtomicU32, alarm: &'static Alarm, number: u32) -> Self {
        Self { state, alarm, bit: NonZeroU32::new(1 << (number % 32)).expect("one bit is set") }
    }

    /// Call after publishing work.
    #[inline]
    pub fn ring(&self) {
        waker_fence();
        let state = self.state.load(Ordering::Relaxed);
        if state & 1 != 0 {
            self.wake(state);
        }
    }

    /// Makes its sleepers look for work, and leaves it armed. One on its way to sleep may miss this.
    pub fn nudge(&self) {
        self.alarm.0.wake(self.bit);
    }

    #[cold]
    #[inline(never)]
    fn wake(&self, armed: u32) {
        // Of several wakers, one makes the system call.
        let disarmed = armed.wrapping_add(1);
        if self
            .state
            .compare_exchange(armed, disarmed, Ordering::Relaxed, Ordering::Relaxed)
            .is_ok()
        {
            // Pairs with the acquire in `Sleeper::step`: who sees the new count sees the disarming.
            self.alarm.0.counter().fetch_add(1, Ordering::Release);
            self.alarm.0.wake(self.bit);
        }
    }
}

/// One thread on its way to sleep. The caller looks for work between steps.
#[derive(Default)]
pub struct Sleeper {
    /// The sum of the doorbells' states once armed.
    armed: Option<u32>,
    dozed: bool,
}

impl Sleeper {
    /// Whether the next step blocks, unless a doorbell has rung.
    pub fn is_armed(&self) -> bool {
        self.armed.is_some()
    }

    /// Whether the next step is a deep sleep, unless a doorbell has rung.
    pub fn has_dozed(&self) -> bool {
        self.dozed
    }

    /// Since it armed them.
    pub fn has_rung(&self, doorbells: impl Iterator<Item = Doorbell>) -> bool {
        let states = doorbells.map(|bell| bell.state.load(Ordering::Relaxed));
        self.armed != Some(states.fold(0, u32::wrapping_add))
    }

    /// Arms, dozes or sleeps, whichever is next. Returns whether a doorbell has rung.
    /// The doorbells belong to one alarm, and are the same in every step.
    pub fn step(
        &mut self,
        doorbells: impl Iterator<Item = Doorbell> + Clone,
        limit: Option<Duration>,
    ) -> bool {
        if !self.is_armed() {
            let states = doorbells.map(|bell| bell.state.fetch_or(1, Ordering::Relaxed) | 1);
            self.armed = Some(states.fold(0, u32::wrapping_add));
            return false;
        }
        let first = doorbells.clone().next().expect("a sleeper has a doorbell");
        let bits = doorbells.clone().fold(first.bit, |bits, bell| bits | bell.bit);
        let futex = &first.alarm.0;
        let seen = futex.counter().load(Ordering::Acquire);
        if self.has_rung(doorbells) {
            *self = Self::default();
            return true;
        }
        if self.dozed {
            futex.sleep(seen, bits, limit);
        } else {
            self.dozed = futex.doze(seen, bits);
        }
        false
    }
}

#[cfg(all(test, loom))]
mod model {
    use loom::thread;

    use super::{Alarm, Doorbell, Sleeper};
    use crate::sync::{AtomicBool, AtomicU32, Ordering};
    use crate::testing::{bounded_model, leak};

    fn doorbells<const N: usize>() -> [Doorbell; N] {
        let alarm = leak(Alarm::default());
        std::array::from_fn(|number| Doorbell::new(leak(AtomicU32::new(0)), alarm, number as u32))
    }

    fn sleep_until(work: &AtomicBool, doorbells: &[Doorbell]) {
        let mut sleeper = Sleeper::default();
        while !work.load(Ordering::Relaxed) {
            sleeper.step(doorbells.iter().copied(), None);
        }
    }

    fn publish(work: &AtomicBool, doorbell: Doorbell) {
        work.store(true, Ordering::Relaxed);
        doorbell.ring();
    }

    #[test]
    fn any_of_a_sleepers_doorbells_wakes_it() {
        loom::model(|| {
            let (bells, work) = (doorbells::<2>(), leak(AtomicBool::new(false)));
            thread::spawn(move || publish(work, bells[1]));
            sleep_until(work, &bells);
        });
    }

    #[test]
    fn a_wake_for_other_work_loses_nothing() {
        bounded_model(3, || {
            let ([bell], work) = (doorbells(), leak(AtomicBool::new(false)));
            thread::spawn(move || bell.ring());
            thread::spawn(move || publish(work, bell));
            sleep_until(work, &[bell]);
        });
    }

    #[test]
    fn one_ring_wakes_every_sleeper() {
        bounded_model(2, || {
            let ([bell], work) = (doorbells(), leak(AtomicBool::new(false)));
            let other = thread::spawn(move || sleep_until(work, &[bell]));
            thread::spawn(move || publish(work, bell));
            sleep_until(work, &[bell]);
            other.join().unwrap();
        });
    }
}
