//! Datatypes, as the C interface sees them.

mod contents;
mod distribution;
mod predefined;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub use contents::Contents;
pub use distribution::{ProcessInGrid, distributed_dimensions};
use parking_lot::Mutex;
pub use predefined::{dense_size, predefined};
use runnel::datatype::Datatype;
use runnel::error::Result;

use super::attribute::Attributes;
use crate::abi::*;
use crate::handle::Table;

pub static DERIVED: Table<MPI_Datatype, Derived> = Table::new();

/// A handle outlives `MPI_Type_free` while anything may give it out again: the contents of another
/// datatype, or a pending user operation.
pub struct Derived {
    pub datatype: Arc<Datatype>,
    pub contents: Contents,
    annotations: Annotations,
    is_committed: AtomicBool,
    /// How often the program has yet to free it.
    owners: AtomicUsize,
    /// The owners, and each [`DatatypeUse`]. Counted as an `Arc` counts, since a reduction on an
    /// explicit stream must take no lock.
    users: AtomicUsize,
}

impl Derived {
    pub fn commit(&self) {
        self.is_committed.store(true, Ordering::Relaxed);
    }

    pub fn is_to_be_freed(&self) -> bool {
        self.owners.load(Ordering::Relaxed) > 0 && !self.contents.is_predefined()
    }

    #[inline]
    pub fn is_committed(&self) -> bool {
        self.is_committed.load(Ordering::Relaxed)
    }
}

/// What the program may attach to any datatype, a predefined one too.
pub struct Annotations {
    /// `None` until the program sets one.
    pub name: Mutex<Option<Vec<u8>>>,
    pub attributes: Attributes,
}

impl Annotations {
    const fn new() -> Self {
        Self { name: Mutex::new(None), attributes: Attributes::new() }
    }
}

/// # Safety
/// The datatype is not freed while the result is in use.
pub unsafe fn annotations<'a>(handle: MPI_Datatype) -> Option<&'a Annotations> {
    // SAFETY: the caller's.
    predefined::annotations(handle).or_else(|| Some(&unsafe { DERIVED.get(handle) }?.annotations))
}

/// The program owns the new handle, which is not committed.
pub fn insert(datatype: Arc<Datatype>, contents: Contents) -> Result<MPI_Datatype> {
    let (owners, users, is_committed) = (1.into(), 1.into(), false.into());
    let annotations = Annotations::new();
    DERIVED.insert(Derived { datatype, contents, annotations, is_committed, owners, users })
}

/// Has the program own a handle once more, so that it must free it once more.
pub fn add_owner(handle: MPI_Datatype) {
    DERIVED.inspect(handle, |derived| {
        derived.owners.fetch_add(1, Ordering::Relaxed);
        derived.users.fetch_add(1, Ordering::Relaxed);
    });
}

/// Returns false unless the handle names a datatype that the program has yet to free. The last
/// owner deletes the attributes, and if that fails, nothing is freed.
pub fn free(handle: MPI_Datatype) -> Result<bool> {
    let disown = |derived: &Derived| {
        derived.owners.try_update(Ordering::Relaxed, Ordering::Relaxed, |n| n.checked_sub(1))
    };
    let Some(Ok(owners)) = DERIVED.inspect(handle, disown) else { return Ok(false) };
    let _former_owner = DatatypeUse(handle);
    // SAFETY: `_former_owner` keeps it.
    if let (1, Some(Annotations { attributes, .. })) = (owners, unsafe { annotations(handle) }) {
        attributes.delete_all(handle).inspect_err(|_| add_owner(handle))?;
    }
    Ok(true)
}

/// Keeps a handle valid. It may be a predefined one.
pub struct DatatypeUse(MPI_Datatype);

impl DatatypeUse {
    /// # Safety
    /// The datatype is not freed during this call.
    pub unsafe fn new(handle: MPI_Datatype) -> Self {
        // SAFETY: the caller's.
        if let Some(derived) = unsafe { DERIVED.get(handle) } {
            derived.users.fetch_add(1, Ordering::Relaxed);
        }
        Self(handle)
    }

    pub fn handle(&self) -> MPI_Datatype {
        self.0
    }

    /// Gives the use up, and returns those that the datatype held if this was its last.
    fn release(&mut self) -> Vec<Self> {
        // Releasing a predefined handle does nothing, so this use is released only once.
        let handle = std::mem::replace(&mut self.0, MPI_BYTE);
        // SAFETY: this use keeps the datatype until the count goes down.
        let users = unsafe { DERIVED.get(handle) }.map(|derived| &derived.users);
        // Pairs with itself: all other uses end before the last one removes the datatype.
        if users.map(|users| users.fetch_sub(1, Ordering::AcqRel)) != Some(1) {
            return Vec::new();
        }
        DERIVED.remove(handle).map_or_else(Vec::new, |derived| derived.contents.datatypes)
    }
}

impl Drop for DatatypeUse {
    /// A loop, since datatypes may be nested more deeply than the stack allows.
    fn drop(&mut self) {
        let mut pending = self.release();
        while let Some(mut next) = pending.pop() {
            pending.append(&mut next.release());
        }
    }
}
