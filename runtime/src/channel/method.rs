//! Which way large messages from one peer are moved. Either can be three times as fast as the other,
//! depending on the processor, the kernel and the size, so the receiver times both.

use std::time::{Duration, Instant};

use crate::transport::BURST;

/// Bouts that try a method. The first finds the caches as the other method left them.
const TRIAL: u32 = 3;

/// Bouts between trials of the slower method.
const PERIOD: u32 = 64;

/// Transfers after which a bout ends even though more overlap it.
const LONGEST_BOUT: u32 = 64;

/// Sizes are told apart by powers of two, up to this many above a burst.
const SIZE_CLASSES: usize = 10;

/// Most of what disturbs a timing makes it longer, so an estimate falls at once and rises slowly.
const RISE: f32 = 1.125;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Two copies that overlap, through the wire.
    Records,
    /// See [`super::split`].
    Split,
}

/// What is known about the transfers of one size class.
#[derive(Clone, Copy)]
struct History {
    bouts: u32,
    /// Seconds for a byte, by method.
    costs: [f32; 2],
}

impl History {
    const EMPTY: Self = Self { bouts: 0, costs: [f32::INFINITY; 2] };

    fn choose(&self) -> Method {
        let [records, split] = self.costs;
        let is_trial = (TRIAL..2 * TRIAL).contains(&(self.bouts % PERIOD));
        let is_split =
            if self.bouts < 2 * TRIAL { is_trial } else { (split < records) != is_trial };
        if is_split { Method::Split } else { Method::Records }
    }

    fn note(&mut self, method: Method, bytes: usize, time: Duration) {
        let cost = &mut self.costs[method as usize];
        *cost = (*cost * RISE).min(time.as_secs_f32() / bytes as f32);
        self.bouts = self.bouts.wrapping_add(1);
    }
}

/// Transfers that overlap. They share a method, and are timed together.
struct Bout {
    method: Method,
    class: usize,
    start: Instant,
    transfers: u32,
    bytes: usize,
}

pub struct Chooser {
    histories: [History; SIZE_CLASSES],
    bout: Option<Bout>,
}

impl Default for Chooser {
    fn default() -> Self {
        Self { histories: [History::EMPTY; _], bout: None }
    }
}

impl Chooser {
    /// For a transfer of more than a burst, which begins now.
    pub fn choose(&mut self, size: usize) -> Method {
        if self.bout.as_ref().is_some_and(|bout| bout.transfers == LONGEST_BOUT) {
            self.end_bout();
        }
        let bout = self.bout.get_or_insert_with(|| {
            let class = (SIZE_CLASSES - 1).min((size / BURST).ilog2() as usize);
            let method = self.histories[class].choose();
            Bout { method, class, start: Instant::now(), transfers: 0, bytes: 0 }
        });
        bout.transfers += 1;
        bout.bytes += size;
        bout.method
    }

    pub fn end_bout(&mut self) {
        if let Some(Bout { method, class, start, bytes, .. }) = self.bout.take() {
            self.histories[class].note(method, bytes, start.elapsed());
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    /// How many of a period's bouts are split, when the methods take these times.
    fn splits(history: &mut History, microseconds: impl Fn(Method, u32) -> u64) -> u32 {
        let mut is_split = |bout| {
            let method = history.choose();
            history.note(method, 1 << 20, Duration::from_micros(microseconds(method, bout)));
            method == Method::Split
        };
        (0..PERIOD).filter(|&bout| is_split(bout)).count() as u32
    }

    #[test]
    fn the_faster_method_is_used_but_for_trials_and_a_change_is_followed() {
        let mut history = History::EMPTY;
        for (times, expected) in [([50, 90], TRIAL), ([90, 40], PERIOD - TRIAL), ([30, 99], TRIAL)]
        {
            splits(&mut history, |method, _| times[method as usize]);
            assert_eq!(splits(&mut history, |method, _| times[method as usize]), expected);
        }
    }

    #[test]
    fn transfers_that_always_overlap_get_a_trial_too() {
        let mut chooser = Chooser::default();
        let first = (0..1000).position(|_| chooser.choose(2 * BURST) == Method::Split);
        assert_eq!(first, Some((TRIAL * LONGEST_BOUT) as usize));
    }

    #[test]
    fn an_interrupted_transfer_does_not_change_the_choice() {
        let mut history = History::EMPTY;
        let time = |method, bout| if bout % 4 == 3 { 5000 } else { [50, 90][method as usize] };
        assert_eq!([(); 3].map(|()| splits(&mut history, time)), [TRIAL; 3]);
    }
}
