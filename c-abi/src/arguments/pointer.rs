//! Variables of the program that a call writes.
//!
//! These are not `&mut`: programs pass one variable for several results that they do not want.

use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::ptr::NonNull;

use runnel::error;
use runnel::error::Result;

use super::Argument;
use crate::abi::{MPI_Count, MPI_UNDEFINED};

/// A variable that may be written, and may not be initialized, throughout the call.
pub struct Out<'call, T>(NonNull<T>, PhantomData<&'call mut T>);

impl<T> Out<'_, T> {
    /// # Safety
    /// The pointer is null, or upholds the type's invariant.
    #[inline(always)]
    pub unsafe fn new(pointer: *mut T) -> Option<Self> {
        NonNull::new(pointer).map(|pointer| Self(pointer, PhantomData))
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        // SAFETY: the type's invariant.
        unsafe { self.0.write(value) }
    }
}

/// `int` or `MPI_Count`, according to the form of the call.
pub trait Count: TryFrom<usize> + From<c_int> {}

impl Count for c_int {}
impl Count for MPI_Count {}

impl<T: Count> Out<'_, T> {
    /// Writes `MPI_UNDEFINED` where there is no count, or where it does not fit.
    pub fn set_count(&self, count: Option<usize>) {
        self.set(count.and_then(|count| count.try_into().ok()).unwrap_or(MPI_UNDEFINED.into()));
    }
}

/// A variable that may be read and written throughout the call.
pub struct InOut<'call, T> {
    name: &'static str,
    variable: Out<'call, T>,
}

impl<T: Copy> InOut<'_, T> {
    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: the type's invariant.
        unsafe { self.variable.0.read() }
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        self.variable.set(value);
    }

    /// The present value with its name, for a further check.
    #[inline(always)]
    pub fn argument(&self) -> Argument<T> {
        Argument { name: self.name, value: self.get() }
    }
}

#[inline(always)]
pub fn non_null<T>(name: &'static str, pointer: *const T) -> Result<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).ok_or_else(|| error!(Argument, "{name} is a null pointer"))
}

#[inline(always)]
pub unsafe fn out<'call, T>(pointer: Argument<*mut T>) -> Result<Out<'call, T>> {
    Ok(Out(non_null(pointer.name, pointer.value)?, PhantomData))
}

#[inline(always)]
pub unsafe fn in_out<'call, T>(pointer: Argument<*mut T>) -> Result<InOut<'call, T>> {
    // SAFETY: the caller's promise.
    Ok(InOut { name: pointer.name, variable: unsafe { out(pointer) }? })
}

/// The standard declares a `void **` as `void *`, to spare the program a cast.
pub unsafe fn pointer_out<'call>(
    Argument { name, value }: Argument<*mut c_void>,
) -> Result<Out<'call, *mut c_void>> {
    // SAFETY: the caller's promise.
    unsafe { out(Argument { name, value: value.cast() }) }
}
