//! Whether an offer is received or cancelled. It lies in the parcel that the offer's ticket names.

use crate::sync::{AtomicU32, Ordering};

const OPEN: u32 = 0;
const CLAIMED: u32 = 1;
const WITHDRAWN: u32 = 2;
const FRONT_TAKEN: u32 = 3;

/// Settles the race between a receive and a cancel, so that cancelling needs no reply. It carries
/// no data, so its orderings are relaxed.
#[derive(Default)]
#[repr(transparent)]
pub struct Claim(AtomicU32);

impl Claim {
    pub(super) fn open(&self) {
        self.0.store(OPEN, Ordering::Relaxed);
    }

    /// For the receiver: whether the message is now its own.
    pub fn claim(&self) -> bool {
        self.change(OPEN, CLAIMED)
    }

    /// For the sender: whether the message will never be received.
    pub fn withdraw(&self) -> bool {
        self.change(OPEN, WITHDRAWN)
    }

    /// For either side, once claimed: whether it is the one to copy the front of the data.
    pub fn take_front(&self) -> bool {
        self.change(CLAIMED, FRONT_TAKEN)
    }

    pub fn is_withdrawn(&self) -> bool {
        self.0.load(Ordering::Relaxed) == WITHDRAWN
    }

    fn change(&self, from: u32, to: u32) -> bool {
        self.0.compare_exchange(from, to, Ordering::Relaxed, Ordering::Relaxed).is_ok()
    }
}

#[cfg(all(test, loom))]
mod model {
    use super::Claim;
    use crate::testing::leak;

    #[test]
    fn a_message_is_received_or_cancelled_but_not_both() {
        loom::model(|| {
            let claim = leak(Claim::default());
            let sender = loom::thread::spawn(|| claim.withdraw());
            let received = claim.claim();
            assert_ne!(received, sender.join().unwrap());
            assert_ne!(received, claim.is_withdrawn());
        });
    }

    #[test]
    fn one_side_takes_the_front_and_a_cancel_comes_too_late() {
        loom::model(|| {
            let claim = leak(Claim::default());
            assert!(claim.claim());
            let sender = loom::thread::spawn(|| (claim.withdraw(), claim.take_front()));
            let is_taken = claim.take_front();
            assert_eq!(sender.join().unwrap(), (false, !is_taken));
        });
    }
}
