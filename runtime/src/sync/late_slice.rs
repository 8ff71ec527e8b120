//! A view of a slice that is made later, whose length also tells whether it has been.

use std::ptr::NonNull;

use super::{AtomicPtr, AtomicU32, Ordering};

/// Empty until it is set. So many elements are at `first` for as long as this is used.
pub struct LateSlice<T> {
    length: AtomicU32,
    first: AtomicPtr<T>,
}

impl<T> Default for LateSlice<T> {
    fn default() -> Self {
        Self { length: AtomicU32::new(0), first: AtomicPtr::new(NonNull::dangling().as_ptr()) }
    }
}

impl<T: Sync> LateSlice<T> {
    /// # Safety
    /// Every call gives the same slice, which stays as it is while this is used.
    pub unsafe fn set(&self, slice: &[T]) {
        let length = u32::try_from(slice.len()).expect("the slice is short enough");
        self.first.store(slice.as_ptr().cast_mut(), Ordering::Relaxed);
        // Pairs with the acquire in `len`.
        self.length.store(length, Ordering::Release);
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.length.load(Ordering::Acquire)
    }

    #[inline(always)]
    pub fn get(&self) -> &[T] {
        let length = self.len() as usize;
        let first = self.first.load(Ordering::Relaxed);
        // SAFETY: the type's invariant. Either address that `first` ever has suits a length of zero.
        unsafe {
            std::hint::assert_unchecked(!first.is_null());
            std::slice::from_raw_parts(first, length)
        }
    }
}

#[cfg(all(test, loom))]
mod model {
    use super::*;
    use crate::testing::leak;

    #[test]
    fn a_length_comes_with_its_elements() {
        loom::model(|| {
            let (late, elements) = (leak(LateSlice::default()), leak([AtomicU32::new(0)]));
            loom::thread::spawn(move || {
                elements[0].store(7, Ordering::Relaxed);
                // SAFETY: it is leaked.
                unsafe { late.set(elements) };
            });
            if let seen @ [_] = late.get() {
                assert!(std::ptr::eq(seen, elements));
                assert_eq!(seen[0].load(Ordering::Relaxed), 7);
            }
        });
    }
}
