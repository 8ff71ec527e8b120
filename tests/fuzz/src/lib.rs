//! Feeds a decoder with damaged copies of valid records. Pure noise would fail its first check.
//!
//! `SOAK_SEED` decides the damage, and each of `SOAK_SECONDS` adds a thousand cases.

use std::cell::Cell;
use std::env;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

const CASES: u64 = 1000;

/// Lengths and counts that are apt to overflow, or to be just past a limit.
const EXTREMES: &[u64] =
    &[0, 1, 2, 1 << 14, 1 << 16, 1 << 24, 1 << 31, 1 << 32, 1 << 48, 1 << 62, 1 << 63];

/// What means something to a parser of text, or breaks one that counts bytes.
const TOKENS: &[&str] =
    &["+", "-", "0", "f", "g", " ", "\n", "\0", "=", "%", ".", "/", "[", "]", "é", "99999999999"];

#[derive(Clone, Debug)]
enum Mutation {
    FlipBit(u8),
    /// Little-endian, at a multiple of its width.
    SetNumber {
        value: u64,
        width: usize,
    },
    Overwrite(Vec<u8>),
    Insert(Vec<u8>),
    Remove(usize),
    Repeat(usize),
    Truncate,
    /// The rest comes from a place in another sample.
    Splice(Index, Index),
}

fn any_mutation() -> impl Strategy<Value = Mutation> {
    let bytes = || prop_oneof![vec(any::<u8>(), 1..4), select(TOKENS).prop_map(Vec::from)];
    let number = (select(EXTREMES), -1..=1_i64, select(&[1, 4, 8][..]));
    prop_oneof![
        3 => (0..8_u8).prop_map(Mutation::FlipBit),
        3 => number.prop_map(|(near, step, width)| {
            Mutation::SetNumber { value: near.wrapping_add_signed(step), width }
        }),
        3 => bytes().prop_map(Mutation::Overwrite),
        1 => bytes().prop_map(Mutation::Insert),
        1 => (1..9_usize).prop_map(Mutation::Remove),
        1 => (1..65_usize).prop_map(Mutation::Repeat),
        1 => Just(Mutation::Truncate),
        1 => any::<(Index, Index)>().prop_map(|(sample, place)| Mutation::Splice(sample, place)),
    ]
}

fn mutate(bytes: &mut Vec<u8>, place: Index, mutation: &Mutation, samples: &[Vec<u8>]) {
    let at = place.index(bytes.len() + 1);
    let part = |length| at..bytes.len().min(at + length);
    let overwrite = |old: &mut [u8], new: &[u8]| old.iter_mut().zip(new).for_each(|(o, n)| *o = *n);
    match *mutation {
        Mutation::FlipBit(bit) => bytes.iter_mut().skip(at).take(1).for_each(|it| *it ^= 1 << bit),
        Mutation::SetNumber { value, width } => {
            overwrite(&mut bytes[at - at % width..], &value.to_le_bytes()[..width]);
        }
        Mutation::Overwrite(ref new) => overwrite(&mut bytes[at..], new),
        Mutation::Insert(ref new) => drop(bytes.splice(at..at, new.clone())),
        Mutation::Remove(length) => drop(bytes.drain(part(length))),
        Mutation::Repeat(length) => {
            let copy = bytes[part(length)].to_vec();
            bytes.splice(at..at, copy);
        }
        Mutation::Truncate => bytes.truncate(at),
        Mutation::Splice(sample, place) => {
            let other = sample.get(samples);
            bytes.splice(at.., other[place.index(other.len() + 1)..].to_vec());
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is not a number"));
    env::var(name).map_or(default, parse)
}

/// The settings for any property test that takes part in the soak.
pub fn config() -> Config {
    let cases = CASES.saturating_mul(setting("SOAK_SECONDS", 0) + 1);
    Config {
        cases: cases.try_into().unwrap_or(u32::MAX),
        rng_seed: RngSeed::Fixed(setting("SOAK_SEED", 1)),
        failure_persistence: None,
        ..Config::default()
    }
}

/// `accepts` decodes its input, asserts whatever must hold of the result, and returns whether there
/// was one. It must accept every sample, and both accept and refuse some of the damaged copies.
#[track_caller]
pub fn fuzz(samples: impl IntoIterator<Item: Into<Vec<u8>>>, accepts: impl Fn(&[u8]) -> bool) {
    let samples: Vec<Vec<u8>> = samples.into_iter().map(Into::into).collect();
    for sample in &samples {
        assert!(accepts(sample), "the valid b\"{}\" is refused", sample.escape_ascii());
    }
    let mutations = vec((any::<Index>(), any_mutation()), 1..5);
    let inputs = (select(samples.clone()), mutations).prop_map(|(mut bytes, mutations)| {
        mutations.iter().for_each(|(place, it)| mutate(&mut bytes, *place, it, &samples));
        bytes
    });
    let (accepted, refused) = (Cell::new(0), Cell::new(0));
    let outcome = TestRunner::new(config()).run(&inputs, |bytes| {
        if !samples.contains(&bytes) {
            if accepts(&bytes) { &accepted } else { &refused }.update(|count| count + 1);
        }
        Ok(())
    });
    if let Err(failure) = outcome {
        let (seed, seconds) = (setting("SOAK_SEED", 1), setting("SOAK_SECONDS", 0));
        let failure = match failure {
            TestError::Fail(cause, input) => {
                format!("{cause}, given b\"{}\"", input.escape_ascii())
            }
            TestError::Abort(cause) => cause.to_string(),
        };
        panic!("{failure}\nTo repeat this: make soak SEED={seed} LENGTH={seconds} ONLY=fuzz");
    }
    let (accepted, refused) = (accepted.get(), refused.get());
    assert!(accepted > 0 && refused > 0, "{accepted} accepted and {refused} refused");
}

/// The input cut or padded with zeros, for a decoder that takes one length.
pub fn fitted<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::fuzz;

    #[test]
    #[should_panic = "To repeat this: make soak SEED="]
    fn a_decoder_that_trusts_a_length_is_caught() {
        fuzz([*b"\x03abc"], |bytes| match bytes {
            [length, rest @ ..] => rest[..usize::from(*length)].is_ascii(),
            [] => false,
        });
    }

    #[test]
    #[should_panic = "0 accepted"]
    fn damage_that_never_gets_past_the_first_check_proves_nothing() {
        fuzz([*b"exact"], |bytes| bytes == b"exact");
    }
}
