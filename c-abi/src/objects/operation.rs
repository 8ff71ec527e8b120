//! Reduction operations, as the C interface sees them.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use runnel::datatype::Datatype;
use runnel::reduce::{Operation, Reduction, UserFunction};

use super::datatype::DatatypeUse;
use super::state::State;
use crate::abi::*;
use crate::handle::Table;

/// A pending reduction shares its operation, so the program may free that at any time.
pub static USER_OPERATIONS: Table<MPI_Op, Arc<UserOperation>> = Table::new();

/// `None` unless it is a predefined operation that reductions take.
#[inline]
pub fn predefined(handle: MPI_Op) -> Option<Operation> {
    Some(match handle {
        MPI_MAX => Operation::Maximum,
        MPI_MIN => Operation::Minimum,
        MPI_SUM => Operation::Sum,
        MPI_PROD => Operation::Product,
        MPI_LAND => Operation::LogicalAnd,
        MPI_LOR => Operation::LogicalOr,
        MPI_LXOR => Operation::LogicalXor,
        MPI_BAND => Operation::BitwiseAnd,
        MPI_BOR => Operation::BitwiseOr,
        MPI_BXOR => Operation::BitwiseXor,
        MPI_MAXLOC => Operation::MaximumLocation,
        MPI_MINLOC => Operation::MinimumLocation,
        _ => return None,
    })
}

pub struct UserOperation {
    pub function: Function,
    /// Only reported: every reduction keeps the order of the ranks.
    pub is_commutative: bool,
}

/// The program's function, in the form of the call that it was given to.
pub enum Function {
    Plain(MPI_User_function),
    Large(MPI_User_function_c),
    WithState(MPIX_User_function_x, State),
}

impl From<MPI_User_function> for Function {
    fn from(function: MPI_User_function) -> Self {
        Self::Plain(function)
    }
}

impl From<MPI_User_function_c> for Function {
    fn from(function: MPI_User_function_c) -> Self {
        Self::Large(function)
    }
}

impl UserOperation {
    pub fn on(self: Arc<Self>, handle: MPI_Datatype, datatype: &Datatype) -> Reduction {
        let extent = datatype.extent();
        // SAFETY: the program does not free a datatype during a call that uses it.
        let datatype_use = unsafe { DatatypeUse::new(handle) };
        let function = OnDatatype { operation: self, datatype: datatype_use, extent };
        Reduction::user_defined(Arc::new(function), datatype)
    }
}

struct OnDatatype {
    operation: Arc<UserOperation>,
    /// The function is given the handle, even if the program has freed it since.
    datatype: DatatypeUse,
    extent: isize,
}

impl UserFunction for OnDatatype {
    unsafe fn combine(&self, left: *mut u8, right: *mut u8, count: usize) {
        // The function may write through its pointers, so each call has its own handle and count.
        let (left, right, datatype) = (left.cast(), right.cast(), self.datatype.handle());
        // SAFETY: the program gave the function for this, and the caller vouches for the elements.
        unsafe {
            match &self.operation.function {
                &Function::Plain(function) => {
                    for first in (0..count).step_by(c_int::MAX as usize) {
                        let mut length = c_int::try_from(count - first).unwrap_or(c_int::MAX);
                        let at = |base: *mut c_void| {
                            base.wrapping_byte_offset(self.extent.wrapping_mul(first.cast_signed()))
                        };
                        function(at(left), at(right), &mut length, &mut { datatype });
                    }
                }
                Function::Large(function) => {
                    function(left, right, &mut (count as MPI_Count), &mut { datatype });
                }
                Function::WithState(function, state) => {
                    function(left, right, count as MPI_Count, datatype, state.pointer());
                }
            }
        }
    }
}
