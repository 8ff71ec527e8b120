//! Checks and conversions: one function for each meaning in `specs/meanings/`.
//!
//! A function takes an [`Argument`] for each C parameter of its meaning, then a reference to each
//! converted value that the meaning `needs`. Raw pointers stop here.
//!
//! # Safety
//!
//! The `unsafe` functions all ask the same: that the program has kept to the standard. A pointer is
//! null, or leads to as much memory as the standard says, and an object is not freed during a call
//! that uses it. The lifetime `'call` of their results must end when the MPI call returns.

pub mod abi;
pub mod array;
pub mod attribute;
pub mod buffer;
pub mod callback;
pub mod collective;
pub mod datatype;
pub mod envelope;
pub mod file;
pub mod generalized_request;
pub mod group;
pub mod object;
pub mod operation;
pub mod pointer;
pub mod request;
pub mod session;
pub mod spawn;
pub mod status;
pub mod stream;
pub mod text;
pub mod tool;
pub mod topology;
pub mod value;
pub mod window;

use std::fmt;

/// A parameter as the program passed it. It displays as `dest is 7`, to begin an error message.
#[derive(Clone, Copy)]
pub struct Argument<T> {
    pub name: &'static str,
    pub value: T,
}

impl<T> Argument<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Argument<U> {
        Argument { name: self.name, value: convert(self.value) }
    }
}

impl<T: fmt::Display> fmt::Display for Argument<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is {}", self.name, self.value)
    }
}
