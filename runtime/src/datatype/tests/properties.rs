//! Compiled datatypes against their models.

use std::mem::MaybeUninit;
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;

use super::generation::{Sample, blocks, datatypes, predefined, structure};
use super::model::Model;
use crate::datatype::{Block, Buffer, Datatype, Element, Scalar, Scratch, Segment, Unit};
use crate::testing::seeded;

/// Bytes that differ from their neighbours and from those of another `seed`.
fn noise(length: usize, seed: usize) -> Vec<u8> {
    (0..length)
        .map(|index| ((index + (seed << 20)).wrapping_mul(0x9e37_79b1) >> 17) as u8)
        .collect()
}

fn as_uninit(bytes: &[u8]) -> Vec<MaybeUninit<u8>> {
    bytes.iter().copied().map(MaybeUninit::new).collect()
}

fn written(length: usize, write: impl FnOnce(&mut [MaybeUninit<u8>])) -> Vec<u8> {
    let mut bytes = as_uninit(&vec![0; length]);
    write(&mut bytes);
    // SAFETY: all of the tests' memory is initialized.
    unsafe { bytes.assume_init_ref() }.to_vec()
}

/// The data of a model, with a margin.
#[derive(Clone, Debug, PartialEq)]
struct Memory {
    bytes: Vec<u8>,
    first: isize,
}

impl Memory {
    fn around(model: &Model, seed: usize) -> Self {
        let bounds = model.true_bounds();
        Self { bytes: noise(bounds.len() + 256, seed), first: bounds.start - 128 }
    }

    fn at(&mut self, displacement: isize) -> &mut u8 {
        &mut self.bytes[(displacement - self.first) as usize]
    }

    fn buffer(&mut self, count: usize, datatype: &Datatype) -> Buffer {
        // SAFETY: the tests give it the elements of its model, and drop neither it nor the datatype.
        unsafe {
            Buffer::new(self.bytes.as_mut_ptr().wrapping_offset(-self.first), count, datatype)
        }
    }
}

fn pieces(size: usize, piece: usize) -> impl Iterator<Item = Range<usize>> {
    (0..size).step_by(piece).map(move |start| start..size.min(start + piece))
}

fn check_bounds((datatype, model): &Sample, count: usize) {
    assert_eq!(datatype.size(), model.bytes().len());
    assert_eq!((datatype.lower_bound(), datatype.extent()), (model.lower_bound(), model.extent()));
    assert_eq!(datatype.true_bounds(), model.true_bounds());
    assert_eq!(datatype.span(count), Some(model.contiguous(count).true_bounds()));
}

fn check_packing((datatype, model): &Sample, count: usize, piece: usize) {
    let all = model.contiguous(count);
    let (places, mut memory) = (all.bytes(), Memory::around(&all, 0));
    let mut expected = memory.clone();
    let buffer = memory.buffer(count, datatype);
    let message: Vec<_> = places.iter().map(|&place| *expected.at(place)).collect();
    for part in pieces(places.len(), piece) {
        assert_eq!(written(part.len(), |room| buffer.pack(part.start, room)), message[part]);
    }

    let is_one_piece = places.array_windows().all(|[a, b]| a + 1 == *b);
    if let Some(bytes) = buffer.bytes() {
        assert!(is_one_piece);
        assert_eq!(written(bytes.len(), |room| room.copy_from_slice(bytes)), message);
    } else {
        assert!(!is_one_piece || places.is_empty());
    }

    let like = Scratch::like(&buffer).unwrap();
    // SAFETY: `like` outlives it.
    let copy = unsafe { like.buffer() };
    copy.copy_from(&buffer);
    for range in pieces(places.len(), datatype.size().max(1)).chain(pieces(places.len(), piece)) {
        let half = range.start / 2;
        let part = copy.part(half, copy.size() - half).part(range.start - half, range.len());
        if let Some(bytes) = part.bytes() {
            assert_eq!(
                written(bytes.len(), |room| room.copy_from_slice(bytes)),
                message[range.clone()]
            );
        }
        assert_eq!(written(range.len(), |room| part.pack(0, room)), message[range]);
    }

    let message = noise(places.len(), 1);
    for part in pieces(places.len(), piece) {
        buffer.unpack(part.start, &as_uninit(&message[part]));
    }
    places.iter().zip(message).for_each(|(&place, byte)| *expected.at(place) = byte);
    assert_eq!(memory, expected);
}

fn check_grids((datatype, model): &Sample, count: usize, piece: usize) {
    let places = model.contiguous(count).bytes();
    for part in pieces(places.len(), piece).chain(pieces(places.len(), places.len().max(1))) {
        let mut found = vec![None; part.len()];
        datatype.for_each_grid(0, part.clone(), |grid| {
            for (at, packed_at) in grid.each_row() {
                for (place, slot) in (at..).zip(&mut found[packed_at..][..grid.width]) {
                    assert_eq!(slot.replace(place), None);
                }
            }
        });
        assert!(found.into_iter().eq(places[part].iter().copied().map(Some)));
    }
}

fn check_elements((datatype, model): &Sample, count: usize) {
    let mut bytes = 0;
    for (index, (number, _)) in model.contiguous(count).numbers().enumerate() {
        for within in 1..number.len() {
            assert_eq!(datatype.basic_elements(bytes + within), None);
        }
        bytes += number.len();
        assert_eq!(datatype.basic_elements(bytes), Some(index + 1));
        assert_eq!(datatype.bytes_of_basic_elements(index + 1), Some(bytes));
    }
    assert_eq!(datatype.basic_elements(0), Some(0));
}

fn check_segments((datatype, model): &Sample, page: usize) {
    let (total, mut segments) = (datatype.segments_within(usize::MAX).0, Vec::new());
    for part in pieces(total + 1, page) {
        datatype.for_each_segment(part.start, page, |segment| segments.push(segment));
        assert_eq!(segments.len(), part.end.min(total));
    }
    let mut places = Vec::new();
    for (index, Segment { displacement, length }) in segments.into_iter().enumerate() {
        assert_eq!(datatype.segments_within(places.len() + length - 1), (index, places.len()));
        places.extend(displacement..displacement + length as isize);
        assert_eq!(datatype.segments_within(places.len()), (index + 1, places.len()));
    }
    assert_eq!(places, model.bytes());
}

fn check_external((datatype, model): &Sample, count: usize) {
    let all = model.contiguous(count);
    let (mut source, mut target) = (Memory::around(&all, 0), Memory::around(&all, 1));
    let (mut external, mut expected) = (Vec::new(), target.clone());
    for (bytes, external_size) in all.numbers() {
        let low: Vec<_> =
            bytes.clone().take(external_size).map(|place| *source.at(place)).collect();
        external.extend(low.iter().rev());
        let sign = if low[external_size - 1] < 0x80 { 0 } else { 0xff };
        for (index, place) in bytes.enumerate() {
            *expected.at(place) = low.get(index).copied().unwrap_or(sign);
        }
    }
    let buffer = source.buffer(count, datatype);
    let size = count * datatype.external_size();
    let mut packed = Memory { bytes: vec![0; size], first: 0 };
    datatype.pack_external(&buffer, &packed.buffer(size, Datatype::BYTE));
    assert_eq!(packed.bytes, external);
    let packed = packed.buffer(size, Datatype::BYTE);
    datatype.unpack_external(&packed, &target.buffer(count, datatype));
    assert_eq!(target, expected);
}

fn check_all(sample: &Sample, count: usize, piece: usize) {
    check_bounds(sample, count);
    check_packing(sample, count, piece);
    check_grids(sample, count, piece);
    check_elements(sample, count);
    check_segments(sample, piece);
    check_external(sample, count);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_datatype_agrees_with_its_type_map(
        sample in datatypes(),
        count in 0..4_usize,
        piece in prop_oneof![1..10_usize, 10..300_usize],
    ) {
        check_all(&sample, count, piece);
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    /// Each level puts a field before or after the last, which makes the trees rebalance.
    #[test]
    fn so_does_a_deeply_nested_one(
        levels in vec((blocks(), 0..8_usize, any::<bool>(), -3..4_isize), 20..150),
        piece in 1..200_usize,
    ) {
        let leaves = predefined();
        let mut sample = leaves[0].clone();
        for (block, leaf, is_first, displacement) in levels {
            let mut fields = [(Block { length: 1, displacement }, sample), (block, leaves[leaf].clone())];
            fields.rotate_left(is_first.into());
            let (datatype, model) = structure(&fields);
            sample = (datatype.unwrap(), model);
        }
        check_all(&sample, 2, piece);
    }
}

#[test]
fn blocks_of_every_width_are_moved_exactly() {
    let (byte, model) = &predefined()[0];
    for length in 1..=140 {
        let stride = -(length as isize + 3);
        let fields = (0..5).map(|index| (Block { length, displacement: index * stride }, model));
        let sample =
            (byte.vector(5, length, stride, Unit::Bytes).unwrap(), Model::structure(fields));
        check_packing(&sample, 1, 4 * length + 1);
        let single = (Block { length, displacement: 0 }, predefined().remove(0));
        let (irregular, model) =
            structure(&[single, (Block { length: 1, displacement: 200 }, sample)]);
        check_packing(&(irregular.unwrap(), model), 3, usize::MAX / 2);
    }
}

#[test]
fn long_messages_are_converted_to_external32_in_whole_numbers() {
    for sample in predefined() {
        check_external(&sample, 7001);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_fingerprint_does_not_depend_on_how_a_signature_is_spelled(
        (datatype, _) in datatypes(),
        count in 2..6_usize,
        cut in any::<prop::sample::Index>(),
    ) {
        let block = |length| Block { length, displacement: 0 };
        let spelled_out = [(block(1), &*datatype), (block(count - 1), &*datatype)];
        let spelled_out = Datatype::structure(spelled_out).unwrap();
        let size = cut.index(spelled_out.size() + 1);
        prop_assert_eq!(spelled_out.cargo(size), datatype.cargo(size));
    }
}

#[test]
fn a_fingerprint_tells_the_order_of_basic_types_at_any_length() {
    let [int, float] = [Element::Integer(Scalar::I32), Element::Floating(Scalar::F32)];
    let pair = |elements: [Element; 2]| {
        let (types, block) =
            (elements.map(Datatype::predefined), Block { length: 1, displacement: 0 });
        Datatype::structure(types.iter().map(|datatype| (block, datatype))).unwrap()
    };
    let (one, other) = (pair([int, float]), pair([float, int]));
    for size in [4, 8, 12, 1 << 60] {
        assert!(!one.cargo(size).fingerprint.agrees_with(other.cargo(size).fingerprint), "{size}");
    }
    assert_eq!(one.cargo(4).to_string(), "1 MPI_INT (4 bytes)");
    assert_eq!(pair([int, Element::Byte]).cargo(5).to_string(), "5 bytes");
}
