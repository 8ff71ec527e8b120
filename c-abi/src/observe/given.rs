//! A call's parameters as the program gave them, unchecked.
//!
//! A method is generated for each meaning in `specs/meanings/`. It gives the parameters of the
//! call's first argument with that meaning, in the form that the meaning's conversion takes.

use std::marker::PhantomData;

pub use generated::Meaning;

use super::Entry;
use crate::arguments::Argument;

/// Throughout `'call`, its values are as the `unsafe` functions of [`crate::arguments`] ask.
#[derive(Clone, Copy)]
pub struct Given<'call> {
    entry: &'static Entry,
    values: *mut u8,
    call: PhantomData<&'call mut [u8]>,
}

/// A parameter whose type differs in the `_c` form of a call.
#[derive(Clone, Copy)]
pub enum ByForm<P, L> {
    Plain(P),
    Large(L),
}

impl<P: Into<i64>, L: Into<i64>> From<ByForm<P, L>> for i64 {
    fn from(value: ByForm<P, L>) -> Self {
        match value {
            ByForm::Plain(value) => value.into(),
            ByForm::Large(value) => value.into(),
        }
    }
}

impl Given<'_> {
    /// # Safety
    /// `values` is the tuple of `entry`'s parameters, in which the program keeps to the standard.
    pub(super) unsafe fn new(entry: &'static Entry, values: *mut u8) -> Self {
        Self { entry, values, call: PhantomData }
    }

    pub fn has(&self, meaning: Meaning) -> bool {
        self.find(meaning).is_some()
    }

    pub(super) fn values(&self) -> *mut u8 {
        self.values
    }

    /// Changes what the call itself is given.
    ///
    /// # Safety
    /// `meaning` is one parameter, a `T`, and the standard allows `value` there.
    pub(super) unsafe fn replace<T>(&self, meaning: Meaning, value: T) {
        if let Some(place) = self.find(meaning) {
            // SAFETY: the caller's promise.
            unsafe { self.at::<T>(place).write(value) }
        }
    }

    fn find(&self, wanted: Meaning) -> Option<usize> {
        self.entry.places.iter().position(|&(meaning, _)| meaning == wanted)
    }

    fn at<T>(&self, place: usize) -> *mut T {
        self.values.wrapping_add(self.entry.places[place].1.into()).cast()
    }

    /// The call itself reports a bad argument, so the name here is never shown.
    ///
    /// # Safety
    /// The parameter is a `T`.
    unsafe fn read<T: Copy>(&self, place: usize) -> Argument<T> {
        // SAFETY: the caller's promise.
        Argument { name: "an argument", value: unsafe { self.at::<T>(place).read() } }
    }

    /// # Safety
    /// The parameter is a `P` in the plain form, and an `L` in the other.
    unsafe fn read_by_form<P: Copy, L: Copy>(&self, place: usize) -> Argument<ByForm<P, L>> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.entry.is_large {
                self.read(place).map(ByForm::Large)
            } else {
                self.read(place).map(ByForm::Plain)
            }
        }
    }
}

// SAFETY: the types that the methods read and the types in the tuples come from the same rows.
#[allow(
    dead_code,
    non_camel_case_types,
    unused_parens,
    clippy::double_parens,
    clippy::identity_op,
    clippy::type_complexity,
    clippy::undocumented_unsafe_blocks
)]
mod generated {
    use std::ffi::{c_char, c_int, c_void};

    use super::{Argument, ByForm, Given};
    use crate::abi::*;

    include!(concat!(env!("OUT_DIR"), "/given.rs"));
}
