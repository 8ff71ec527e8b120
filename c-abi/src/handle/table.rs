//! The table that leads from handles of one kind to their objects.
//!
//! Slots come in chunks that are never moved or freed, so a look-up takes no lock. A slot remembers
//! its whole handle, so one comparison rejects a null, stale, foreign or made-up one. A predefined
//! handle has the slot that its low bits name, and needs no branch of its own.

use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use parking_lot::Mutex;
use runnel::error;
use runnel::error::Result;

use super::{CREATED, Handle};

const SLOTS: u32 = 1 << 24;
const CHUNK_SLOTS: usize = 1 << 12;
const CHUNKS: usize = SLOTS as usize / CHUNK_SLOTS;
/// The first slots are kept for predefined handles.
const PREDEFINED_SLOTS: u32 = if cfg!(standard_abi) { 0x200 } else { 16 };
/// A freed slot is used again only after so many others. Its 64 generations then keep a handle
/// stale for over 65,000 further objects.
const RESTING_SLOTS: usize = 1024;
const VACANT: u64 = 0;

/// Meant to be a `static`: it never drops its chunks or the objects left in them.
pub struct Table<H, T> {
    chunks: [AtomicPtr<Chunk<T>>; CHUNKS],
    /// The first chunk while shortcuts are allowed, and otherwise null.
    early: AtomicPtr<Chunk<T>>,
    /// Also the lock that every change takes.
    vacancies: Mutex<Vacancies>,
    kind: PhantomData<(H, *mut T)>,
}

// SAFETY: threads share references to the objects, and one may remove what another inserted.
unsafe impl<H, T: Send + Sync> Sync for Table<H, T> {}

type Chunk<T> = [Slot<T>; CHUNK_SLOTS];

struct Slot<T> {
    /// [`VACANT`], or the [`stamp`] of the handle whose object is here.
    stamp: AtomicU64,
    object: UnsafeCell<MaybeUninit<T>>,
}

impl<T> Slot<T> {
    #[inline(always)]
    fn holds(&self, handle: impl Handle) -> bool {
        self.stamp.load(Ordering::Acquire) == stamp(handle)
    }

    /// # Safety
    /// Nothing removes the object while the reference is in use.
    #[inline(always)]
    unsafe fn object_of(&self, handle: impl Handle) -> Option<&T> {
        // SAFETY: the stamp says that the object is there, and the caller says that it stays.
        self.holds(handle).then(|| unsafe { (*self.object.get()).assume_init_ref() })
    }
}

struct Vacancies {
    /// The next handles of freed slots. The oldest is used first, to keep stale handles stale.
    freed: VecDeque<u32>,
    first_unused: u32,
}

impl<H: Handle, T> Table<H, T> {
    pub const fn new() -> Self {
        let vacancies = Vacancies { freed: VecDeque::new(), first_unused: PREDEFINED_SLOTS };
        Self {
            chunks: [const { AtomicPtr::new(null_mut()) }; CHUNKS],
            early: AtomicPtr::new(null_mut()),
            vacancies: Mutex::new(vacancies),
            kind: PhantomData,
        }
    }

    /// The object that `handle` names, by two acquire loads.
    ///
    /// # Safety
    /// Nothing may remove `handle` while the reference is in use. For a handle that the program
    /// passed in, that is its promise not to free an object during a call that uses it.
    #[inline(always)]
    pub unsafe fn get(&self, handle: H) -> Option<&T> {
        // SAFETY: the caller's.
        unsafe { self.slot(handle)?.object_of(handle) }
    }

    /// Like `get`, but quicker: it looks only among the first few thousand slots, and finds nothing
    /// unless [shortcuts are allowed](Self::allow_shortcuts).
    ///
    /// # Safety
    /// As for `get`.
    #[inline(always)]
    pub unsafe fn get_for_shortcut(&self, handle: H) -> Option<&T> {
        // SAFETY: the caller's. A later handle finds a slot with another stamp.
        unsafe { Self::slot_in(&self.early, handle)?.object_of(handle) }
    }

    pub fn allow_shortcuts(&self, is_allowed: bool) {
        let first = self.make_chunk(&mut self.vacancies.lock(), H::from_int(0));
        // Pairs with the load in `slot_in`.
        self.early.store(if is_allowed { first } else { null_mut() }, Ordering::Release);
    }

    /// Looks at an object that another thread may be freeing. `look` must not use this table.
    pub fn inspect<R>(&self, handle: H, look: impl FnOnce(&T) -> R) -> Option<R> {
        let _changes = self.vacancies.lock();
        // SAFETY: removing takes the lock, and the reference cannot leave `look`.
        unsafe { self.get(handle) }.map(look)
    }

    /// Looks at every object, as [`inspect`](Self::inspect) does at one.
    pub fn inspect_all(&self, mut look: impl FnMut(H, &T)) {
        let vacancies = self.vacancies.lock();
        let slots =
            (0..vacancies.first_unused).filter_map(|it| self.slot(H::from_int(it.cast_signed())));
        // The inverse of `stamp`, which fails for a vacant slot.
        for bits in slots.filter_map(|slot| slot.stamp.load(Ordering::Relaxed).checked_sub(1)) {
            let handle = H::from_int((bits as u32).cast_signed());
            // SAFETY: removing takes the lock, and the reference cannot leave `look`.
            unsafe { self.get(handle) }.inspect(|object| look(handle, object));
        }
    }

    pub fn insert(&self, object: T) -> Result<H> {
        let mut vacancies = self.vacancies.lock();
        let is_full = vacancies.first_unused == SLOTS;
        let reuses = is_full || vacancies.freed.len() > RESTING_SLOTS;
        let bits = match vacancies.freed.pop_front_if(|_| reuses) {
            Some(bits) => bits,
            None if is_full => {
                return Err(error!(NoMemory, "all {SLOTS} handles of this kind are in use"));
            }
            None => {
                vacancies.first_unused += 1;
                CREATED | first_generation::<H>() | (vacancies.first_unused - 1)
            }
        };
        let handle = H::from_int(bits.cast_signed());
        self.occupy(&mut vacancies, handle, object);
        Ok(handle)
    }

    /// Gives a predefined handle its object.
    pub fn predefine(&self, handle: H, object: T) {
        assert!(bits(handle) % SLOTS < PREDEFINED_SLOTS, "{handle} has no slot kept for it");
        self.occupy(&mut self.vacancies.lock(), handle, object);
    }

    /// Takes the object out, a predefined one too. The handle is stale from now on.
    pub fn remove(&self, handle: H) -> Option<T> {
        let mut vacancies = self.vacancies.lock();
        let slot = self.occupied_slot(handle)?;
        slot.stamp.store(VACANT, Ordering::Relaxed);
        if bits(handle) % SLOTS >= PREDEFINED_SLOTS {
            vacancies.freed.push_back(CREATED | bits(handle).wrapping_add(SLOTS));
        }
        // SAFETY: the slot held an object, which the lock lets only this thread take.
        Some(unsafe { (*slot.object.get()).assume_init_read() })
    }

    fn make_chunk(&self, _lock_held: &mut Vacancies, handle: H) -> *mut Chunk<T> {
        if self.slot(handle).is_none() {
            let chunk = Box::into_raw(Box::<Chunk<T>>::new_zeroed());
            // Pairs with the load in `slot_in`. Zeroed slots are vacant ones.
            self.chunk(handle).store(chunk.cast(), Ordering::Release);
        }
        self.chunk(handle).load(Ordering::Relaxed)
    }

    fn occupy(&self, lock_held: &mut Vacancies, handle: H, object: T) {
        self.make_chunk(lock_held, handle);
        let slot = self.slot(handle).expect("the chunk exists");
        assert_eq!(slot.stamp.load(Ordering::Relaxed), VACANT, "{handle} is in use");
        // SAFETY: nobody reads the object of a vacant slot, and the lock keeps other writers out.
        unsafe { (*slot.object.get()).write(object) };
        // Pairs with the load in `Slot::holds`.
        slot.stamp.store(stamp(handle), Ordering::Release);
    }

    #[inline(always)]
    fn occupied_slot(&self, handle: H) -> Option<&Slot<T>> {
        self.slot(handle).filter(|slot| slot.holds(handle))
    }

    #[inline(always)]
    fn slot(&self, handle: H) -> Option<&Slot<T>> {
        Self::slot_in(self.chunk(handle), handle)
    }

    #[inline(always)]
    fn slot_in(chunk: &AtomicPtr<Chunk<T>>, handle: H) -> Option<&Slot<T>> {
        // SAFETY: the pointer is null, or leads to a chunk that is never freed.
        let chunk = unsafe { chunk.load(Ordering::Acquire).as_ref() }?;
        Some(&chunk[bits(handle) as usize % CHUNK_SLOTS])
    }

    #[inline(always)]
    fn chunk(&self, handle: H) -> &AtomicPtr<Chunk<T>> {
        &self.chunks[(bits(handle) % SLOTS) as usize / CHUNK_SLOTS]
    }
}

#[inline(always)]
fn bits(handle: impl Handle) -> u32 {
    handle.to_int().cast_unsigned()
}

/// Differs by kind, so that one kind of handle seldom passes for another. MPICH's null handles differ
/// in just the bits of the generation, and the standard's are multiples of 8 up to 0x200.
fn first_generation<H: Handle>() -> u32 {
    if cfg!(standard_abi) { bits(H::NULL) / 8 % 64 * SLOTS } else { bits(H::NULL) }
}

/// Never [`VACANT`], not even for a handle of 0.
#[inline(always)]
fn stamp(handle: impl Handle) -> u64 {
    u64::from(bits(handle)) + 1
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::abi::*;

    fn read<H: Handle>(table: &Table<H, u32>, handle: H) -> Option<u32> {
        table.inspect(handle, |&object| object)
    }

    #[test]
    fn only_the_exact_handle_finds_a_predefined_object() {
        static TABLE: Table<MPI_Comm, u32> = Table::new();
        TABLE.predefine(MPI_COMM_SELF, 7);
        assert_eq!(read(&TABLE, MPI_COMM_SELF), Some(7));
        for wrong in
            [0, 1, -1].map(MPI_Comm::from_int).into_iter().chain([MPI_COMM_NULL, MPI_COMM_WORLD])
        {
            assert_eq!(read(&TABLE, wrong), None, "{wrong}");
        }
    }

    #[test]
    fn a_handle_is_compared_in_its_whole_width() {
        static TABLE: Table<MPI_File, u32> = Table::new();
        let wider = 1 << 32 | TABLE.insert(1).unwrap().bits() as usize;
        // SAFETY: this handle is a transparent `usize`, which a program can give any value.
        assert_eq!(read(&TABLE, unsafe { std::mem::transmute::<usize, MPI_File>(wider) }), None);
    }

    #[test]
    fn a_handle_stays_stale_while_every_resting_slot_goes_through_64_generations() {
        static TABLE: Table<MPI_Comm, u32> = Table::new();
        let mut stale = HashSet::new();
        let slots = RESTING_SLOTS as u32 + 1;
        for object in 0..64 * slots {
            let handle = TABLE.insert(object).unwrap();
            assert_eq!(bits(handle) & !0x3f00_0000, CREATED | (PREDEFINED_SLOTS + object % slots));
            assert_eq!(read(&TABLE, MPI_Comm::from_bits(bits(handle) ^ SLOTS)), None);
            assert_eq!((TABLE.remove(handle), TABLE.remove(handle)), (Some(object), None));
            assert!(stale.insert(handle));
        }
        assert!(stale.contains(&TABLE.insert(64).unwrap()));
    }

    #[test]
    fn a_fresh_handle_of_another_kind_is_refused() {
        static COMMUNICATORS: Table<MPI_Comm, u32> = Table::new();
        static INFOS: Table<MPI_Info, u32> = Table::new();
        COMMUNICATORS.insert(1).unwrap();
        assert_eq!(
            read(&COMMUNICATORS, MPI_Comm::from_int(INFOS.insert(2).unwrap().to_int())),
            None
        );
    }

    #[test]
    fn threads_read_without_the_lock_while_millions_of_objects_are_added() {
        static TABLE: Table<MPI_Info, u32> = Table::new();
        let fill = |objects: std::ops::Range<u32>| {
            let insert = |object| {
                let handle = TABLE.insert(object).unwrap();
                // SAFETY: this test removes nothing.
                (object, unsafe { TABLE.get(handle) }.unwrap())
            };
            let kept: Vec<_> = objects.map(insert).collect();
            assert!(kept.iter().all(|&(object, reference)| *reference == object));
        };
        std::thread::scope(|scope| {
            scope.spawn(|| fill(0..1_000_000));
            fill(1_000_000..2_000_000);
        });
    }
}
