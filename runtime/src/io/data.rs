//! The program's buffer as the stream of bytes that it is in the file.

use std::ops::Range;
use std::sync::Arc;

use super::Byte;
use crate::datatype::{Buffer, Datatype};
use crate::error;
use crate::error::Result;

/// Consecutive items of a buffer. An item is one element of a predefined datatype.
pub struct Items {
    pub numbers: Range<usize>,
    /// Among the buffer's bytes of data.
    pub bytes: Range<usize>,
}

/// Translates between one buffer and a data representation. It is given each item once, in order,
/// and never while a channel is borrowed.
pub trait Converter: Send {
    fn encode(&self, items: Items, encoded: &mut [Byte]) -> Result<()>;
    fn decode(&self, items: Items, encoded: &mut [Byte]) -> Result<()>;
}

pub struct External32 {
    pub buffer: Buffer,
    pub datatype: Arc<Datatype>,
}

impl Converter for External32 {
    fn encode(&self, items: Items, encoded: &mut [Byte]) -> Result<()> {
        // SAFETY: it is used only in the call.
        let encoded = unsafe { Buffer::lend(encoded) };
        self.datatype.pack_part_external(&self.buffer, items.bytes, &encoded);
        Ok(())
    }

    fn decode(&self, items: Items, encoded: &mut [Byte]) -> Result<()> {
        // SAFETY: it is used only in the call.
        let encoded = unsafe { Buffer::lend(encoded) };
        self.datatype.unpack_part_external(&encoded, &self.buffer, items.bytes);
        Ok(())
    }
}

pub struct Conversion {
    pub converter: Box<dyn Converter>,
    /// The buffer's datatype twice, with a basic element for each item, of the size that it has there.
    pub in_memory: Arc<Datatype>,
    pub in_file: Arc<Datatype>,
}

impl Conversion {
    /// Items, and the bytes that they have in the file.
    fn measure(&self, numbers: Range<usize>) -> (Items, usize) {
        let bytes = |datatype: &Datatype| {
            let before = |count| datatype.bytes_of_basic_elements(count).expect("within the data");
            before(numbers.start)..before(numbers.end)
        };
        let (bytes, length) = (bytes(&self.in_memory), bytes(&self.in_file).len());
        (Items { numbers, bytes }, length)
    }
}

/// It is given or taken from start to end, in parts that may cut an item.
pub struct Data {
    buffer: Buffer,
    _layout: Option<Arc<Datatype>>,
    conversion: Option<Conversion>,
    /// In the file, as is `moved`.
    size: usize,
    moved: usize,
    converted_items: usize,
    /// The latest part in the file's form, and what was left of an item before or after it.
    stage: Vec<Byte>,
    /// The bytes at the start of the stage that are finished with.
    spent: usize,
}

impl Data {
    pub fn new(buffer: Buffer, conversion: Option<Conversion>) -> Result<Self> {
        let size = match &conversion {
            Some(Conversion { in_memory, in_file, .. }) if buffer.size() > 0 => {
                let size = (buffer.size() / in_memory.size()).checked_mul(in_file.size());
                size.ok_or_else(|| error!(Count, "the data is larger than any file"))?
            }
            _ => buffer.size(),
        };
        let (_layout, stage) = (buffer.keep_layout(), Vec::new());
        Ok(Self {
            buffer,
            _layout,
            conversion,
            size,
            moved: 0,
            converted_items: 0,
            stage,
            spent: 0,
        })
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// The bytes of the program's data that have been given or taken.
    pub(super) fn count(&self) -> usize {
        let converted = |it: &Conversion| it.measure(0..self.converted_items).0.bytes.end;
        self.conversion.as_ref().map_or(self.moved, converted)
    }

    /// The next bytes to write.
    ///
    /// # Safety
    /// The buffer is not used once `self` has been used again.
    pub(super) unsafe fn give(&mut self, length: usize) -> Result<Buffer> {
        if length == 0 {
            return Ok(Buffer::EMPTY);
        }
        self.moved += length;
        let Some(conversion) = &self.conversion else {
            return Ok(self.buffer.part(self.moved - length, length));
        };
        self.stage.drain(..self.spent);
        let needed = conversion.in_file.basic_elements_within(self.moved - 1) + 1;
        let (items, more) = conversion.measure(self.converted_items..needed);
        let left = self.stage.len();
        self.stage.resize(left + more, Byte::new(0));
        (self.converted_items, self.spent) = (needed, length);
        if more > 0 {
            conversion.converter.encode(items, &mut self.stage[left..])?;
        }
        // SAFETY: the caller's.
        Ok(unsafe { Buffer::lend(&mut self.stage[..length]) })
    }

    /// Where to read the next bytes to, before [`take`](Self::take).
    ///
    /// # Safety
    /// The buffer is not used once `self` has been used again.
    pub(super) unsafe fn room(&mut self, length: usize) -> Buffer {
        if length == 0 {
            return Buffer::EMPTY;
        }
        let Some(conversion) = &self.conversion else {
            return self.buffer.part(self.moved, length);
        };
        let cut = self.moved - conversion.measure(0..self.converted_items).1;
        self.stage.drain(..std::mem::take(&mut self.spent));
        self.stage.resize(cut + length, Byte::new(0));
        // SAFETY: the caller's.
        unsafe { Buffer::lend(&mut self.stage[cut..]) }
    }

    /// So many bytes of the room have been filled.
    pub(super) fn take(&mut self, length: usize) -> Result<()> {
        self.moved += length;
        let Some(conversion) = &self.conversion else { return Ok(()) };
        let whole = conversion.in_file.basic_elements_within(self.moved);
        if whole > self.converted_items {
            let (items, length) = conversion.measure(self.converted_items..whole);
            (self.converted_items, self.spent) = (whole, length);
            conversion.converter.decode(items, &mut self.stage[..length])?;
        }
        Ok(())
    }
}
