//! A lock for short work, which processes can share.

use super::shim::yield_now;
use super::{AtomicBool, Ordering};

/// Valid when zeroed. It is not fair, since a queue would wait for threads that are not running.
#[derive(Default)]
#[repr(transparent)]
pub struct Latch(AtomicBool);

impl Latch {
    /// `work` must not wait for anything.
    pub fn with<R>(&self, work: impl FnOnce() -> R) -> R {
        const SPINS: u32 = if cfg!(loom) { 0 } else { 100 };
        let mut spins = 0..SPINS;
        while self.0.compare_exchange(false, true, Ordering::Acquire, Ordering::Relaxed).is_err() {
            while self.0.load(Ordering::Relaxed) {
                spins.next().map_or_else(yield_now, |_| std::hint::spin_loop());
            }
        }
        let result = work();
        // Pairs with the acquire above, by which the next holder sees this one's work.
        self.0.store(false, Ordering::Release);
        result
    }
}

#[cfg(all(test, loom))]
mod model {
    use super::Latch;
    use crate::sync::{AtomicU32, Ordering};
    use crate::testing::leak;

    #[test]
    fn no_update_is_lost() {
        loom::model(|| {
            let (latch, sum) = (leak(Latch::default()), leak(AtomicU32::new(0)));
            let add = move || {
                latch.with(|| sum.store(sum.load(Ordering::Relaxed) + 1, Ordering::Relaxed))
            };
            let other = loom::thread::spawn(add);
            add();
            other.join().unwrap();
            assert_eq!(sum.load(Ordering::Relaxed), 2);
        });
    }
}
