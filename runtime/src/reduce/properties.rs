//! Properties of the kernels, for every operation, element and set of instructions.

use proptest::collection::vec;
use proptest::prelude::*;

use super::Operation::{self, *};
use super::kernel::{InstructionSet, Kernel};
use super::selection::select;
use crate::datatype::Scalar::{self, *};
use crate::datatype::{Datatype, Element};
use crate::testing::seeded;

const OPERATIONS: [Operation; 12] = [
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
];
const INTEGERS: [Scalar; 9] = [I8, I16, I32, I64, I128, U8, U16, U32, U64];
const REALS: [Scalar; 6] = [F16, BFloat16, F32, F64, F128, LongDouble];

fn elements() -> impl Iterator<Item = Element> {
    let indexed = [I16, I32, I64, F32, F64, LongDouble].map(|value| Element::Pair(value, I32));
    let others = [Element::Pair(F32, F32), Element::Pair(F64, F64), Element::Byte];
    (INTEGERS.map(Element::Integer).into_iter())
        .chain([I8, I16, I32, I64, I128].map(Element::Logical))
        .chain(REALS.map(Element::Floating))
        .chain(REALS.map(Element::Complex))
        .chain(indexed)
        .chain(others)
        .filter(|&element| cfg!(target_arch = "x86_64") || !is_wide(element))
}

fn is_wide(element: Element) -> bool {
    use Element::{Complex, Floating, Pair};
    matches!(
        element,
        Floating(F128 | LongDouble) | Complex(F128 | LongDouble) | Pair(LongDouble, _)
    )
}

/// The bits of a number. The choice favours what random bits would seldom give.
fn number(scalar: Scalar, choice: u8, random: u128) -> Vec<u8> {
    let (width, exponent_width) = match scalar {
        F16 => (16, 5),
        BFloat16 => (16, 8),
        F32 => (32, 8),
        F64 => (64, 11),
        LongDouble => (80, 15),
        F128 => (128, 15),
        integer => (8 * integer.size(), 1),
    };
    let sign = 1 << (width - 1);
    let fraction = (sign >> exponent_width) - 1;
    let infinity = sign - 1 - fraction;
    let kept = match choice % 8 {
        0 | 1 => random & sign,
        2 => random & sign | infinity,
        3 | 4 => random | infinity,
        5 => random & (sign | fraction),
        6 => random & (sign | 1) | sign >> 1,
        _ => random,
    };
    kept.to_le_bytes()[..scalar.size()].to_vec()
}

/// One element, with `padding` in any gap.
fn element_bytes(element: Element, seeds: [(u8, u128); 2], padding: u8) -> Vec<u8> {
    let fields = match element {
        Element::Integer(one) | Element::Logical(one) | Element::Floating(one) => vec![one],
        Element::Complex(part) => vec![part, part],
        Element::Pair(value, index) => vec![value, index],
        Element::Byte | Element::Opaque(_) => vec![U8],
    };
    let widest = fields.iter().map(|field| field.size()).max().unwrap();
    let field = |(&scalar, (choice, random))| {
        let mut bytes = number(scalar, choice, random);
        bytes.resize(widest, padding);
        bytes
    };
    fields.iter().zip(seeds).flat_map(field).collect()
}

/// Runs the kernel on arrays that start `shift` bytes into their memory, with its result in place
/// of the right one.
fn run(kernel: Kernel, left: &[u8], right: &[u8], count: usize, shift: usize) -> Vec<u8> {
    run_into(1, kernel, [left, right], count, shift)
}

/// The result goes to the left array, the right one or a copy of the left one, by `place`.
fn run_into(
    place: usize,
    kernel: Kernel,
    [left, right]: [&[u8]; 2],
    count: usize,
    shift: usize,
) -> Vec<u8> {
    let guarded = |bytes| [&[0xa5; 64][..shift], bytes, &[0xa5; 64]].concat();
    let mut memory = [left, right, left].map(guarded);
    let mut expected = memory.clone();
    let arrays = memory.each_mut().map(|it| it[shift..].as_mut_ptr());
    // SAFETY: the tests pass `count` elements of the kernel's type.
    unsafe { kernel(arrays[0], arrays[1], arrays[place], count) };
    let result = memory[place][shift..][..right.len()].to_vec();
    expected[place] = guarded(&result);
    assert_eq!(memory, expected, "the kernel wrote outside its result");
    result
}

fn one(operation: Operation, element: Element, left: &[u8], right: &[u8]) -> Vec<u8> {
    let baseline = InstructionSet::available().last().unwrap();
    run(select(operation, element, baseline).unwrap(), left, right, 1, 0)
}

fn doubles(operation: Operation, left: f64, right: f64) -> u64 {
    let bytes = one(operation, Element::Floating(F64), &left.to_ne_bytes(), &right.to_ne_bytes());
    u64::from_ne_bytes(bytes.try_into().unwrap())
}

proptest! {
    #![proptest_config(seeded(8))]

    /// Vectors appear only with optimisation, so the C suite checks this on the built library too.
    #[test]
    fn an_array_gives_the_bits_that_its_elements_give_alone(
        seeds in vec(any::<[[(u8, u128); 2]; 2]>(), 0..300),
        shift in 0..64_usize,
    ) {
        for element in elements() {
            let side = |side: usize| -> Vec<_> {
                seeds.iter().map(|seeds| element_bytes(element, seeds[side], side as u8)).collect()
            };
            let (left, right) = (side(0), side(1));
            let datatype = Datatype::predefined(element);
            for operation in OPERATIONS.into_iter().filter(|it| it.is_defined_for(&datatype)) {
                let alone = |at: usize| one(operation, element, &left[at], &right[at]);
                let expected: Vec<_> = (0..seeds.len()).flat_map(alone).collect();
                for set in InstructionSet::available() {
                    let kernel = select(operation, element, set).unwrap();
                    let result = run(kernel, &left.concat(), &right.concat(), seeds.len(), shift);
                    prop_assert!(result == expected, "{operation:?} on {element:?} with {set:?}");
                }
                let kernel = select(operation, element, InstructionSet::widest()).unwrap();
                let apart = |at: usize| run_into(2, kernel, [&left[at], &right[at]], 1, 0);
                let (count, sides) = (seeds.len(), [&left.concat()[..], &right.concat()]);
                let expected: Vec<_> = (0..count).flat_map(apart).collect();
                for place in [0, 2] {
                    let result = run_into(place, kernel, sides, count, shift);
                    prop_assert!(result == expected, "{operation:?} on {element:?} into {place}");
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn doubles_follow_the_processor_unless_the_left_is_a_nan(seeds: [(u8, u128); 2]) {
        let double = |(choice, random)| number(F64, choice, random).try_into().unwrap();
        let [left, right] = seeds.map(double).map(f64::from_ne_bytes);
        let quiet = |nan: f64| nan.to_bits() | 1 << 51;
        for (operation, plain) in [(Sum, left + right), (Product, left * right)] {
            let first_nan = [left, right].into_iter().find(|number| number.is_nan());
            let expected = first_nan.map_or(plain.to_bits(), quiet);
            prop_assert_eq!(doubles(operation, left, right), expected);
        }
        for (operation, plain) in [(Maximum, left.max(right)), (Minimum, left.min(right))] {
            let result = f64::from_bits(doubles(operation, left, right));
            prop_assert_eq!(result.is_nan(), left.is_nan() || right.is_nan());
            prop_assert!(result.is_nan() || result == plain);
        }
    }

    #[test]
    fn a_pair_keeps_its_own_padding(seeds: [[(u8, u128); 2]; 2]) {
        for element in [Element::Pair(I16, I32), Element::Pair(F64, I32)] {
            let left = element_bytes(element, seeds[0], 0);
            let right = element_bytes(element, seeds[1], 1);
            let result = one(MinimumLocation, element, &left, &right);
            prop_assert!(result == right || result == element_bytes(element, seeds[0], 1));
        }
    }
}

#[test]
fn of_two_zeros_the_extreme_is_the_right_one() {
    for operation in [Maximum, Minimum] {
        assert_eq!(doubles(operation, 0.0, -0.0), (-0.0_f64).to_bits());
        assert_eq!(doubles(operation, -0.0, 0.0), 0);
    }
}

#[test]
fn a_located_nan_wins_and_among_equals_the_lower_index() {
    let pair = |(value, index): (f32, i32)| [value.to_ne_bytes(), index.to_ne_bytes()].concat();
    let cases = [((f32::NAN, 9), (1.0, 2)), ((f32::NAN, 1), (f32::NAN, 2)), ((-0.0, -4), (0.0, 3))];
    for (winner, loser) in cases.map(|(winner, loser)| (pair(winner), pair(loser))) {
        for operation in [MaximumLocation, MinimumLocation] {
            assert_eq!(one(operation, Element::Pair(F32, I32), &winner, &loser), winner);
            assert_eq!(one(operation, Element::Pair(F32, I32), &loser, &winner), winner);
        }
    }
}
