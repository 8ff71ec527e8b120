//! Whether an offer is received or cancelled. It lies in the parcel that the offer's ticket names.

use crate::sync::{AtomicU32, Ordering, yield_now};

/// More than a running sender needs for a short front.
const SPINS: u32 = 1000;

const OPEN: u32 = 0;
const CLAIMED: u32 = 1;
const WITHDRAWN: u32 = 2;
const FRONT_TAKEN: u32 = 3;
const LENT: u32 = 4;
const DECLINED: u32 = 5;
const FRONT_WRITTEN: u32 = 6;
const FRONT_FAILED: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recall {
    Withdrawn,
    /// The receiver has forgotten the ticket.
    Declined,
    /// The loan has been borrowed.
    TooLate,
}

/// Settles the race between a receive and a cancel, so that cancelling needs no reply. Only the
/// end of the front hands over data, so the other orderings are relaxed.
#[derive(Default)]
#[repr(transparent)]
pub struct Claim(AtomicU32);

impl Claim {
    pub(super) fn open(&self) {
        self.0.store(OPEN, Ordering::Relaxed);
    }

    /// For the sender of an open offer that has not gone yet.
    pub fn lend(&self) {
        self.0.store(LENT, Ordering::Relaxed);
    }

    /// Like `claim`, for a loan.
    pub fn borrow(&self) -> bool {
        self.change(LENT, CLAIMED)
    }

    /// For the receiver of a loan: whether it has left the ticket for the sender to take back.
    pub fn decline(&self) -> bool {
        self.change(LENT, DECLINED)
    }

    /// For the sender of a loan.
    pub fn recall(&self) -> Recall {
        match self.0.compare_exchange(LENT, WITHDRAWN, Ordering::Relaxed, Ordering::Relaxed) {
            Ok(_) => Recall::Withdrawn,
            Err(DECLINED) => Recall::Declined,
            Err(_) => Recall::TooLate,
        }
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

    /// For a sender that has taken the front, and has let go of the receiver's memory.
    pub fn end_front(&self, is_written: bool) {
        // Pairs with the acquire in `await_front`.
        self.0.store(if is_written { FRONT_WRITTEN } else { FRONT_FAILED }, Ordering::Release);
    }

    /// For a receiver that has lost the front to the sender: whether that wrote it.
    pub fn await_front(&self) -> bool {
        let mut spins = 0..if cfg!(loom) { 0 } else { SPINS };
        loop {
            match self.0.load(Ordering::Acquire) {
                FRONT_TAKEN if spins.next().is_some() => std::hint::spin_loop(),
                FRONT_TAKEN => yield_now(),
                state => return state == FRONT_WRITTEN,
            }
        }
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
    use super::*;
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
    fn a_loan_is_borrowed_or_recalled_and_the_borrowed_ones_are_the_oldest() {
        loom::model(|| {
            let [older, newer] = [(); 2].map(|()| leak(Claim::default()));
            [older, newer].into_iter().for_each(Claim::lend);
            let sender = loom::thread::spawn(move || {
                [newer, older].into_iter().take_while(|it| it.recall() != Recall::TooLate).count()
            });
            let borrowed = [older.borrow(), newer.borrow()];
            let recalled = sender.join().unwrap();
            assert_eq!(borrowed, [recalled < 2, recalled < 1]);
        });
    }

    #[test]
    fn the_ticket_of_a_declined_loan_is_taken_back_once() {
        loom::model(|| {
            let claim = leak(Claim::default());
            claim.lend();
            let sender = loom::thread::spawn(|| claim.recall());
            let expected = if claim.decline() { Recall::Declined } else { Recall::Withdrawn };
            assert_eq!(sender.join().unwrap(), expected);
        });
    }

    #[test]
    fn who_sees_the_end_of_the_front_sees_its_data() {
        loom::model(|| {
            let (claim, front) = (leak(Claim::default()), leak(AtomicU32::new(0)));
            assert!(claim.claim() && claim.take_front());
            loom::thread::spawn(|| {
                front.store(7, Ordering::Relaxed);
                claim.end_front(true);
            });
            assert!(claim.await_front());
            assert_eq!(front.load(Ordering::Relaxed), 7);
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
