//! Which way large messages from one peer are moved. One can be three times as fast as another,
//! depending on the processor, the kernel, the size and the sender's load, so the receiver times them.

use std::time::{Duration, Instant};

use crate::transport::FRAGMENT;

/// Bouts that try a method. The first finds the caches as another method left them.
const TRIAL: u32 = 3;

/// Bouts between trials of the slower methods.
const PERIOD: u32 = 128;

/// Transfers after which a bout ends even though more overlap it.
const LONGEST_BOUT: u32 = 64;

/// Sizes are told apart by powers of two, up to this many above a fragment.
const SIZE_CLASSES: usize = 12;

/// Most of what disturbs a timing makes it longer, so an estimate falls at once and rises slowly.
const RISE: f32 = 1.125;

/// A write leaves the data in the sender's cache, which the receiver pays for after the timing.
const WRITE_HANDICAP: f32 = 1.125;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Two copies that overlap, through the wire.
    Records,
    /// See [`super::split`].
    Split,
    /// The receiver reads it all, which suits a sender that is receiving too.
    Fetch,
    /// The sender writes it all, which suits data that is fresh in its cache.
    Write,
}

/// Transfers of one kind have the same methods, at comparable costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The kernel can copy it in either direction.
    Plain,
    /// The same, but the sender is receiving too, so each side makes one whole copy.
    Exchanged,
    /// It can only be read: it is reduced or scattered as it comes.
    Consumed,
    /// Records are no choice: both buffers are in heaps, or the sender has preferred to lend.
    Direct,
}

impl Kind {
    /// In the order in which they are first tried.
    fn methods(self) -> &'static [Method] {
        match self {
            Self::Plain => &[Method::Records, Method::Split, Method::Fetch],
            Self::Exchanged => &[Method::Records, Method::Fetch, Method::Write],
            Self::Consumed => &[Method::Records, Method::Fetch],
            Self::Direct => &[Method::Fetch, Method::Split],
        }
    }
}

/// What is known about the transfers of one kind and size class.
#[derive(Clone, Copy)]
struct History {
    bouts: u32,
    /// Seconds for a byte, by method.
    costs: [f32; 4],
}

impl History {
    const EMPTY: Self = Self { bouts: 0, costs: [f32::INFINITY; _] };

    /// A period begins with a trial of each method.
    fn choose(&self, methods: &[Method]) -> Method {
        let cost = |&&method: &&Method| {
            self.costs[method as usize] * if method == Method::Write { WRITE_HANDICAP } else { 1.0 }
        };
        let fastest = || methods.iter().min_by(|one, other| cost(one).total_cmp(&cost(other)));
        let on_trial = methods.get((self.bouts % PERIOD / TRIAL) as usize);
        *on_trial.or_else(fastest).expect("a kind has methods")
    }

    fn note(&mut self, method: Method, bytes: usize, time: Duration) {
        let cost = &mut self.costs[method as usize];
        *cost = (*cost * RISE).min(time.as_secs_f32() / bytes as f32);
        self.bouts = self.bouts.wrapping_add(1);
    }
}

/// Transfers that overlap. They share a method if they can, and are timed together.
struct Bout {
    method: Method,
    kind: Kind,
    class: usize,
    start: Instant,
    transfers: u32,
    bytes: usize,
    was_rescued: bool,
}

pub struct Chooser {
    /// By kind.
    histories: [[History; SIZE_CLASSES]; 4],
    bout: Option<Bout>,
}

impl Default for Chooser {
    fn default() -> Self {
        Self { histories: [[History::EMPTY; _]; _], bout: None }
    }
}

impl Chooser {
    /// For a transfer of at least a fragment, which begins now.
    pub fn choose(&mut self, kind: Kind, size: usize) -> Method {
        if self.bout.as_ref().is_some_and(|bout| bout.transfers == LONGEST_BOUT) {
            self.end_bout();
        }
        let methods = kind.methods();
        let bout = self.bout.get_or_insert_with(|| {
            let class = (SIZE_CLASSES - 1).min((size / FRAGMENT).ilog2() as usize);
            let method = self.histories[kind as usize][class].choose(methods);
            Bout {
                method,
                kind,
                class,
                start: Instant::now(),
                transfers: 0,
                bytes: 0,
                was_rescued: false,
            }
        });
        bout.transfers += 1;
        bout.bytes += size;
        match bout.method {
            method if methods.contains(&method) => method,
            Method::Write => Method::Fetch,
            _ => methods[0],
        }
    }

    /// The receiver has had to fetch for a silent sender. The bout then counts as a slow one: its
    /// time would be that of a fetch, without the reduction that the other methods include.
    pub fn note_rescue(&mut self) {
        self.bout.iter_mut().for_each(|bout| bout.was_rescued = true);
    }

    pub fn end_bout(&mut self) {
        if let Some(Bout { method, kind, class, start, bytes, was_rescued, .. }) = self.bout.take()
        {
            let time = if was_rescued { Duration::MAX } else { start.elapsed() };
            self.histories[kind as usize][class].note(method, bytes, time);
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    const REST: u32 = PERIOD - 2 * TRIAL;

    /// How many of a period's bouts each method gets, when they take these times.
    fn shares(history: &mut History, microseconds: impl Fn(Method, u32) -> u64) -> [u32; 3] {
        let mut shares = [0; 3];
        for bout in 0..PERIOD {
            let method = history.choose(Kind::Plain.methods());
            history.note(method, 1 << 20, Duration::from_micros(microseconds(method, bout)));
            shares[method as usize] += 1;
        }
        shares
    }

    #[test]
    fn the_fastest_method_is_used_but_for_trials_and_a_change_is_followed() {
        let mut history = History::EMPTY;
        for (times, expected) in [
            ([50, 90, 70], [REST, TRIAL, TRIAL]),
            ([90, 40, 70], [TRIAL, REST, TRIAL]),
            ([90, 99, 30], [TRIAL, TRIAL, REST]),
        ] {
            shares(&mut history, |method, _| times[method as usize]);
            assert_eq!(shares(&mut history, |method, _| times[method as usize]), expected);
        }
    }

    #[test]
    fn transfers_that_always_overlap_get_a_trial_too() {
        let mut chooser = Chooser::default();
        let first = (0..1000).position(|_| chooser.choose(Kind::Plain, 1 << 20) == Method::Split);
        assert_eq!(first, Some((TRIAL * LONGEST_BOUT) as usize));
    }

    #[test]
    fn a_transfer_never_gets_a_method_that_its_kind_lacks() {
        let mut chooser = Chooser::default();
        let kinds =
            [Kind::Plain, Kind::Exchanged, Kind::Consumed, Kind::Direct].into_iter().cycle();
        for kind in kinds.take((4 * 3 * TRIAL * LONGEST_BOUT) as usize) {
            assert!(kind.methods().contains(&chooser.choose(kind, 1 << 20)));
        }
    }

    #[test]
    fn a_write_must_win_clearly_and_loses_once_it_needs_rescues() {
        for (write, expected) in [(95, Method::Fetch), (80, Method::Write)] {
            let mut chooser = Chooser::default();
            let history = &mut chooser.histories[Kind::Exchanged as usize][0];
            for _ in 0..3 * TRIAL {
                let method = history.choose(Kind::Exchanged.methods());
                let time = [200, 0, 100, write][method as usize];
                history.note(method, FRAGMENT, Duration::from_micros(time));
            }
            assert_eq!(chooser.choose(Kind::Exchanged, FRAGMENT), expected);
            if expected == Method::Write {
                chooser.note_rescue();
                chooser.end_bout();
                assert_eq!(chooser.choose(Kind::Exchanged, FRAGMENT), Method::Fetch);
            }
        }
    }

    #[test]
    fn an_interrupted_transfer_does_not_change_the_choice() {
        let mut history = History::EMPTY;
        let time = |method, bout| if bout % 4 == 3 { 5000 } else { [50, 90, 70][method as usize] };
        assert_eq!([(); 3].map(|()| shares(&mut history, time)), [[REST, TRIAL, TRIAL]; 3]);
    }
}
