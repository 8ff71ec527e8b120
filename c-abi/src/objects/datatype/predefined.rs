//! The predefined datatypes, with the sizes that C and gfortran give them on 64-bit Linux.

use std::ffi::c_char;

use runnel::datatype::Datatype;
use runnel::datatype::Element::{self, Byte, Complex, Floating, Integer, Logical, Opaque, Pair};
use runnel::datatype::Scalar::{self, *};

use super::Annotations;
use crate::abi::*;

/// The standard defines no reduction on `MPI_CHAR`, but MPICH does, and programs rely on it.
const CHAR: Scalar = if c_char::MIN == 0 { U8 } else { I8 };

const ELEMENTS: &[(Element, &[MPI_Datatype])] = &[
    (Integer(CHAR), &[MPI_CHAR, MPI_CHARACTER]),
    (Integer(I8), &[MPI_SIGNED_CHAR, MPI_INT8_T, MPI_INTEGER1]),
    (Integer(I16), &[MPI_SHORT, MPI_INT16_T, MPI_INTEGER2]),
    (Integer(I32), &[MPI_INT, MPI_INT32_T, MPI_INTEGER, MPI_INTEGER4]),
    (Integer(I64), &[MPI_LONG, MPI_LONG_LONG_INT, MPI_INT64_T, MPI_INTEGER8]),
    (Integer(I64), &[MPI_AINT, MPI_OFFSET, MPI_COUNT]),
    (Integer(I128), &[MPI_INTEGER16]),
    (Integer(U8), &[MPI_UNSIGNED_CHAR, MPI_UINT8_T]),
    (Integer(U16), &[MPI_UNSIGNED_SHORT, MPI_UINT16_T]),
    (Integer(U32), &[MPI_UNSIGNED, MPI_UINT32_T]),
    (Integer(U64), &[MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T]),
    (Floating(F16), &[MPIX_C_FLOAT16, MPI_REAL2]),
    (Floating(BFloat16), &[MPIX_BFLOAT16]),
    (Floating(F32), &[MPI_FLOAT, MPI_REAL, MPI_REAL4]),
    (Floating(F64), &[MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8]),
    (Floating(F128), &[MPI_REAL16]),
    (Floating(LongDouble), &[MPI_LONG_DOUBLE]),
    (Logical(I8), &[MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL1]),
    (Logical(I16), &[MPI_LOGICAL2]),
    (Logical(I32), &[MPI_LOGICAL, MPI_LOGICAL4]),
    (Logical(I64), &[MPI_LOGICAL8]),
    (Logical(I128), &[MPI_LOGICAL16]),
    (Complex(F16), &[MPI_COMPLEX4]),
    (Complex(F32), &[MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8]),
    (Complex(F64), &[MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX]),
    (Complex(F64), &[MPI_DOUBLE_COMPLEX, MPI_COMPLEX16]),
    (Complex(F128), &[MPI_COMPLEX32]),
    (Complex(LongDouble), &[MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX]),
    (Pair(I16, I32), &[MPI_SHORT_INT]),
    (Pair(I32, I32), &[MPI_2INT, MPI_2INTEGER]),
    (Pair(I64, I32), &[MPI_LONG_INT]),
    (Pair(F32, I32), &[MPI_FLOAT_INT]),
    (Pair(F64, I32), &[MPI_DOUBLE_INT]),
    (Pair(LongDouble, I32), &[MPI_LONG_DOUBLE_INT]),
    (Pair(F32, F32), &[MPI_2REAL]),
    (Pair(F64, F64), &[MPI_2DOUBLE_PRECISION]),
    (Byte, &[MPI_BYTE]),
    #[cfg(not(standard_abi))]
    (Opaque(0), &[MPI_LB, MPI_UB]),
    (Opaque(1), &[MPI_PACKED]),
    (Opaque(4), &[MPI_WCHAR]),
];

/// In external32 a `long` has four bytes and a `wchar_t` two (MPI 5.0, 15.5.2).
const fn describe(handle: MPI_Datatype, element: Element) -> Datatype {
    match handle {
        #[cfg(not(standard_abi))]
        MPI_LB => Datatype::LOWER_MARKER,
        #[cfg(not(standard_abi))]
        MPI_UB => Datatype::UPPER_MARKER,
        MPI_LONG | MPI_UNSIGNED_LONG => Datatype::narrowed(element, 4),
        MPI_LONG_INT => Datatype::narrowed(element, 8),
        MPI_WCHAR => Datatype::narrowed(element, 2),
        _ => Datatype::predefined(element),
    }
}

const PLACES: usize = if cfg!(standard_abi) { 256 } else { 128 };

/// Both ABIs number the types in the low byte. MPICH numbers some pair types from 0 again in
/// negative handles, which this counts down from the end.
#[inline(always)]
const fn place(handle: MPI_Datatype) -> usize {
    let number = handle.bits().cast_signed();
    (number ^ (number >> 31)) as usize % PLACES
}

static TABLE: [(MPI_Datatype, Datatype); PLACES] = {
    // A vacant place holds a handle that belongs elsewhere, so nothing matches it.
    const VACANT: MPI_Datatype = MPI_BYTE;
    let mut table = [const { (VACANT, Datatype::predefined(Byte)) }; PLACES];
    let mut rows = ELEMENTS;
    while let &[(element, mut handles), ref later @ ..] = rows {
        while let [handle, rest @ ..] = handles {
            assert!(
                table[place(*handle)].0.bits() == VACANT.bits(),
                "each handle has a place of its own"
            );
            let entry = (*handle, describe(*handle, element));
            std::mem::forget(std::mem::replace(&mut table[place(*handle)], entry));
            handles = rest;
        }
        rows = later;
    }
    table
};

#[inline(always)]
pub fn predefined(handle: MPI_Datatype) -> Option<&'static Datatype> {
    let (known, datatype) = &TABLE[place(handle)];
    (*known == handle).then_some(datatype)
}

/// The size of a predefined datatype that has no gaps. Some pair types have `None` regardless.
#[inline(always)]
pub fn dense_size(handle: MPI_Datatype) -> Option<usize> {
    static SIZES: [(MPI_Datatype, u32); 256] = {
        let mut sizes = [(MPI_BYTE, 1); 256];
        let mut place = 0;
        while place < PLACES {
            let (handle, datatype) = &TABLE[place];
            if datatype.is_dense() {
                sizes[handle.bits() as u8 as usize] = (*handle, datatype.size() as u32);
            }
            place += 1;
        }
        sizes
    };
    let (known, size) = SIZES[usize::from(handle.bits() as u8)];
    (known == handle).then_some(size as usize)
}

pub(super) fn annotations(handle: MPI_Datatype) -> Option<&'static Annotations> {
    static ANNOTATIONS: [Annotations; PLACES] = [const { Annotations::new() }; PLACES];
    predefined(handle).map(|_| &ANNOTATIONS[place(handle)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handle::Handle;

    #[test]
    fn every_predefined_handle_has_a_datatype_of_the_size_that_it_encodes() {
        assert!(predefined(MPI_DATATYPE_NULL).is_none());
        for &(handle, name) in &MPI_Datatype::PREDEFINED[1..] {
            let datatype = predefined(handle).expect(name);
            let dense = datatype.is_dense().then_some(datatype.size());
            assert!(dense_size(handle).is_none() || dense_size(handle) == dense, "{name}");
            let encoded = match handle.bits() as usize {
                bits @ 0x4c00_0000..0x4d00_0000 => Some(bits >> 8 & 0xff),
                bits @ 0x240..0x300 => Some(1 << (bits >> 3 & 7)),
                _ => None,
            };
            if let Some(size) = encoded {
                assert_eq!(datatype.size(), size, "{name}");
            }
        }
    }
}
