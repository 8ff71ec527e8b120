//! Type maps, and the few ways to make one from others. Every constructor is written with these.

use std::sync::Arc;

use super::bounds::Bounds;
use super::element::{Basic, Element};
use super::tree::{Label, Tree};
use crate::error;
use crate::error::{Error, Result};

/// Where the bytes lie. Its items are the segments of memory.
pub(super) type Layout = Tree<Bytes>;
/// What the bytes are, in the positions that they have once packed. Its items are basic elements.
pub(super) type Signature = Tree<Basic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bytes;

impl Label for Bytes {
    fn item_size(self, length: usize) -> usize {
        length
    }
}

impl Label for Basic {
    fn item_size(self, _length: usize) -> usize {
        self.element.size()
    }
}

/// Its size fits an `isize`.
#[derive(Clone, Debug)]
pub(super) struct TypeMap {
    pub bounds: Bounds,
    pub layout: Layout,
    pub signature: Signature,
    /// The one predefined type that it consists of, if so.
    pub element: Option<Element>,
    /// Its bytes in external32, where no basic element is larger than here.
    pub external_size: usize,
    /// Under the check, the receive that it was made for.
    pub purpose: Option<Arc<str>>,
}

impl TypeMap {
    pub fn extent(&self) -> Result<isize> {
        self.bounds.extent().ok_or_else(too_large)
    }

    pub fn shifted(self, distance: isize) -> Result<Self> {
        let bounds = self.bounds.shifted(distance).ok_or_else(too_large)?;
        Ok(Self { bounds, layout: self.layout.shifted(distance), ..self })
    }

    pub fn repeated(self, count: usize, stride: isize) -> Result<Self> {
        let size = self.layout.size();
        checked_size(size.checked_mul(count))?;
        Ok(Self {
            bounds: self.bounds.repeated(count, stride).ok_or_else(too_large)?,
            layout: self.layout.repeated(count, stride),
            signature: self.signature.repeated(count, size as isize),
            element: self.element,
            external_size: self.external_size * count,
            purpose: None,
        })
    }

    /// So many copies, one extent apart.
    pub fn block(&self, length: usize) -> Result<Self> {
        self.clone().repeated(length, self.extent()?)
    }

    pub fn resized(self, lower_bound: isize, extent: isize) -> Result<Self> {
        Ok(Self { bounds: self.bounds.resized(lower_bound, extent).ok_or_else(too_large)?, ..self })
    }

    pub fn padded(self) -> Result<Self> {
        Ok(Self { bounds: self.bounds.padded().ok_or_else(too_large)?, ..self })
    }

    pub fn concatenate(parts: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let (mut layouts, mut signatures) = (Vec::new(), Vec::new());
        let (mut bounds, mut element, mut size, mut external_size) = (Bounds::EMPTY, None, 0, 0);
        for part in parts {
            let part = part?;
            // A part without data, such as a marker, does not make a type mixed.
            if size == 0 {
                element = part.element;
            } else if part.layout.size() > 0 && part.element != element {
                element = None;
            }
            let offset = size as isize;
            size = checked_size(part.layout.size().checked_add(size))?;
            external_size += part.external_size;
            bounds = bounds.union(part.bounds);
            Layout::append(&mut layouts, part.layout);
            Signature::append(&mut signatures, part.signature.shifted(offset));
        }
        let (layout, signature) = (Layout::sequence(layouts), Signature::sequence(signatures));
        Ok(Self { bounds, layout, signature, element, external_size, purpose: None })
    }
}

fn checked_size(size: Option<usize>) -> Result<usize> {
    size.filter(|&size| isize::try_from(size).is_ok()).ok_or_else(too_large)
}

/// So many extents, in bytes.
pub(super) fn distance(count: impl TryInto<isize>, extent: isize) -> Result<isize> {
    count.try_into().ok().and_then(|count| count.checked_mul(extent)).ok_or_else(too_large)
}

pub(super) fn too_large() -> Error {
    error!(Count, "the size or a bound of the new datatype would overflow an MPI_Aint")
}
