//! What an accumulate does to the target's memory.

use std::mem::MaybeUninit;

use super::control::Control;
use crate::datatype::{Buffer, Datatype, Element, Scratch};
use crate::error;
use crate::error::Result;
use crate::reduce::{Operation, Reduction};

/// The most data that one command carries, and that is updated in one hold of the latch.
pub(super) const PIECE: usize = 32 << 10;

/// The largest element that can be compared and swapped.
pub(super) const WIDEST_SWAP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Reduce(Operation),
    /// `MPI_REPLACE`.
    Replace,
    /// `MPI_NO_OP`.
    Keep,
    /// The operand is one new element, and then the one that the target must equal.
    CompareAndSwap,
}

/// An update of elements that it is defined for.
pub(super) struct Updater {
    pub update: Update,
    pub element: Element,
    /// With the datatype of one element.
    reduction: Option<(Reduction, Datatype)>,
}

impl Updater {
    pub fn new(update: Update, element: Element) -> Result<Self> {
        let mut reduction = None;
        match (update, element) {
            (Update::Reduce(operation), _) => {
                let datatype = Datatype::predefined(element);
                if !operation.is_defined_for(&datatype) {
                    return Err(error!(Operation, "op is not defined for the target's datatype"));
                }
                reduction = Some((Reduction::new(operation, &datatype)?, datatype));
            }
            (Update::Replace | Update::Keep, _)
            | (_, Element::Integer(_) | Element::Logical(_) | Element::Byte) => {}
            (Update::CompareAndSwap, _) => {
                return Err(error!(Datatype, "datatype is not an integer, logical or byte type"));
            }
        }
        Ok(Self { update, element, reduction })
    }

    /// The size of the operand for so many bytes of the target, if they are whole elements.
    pub fn operand_size(&self, size: usize) -> Option<usize> {
        size.is_multiple_of(self.element.size()).then_some(())?;
        match self.update {
            Update::Keep => Some(0),
            Update::CompareAndSwap => (size == self.element.size()).then_some(2 * size),
            Update::Reduce(_) | Update::Replace => Some(size),
        }
    }

    /// Updates `target` atomically, and leaves what it held in `fetched`. The buffers are distinct.
    pub fn apply(
        &self,
        control: &Control,
        operand: &Buffer,
        target: &Buffer,
        fetched: Option<&Buffer>,
    ) -> Result<()> {
        control.latch.with(|| {
            fetched.inspect(|fetched| fetched.copy_from(target));
            match (&self.reduction, self.update) {
                (Some(reduction), _) => return self.reduce(reduction, operand, target),
                (_, Update::Replace) => target.copy_from(operand),
                (_, Update::CompareAndSwap) => {
                    let size = target.size();
                    if value(target) == value(&operand.part(size, size)) {
                        target.copy_from(operand);
                    }
                }
                _ => {}
            }
            Ok(())
        })
    }

    /// A kernel takes arrays, so data with another layout is copied to one.
    fn reduce(
        &self,
        (reduction, datatype): &(Reduction, Datatype),
        operand: &Buffer,
        target: &Buffer,
    ) -> Result<()> {
        let count = target.size() / datatype.size();
        let array = |data: &Buffer| -> Result<(Buffer, Option<Scratch>)> {
            if let Some(start) = data.contiguous().filter(|_| datatype.is_one_piece(usize::MAX)) {
                // SAFETY: the same bytes as `data`.
                return Ok((unsafe { Buffer::on_host(start, count, datatype) }, None));
            }
            let copy = Scratch::packed(count * self.element.extent())?;
            // SAFETY: the copy has room for the elements, and is kept beside the buffer.
            let array = unsafe { Buffer::on_host(copy.buffer().base(), count, datatype) };
            array.copy_from(data);
            Ok((array, Some(copy)))
        };
        let ((left, _left_copy), (right, right_copy)) = (array(operand)?, array(target)?);
        reduction.apply(&left, &right);
        if right_copy.is_some() {
            target.copy_from(&right);
        }
        Ok(())
    }
}

fn value(integer: &Buffer) -> [u8; WIDEST_SWAP] {
    let mut bytes = [MaybeUninit::new(0); WIDEST_SWAP];
    integer.pack(0, &mut bytes[..integer.size()]);
    // SAFETY: an integer has no padding.
    bytes.map(|byte| unsafe { byte.assume_init() })
}
