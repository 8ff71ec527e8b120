//! Damaged descriptions from a window's origin. The target checks only the bounds that come of one.

use runnel_fuzz::fuzz;

use crate::datatype::{Block, Datatype, Unit};

#[test]
fn descriptions() {
    let blocks =
        [(3, 40), (1, -8), (2, 0)].map(|(length, displacement)| Block { length, displacement });
    let scattered = Datatype::BYTE.indexed(blocks, Unit::Bytes).unwrap();
    let nested = scattered.vector(5, 2, -300, Unit::Bytes).unwrap().contiguous(3).unwrap();
    let mixed =
        Datatype::structure(blocks.into_iter().zip([&*nested, &scattered, &nested])).unwrap();
    let samples = [scattered, nested, mixed]
        .map(|it| Vec::from_iter(it.describe().into_iter().flat_map(i64::to_le_bytes)));
    fuzz(samples, |bytes| {
        let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes));
        let Some(datatype) = Datatype::from_description(&words) else { return false };
        let (bounds, size) = (datatype.true_bounds(), datatype.size());
        for part in [0..size.min(200), size.saturating_sub(200)..size] {
            let mut visited = 0;
            datatype.for_each_segment_of(part.clone(), |segment| {
                let end = segment.displacement.strict_add_unsigned(segment.length);
                assert!(bounds.start <= segment.displacement && end <= bounds.end);
                visited += segment.length;
            });
            assert_eq!(visited, part.len());
        }
        true
    });
}
