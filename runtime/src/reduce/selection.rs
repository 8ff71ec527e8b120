//! From an operation and a kind of element to the kernel for the two.

use super::Operation;
use super::kernel::{InstructionSet, Kernel};
use super::number::{BFloat16, Complex, Half, Integer, Located, Ordered, Real};
#[cfg(target_arch = "x86_64")]
use super::number::{LongDouble, Quadruple};
use super::rule::*;
use crate::datatype::{Element, Scalar};

/// `None` if the two make no sense together, or if this architecture has no code for the element.
#[inline]
pub fn select(operation: Operation, element: Element, set: InstructionSet) -> Option<Kernel> {
    let selection = Selection { operation, set };
    match element {
        Element::Integer(scalar) | Element::Logical(scalar) => selection.for_integers(scalar),
        Element::Byte => selection.for_integers(Scalar::U8),
        Element::Floating(scalar) => selection.for_floating(scalar, false),
        Element::Complex(part) => selection.for_floating(part, true),
        Element::Pair(value, index) => selection.for_pairs(value, index),
        Element::Opaque(_) => None,
    }
}

struct Selection {
    operation: Operation,
    set: InstructionSet,
}

impl Selection {
    fn for_integers(self, scalar: Scalar) -> Option<Kernel> {
        match scalar {
            Scalar::I8 => self.integer::<i8, u8>(),
            Scalar::I16 => self.integer::<i16, u16>(),
            Scalar::I32 => self.integer::<i32, u32>(),
            Scalar::I64 => self.integer::<i64, u64>(),
            Scalar::I128 => self.integer::<i128, u128>(),
            Scalar::U8 => self.integer::<u8, u8>(),
            Scalar::U16 => self.integer::<u16, u16>(),
            Scalar::U32 => self.integer::<u32, u32>(),
            Scalar::U64 => self.integer::<u64, u64>(),
            _ => None,
        }
    }

    fn for_floating(self, scalar: Scalar, is_complex: bool) -> Option<Kernel> {
        match scalar {
            Scalar::F16 => self.floating::<Half>(is_complex),
            Scalar::BFloat16 => self.floating::<BFloat16>(is_complex),
            Scalar::F32 => self.floating::<f32>(is_complex),
            Scalar::F64 => self.floating::<f64>(is_complex),
            #[cfg(target_arch = "x86_64")]
            Scalar::F128 => self.floating::<Quadruple>(is_complex),
            #[cfg(target_arch = "x86_64")]
            Scalar::LongDouble => self.floating::<LongDouble>(is_complex),
            _ => None,
        }
    }

    fn for_pairs(self, value: Scalar, index: Scalar) -> Option<Kernel> {
        match (value, index) {
            (Scalar::I16, Scalar::I32) => self.pair::<i16, i32>(),
            (Scalar::I32, Scalar::I32) => self.pair::<i32, i32>(),
            (Scalar::I64, Scalar::I32) => self.pair::<i64, i32>(),
            (Scalar::F32, Scalar::I32) => self.pair::<f32, i32>(),
            (Scalar::F64, Scalar::I32) => self.pair::<f64, i32>(),
            #[cfg(target_arch = "x86_64")]
            (Scalar::LongDouble, Scalar::I32) => self.pair::<LongDouble, i32>(),
            (Scalar::F32, Scalar::F32) => self.pair::<f32, f32>(),
            (Scalar::F64, Scalar::F64) => self.pair::<f64, f64>(),
            _ => None,
        }
    }

    /// Only comparisons depend on the sign, so the other kernels are shared with `Unsigned`.
    fn integer<T: Ordered, Unsigned: Integer>(self) -> Option<Kernel> {
        Some(match self.operation {
            Operation::Maximum => self.set.kernel::<T, Maximum>(),
            Operation::Minimum => self.set.kernel::<T, Minimum>(),
            Operation::Sum => self.set.kernel::<Unsigned, Sum>(),
            Operation::Product => self.set.kernel::<Unsigned, Product>(),
            Operation::LogicalAnd => self.set.kernel::<Unsigned, LogicalAnd>(),
            Operation::LogicalOr => self.set.kernel::<Unsigned, LogicalOr>(),
            Operation::LogicalXor => self.set.kernel::<Unsigned, LogicalXor>(),
            Operation::BitwiseAnd => self.set.kernel::<Unsigned, BitwiseAnd>(),
            Operation::BitwiseOr => self.set.kernel::<Unsigned, BitwiseOr>(),
            Operation::BitwiseXor => self.set.kernel::<Unsigned, BitwiseXor>(),
            Operation::MaximumLocation | Operation::MinimumLocation => return None,
        })
    }

    fn floating<T: Real>(self, is_complex: bool) -> Option<Kernel> {
        Some(match (self.operation, is_complex) {
            (Operation::Maximum, false) => self.set.kernel::<T, Maximum>(),
            (Operation::Minimum, false) => self.set.kernel::<T, Minimum>(),
            (Operation::Sum, false) => self.set.kernel::<T, Sum>(),
            (Operation::Product, false) => self.set.kernel::<T, Product>(),
            (Operation::Sum, true) => self.set.kernel::<Complex<T>, Sum>(),
            (Operation::Product, true) => self.set.kernel::<Complex<T>, Product>(),
            _ => return None,
        })
    }

    fn pair<V: Ordered, I: Ordered>(self) -> Option<Kernel> {
        Some(match self.operation {
            Operation::MaximumLocation => self.set.kernel::<Located<V, I>, MaximumLocation>(),
            Operation::MinimumLocation => self.set.kernel::<Located<V, I>, MinimumLocation>(),
            _ => return None,
        })
    }
}
