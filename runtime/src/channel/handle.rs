//! Requests as any thread sees them: the way from a handle to its channel, and whether it is done.

use super::Station;
use super::requests::{RequestId, Status};
use crate::error;
use crate::error::{Call, Result};
use crate::sync::{AtomicU32, Directory, Ordering};

const SLOT_BITS: u32 = 24;
const GENERATION_BITS: u32 = 6;

/// Slots that a channel takes at a time.
pub const CHUNK: u32 = 64;
const CHUNKS: u32 = (1 << SLOT_BITS) / CHUNK;

/// A slot and its generation, so that a stale handle is seldom somebody else's request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(pub u32);

impl Handle {
    pub const BITS: u32 = SLOT_BITS + GENERATION_BITS;

    #[inline(always)]
    fn slot(self) -> u32 {
        self.0 & ((1 << SLOT_BITS) - 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Persistent, and not started.
    Inactive = 1,
    Active,
    Complete,
    /// A message that a matched probe has set aside.
    Matched,
    /// Under way, but whoever finds it so must do something first, and then make it active.
    Dormant,
}

/// The sum of a slot's present handle and its phase, so that one subtraction checks both. The
/// phase is zero while the caller has no handle.
struct Flag(AtomicU32);

impl Flag {
    #[inline(always)]
    fn set(&self, handle: Handle, phase: Option<Phase>) {
        // Pairs with the acquires in `phase` and `shows`: who sees a receive complete sees its data.
        self.0.store(handle.0 + phase.map_or(0, |phase| phase as u32), Ordering::Release);
    }

    #[inline(always)]
    fn phase(&self, handle: Handle) -> Option<Phase> {
        Self::decode(self.0.load(Ordering::Acquire).wrapping_sub(handle.0))
    }

    #[inline(always)]
    fn shows(&self, handle: Handle, phase: Phase) -> bool {
        self.0.load(Ordering::Acquire) == handle.0.wrapping_add(phase as u32)
    }

    #[inline(always)]
    fn decode(phase: u32) -> Option<Phase> {
        // The usual ones are tested for by themselves, which spares them a table of jumps.
        if phase == Phase::Complete as u32 {
            return Some(Phase::Complete);
        }
        if phase == Phase::Active as u32 {
            return Some(Phase::Active);
        }
        std::hint::cold_path();
        [Phase::Inactive, Phase::Matched, Phase::Dormant].into_iter().find(|it| *it as u32 == phase)
    }
}

/// A slot's public side, as its channel holds it. Packed, so that an operation fits two cache lines.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Sign {
    flag: &'static Flag,
    handle: Handle,
}

impl Sign {
    #[inline(always)]
    pub fn show(&self, phase: Phase) {
        self.flag.set(self.handle, Some(phase));
    }

    /// Makes the handle stale.
    #[inline(always)]
    pub fn revoke(&mut self) {
        let stale = self.handle;
        self.handle.0 = (stale.0 + (1 << SLOT_BITS)) & ((1 << Handle::BITS) - 1);
        self.flag.set(stale, None);
    }

    #[inline(always)]
    pub fn request(self, station: &'static Station, id: RequestId) -> Request {
        Request { station, id, sign: self }
    }
}

#[repr(align(64))]
struct Chunk {
    station: &'static Station,
    first: RequestId,
    flags: [Flag; CHUNK as usize],
}

/// Every request slot of a process.
pub struct Handles {
    chunks: Directory<Chunk>,
    count: AtomicU32,
}

impl Default for Handles {
    fn default() -> Self {
        Self { chunks: Directory::new(CHUNKS as usize), count: AtomicU32::new(0) }
    }
}

impl Handles {
    /// Gives a station the slots that it will know as `first` and onwards.
    pub fn add_chunk(
        &self,
        station: &'static Station,
        first: RequestId,
    ) -> Result<impl Iterator<Item = Sign> + use<>> {
        let one_more = |count| (count < CHUNKS).then_some(count + 1);
        let number = self.count.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more);
        let number = number.map_err(|_| {
            error!(Other, "a process can have at most {} requests at once", CHUNKS * CHUNK)
        })?;
        let flags =
            std::array::from_fn(|within| Flag(AtomicU32::new(number * CHUNK + within as u32)));
        let chunk: &Chunk = Box::leak(Box::new(Chunk { station, first, flags }));
        self.chunks.set(number as usize, chunk);
        let slots = chunk.flags.iter().zip(number * CHUNK..);
        Ok(slots.map(|(flag, slot)| Sign { flag, handle: Handle(slot) }))
    }

    /// Of the slots that have a handle. Other threads may be changing them.
    pub fn phases(&self) -> impl Iterator<Item = Phase> {
        let numbers = 0..self.count.load(Ordering::Relaxed) as usize;
        let chunks = numbers.filter_map(|number| self.chunks.get(number));
        chunks.flat_map(|chunk| chunk.flags.iter().zip(0..)).filter_map(|(flag, within)| {
            Flag::decode(flag.0.load(Ordering::Relaxed).wrapping_sub(within) % CHUNK)
        })
    }

    #[inline(always)]
    pub fn find(&self, handle: Handle) -> Option<(Request, Phase)> {
        self.neighbours(handle)?.find(handle)
    }

    #[inline(always)]
    pub fn neighbours(&self, handle: Handle) -> Option<Neighbours> {
        let Chunk { station, first, flags } = self.chunks.get((handle.slot() / CHUNK) as usize)?;
        Some(Neighbours { station, first: *first, flags })
    }
}

/// Slots that lie together and belong to one station. Requests that were started in a row mostly
/// have such slots, so a wait for many looks here first.
#[derive(Clone, Copy)]
pub struct Neighbours {
    station: &'static Station,
    first: RequestId,
    flags: &'static [Flag; CHUNK as usize],
}

impl Neighbours {
    /// Any bits may be given, since a flag matches no handle but its own slot's.
    #[inline(always)]
    pub fn find(self, handle: Handle) -> Option<(Request, Phase)> {
        let request = self.request(handle);
        Some((request, request.sign.flag.phase(handle)?))
    }

    /// Like `find`, in one comparison.
    #[inline(always)]
    pub fn find_in(self, phase: Phase, handle: Handle) -> Option<Request> {
        Some(self.request(handle)).filter(|request| request.sign.flag.shows(handle, phase))
    }

    /// Finishes the handles from index `start` on, while they are complete requests among these slots
    /// that need only a `report`. It may stop early, though not at the first, and returns where.
    /// The caller holds one of the slots.
    #[inline(always)]
    pub fn finish_run(
        self,
        call: &'static Call,
        start: usize,
        handle_at: impl Fn(usize) -> Option<Handle>,
        report: impl Fn(usize, Status),
    ) -> usize {
        self.station.enter(call).take_back_run(
            self.first,
            start,
            #[inline(always)]
            |index| Some(self.find_in(Phase::Complete, handle_at(index)?)?.handle().0 % CHUNK),
            report,
        )
    }

    #[inline(always)]
    fn request(self, handle: Handle) -> Request {
        let within = handle.0 % CHUNK;
        let sign = Sign { flag: &self.flags[within as usize], handle };
        sign.request(self.station, RequestId(self.first.0 + within))
    }
}

/// The caller's hold on an operation.
#[derive(Clone, Copy)]
#[must_use]
pub struct Request {
    pub(super) station: &'static Station,
    pub(super) id: RequestId,
    sign: Sign,
}

impl Request {
    #[inline(always)]
    pub fn handle(&self) -> Handle {
        self.sign.handle
    }

    #[inline(always)]
    pub fn station(&self) -> &'static Station {
        self.station
    }

    /// Any thread may do this, once: it does not count as a call on the stream.
    pub fn complete_generalized(&self) {
        self.sign.show(Phase::Complete);
        self.station.wake();
    }

    /// Moves a generalized request between the active and the dormant phase. Any thread may.
    pub fn set_dormant(&self, is_dormant: bool) {
        self.sign.show(if is_dormant { Phase::Dormant } else { Phase::Active });
    }

    /// Any thread may ask, at any time. It makes no progress.
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.sign.flag.shows(self.sign.handle, Phase::Active)
    }
}

#[cfg(all(test, loom))]
mod model {
    use super::*;
    use crate::testing::leak;

    #[test]
    fn who_sees_completion_sees_the_data() {
        loom::model(|| {
            let (sign, data) = (
                Sign { flag: leak(Flag(AtomicU32::new(0))), handle: Handle(0) },
                leak(AtomicU32::new(0)),
            );
            loom::thread::spawn(move || {
                data.store(7, Ordering::Relaxed);
                sign.show(Phase::Complete);
            });
            if sign.flag.phase(sign.handle) == Some(Phase::Complete) {
                assert_eq!(data.load(Ordering::Relaxed), 7);
            }
        });
    }
}
