//! Boxes, slices and results, laid out as in C.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::slice;

use crate::error::{Error, ErrorClass, Result};

/// Owns a value of the exporting side, and has that side drop it.
#[repr(C)]
pub struct Object {
    value: *mut c_void,
    release: unsafe extern "C" fn(*mut c_void),
}

// SAFETY: `new` takes only values that are `Send`.
unsafe impl Send for Object {}

impl Object {
    pub fn new<T: Send>(value: T) -> Self {
        /// # Safety
        /// `value` is the box that `new` made, and is not used again.
        unsafe extern "C" fn release<T>(value: *mut c_void) {
            // SAFETY: the caller's promise.
            drop(unsafe { Box::<T>::from_raw(value.cast()) });
        }
        Self { value: Box::into_raw(Box::new(value)).cast(), release: release::<T> }
    }

    pub fn state(&self) -> State<'_> {
        State(self.value, PhantomData)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: the two were made together, and `drop` runs once.
        unsafe { (self.release)(self.value) }
    }
}

/// An [`Object`] for the length of one call.
#[repr(transparent)]
pub struct State<'a>(*mut c_void, PhantomData<&'a Object>);

impl<'a> State<'a> {
    /// # Safety
    /// The object is a `T`.
    pub unsafe fn shared<T>(self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &*self.0.cast() }
    }

    /// # Safety
    /// The object is a `T`, and its table is borrowed mutably.
    pub unsafe fn exclusive<T>(self) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0.cast() }
    }
}

#[repr(C)]
pub struct Slice<'a, T = u8> {
    start: *const T,
    length: usize,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T> Slice<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self { start: items.as_ptr(), length: items.len(), borrow: PhantomData }
    }

    pub fn get(self) -> &'a [T] {
        // SAFETY: the parts are those of a slice that is still borrowed.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }
}

#[repr(transparent)]
pub struct Text<'a>(Slice<'a>);

impl<'a> Text<'a> {
    pub fn of(text: &'a str) -> Self {
        Self(Slice::of(text.as_bytes()))
    }

    pub fn get(self) -> &'a str {
        // SAFETY: the bytes are those of a `str`.
        unsafe { str::from_utf8_unchecked(self.0.get()) }
    }
}

/// Bytes of the exporting side, for the other side to copy.
#[repr(C)]
pub struct Owned {
    /// Borrowed from `owner`.
    bytes: Slice<'static>,
    owner: Object,
}

impl Owned {
    pub fn new(bytes: Vec<u8>) -> Self {
        let (start, length) = (bytes.as_ptr(), bytes.len());
        Self { bytes: Slice { start, length, borrow: PhantomData }, owner: Object::new(bytes) }
    }

    pub fn into_vec(self) -> Vec<u8> {
        self.bytes.get().to_vec()
    }
}

/// A result. An error keeps its words, and its class becomes [`ErrorClass::Other`].
#[repr(C, u32)]
pub enum Outcome<T> {
    Done(T),
    Failed(Owned),
}

impl<T> Outcome<T> {
    pub fn of(result: Result<T>) -> Self {
        result.map_or_else(|error| Self::Failed(Owned::new(error.to_string().into())), Self::Done)
    }

    pub fn get(self) -> Result<T> {
        match self {
            Self::Done(value) => Ok(value),
            Self::Failed(cause) => {
                Err(Error::new(ErrorClass::Other, String::from_utf8_lossy(&cause.into_vec())))
            }
        }
    }
}
