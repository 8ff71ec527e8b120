//! One stream's record while the program runs, and the bound on a trace.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, Ordering};

use parking_lot::{Mutex, MutexGuard};
use runnel::error::Call;
use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Nanoseconds, Record, Row, Slice, SliceId, Totals};
use super::{text, timeline};

/// Polls that follow each other more closely than this become one slice.
const POLL_GAP: Nanoseconds = 20_000;

/// Aligned so that no two threads' locks share a cache line.
#[repr(align(128))]
pub struct Ledger {
    pub stream: u64,
    pages: Mutex<Pages>,
}

#[derive(Default)]
pub struct Pages {
    pub record: Record,
    /// Each with the bytes that it takes in a trace.
    names: Vec<(Vec<u8>, u64)>,
    name_ids: FxHashMap<Vec<u8>, NameId>,
    row_ids: FxHashMap<(&'static str, NameId), usize>,
    /// Those with a slice here, since each may need a track.
    threads: FxHashSet<u64>,
    /// Whether the last slice is of polls that found nothing.
    is_polling: bool,
}

/// An object's name, in one ledger.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NameId(usize);

impl Ledger {
    pub fn new(stream: u64) -> Self {
        let pages = Pages { record: Record { stream, ..Record::default() }, ..Pages::default() };
        Self { stream, pages: Mutex::new(pages) }
    }

    pub fn lock(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock()
    }
}

impl Pages {
    pub fn record(&self) -> Record {
        self.record.clone()
    }

    pub fn name(&mut self, name: &[u8]) -> NameId {
        self.name_ids.get(name).copied().unwrap_or_else(|| {
            let id = NameId(self.names.len());
            self.names.push((name.into(), text::json(name).len() as u64));
            self.name_ids.insert(name.into(), id);
            id
        })
    }

    pub fn row(&mut self, call: &'static Call, name: NameId) -> usize {
        *self.row_ids.entry((call.name, name)).or_insert_with(|| {
            let (call, name) = (call.name.into(), self.names[name.0].0.clone());
            self.record.rows.push(Row { call, name, totals: Totals::default() });
            self.record.rows.len() - 1
        })
    }

    /// Adds a poll to the slice of those just before it. Returns whether there was one.
    pub fn extend_polls(&mut self, poll: Slice) -> bool {
        let continues = |last: &&mut Slice| {
            (last.row, last.thread) == (poll.row, poll.thread) && poll.start < last.end + POLL_GAP
        };
        let last = self.record.slices.last_mut().filter(|_| self.is_polling).filter(continues);
        let Some(last) = last else { return false };
        last.end = poll.end;
        last.calls += 1;
        last.waiting += poll.waiting;
        true
    }

    /// The most bytes that `slice` adds to a trace.
    pub fn cost(&self, slice: &Slice, name: NameId) -> u64 {
        let track = if self.threads.contains(&slice.thread) { 0 } else { timeline::TRACK_BYTES };
        let call = self.record.rows[slice.row].call.len() as u64;
        track + timeline::SLICE_BYTES + call + self.names[name.0].1
    }

    pub fn add_slice(&mut self, slice: Slice, is_poll: bool) -> SliceId {
        self.threads.insert(slice.thread);
        self.is_polling = is_poll;
        self.record.slices.push(slice);
        SliceId { stream: self.record.stream, index: self.record.slices.len() - 1 }
    }
}

/// The bytes that this rank may still add to the trace.
pub struct Budget {
    left: AtomicI64,
    cut: OnceLock<Nanoseconds>,
}

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self { left: AtomicI64::new(bytes.try_into().unwrap_or(i64::MAX)), cut: OnceLock::new() }
    }

    /// The first refusal is final, so that the trace has no holes.
    pub fn spend(&self, bytes: u64, time: Nanoseconds) -> bool {
        let bytes = bytes.cast_signed();
        let fits = self.cut().is_none() && self.left.fetch_sub(bytes, Ordering::Relaxed) >= bytes;
        if !fits {
            self.cut.get_or_init(|| time);
        }
        fits
    }

    pub fn cut(&self) -> Option<Nanoseconds> {
        self.cut.get().copied()
    }
}
