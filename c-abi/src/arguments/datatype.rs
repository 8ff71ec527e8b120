//! Datatypes, and the arguments of their constructors.

use std::ffi::{c_char, c_int};
use std::ops::Deref;

use runnel::datatype::{Datatype, Order};
use runnel::error;
use runnel::error::{Error, ErrorClass, Result};

use super::array::{Array, MutableArray, array, mutable_array};
use super::object::invalid;
use super::pointer::{Out, out};
use super::{Argument, text, value};
use crate::abi::*;
use crate::objects::datatype::{self, Annotations, Contents, DERIVED, Derived, ProcessInGrid};

/// Any datatype, committed or not.
#[inline(always)]
pub unsafe fn datatype<'call>(handle: Argument<MPI_Datatype>) -> Result<&'call Datatype> {
    // SAFETY: the caller's promise.
    Ok(unsafe { type_object(handle) }?.datatype)
}

/// A datatype that may be used in communication.
#[inline(always)]
pub unsafe fn committed_datatype<'call>(handle: Argument<MPI_Datatype>) -> Result<&'call Datatype> {
    // SAFETY: the caller's promise.
    let object = unsafe { type_object(handle) }?;
    if !object.is_committed() {
        return Err(error!(Datatype, "{handle}, which has not been committed"));
    }
    Ok(object.datatype)
}

/// A datatype, and all that the C interface knows of it.
#[derive(Clone, Copy)]
pub struct TypeObject<'call> {
    pub handle: MPI_Datatype,
    datatype: &'call Datatype,
    derived: Option<&'call Derived>,
}

impl<'call> TypeObject<'call> {
    #[inline(always)]
    pub fn is_committed(&self) -> bool {
        self.derived.is_none_or(Derived::is_committed)
    }

    pub fn commit(&self) {
        self.derived.map(Derived::commit);
    }

    pub fn contents(&self) -> &'call Contents {
        static NAMED: Contents = Contents::new(MPI_COMBINER_NAMED);
        self.derived.map_or(&NAMED, |derived| &derived.contents)
    }

    pub fn annotations(&self) -> &'call Annotations {
        // SAFETY: the datatype lives throughout the call.
        unsafe { datatype::annotations(self.handle) }.expect("the handle is valid")
    }
}

impl Deref for TypeObject<'_> {
    type Target = Datatype;

    fn deref(&self) -> &Datatype {
        self.datatype
    }
}

#[inline(always)]
pub unsafe fn type_object<'call>(argument: Argument<MPI_Datatype>) -> Result<TypeObject<'call>> {
    let handle = argument.value;
    if let Some(datatype) = datatype::predefined(handle) {
        return Ok(TypeObject { handle, datatype, derived: None });
    }
    // SAFETY: the caller's promise.
    let derived = unsafe { DERIVED.get(handle) };
    let derived = derived.ok_or_else(|| not_a_datatype(argument.name, handle))?;
    Ok(TypeObject { handle, datatype: &derived.datatype, derived: Some(derived) })
}

pub unsafe fn type_or_null<'call>(
    handle: Argument<MPI_Datatype>,
) -> Result<Option<TypeObject<'call>>> {
    // SAFETY: the caller's promise.
    (handle.value != MPI_DATATYPE_NULL).then(|| unsafe { type_object(handle) }).transpose()
}

pub fn not_a_datatype(name: &str, handle: MPI_Datatype) -> Error {
    invalid(ErrorClass::Datatype, "a datatype", name, handle)
}

/// A parameter that only the `_c` form of a call has. The plain form passes `()`.
pub trait IfLarge<T> {
    fn if_large(self) -> Option<T>;
}

impl<T> IfLarge<T> for () {
    fn if_large(self) -> Option<T> {
        None
    }
}

impl IfLarge<Self> for MPI_Count {
    fn if_large(self) -> Option<Self> {
        Some(self)
    }
}

impl IfLarge<Self> for *mut MPI_Count {
    fn if_large(self) -> Option<Self> {
        Some(self)
    }
}

fn if_large<T>(Argument { name, value }: Argument<impl IfLarge<T>>) -> Option<Argument<T>> {
    Some(Argument { name, value: value.if_large()? })
}

pub fn count_if_large(count: Argument<impl IfLarge<MPI_Count>>) -> Result<Option<usize>> {
    if_large(count).map(value::count).transpose()
}

pub unsafe fn count_out_if_large<'call>(
    count: Argument<impl IfLarge<*mut MPI_Count>>,
) -> Result<Option<Out<'call, MPI_Count>>> {
    // SAFETY: the caller's promise.
    if_large(count).map(|count| unsafe { out(count) }).transpose()
}

pub unsafe fn mutable_counts_if_large<'call>(
    counts: Argument<impl IfLarge<*mut MPI_Count>>,
) -> Result<Option<MutableArray<'call, MPI_Count>>> {
    // SAFETY: the caller's promise.
    if_large(counts).map(|counts| unsafe { mutable_array(counts) }).transpose()
}

/// The order, and the constant that stands for it.
pub fn array_order(order: Argument<c_int>) -> Result<(Order, c_int)> {
    match order.value {
        MPI_ORDER_C => Ok((Order::C, order.value)),
        MPI_ORDER_FORTRAN => Ok((Order::Fortran, order.value)),
        _ => Err(error!(Argument, "{order}, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN")),
    }
}

pub fn process_in_grid(size: Argument<c_int>, rank: Argument<c_int>) -> Result<ProcessInGrid> {
    if size.value < 1 {
        return Err(error!(Argument, "{size}, which is not positive"));
    }
    if !(0..size.value).contains(&rank.value) {
        return Err(error!(Rank, "{rank}, but {size}"));
    }
    Ok(ProcessInGrid { size: size.value, rank: rank.value })
}

/// How each dimension of an array is shared out.
pub struct Distributions<'call> {
    pub kinds: Array<'call, c_int>,
    pub blocks: Array<'call, c_int>,
    pub processes: Array<'call, c_int>,
}

pub unsafe fn distributions<'call>(
    kinds: Argument<*const c_int>,
    blocks: Argument<*const c_int>,
    processes: Argument<*const c_int>,
) -> Result<Distributions<'call>> {
    // SAFETY: the caller's promise.
    unsafe {
        Ok(Distributions {
            kinds: array(kinds)?,
            blocks: array(blocks)?,
            processes: array(processes)?,
        })
    }
}

/// -1 is no limit.
pub fn byte_limit(limit: Argument<MPI_Count>) -> Result<usize> {
    if limit.value == -1 { Ok(usize::MAX) } else { value::count(limit) }
}

/// The only representation that the standard defines for packing.
pub unsafe fn external32(representation: Argument<*const c_char>) -> Result<()> {
    let name = representation.name;
    // SAFETY: the caller's promise.
    match unsafe { text::string(representation) }? {
        b"external32" => Ok(()),
        other => Err(error!(
            UnsupportedRepresentation,
            "{name} is \"{}\", which is not \"external32\"",
            other.escape_ascii()
        )),
    }
}
