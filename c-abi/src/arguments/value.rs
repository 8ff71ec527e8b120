//! Numbers, and whatever else needs little or no checking.

use std::ffi::c_int;

use runnel::error;
use runnel::error::Result;

use super::Argument;
use crate::threading::thread_level_name;

#[inline(always)]
pub fn unchanged<T>(argument: Argument<T>) -> Result<T> {
    Ok(argument.value)
}

pub fn nothing() -> Result<()> {
    Ok(())
}

#[inline(always)]
pub fn flag(flag: Argument<c_int>) -> Result<bool> {
    Ok(flag.value != 0)
}

/// A size or an index.
#[inline(always)]
pub fn length(Argument { name, value }: Argument<impl Into<i64>>) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(|_| error!(Argument, "{name} is {value}, which is negative"))
}

/// A number of elements or requests, in either form of a call.
#[inline(always)]
pub fn count(Argument { name, value }: Argument<impl Into<i64>>) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(|_| error!(Count, "{name} is {value}, which is negative"))
}

pub fn thread_level(required: Argument<c_int>) -> Result<c_int> {
    if thread_level_name(required.value).is_some() {
        Ok(required.value)
    } else {
        Err(error!(Argument, "{required}, which is not a thread level"))
    }
}

/// A signed number, in either form of a call.
pub fn widened(number: Argument<impl Into<i64>>) -> Result<i64> {
    Ok(number.value.into())
}
