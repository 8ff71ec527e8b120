//! Requests, and the arrays that go with them.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::NonNull;

use runnel::error;
use runnel::error::{Error, ErrorClass, Result};

use super::object::invalid;
use super::pointer::non_null;
use super::status::StatusOut;
use super::{Argument, value};
use crate::abi::{MPI_REQUEST_NULL, MPI_Request, MPI_STATUSES_IGNORE, MPI_Status};
use crate::objects::enqueued;
use crate::objects::request::{self, Named};

#[inline(always)]
pub fn request(Argument { name, value }: Argument<MPI_Request>) -> Result<Named> {
    request::look_up(value).ok_or_else(|| not_a_request(name, value))
}

/// The error for a handle that names no ordinary request.
#[cold]
#[inline(never)]
pub fn not_a_request(name: &str, handle: MPI_Request) -> Error {
    if enqueued::look_up(handle).is_none() {
        return invalid(ErrorClass::Request, "a request", name, handle);
    }
    error!(
        Request,
        "{name} is {handle}, which is enqueued on a GPU stream, so only an enqueued wait can end it"
    )
}

/// So many elements that may be used throughout the call. Not a slice: tasks that run meanwhile
/// may read them.
#[derive(Clone, Copy)]
struct Array<'call, T> {
    first: NonNull<T>,
    length: usize,
    call: PhantomData<&'call mut [T]>,
}

impl<T> Array<'_, T> {
    /// An empty array may be null.
    #[inline(always)]
    unsafe fn new(array: Argument<*mut T>, length: usize) -> Result<Self> {
        let first =
            if length == 0 { NonNull::dangling() } else { non_null(array.name, array.value)? };
        Ok(Self { first, length, call: PhantomData })
    }

    #[inline(always)]
    fn at(&self, index: usize) -> NonNull<T> {
        assert!(index < self.length);
        // SAFETY: within the array.
        unsafe { self.first.add(index) }
    }
}

/// The program's handles. Only if `OWNED` may the call finish them.
#[derive(Clone, Copy)]
pub struct Requests<'call, const OWNED: bool> {
    name: &'static str,
    handles: Array<'call, MPI_Request>,
}

impl<const OWNED: bool> Requests<'_, OWNED> {
    #[inline(always)]
    unsafe fn new(count: Argument<c_int>, array: Argument<*mut MPI_Request>) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self { name: array.name, handles: unsafe { Array::new(array, value::count(count)?) }? })
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.handles.length
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<Named> {
        request::look_up(self.handle(index)).ok_or_else(|| self.not_a_request(index))
    }

    #[cold]
    #[inline(never)]
    fn not_a_request(&self, index: usize) -> Error {
        not_a_request(&format!("{}[{index}]", self.name), self.handle(index))
    }

    #[cold]
    #[inline(never)]
    pub fn invalid(&self, index: usize, wanted: &str) -> Error {
        invalid(ErrorClass::Request, wanted, &format!("{}[{index}]", self.name), self.handle(index))
    }

    #[inline(always)]
    pub fn set_null(&self, index: usize) {
        assert!(OWNED);
        // SAFETY: an owned array may be written.
        unsafe { self.handles.at(index).write(MPI_REQUEST_NULL) }
    }

    #[inline(always)]
    pub fn handle(&self, index: usize) -> MPI_Request {
        // SAFETY: the array may be read.
        unsafe { self.handles.at(index).read() }
    }

    /// Where the run of equal handles that begins at `index` ends.
    #[inline(always)]
    pub fn end_of_run(&self, index: usize) -> usize {
        const STRIDE: usize = 8;
        let (handle, mut end) = (self.handle(index), index + 1);
        // Without an early exit, a stride is compared in vectors.
        let repeats =
            |start| (start..start + STRIDE).fold(true, |all, at| all & (self.handle(at) == handle));
        while end < self.count() && self.handle(end) == handle {
            end += 1;
            while self.count().saturating_sub(end) >= STRIDE && repeats(end) {
                end += STRIDE;
            }
        }
        end
    }
}

#[inline(always)]
pub unsafe fn requests_in_out<'call>(
    count: Argument<c_int>,
    array: Argument<*mut MPI_Request>,
) -> Result<Requests<'call, true>> {
    // SAFETY: the caller's promise.
    unsafe { Requests::new(count, array) }
}

pub unsafe fn requests<'call>(
    count: Argument<c_int>,
    Argument { name, value }: Argument<*const MPI_Request>,
) -> Result<Requests<'call, false>> {
    // SAFETY: the caller's promise. An array that is not owned is only read.
    unsafe { Requests::new(count, Argument { name, value: value.cast_mut() }) }
}

/// `None` for `MPI_STATUSES_IGNORE`.
pub struct Statuses<'call>(Option<Array<'call, MPI_Status>>);

impl Statuses<'_> {
    pub const IGNORED: Self = Self(None);

    #[inline(always)]
    pub fn are_ignored(&self) -> bool {
        self.0.is_none()
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> StatusOut<'_> {
        // SAFETY: the array may be written.
        unsafe { StatusOut::new(self.0.as_ref().map(|array| array.at(index))) }
    }
}

#[inline(always)]
pub unsafe fn statuses_out<'call, const OWNED: bool>(
    array: Argument<*mut MPI_Status>,
    requests: &Requests<OWNED>,
) -> Result<Statuses<'call>> {
    // SAFETY: the caller's promise.
    let wanted = (array.value != MPI_STATUSES_IGNORE)
        .then(|| unsafe { Array::new(array, requests.count()) });
    wanted.transpose().map(Statuses)
}

pub struct Indices<'call>(Array<'call, c_int>);

impl Indices<'_> {
    pub fn set(&self, position: usize, index: usize) {
        // SAFETY: the array may be written.
        unsafe { self.0.at(position).write(index as c_int) }
    }
}

pub unsafe fn indices_out<'call, const OWNED: bool>(
    array: Argument<*mut c_int>,
    requests: &Requests<OWNED>,
) -> Result<Indices<'call>> {
    // SAFETY: the caller's promise.
    unsafe { Array::new(array, requests.count()) }.map(Indices)
}
