//! What messages and reductions carry. A message is any slice of [`Pod`], sent as its bytes.

use bytemuck::Pod;
use runnel::datatype::{Buffer, Datatype, Element, Scalar};
use runnel::error;
use runnel::reduce::{Operation, Reduction};

/// What can be reduced: the integers of up to 64 bits, `f32` and `f64`.
pub trait Number: Pod + sealed::Number {}

pub(crate) mod sealed {
    pub trait Number {
        const DATATYPE: &'static runnel::datatype::Datatype;
    }
}

macro_rules! numbers {
    ($($number:ty: $group:ident $scalar:ident),+) => {$(
        impl Number for $number {}

        impl sealed::Number for $number {
            const DATATYPE: &'static Datatype =
                &Datatype::predefined(Element::$group(Scalar::$scalar));
        }
    )+};
}

numbers!(i8: Integer I8, i16: Integer I16, i32: Integer I32, i64: Integer I64, isize: Integer I64);
numbers!(u8: Integer U8, u16: Integer U16, u32: Integer U32, u64: Integer U64, usize: Integer U64);
numbers!(f32: Floating F32, f64: Floating F64);

const _: () = assert!(usize::BITS == 64);

#[inline(always)]
pub(crate) fn reduction<T: Number>(operation: Operation) -> error::Result<Reduction> {
    if !operation.is_defined_for(T::DATATYPE) {
        let number = std::any::type_name::<T>();
        return Err(error!(Operation, "{operation:?} is not defined for {number}"));
    }
    Reduction::new(operation, T::DATATYPE)
}

/// # Safety
/// The slice stays as it is, and is only read, until the operation on it is complete.
#[inline(always)]
pub(crate) unsafe fn outgoing<T: Pod>(data: &[T]) -> Buffer {
    // SAFETY: the caller's promise.
    unsafe { Buffer::on_host(data.as_ptr().cast_mut().cast(), size_of_val(data), Datatype::BYTE) }
}

/// # Safety
/// Nothing else touches the slice until the operation on it is complete.
#[inline(always)]
pub(crate) unsafe fn incoming<T: Pod>(data: &mut [T]) -> Buffer {
    let size = size_of_val(data);
    // SAFETY: the caller's promise, and any bytes make a valid `Pod`.
    unsafe { Buffer::on_host(data.as_mut_ptr().cast(), size, Datatype::BYTE) }
}
