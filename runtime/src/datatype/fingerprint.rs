//! Type signatures in a few bits, by which a check compares what is sent with what is expected.

use std::fmt;
use std::sync::Arc;

use super::element::Basic;
use super::tree::{Tree, Visitor};
use super::type_map::TypeMap;
use super::{Datatype, Element, Form, Scalar};
use crate::error::Result;

/// Equal signatures have equal fingerprints. A signature of one basic type has a fingerprint of
/// its own, whatever its length. The others share the remaining values by a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(u16);

/// Every basic type that a check tells apart, under the name of one datatype that stands for it.
const BASICS: [(Element, &str); 26] = {
    use Element::{Complex, Floating, Integer, Logical, Opaque};
    use Scalar::*;
    [
        (Integer(I8), "MPI_CHAR"),
        (Integer(I16), "MPI_SHORT"),
        (Integer(I32), "MPI_INT"),
        (Integer(I64), "MPI_LONG"),
        (Integer(I128), "MPI_INTEGER16"),
        (Integer(U8), "MPI_UNSIGNED_CHAR"),
        (Integer(U16), "MPI_UNSIGNED_SHORT"),
        (Integer(U32), "MPI_UNSIGNED"),
        (Integer(U64), "MPI_UNSIGNED_LONG"),
        (Floating(F16), "MPIX_C_FLOAT16"),
        (Floating(BFloat16), "MPIX_BFLOAT16"),
        (Floating(F32), "MPI_FLOAT"),
        (Floating(F64), "MPI_DOUBLE"),
        (Floating(F128), "MPI_REAL16"),
        (Floating(LongDouble), "MPI_LONG_DOUBLE"),
        (Logical(I8), "MPI_C_BOOL"),
        (Logical(I16), "MPI_LOGICAL2"),
        (Logical(I32), "MPI_LOGICAL"),
        (Logical(I64), "MPI_LOGICAL8"),
        (Logical(I128), "MPI_LOGICAL16"),
        (Complex(F16), "MPI_COMPLEX4"),
        (Complex(F32), "MPI_C_FLOAT_COMPLEX"),
        (Complex(F64), "MPI_C_DOUBLE_COMPLEX"),
        (Complex(F128), "MPI_COMPLEX32"),
        (Complex(LongDouble), "MPI_C_LONG_DOUBLE_COMPLEX"),
        (Opaque(4), "MPI_WCHAR"),
    ]
};

impl Fingerprint {
    pub const BITS: u32 = 13;

    /// Of data that is empty, or holds `MPI_BYTE` or `MPI_PACKED`. It agrees with any other.
    pub const UNTYPED: Self = Self(0);

    const FIRST_MIXED: u16 = 1 + BASICS.len() as u16;

    pub fn to_bits(self) -> u16 {
        self.0
    }

    pub fn from_bits(bits: u64) -> Self {
        Self((bits % (1 << Self::BITS)) as u16)
    }

    /// Unsigned characters are C's raw bytes, and mpi4py sends what it cannot name as such.
    pub fn agrees_with(self, other: Self) -> bool {
        let raw = [Self::UNTYPED, Self::of_basic(Element::Integer(Scalar::U8))];
        self == other || raw.contains(&self) || raw.contains(&other)
    }

    fn of_basic(element: Element) -> Self {
        let place = BASICS.iter().position(|&(basic, _)| basic == element);
        place.map_or(Self::UNTYPED, |place| Self(place as u16 + 1))
    }
}

/// So many bytes of data, and what they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cargo {
    pub size: usize,
    pub fingerprint: Fingerprint,
}

impl Cargo {
    pub const NOTHING: Self = Self { size: 0, fingerprint: Fingerprint::UNTYPED };
}

impl fmt::Display for Cargo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size, fingerprint: Fingerprint(bits) } = *self;
        let bytes = format!("{size} byte{}", if size == 1 { "" } else { "s" });
        match usize::from(bits).checked_sub(1).map(|place| BASICS.get(place)) {
            None => formatter.write_str(&bytes),
            Some(Some((basic, name))) if size.is_multiple_of(basic.size()) => {
                write!(formatter, "{} {name} ({bytes})", size / basic.size())
            }
            Some(Some((_, name))) => write!(formatter, "{bytes} of {name}"),
            Some(None) => write!(formatter, "{bytes} of mixed types (signature {bits:04x})"),
        }
    }
}

impl Datatype {
    /// The first `size` bytes of a row of its elements. The time does not grow with their number.
    pub fn cargo(&self, size: usize) -> Cargo {
        let mut digest = Digest::EMPTY;
        self.signature().walk_row(0, 0, 0..size, &mut digest);
        let fingerprint = match digest.make_up {
            MakeUp::Empty => Fingerprint::UNTYPED,
            MakeUp::Uniform(fingerprint) => fingerprint,
            MakeUp::Mixed => {
                let values = (1 << Fingerprint::BITS) - u64::from(Fingerprint::FIRST_MIXED);
                Fingerprint(Fingerprint::FIRST_MIXED + (digest.hash % values) as u16)
            }
        };
        Cargo { size, fingerprint }
    }

    /// The elements that hold `size` bytes, as one datatype that remembers what they are for.
    pub(super) fn with_purpose(&self, size: usize, purpose: Arc<str>) -> Result<Arc<Self>> {
        let map = self.type_map().block(size / self.size)?;
        Self::derived(TypeMap { purpose: Some(purpose), ..map })
    }

    pub(super) fn purpose(&self) -> Option<&str> {
        match &self.form {
            Form::Predefined(_) => None,
            Form::Derived(map) => map.purpose.as_deref(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MakeUp {
    Empty,
    Uniform(Fingerprint),
    Mixed,
}

/// A polynomial in the basic type of each byte, so that digests can be joined and repeated.
#[derive(Clone, Copy)]
struct Digest {
    hash: u64,
    /// The base, to the power of the number of bytes.
    scale: u64,
    make_up: MakeUp,
}

impl Digest {
    const EMPTY: Self = Self { hash: 0, scale: 1, make_up: MakeUp::Empty };
    const PRIME: u128 = (1 << 61) - 1;
    const BASE: u64 = 0x1e37_79b9_7f4a_7c15;

    fn of_byte(basic: Basic) -> Self {
        let fingerprint = Fingerprint::of_basic(basic.element);
        Self {
            hash: fingerprint.0.into(),
            scale: Self::BASE,
            make_up: MakeUp::Uniform(fingerprint),
        }
    }

    fn then(self, next: Self) -> Self {
        const UNTYPED: MakeUp = MakeUp::Uniform(Fingerprint::UNTYPED);
        let scaled = |value: u64| u128::from(value) * u128::from(next.scale);
        Self {
            hash: ((scaled(self.hash) + u128::from(next.hash)) % Self::PRIME) as u64,
            scale: (scaled(self.scale) % Self::PRIME) as u64,
            make_up: match (self.make_up, next.make_up) {
                (MakeUp::Empty, only) | (only, MakeUp::Empty) => only,
                (UNTYPED, _) | (_, UNTYPED) => UNTYPED,
                (first, second) if first == second => first,
                _ => MakeUp::Mixed,
            },
        }
    }

    fn repeated(mut self, mut count: usize) -> Self {
        let mut whole = Self::EMPTY;
        while count > 0 {
            if count % 2 == 1 {
                whole = whole.then(self);
            }
            (self, count) = (self.then(self), count / 2);
        }
        whole
    }
}

impl Visitor<Basic> for Digest {
    fn run(&mut self, basic: Basic, _: isize, length: usize) {
        *self = self.then(Self::of_byte(basic).repeated(length));
    }

    fn runs(&mut self, basic: Basic, at: isize, length: usize, count: usize, _: isize) {
        self.run(basic, at, length * count);
    }

    fn takes_copies(&mut self, tree: &Tree<Basic>, _: isize, count: usize, _: isize) -> bool {
        if count > 1 {
            let mut one = Self::EMPTY;
            tree.walk_row(0, 0, 0..tree.size(), &mut one);
            *self = self.then(one.repeated(count));
        }
        count > 1
    }
}
