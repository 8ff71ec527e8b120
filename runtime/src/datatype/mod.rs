//! Datatypes: what an element is, and where its bytes lie.

mod arrays;
mod bounds;
mod buffer;
mod constructors;
mod description;
mod device;
mod element;
mod external;
mod fingerprint;
mod grids;
mod kernels;
mod predefined;
mod runs;
mod scratch;
mod segments;
#[cfg(all(test, not(loom)))]
pub(crate) mod tests;
mod tree;
mod type_map;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Weak};

pub use arrays::{Distributed, Order, Slice};
use bounds::Bounds;
pub use buffer::Buffer;
pub use constructors::{Block, Unit};
pub use device::{ReadAhead, WriteBehind};
pub use element::{Element, Scalar};
pub use fingerprint::{Cargo, Fingerprint};
use predefined::Predefined;
pub use runs::Run;
pub use scratch::Scratch;
pub use segments::Segment;
use type_map::{Layout, Signature, TypeMap, too_large};

use crate::error::Result;

/// Immutable, and ready for use as soon as it is made.
#[derive(Debug)]
pub struct Datatype {
    size: usize,
    extent: isize,
    /// Any number of elements is one run of bytes that starts at the base.
    is_dense: bool,
    bounds: Bounds,
    form: Form,
    /// Dangling for a predefined datatype, which needs no keeping.
    shared: Weak<Self>,
}

#[derive(Debug)]
enum Form {
    Predefined(Predefined),
    Derived(Box<TypeMap>),
}

impl Datatype {
    fn derived(map: TypeMap) -> Result<Arc<Self>> {
        let (size, extent, bounds) = (map.layout.size(), map.extent()?, map.bounds);
        bounds.true_extent().ok_or_else(too_large)?;
        let is_dense =
            map.layout.is_one_piece() && bounds.data().start == 0 && extent == size as isize;
        Ok(Arc::new_cyclic(|shared| Self {
            size,
            extent,
            // A buffer without data has no layout to follow.
            is_dense: is_dense || size == 0,
            bounds,
            form: Form::Derived(Box::new(map)),
            shared: shared.clone(),
        }))
    }

    /// The one predefined type that it consists of, if so.
    #[inline]
    pub fn element(&self) -> Option<Element> {
        match &self.form {
            Form::Predefined(predefined) => Some(predefined.element),
            Form::Derived(map) => map.element,
        }
    }

    #[inline]
    pub fn is_predefined(&self) -> bool {
        matches!(self.form, Form::Predefined(_))
    }

    /// Shares a derived datatype. `None` for a predefined one, which needs no keeping.
    pub fn keep(&self) -> Option<Arc<Self>> {
        self.shared.upgrade()
    }

    /// Bytes of data in one element.
    #[inline]
    pub const fn size(&self) -> usize {
        self.size
    }

    /// Whether any number of elements are simply their bytes, from the buffer's start.
    pub const fn is_dense(&self) -> bool {
        self.is_dense
    }

    /// Bytes from one element to the next.
    #[inline]
    pub fn extent(&self) -> isize {
        self.extent
    }

    pub fn lower_bound(&self) -> isize {
        self.bounds.lower_bound()
    }

    pub fn upper_bound(&self) -> isize {
        self.lower_bound() + self.extent
    }

    /// From the first byte of one element's data to the end of the last, whatever the markers say.
    pub fn true_bounds(&self) -> Range<isize> {
        self.bounds.data()
    }

    /// The true bounds of `count` elements, unless they or the distance between them overflow.
    #[inline]
    pub fn span(&self, count: usize) -> Option<Range<isize>> {
        if self.is_dense && self.size > 0 {
            return Some(0..isize::try_from(count.checked_mul(self.size)?).ok()?);
        }
        let bounds = self.bounds.repeated(count, self.extent)?;
        bounds.true_extent().map(|_| bounds.data())
    }

    /// The basic elements within so many bytes of data, or `None` if the last is incomplete.
    pub fn basic_elements(&self, bytes: usize) -> Option<usize> {
        let signature = self.signature();
        let count = signature.items_within(bytes);
        (signature.bytes_of_items(count) == Some(bytes)).then_some(count)
    }

    /// The bytes of data in so many basic elements, unless that overflows.
    pub fn bytes_of_basic_elements(&self, count: usize) -> Option<usize> {
        self.signature().bytes_of_items(count)
    }

    /// Bytes of one element in external32.
    pub fn external_size(&self) -> usize {
        match &self.form {
            Form::Predefined(predefined) => predefined.external_size,
            Form::Derived(map) => map.external_size,
        }
    }

    fn layout(&self) -> Cow<'_, Layout> {
        match &self.form {
            Form::Predefined(predefined) => Cow::Owned(predefined.layout()),
            Form::Derived(map) => Cow::Borrowed(&map.layout),
        }
    }

    fn signature(&self) -> Cow<'_, Signature> {
        match &self.form {
            Form::Predefined(predefined) => Cow::Owned(predefined.signature()),
            Form::Derived(map) => Cow::Borrowed(&map.signature),
        }
    }

    fn type_map(&self) -> TypeMap {
        TypeMap {
            bounds: self.bounds,
            layout: self.layout().into_owned(),
            signature: self.signature().into_owned(),
            element: self.element(),
            external_size: self.external_size(),
            purpose: None,
        }
    }
}
