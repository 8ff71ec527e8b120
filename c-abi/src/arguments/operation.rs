//! Reduction operations.

use std::ffi::c_void;
use std::sync::Arc;

use runnel::branch::aside;
use runnel::datatype::{Buffer, Datatype};
use runnel::error;
use runnel::error::{ErrorClass, Result};
use runnel::reduce::Reduction;

use super::{Argument, buffer, object};
use crate::abi::*;
use crate::handle::Handle;
use crate::objects::operation::{self, USER_OPERATIONS, UserOperation};

/// Any operation, even one that reductions do not take.
pub enum Op {
    Predefined(MPI_Op),
    User(Arc<UserOperation>),
}

/// Takes no lock, since reductions on explicit streams must not.
pub unsafe fn op(op: Argument<MPI_Op>) -> Result<Op> {
    if op.value != MPI_OP_NULL && op.value.name().is_some() {
        return Ok(Op::Predefined(op.value));
    }
    // SAFETY: the caller's promise.
    let found = unsafe { USER_OPERATIONS.get(op.value) }.cloned().map(Op::User);
    found.ok_or_else(|| object::invalid(ErrorClass::Operation, "an operation", op.name, op.value))
}

/// An operation and a datatype that it is defined for.
#[inline(always)]
pub fn reduction_of(op: Argument<MPI_Op>, datatype: Argument<MPI_Datatype>) -> Result<Reduction> {
    // SAFETY: the program does not free a datatype during a call that uses it.
    let elements = unsafe { super::datatype::committed_datatype(datatype) }?;
    if let Some(operation) = operation::predefined(op.value) {
        if !operation.is_defined_for(elements) {
            return Err(error!(Operation, "{op}, which is not defined where {datatype}"));
        }
        return Reduction::new(operation, elements);
    }
    aside(move || other_reduction(op, datatype.value, elements))
}

fn other_reduction(
    op: Argument<MPI_Op>,
    handle: MPI_Datatype,
    elements: &Datatype,
) -> Result<Reduction> {
    // SAFETY: the program does not free an operation during a call that uses it.
    match unsafe { self::op(op) }? {
        Op::User(operation) => Ok(operation.on(handle, elements)),
        Op::Predefined(MPIX_EQUAL) => {
            Err(error!(UnsupportedOperation, "{op}, which Runnel does not have"))
        }
        Op::Predefined(_) => Err(error!(Operation, "{op}, which is only for windows")),
    }
}

/// What `MPI_Reduce_local` combines.
pub struct Operands {
    pub left: Buffer,
    pub right: Buffer,
    pub reduction: Reduction,
}

pub unsafe fn operands(
    input: Argument<*const c_void>,
    in_out: Argument<*mut c_void>,
    count: Argument<impl Into<i64> + Copy>,
    datatype: Argument<MPI_Datatype>,
    op: Argument<MPI_Op>,
) -> Result<Operands> {
    // SAFETY: the caller's promise.
    let left = unsafe { buffer::send_buffer(input, count, datatype) }?;
    // SAFETY: the caller's promise.
    let right = unsafe { buffer::receive_buffer(in_out, count, datatype) }?;
    if input.value == in_out.value.cast_const() && left.size() > 0 {
        let (first, second, base) = (input.name, in_out.name, input.value);
        return Err(error!(Buffer, "{first} is {base:p}, and so is {second}"));
    }
    Ok(Operands { left, right, reduction: reduction_of(op, datatype)? })
}
