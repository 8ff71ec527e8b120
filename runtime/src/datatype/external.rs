//! The portable representation "external32" (MPI 5.0, 15.5.2): big-endian, with fixed sizes, and
//! with `long double` as IEEE binary128.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::element::{Basic, Element, Scalar};
use super::tree::Visitor;
use super::{Buffer, Datatype};

/// The data passes through this many bytes at a time, in its native packed form.
const STAGE: usize = 16 << 10;

impl Datatype {
    /// Converts a buffer of this datatype. `external` has the external size of its elements.
    pub fn pack_external(&self, buffer: &Buffer, external: &Buffer) {
        self.pack_part_external(buffer, 0..buffer.size(), external);
    }

    /// Converts only these `bytes` of the buffer's data, which split no basic element.
    pub fn pack_part_external(&self, buffer: &Buffer, bytes: Range<usize>, external: &Buffer) {
        self.convert_pieces(bytes, |piece, native, offset, encoded| {
            buffer.pack(piece.start, native);
            let mut rest = &mut *encoded;
            self.for_each_number(piece, native, |number, native| {
                let room = rest.split_off_mut(..number.external_size).expect("enough room");
                number.encode(native, room);
            });
            external.unpack(offset, encoded);
        });
    }

    /// The inverse of [`pack_external`](Self::pack_external).
    pub fn unpack_external(&self, external: &Buffer, buffer: &Buffer) {
        self.unpack_part_external(external, buffer, 0..buffer.size());
    }

    /// The inverse of [`pack_part_external`](Self::pack_part_external).
    pub fn unpack_part_external(&self, external: &Buffer, buffer: &Buffer, bytes: Range<usize>) {
        self.convert_pieces(bytes, |piece, native, offset, encoded| {
            external.pack(offset, encoded);
            let mut rest = &*encoded;
            self.for_each_number(piece.clone(), native, |number, native| {
                let encoded = rest.split_off(..number.external_size).expect("enough data");
                number.decode(encoded, native);
            });
            buffer.unpack(piece.start, native);
        });
    }

    /// Gives `convert` each piece and room for it, then its external offset and room for that form.
    fn convert_pieces(
        &self,
        bytes: Range<usize>,
        mut convert: impl FnMut(Range<usize>, &mut [MaybeUninit<u8>], usize, &mut [MaybeUninit<u8>]),
    ) {
        // No number is longer in external32 than it is here.
        let [mut native, mut encoded] =
            [(); 2].map(|()| Box::new_uninit_slice(bytes.len().min(STAGE)));
        let mut offset = 0;
        for piece in self.pieces(bytes) {
            let (native, mut length) = (&mut native[..piece.len()], 0);
            self.for_each_number(piece.clone(), native, |number, _| length += number.external_size);
            convert(piece, native, offset, &mut encoded[..length]);
            offset += length;
        }
    }

    /// Cuts these `bytes` of data into pieces that fit the stage and split no basic element.
    fn pieces(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (signature, mut start) = (self.signature(), bytes.start);
        std::iter::from_fn(move || {
            let end =
                signature.bytes_of_items(signature.items_within(bytes.end.min(start + STAGE)))?;
            (start < end).then(|| std::mem::replace(&mut start, end)..end)
        })
    }

    fn for_each_number(
        &self,
        piece: Range<usize>,
        native: &mut [MaybeUninit<u8>],
        convert: impl FnMut(Number, &mut [MaybeUninit<u8>]),
    ) {
        self.signature().walk_row(0, self.size as isize, piece, &mut Numbers { native, convert });
    }
}

/// Hands out the native packed bytes, one number at a time.
struct Numbers<'a, F> {
    native: &'a mut [MaybeUninit<u8>],
    convert: F,
}

impl<F: FnMut(Number, &mut [MaybeUninit<u8>])> Visitor<Basic> for Numbers<'_, F> {
    fn run(&mut self, basic: Basic, _at: isize, length: usize) {
        let run = self.native.split_off_mut(..length).expect("within the piece");
        let number = Number::of(basic);
        run.chunks_exact_mut(number.size).for_each(|native| (self.convert)(number, native));
    }

    /// A signature has no gaps.
    fn runs(&mut self, basic: Basic, at: isize, length: usize, count: usize, _stride: isize) {
        self.run(basic, at, length * count);
    }
}

/// What is converted as a unit: a basic element, or half of a complex one.
#[derive(Clone, Copy)]
struct Number {
    size: usize,
    external_size: usize,
    is_signed: bool,
    is_x87: bool,
}

impl Number {
    fn of(Basic { element, external_size }: Basic) -> Self {
        use Element::{Complex, Floating, Integer};
        use Scalar::{I8, I16, I32, I64, I128, LongDouble};
        let parts = if matches!(element, Complex(_)) { 2 } else { 1 };
        Self {
            size: element.size() / parts,
            external_size: usize::from(external_size) / parts,
            is_signed: matches!(element, Integer(I8 | I16 | I32 | I64 | I128)),
            is_x87: cfg!(target_arch = "x86_64")
                && matches!(element, Floating(LongDouble) | Complex(LongDouble)),
        }
    }

    /// An integer that is too wide loses its high bytes, as the standard prescribes.
    #[inline(always)]
    fn encode(self, native: &[MaybeUninit<u8>], external: &mut [MaybeUninit<u8>]) {
        if self.is_x87 {
            // SAFETY: the first ten bytes of a `long double` are the program's value.
            let value = unsafe { native[..10].assume_init_ref() };
            external.write_copy_of_slice(&x87::to_binary128(value).to_be_bytes());
        } else {
            reverse(&native[..self.external_size], external);
        }
    }

    #[inline(always)]
    fn decode(self, external: &[MaybeUninit<u8>], native: &mut [MaybeUninit<u8>]) {
        if self.is_x87 {
            // SAFETY: they are the program's external32 data, which has no padding.
            let bytes = unsafe { external.assume_init_ref() }.try_into().expect("16 bytes");
            native.write_copy_of_slice(&x87::from_binary128(u128::from_be_bytes(bytes)));
            return;
        }
        let (low, high) = native.split_at_mut(self.external_size);
        reverse(external, low);
        if !high.is_empty() {
            // SAFETY: it is the first byte of one of the program's integers.
            let is_negative = self.is_signed && unsafe { external[0].assume_init() } >= 0x80;
            high.fill(MaybeUninit::new(if is_negative { 0xff } else { 0 }));
        }
    }
}

const _: () = assert!(cfg!(target_endian = "little"));

#[inline(always)]
fn reverse(from: &[MaybeUninit<u8>], to: &mut [MaybeUninit<u8>]) {
    #[inline(always)]
    fn mirror(from: &[MaybeUninit<u8>], to: &mut [MaybeUninit<u8>]) {
        to.iter_mut().zip(from.iter().rev()).for_each(|(to, from)| *to = *from);
    }
    // Known lengths compile to single instructions.
    match from.len() {
        4 => mirror(&from[..4], &mut to[..4]),
        8 => mirror(&from[..8], &mut to[..8]),
        _ => mirror(from, to),
    }
}

/// The x87's 80-bit format has the sign and exponent of binary128. Its significand has 63 bits
/// after the point, and spells out the one before it.
mod x87 {
    const DROPPED_BITS: u32 = 112 - 63;
    const FRACTION: u128 = (1 << 63) - 1;
    const TOP_EXPONENT: u128 = 0x7fff;

    pub fn to_binary128(value: &[u8]) -> u128 {
        let mut bytes = [0; 16];
        bytes[..10].copy_from_slice(value);
        let bits = u128::from_le_bytes(bytes);
        (bits >> 64) << 112 | (bits & FRACTION) << DROPPED_BITS
    }

    /// Rounds to the nearest, and ties to even.
    pub fn from_binary128(bits: u128) -> [u8; 16] {
        let (sign, magnitude) = (bits >> 127, bits & (u128::MAX >> 1));
        let kept = magnitude >> DROPPED_BITS;
        let rounded = if magnitude > TOP_EXPONENT << 112 {
            // A NaN stays one, even if all of its payload is dropped.
            kept | 1 << 62
        } else {
            // A carry out of the fraction rightly raises the exponent.
            (magnitude + (1 << (DROPPED_BITS - 1)) - 1 + (kept & 1)) >> DROPPED_BITS
        };
        let exponent = rounded >> 63;
        let leading_one = u128::from(exponent != 0);
        (sign << 79 | exponent << 64 | leading_one << 63 | rounded & FRACTION).to_le_bytes()
    }
}
