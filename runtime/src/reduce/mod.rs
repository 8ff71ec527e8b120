//! Reduction operations: the predefined ones, and the program's own.

mod kernel;
mod number;
#[cfg(all(test, not(loom)))]
mod properties;
mod rule;
mod selection;

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Arc;

use kernel::{InstructionSet, Kernel};

use crate::branch::aside;
use crate::datatype::{Buffer, Datatype, Element, Scratch};
use crate::error;
use crate::error::{Result, fatal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Maximum,
    Minimum,
    Sum,
    Product,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    BitwiseAnd,
    BitwiseOr,
    BitwiseXor,
    MaximumLocation,
    MinimumLocation,
}

impl Operation {
    pub const COUNT: usize = Self::MinimumLocation as usize + 1;

    /// The standard's table of operations and groups of datatypes (MPI 5.0, 6.9.2 and 6.9.4).
    #[inline]
    pub fn is_defined_for(self, datatype: &Datatype) -> bool {
        use Element::{Byte, Complex, Floating, Integer, Logical, Pair};
        let Some(element) = sole_element(datatype) else { return false };
        match self {
            Self::Maximum | Self::Minimum => matches!(element, Integer(_) | Floating(_)),
            Self::Sum | Self::Product => matches!(element, Integer(_) | Floating(_) | Complex(_)),
            Self::LogicalAnd | Self::LogicalOr | Self::LogicalXor => {
                matches!(element, Integer(_) | Logical(_))
            }
            Self::BitwiseAnd | Self::BitwiseOr | Self::BitwiseXor => {
                matches!(element, Integer(_) | Byte)
            }
            Self::MaximumLocation | Self::MinimumLocation => matches!(element, Pair(..)),
        }
    }
}

/// What a predefined datatype holds, or one that is laid out just like it: its duplicate, or a type
/// from `MPI_Type_create_f90_real` and its kin.
#[inline(always)]
fn sole_element(datatype: &Datatype) -> Option<Element> {
    let layout = |of: &Datatype| (of.size(), of.extent(), of.true_bounds());
    datatype.element().filter(|&element| {
        datatype.is_predefined()
            || aside(|| layout(datatype) == layout(&Datatype::predefined(element)))
    })
}

/// An operation of the program's own, on one datatype.
pub trait UserFunction: Send + Sync {
    /// `right = left op right`.
    ///
    /// # Safety
    /// Each pointer is the base of `count` elements of the datatype, and the two do not overlap.
    unsafe fn combine(&self, left: *mut u8, right: *mut u8, count: usize);
}

/// The buffers of `result = left op right`, each laid out as the datatype lays out whole elements.
/// The operands are distinct, and the result is one of them or apart from both.
#[derive(Clone, Copy)]
pub struct Combination {
    pub left: Buffer,
    /// The program's function overwrites it, if the result is to replace `left`.
    pub right: Buffer,
    pub result: Buffer,
}

impl Combination {
    /// `right = left op right`.
    #[inline(always)]
    pub fn onto(left: Buffer, right: Buffer) -> Self {
        Self { left, right, result: right }
    }

    /// A range of whole elements.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let part = |whole: Buffer| whole.part(bytes.start, bytes.len());
        Self { left: part(self.left), right: part(self.right), result: part(self.result) }
    }

    #[inline(always)]
    fn is_on_device(&self) -> bool {
        self.left.is_on_device() || self.right.is_on_device() || self.result.is_on_device()
    }
}

/// An operation on one datatype. It keeps all that it needs, whatever the program frees.
#[derive(Clone)]
pub struct Reduction {
    function: Function,
    element_size: usize,
}

#[derive(Clone)]
enum Function {
    Predefined(Kernel),
    User(Arc<dyn UserFunction>),
}

impl Reduction {
    /// The operation must be defined for the datatype.
    #[inline(always)]
    pub fn new(operation: Operation, datatype: &Datatype) -> Result<Self> {
        let select = |element| selection::select(operation, element, InstructionSet::widest());
        let kernel = sole_element(datatype).and_then(select).ok_or_else(|| {
            error!(UnsupportedOperation, "Runnel cannot reduce this datatype on this architecture")
        })?;
        Ok(Self::of(Function::Predefined(kernel), datatype))
    }

    pub fn user_defined(function: Arc<dyn UserFunction>, datatype: &Datatype) -> Self {
        Self::of(Function::User(function), datatype)
    }

    /// One that counts as predefined.
    #[cfg(all(test, not(loom)))]
    pub(crate) fn by_kernel(kernel: Kernel, datatype: &Datatype) -> Self {
        Self::of(Function::Predefined(kernel), datatype)
    }

    #[inline(always)]
    fn of(function: Function, datatype: &Datatype) -> Self {
        Self { function, element_size: datatype.size() }
    }

    /// Whether applying or dropping it runs the program's code, which may call MPI.
    pub fn is_user_defined(&self) -> bool {
        matches!(self.function, Function::User(_))
    }

    /// Bytes of data in one element, perhaps none. A buffer may be sliced only at multiples of it.
    pub fn element_size(&self) -> usize {
        self.element_size
    }

    /// `right = left op right`, as in a [`Combination`].
    pub fn apply(&self, left: &Buffer, right: &Buffer) {
        self.combine(&Combination::onto(*left, *right));
    }

    #[inline(always)]
    pub fn combine(&self, buffers: &Combination) {
        let Combination { left, right, result } = *buffers;
        assert!(left.size() == result.size() && right.size() == result.size());
        match self.function {
            _ if result.size() == 0 => {}
            _ if buffers.is_on_device() => aside(move || self.combine_copies(left, right, result)),
            // SAFETY: each buffer holds that many elements of the datatype, on the host. The kernel
            // came from an `InstructionSet`, so the processor can run it.
            Function::Predefined(kernel) => unsafe {
                kernel(left.base(), right.base(), result.base(), self.count_in(&result));
            },
            Function::User(ref function) => aside(move || {
                // The function leaves its result in place of its right operand.
                let is_moved = |buffer: Buffer| buffer.base() != result.base();
                let target = if is_moved(left) { result } else { right };
                if is_moved(left) && is_moved(right) {
                    result.copy_from(&right);
                }
                // SAFETY: each holds that many elements on the host, and the two are distinct.
                unsafe { function.combine(left.base(), target.base(), self.count_in(&result)) };
                if is_moved(target) {
                    result.copy_from(&target);
                }
            }),
        }
    }

    /// Whether so many bytes can be combined by themselves, with neither a copy nor the program.
    pub fn can_combine_piece(&self, whole: &Combination, length: usize) -> bool {
        !self.is_user_defined()
            && [whole.left, whole.right, whole.result]
                .iter()
                .all(|it| it.layout_address().is_none())
            && length.is_multiple_of(self.element_size)
    }

    /// Makes the result from `offset` on, with `piece` as the data there of `operand`. Does nothing,
    /// and returns false, unless that is one of the two and the piece can be combined.
    pub fn combine_piece(
        &self,
        whole: &Combination,
        operand: &Buffer,
        offset: usize,
        piece: &[MaybeUninit<u8>],
    ) -> bool {
        let is_possible = self.can_combine_piece(whole, piece.len())
            && [whole.left.base(), whole.right.base()].contains(&operand.base());
        if is_possible {
            let mut part = whole.part(offset..offset + piece.len());
            let is_left = operand.base() == whole.left.base();
            // SAFETY: a predefined operation only reads an operand that is not its result.
            *if is_left { &mut part.left } else { &mut part.right } =
                unsafe { Buffer::on_host(piece.as_ptr() as *mut u8, piece.len(), Datatype::BYTE) };
            self.combine(&part);
        }
        is_possible
    }

    /// A division would take as long as all the rest of a short reduction.
    #[inline(always)]
    fn count_in(&self, buffer: &Buffer) -> usize {
        if self.element_size.is_power_of_two() {
            buffer.size() >> self.element_size.trailing_zeros()
        } else {
            buffer.size() / self.element_size
        }
    }

    /// The host reduces a device's data too, so that the results have the same bits wherever the
    /// operands lie, and so that the program's function can read them.
    #[cold]
    fn combine_copies(&self, left: Buffer, right: Buffer, result: Buffer) {
        const STEP: usize = 1 << 20;
        let (size, step) = (result.size(), STEP.next_multiple_of(self.element_size));
        for start in (0..size).step_by(step) {
            let part = Combination { left, right, result }.part(start..size.min(start + step));
            let mut rooms = Vec::new();
            let mut room_like = |model: &Buffer| {
                let room = Scratch::like(model).unwrap_or_else(|error| fatal(error));
                // SAFETY: `rooms` outlives it.
                let buffer = unsafe { room.buffer() };
                rooms.push(room);
                buffer
            };
            let [left, right] = [part.left, part.right].map(|operand| {
                if !operand.is_on_device() {
                    return operand;
                }
                let copy = room_like(&operand);
                copy.copy_from(&operand);
                copy
            });
            if part.result.is_on_device() {
                let result = if part.right.is_on_device() { right } else { room_like(&right) };
                self.combine(&Combination { left, right, result });
                part.result.copy_from(&result);
            } else {
                self.combine(&Combination { left, right, ..part });
            }
        }
    }
}
