//! When messages to one peer are [lent](super::loan). One copy beats two if the data has hardly
//! changed since it was last sent, and otherwise loses, partly in the program's own code. So the
//! sender tries both, and times the whole of what the program does from one send to the next.

use std::time::{Duration, Instant};

use crate::transport::{BURST, FRAGMENT};

/// Sends that are timed together, so that a pattern of a few is seen whole.
const LAP: u32 = 8;

/// Sends that go the same way. The first lap finds the caches as the last stint left them, so
/// the stint's time is the median of the others.
const LAPS: usize = 4;
const STINT: u32 = LAPS as u32 * LAP;

/// Stints from one trial to the next. It doubles while trials end alike. Trials begin at its
/// multiples, so that two ranks which exchange messages try together: a loan one way may only lose.
const SHORTEST_PERIOD: u32 = 8;
const LONGEST_PERIOD: u32 = 128;

/// A program that takes longer for a lap is busy with other things, which would drown the gain.
const LONGEST_LAP: Duration = Duration::from_micros(50 * LAP as u64);

/// Loans that have won their trial end early only if they take so much of the eager time.
const TOLERANCE: f32 = 1.25;

#[derive(Default)]
pub struct Lending {
    pub is_invited: bool,
    /// Whatever the trials show.
    pub is_forced: bool,
    /// By the number of fragments, from two on.
    trials: [Trial; BURST / FRAGMENT - 1],
}

impl Lending {
    /// The size is [lendable](super::loan::is_lendable).
    pub fn is_on(&self, size: usize) -> bool {
        self.is_forced || matches!(self.trials[class(size)].stint, Stint::Lent { .. })
    }

    /// Counts a send of such a size, which has just gone.
    #[inline(never)]
    pub fn count(&mut self, size: usize, now: impl FnOnce() -> Instant) {
        self.trials[class(size)].count(self.is_invited, now);
    }
}

fn class(size: usize) -> usize {
    size.div_ceil(FRAGMENT) - 2
}

#[derive(Clone, Copy)]
enum Stint {
    Untimed,
    Eager,
    Lent { to_beat: Duration, is_first: bool },
}

struct Trial {
    sends: u32,
    stint: Stint,
    lap_ends: [Option<Instant>; LAPS],
    period: u32,
    have_loans_won: bool,
}

impl Default for Trial {
    fn default() -> Self {
        let (lap_ends, period) = ([None; _], SHORTEST_PERIOD);
        Self { sends: 0, stint: Stint::Eager, lap_ends, period, have_loans_won: false }
    }
}

impl Trial {
    fn count(&mut self, may_lend: bool, now: impl FnOnce() -> Instant) {
        let lap = (self.sends % STINT / LAP) as usize;
        self.sends = self.sends.wrapping_add(1);
        if self.sends.is_multiple_of(LAP) && !matches!(self.stint, Stint::Untimed) {
            self.lap_ends[lap] = Some(now());
        }
        if self.sends.is_multiple_of(STINT) {
            self.stint = self.next_stint(may_lend);
        }
    }

    fn median_lap(&self) -> Duration {
        let length = |lap: usize| Some(self.lap_ends[lap + 1]? - self.lap_ends[lap]?);
        let mut lengths: [_; LAPS - 1] = std::array::from_fn(length);
        lengths.sort();
        lengths[lengths.len() / 2].unwrap_or(Duration::MAX)
    }

    fn next_stint(&mut self, may_lend: bool) -> Stint {
        let time = self.median_lap();
        let next = match self.stint {
            Stint::Eager if may_lend && time <= LONGEST_LAP => {
                return Stint::Lent { to_beat: time, is_first: true };
            }
            Stint::Untimed | Stint::Eager => Stint::Untimed,
            Stint::Lent { to_beat, is_first } => {
                let have_won = time < to_beat;
                if std::mem::replace(&mut self.have_loans_won, have_won) != have_won {
                    self.period = SHORTEST_PERIOD;
                } else if is_first {
                    self.period = LONGEST_PERIOD.min(2 * self.period);
                }
                let to_beat = if is_first { to_beat.mul_f32(TOLERANCE) } else { to_beat };
                if have_won { Stint::Lent { to_beat, is_first: false } } else { Stint::Untimed }
            }
        };
        if (self.sends / STINT).is_multiple_of(self.period) { Stint::Eager } else { next }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    const SENDS: u32 = 4 * LONGEST_PERIOD * STINT;

    struct Program {
        lending: Lending,
        clock: Instant,
    }

    impl Program {
        fn new(is_invited: bool) -> Self {
            Self { lending: Lending { is_invited, ..Lending::default() }, clock: Instant::now() }
        }

        /// The percentage of loans, when a send and what follows take so many microseconds.
        fn run(&mut self, eager: u64, lent: u64) -> u32 {
            let mut loans = 0;
            for send in 0..SENDS {
                let is_lent = self.lending.is_on(BURST);
                self.lending.count(BURST, || self.clock);
                let interruption = if send % 29 == 0 { 1000 } else { 0 };
                self.clock +=
                    Duration::from_micros(if is_lent { lent } else { eager } + interruption);
                loans += u32::from(is_lent);
            }
            100 * loans / SENDS
        }
    }

    #[test]
    fn the_faster_way_is_used_but_for_trials_and_a_change_is_followed() {
        let mut program = Program::new(true);
        assert_eq!([program.run(9, 7), program.run(9, 7)], [98, 99]);
        assert_eq!([program.run(12, 20), program.run(12, 20)], [1, 0]);
        assert_eq!([program.run(9, 7), program.run(9, 7)], [98, 99]);
    }

    #[test]
    fn nothing_is_lent_without_an_invitation_or_by_a_program_that_mostly_computes() {
        assert_eq!(Program::new(false).run(9, 7), 0);
        assert_eq!(Program::new(true).run(90, 70), 0);
    }

    #[test]
    fn each_size_has_a_trial_of_its_own() {
        let mut program = Program::new(true);
        (0..STINT).for_each(|_| {
            program.clock += Duration::from_micros(1);
            program.lending.count(BURST, || program.clock);
        });
        assert!(program.lending.is_on(BURST) && !program.lending.is_on(FRAGMENT + 1));
    }
}
