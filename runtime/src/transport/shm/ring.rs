//! A queue with one writer and one reader, in which an entry costs one cache-line transfer.
//!
//! Each slot has its own stamp, in a fixed place, so old payload never passes for a new one. Both
//! cursors are private. An entry may also claim bytes of a circular area that the writer keeps
//! elsewhere; the ring only does the accounting.

use std::mem::MaybeUninit;

use crossbeam_utils::CachePadded;

use super::segment::Shared;
use crate::prefetch::{prefetch, prefetch_for_writing};
use crate::sync::{AtomicU32, AtomicU64, Ordering, UnsafeCell};

const SLOTS: u32 = if cfg!(loom) { 2 } else { 256 };
pub const AREA: u32 = if cfg!(loom) { 4 } else { 256 << 10 };

/// Credit returns when the reader has freed this much. A writer that asks for no more than the
/// rest of the ring is therefore served once the reader has caught up.
const BATCH: Cursor = Cursor { slots: SLOTS.div_ceil(4), bytes: AREA / 4 };

/// How far ahead each side fetches, so that a burst's cache misses overlap.
const PREFETCH: u32 = 8;

#[repr(C, align(64))]
struct Slot<T> {
    /// One more than the position of the entry that the slot holds.
    stamp: AtomicU32,
    entry: UnsafeCell<MaybeUninit<T>>,
}

#[repr(C)]
pub struct Ring<T> {
    slots: [Slot<T>; SLOTS as usize],
    /// The reader's cursor when it last gave credit.
    credit: CachePadded<AtomicU64>,
}

// SAFETY: stamps and credit hand each slot to one side at a time.
unsafe impl<T: Send> Sync for Ring<T> {}
// SAFETY: a zero stamp marks no entry of the first lap, and entries are `MaybeUninit`.
unsafe impl<T: Copy + Send> Shared for Ring<T> {}

/// Totals since the ring was made. They wrap.
#[derive(Clone, Copy, Default)]
struct Cursor {
    slots: u32,
    bytes: u32,
}

impl Cursor {
    #[inline(always)]
    fn advance(&mut self, bytes: u32) {
        self.slots = self.slots.wrapping_add(1);
        // Most entries have none. One vector addition for both would delay the next entry.
        if bytes > 0 {
            std::hint::cold_path();
            self.bytes = self.bytes.wrapping_add(bytes);
        }
    }

    #[inline(always)]
    fn since(self, earlier: Self) -> Self {
        Self {
            slots: self.slots.wrapping_sub(earlier.slots),
            bytes: self.bytes.wrapping_sub(earlier.bytes),
        }
    }
}

impl<T> Ring<T> {
    /// Both ends of a ring on the heap, which is never freed.
    pub fn private() -> (Writer<T>, Reader<T>) {
        let slot =
            |_| Slot { stamp: AtomicU32::new(0), entry: UnsafeCell::new(MaybeUninit::uninit()) };
        let ring = Self { slots: std::array::from_fn(slot), credit: AtomicU64::new(0).into() };
        let ring = Box::leak(Box::new(ring));
        // SAFETY: the ring is new, and these are its only ends.
        unsafe { (ring.writer(), ring.reader()) }
    }

    /// # Safety
    /// Call once for each ring.
    pub(super) unsafe fn writer(&'static self) -> Writer<T> {
        Writer { ring: self, written: Cursor::default(), credited: Cursor::default() }
    }

    /// # Safety
    /// Call once for each ring.
    pub(super) unsafe fn reader(&'static self) -> Reader<T> {
        Reader { ring: self, read: Cursor::default(), credited: Cursor::default() }
    }

    #[inline(always)]
    fn slot(&self, position: u32) -> &Slot<T> {
        &self.slots[(position % SLOTS) as usize]
    }
}

pub struct Writer<T: 'static> {
    ring: &'static Ring<T>,
    written: Cursor,
    credited: Cursor,
}

impl<T> Writer<T> {
    #[inline(always)]
    pub fn has_room(&mut self, slots: u32, bytes: u32) -> bool {
        self.has_credit(slots, bytes) || {
            let credit = self.ring.credit.load(Ordering::Acquire);
            self.credited = Cursor { slots: credit as u32, bytes: (credit >> 32) as u32 };
            self.has_credit(slots, bytes)
        }
    }

    #[inline(always)]
    fn has_credit(&self, slots: u32, bytes: u32) -> bool {
        let used = self.written.since(self.credited);
        used.slots + slots <= SLOTS && (bytes == 0 || used.bytes + bytes <= AREA)
    }

    /// Publishes the entry that `write` initialises, for which `has_room` has found room.
    /// `write` also learns where in the area its `bytes` start; they may run past the area's end.
    #[inline(always)]
    pub fn push(&mut self, bytes: u32, write: impl FnOnce(&mut MaybeUninit<T>, u32) -> &mut T) {
        assert!(self.has_credit(1, bytes));
        let (slot, start) = (self.ring.slot(self.written.slots), self.next_byte());
        self.written.advance(bytes);
        slot.entry.with_mut(
            #[inline(always)]
            |entry| {
                // SAFETY: the credit shows that the reader is done with this slot's last entry.
                write(unsafe { &mut *entry }, start);
            },
        );
        // Pairs with the acquire in `Reader::peek`.
        slot.stamp.store(self.written.slots, Ordering::Release);
        prefetch_for_writing(self.ring.slot(self.written.slots.wrapping_add(PREFETCH)));
    }

    /// Where in the area the next entry's bytes will start.
    #[inline(always)]
    pub fn next_byte(&self) -> u32 {
        self.written.bytes % AREA
    }
}

pub struct Reader<T: 'static> {
    ring: &'static Ring<T>,
    read: Cursor,
    credited: Cursor,
}

impl<T> Reader<T> {
    /// Lends the oldest entry to `read`, which also returns the bytes that the entry claimed.
    #[inline(always)]
    pub fn pop<R>(&mut self, read: impl FnOnce(&T) -> (R, u32)) -> Option<R> {
        let (result, bytes) = self.peek(read)?;
        self.read.advance(bytes);
        Some(result)
    }

    /// Like `pop`, but leaves the entry unless `read` has a result.
    #[inline(always)]
    pub fn pop_if<R>(&mut self, read: impl FnOnce(&T) -> Option<(R, u32)>) -> Option<Option<R>> {
        let Some((result, bytes)) = self.peek(read)? else { return Some(None) };
        self.read.advance(bytes);
        Some(Some(result))
    }

    #[inline(always)]
    pub fn peek<R>(&self, read: impl FnOnce(&T) -> R) -> Option<R> {
        let slot = self.ring.slot(self.read.slots);
        if slot.stamp.load(Ordering::Acquire) != self.read.slots.wrapping_add(1) {
            return None;
        }
        // SAFETY: the stamp shows that the entry is written, and it stays ours until credited.
        Some(slot.entry.with(
            #[inline(always)]
            |entry| read(unsafe { (*entry).assume_init_ref() }),
        ))
    }

    #[inline(always)]
    pub fn has_entry(&self) -> bool {
        self.peek(|_| ()).is_some()
    }

    /// A hint that more entries are on their way.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(self.ring.slot(self.read.slots.wrapping_add(PREFETCH)));
    }

    /// Returns credit if a batch is due, and says so: the writer may be asleep, waiting for it.
    #[inline(always)]
    pub fn give_credit(&mut self) -> bool {
        let freed = self.read.since(self.credited);
        let due = freed.slots >= BATCH.slots || freed.bytes >= BATCH.bytes;
        if due {
            self.publish_cursor();
        }
        due
    }

    /// Out of line, or the test above would load the whole cursor, and stall on the half just stored.
    #[cold]
    #[inline(never)]
    fn publish_cursor(&mut self) {
        self.credited = self.read;
        let credit = u64::from(self.read.bytes) << 32 | u64::from(self.read.slots);
        // Pairs with the acquire in `Writer::has_room`.
        self.ring.credit.store(credit, Ordering::Release);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn cursors_wrap_without_loss() {
        let (mut writer, mut reader) = Ring::<u32>::private();
        let start = Cursor { slots: u32::MAX - 3 * SLOTS, bytes: u32::MAX - AREA };
        (writer.written, writer.credited, reader.read, reader.credited) =
            (start, start, start, start);
        let credit = u64::from(start.bytes) << 32 | u64::from(start.slots);
        writer.ring.credit.store(credit, Ordering::Relaxed);
        let (mut sent, mut received) = (0, 0);
        while received < 8 * SLOTS {
            while writer.has_room(1, sent) {
                writer.push(sent, |entry, _| entry.write(sent));
                sent += 1;
            }
            assert!(sent > received, "an empty ring has room");
            while let Some(entry) = reader.pop(|&entry| (entry, entry)) {
                assert_eq!(entry, received);
                received += 1;
                reader.give_credit();
            }
        }
    }
}

#[cfg(all(test, loom))]
mod model {
    use loom::thread;

    use super::*;
    use crate::sync::{Alarm, Doorbell, Sleeper};
    use crate::testing::{bounded_model, leak};

    /// How one side waits, and is told that it need not.
    #[derive(Clone, Copy)]
    enum Side {
        Spinning,
        Sleeping(Doorbell),
    }

    impl Side {
        fn sleeping() -> Self {
            Self::Sleeping(Doorbell::new(leak(AtomicU32::new(0)), leak(Alarm::default()), 0))
        }

        fn wait_until(self, mut ready: impl FnMut() -> bool) {
            let mut sleeper = Sleeper::default();
            while !ready() {
                match self {
                    Self::Spinning => thread::yield_now(),
                    Self::Sleeping(doorbell) => drop(sleeper.step([doorbell].into_iter(), None)),
                }
            }
        }

        fn wake(self) {
            if let Self::Sleeping(doorbell) = self {
                doorbell.ring();
            }
        }
    }

    /// Sends enough to lap the ring, each entry with `bytes` of an area.
    fn stream(bytes: u32, writing: Side, reading: Side) {
        const ENTRIES: u32 = SLOTS + 1;
        let (mut writer, mut reader) = Ring::<(u32, u32)>::private();
        let area = leak([(); AREA as usize].map(|()| UnsafeCell::new(0)));
        let cells = move |start| (start..start + bytes).map(|at| &area[(at % AREA) as usize]);

        thread::spawn(move || {
            for number in 0..ENTRIES {
                writing.wait_until(|| writer.has_room(1, bytes));
                writer.push(bytes, |entry, start| {
                    // SAFETY: loom checks the access.
                    cells(start).for_each(|cell| cell.with_mut(|cell| unsafe { *cell = number }));
                    entry.write((number, start))
                });
                reading.wake();
            }
        });
        for expected in 0..ENTRIES {
            let check = |&(number, start): &(u32, u32)| {
                assert_eq!(number, expected);
                // SAFETY: loom checks the access.
                assert!(cells(start).all(|cell| cell.with(|cell| unsafe { *cell }) == expected));
                ((), bytes)
            };
            reading.wait_until(|| reader.pop(check).is_some());
            if reader.give_credit() {
                writing.wake();
            }
        }
    }

    #[test]
    fn slots_are_reused_only_once_read() {
        bounded_model(3, || stream(0, Side::Spinning, Side::Spinning));
    }

    #[test]
    fn the_area_is_reused_only_once_read() {
        bounded_model(3, || stream(3, Side::Spinning, Side::Spinning));
    }

    /// A [shuttle](crate::transport::shm::shuttle) has no credit: the two rings alone order its uses.
    #[test]
    fn a_shuttle_is_written_only_by_the_side_that_has_read_it() {
        bounded_model(3, || {
            let shuttle = leak(UnsafeCell::new(0));
            let play = move |first: u32, mut writer: Writer<u32>, mut reader: Reader<u32>| {
                for turn in (first..3).step_by(2) {
                    if turn > 0 {
                        Side::Spinning.wait_until(|| reader.pop(|_| ((), 0)).is_some());
                    }
                    // SAFETY: loom checks the access.
                    assert_eq!(shuttle.with_mut(|cell| unsafe { cell.replace(turn + 1) }), turn);
                    writer.push(0, |entry, _| entry.write(turn));
                }
            };
            let [(there, from_here), (back, from_there)] = [(); 2].map(|()| Ring::private());
            thread::spawn(move || play(1, back, from_here));
            play(0, there, from_there);
        });
    }

    #[test]
    fn entries_wake_the_reader_and_credit_wakes_the_writer() {
        bounded_model(1, || stream(3, Side::sleeping(), Side::sleeping()));
    }
}
