//! What a channel counts for tools. It lies outside the channel, so any thread may read it.
//!
//! Nothing is counted for a small message that finds room in the wire and a receive waiting.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Aligned so that no two threads' meters share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Meters {
    pub unexpected_arrivals: Meter,
    pub unexpected_messages: Meter,
    pub unexpected_bytes: Meter,
    pub throttles: Meter,
    pub backlogged_sends: Meter,
    pub offers: Meter,
    pub offered_bytes: Meter,
    pub loans: Meter,
    pub recalls: Meter,
    pub single_copy_reads: Meter,
    pub single_copy_bytes: Meter,
    pub single_copy_writes: Meter,
    pub sleeps: Meter,
    pub sleep_nanoseconds: Meter,
}

/// It orders no other memory, and wraps around.
#[derive(Default)]
pub struct Meter(AtomicU64);

impl Meter {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Only from inside the channel, so it needs no locked instruction.
    pub(super) fn add(&self, amount: usize) {
        self.0.store(self.get().wrapping_add(amount as u64), Relaxed);
    }

    /// Only from inside the channel.
    pub(super) fn subtract(&self, amount: usize) {
        self.add(amount.wrapping_neg());
    }

    /// For a meter that several threads may change at once.
    pub(super) fn add_from_outside(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }
}

impl Meters {
    pub(super) fn enter_unexpected(&self, bytes: usize) {
        self.unexpected_arrivals.add(1);
        self.unexpected_messages.add(1);
        self.unexpected_bytes.add(bytes);
    }

    pub(super) fn leave_unexpected(&self, bytes: usize) {
        self.unexpected_messages.subtract(1);
        self.unexpected_bytes.subtract(bytes);
    }
}
