//! What an origin asks of a target's service. One origin's commands are carried out in order.

use std::mem::MaybeUninit;

use super::control::LockKind;
use super::update::Update;
use crate::datatype::{Buffer, Element, Scalar, Scratch};
use crate::envelope::Tag;
use crate::error::Result;
use crate::reduce::Operation;

/// The tags of the other messages on a window's communicator.
pub(super) mod tag {
    use super::Tag;

    /// The data of a [`PutApart`](super::Command::PutApart).
    pub const DATA: Tag = Tag(0);
    /// Fetched data and verdicts, in the order of their commands.
    pub const REPLY: Tag = Tag(1);
    /// A lock is granted. That may come after the replies to later commands.
    pub const GRANT: Tag = Tag(2);
    /// The sender has called `MPI_Win_post`.
    pub const POST: Tag = Tag(3);
}

/// Some bytes of the data of a target buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    /// Of the buffer, in bytes from the window's base.
    pub start: isize,
    pub count: usize,
    /// The buffer's elements are of the datatype last described, and otherwise bytes.
    pub is_described: bool,
    pub skip: usize,
    pub size: usize,
}

/// What follows once an origin's operations are complete at a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Closing {
    Flush,
    Unlock(LockKind),
    Complete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    /// The payload describes a datatype.
    Describe,
    /// The payload is the data.
    Put(Place),
    /// The data is a message of its own, which goes straight into the window.
    PutApart(Place),
    Get(Place),
    /// The payload is the operand.
    Accumulate {
        place: Place,
        update: Update,
        element: Element,
        fetches: bool,
    },
    Lock(LockKind),
    /// The reply is a verdict: empty, unless an operation since the last one has been refused.
    Close(Closing),
}

/// A word of codes, and a place.
const WORDS: usize = 5;
const WORD: usize = size_of::<i64>();

impl Command {
    pub const SIZE: usize = WORDS * WORD;

    /// A message of this command and a copy of the payload.
    pub fn with_payload(self, payload: &Buffer) -> Result<Scratch> {
        let message = Scratch::packed(Self::SIZE + payload.size())?;
        // SAFETY: used only here.
        let buffer = unsafe { message.buffer() };
        store_words(&buffer, &self.to_words());
        buffer.part(Self::SIZE, payload.size()).copy_from(payload);
        Ok(message)
    }

    /// The command in a message, and its payload. The message may hold anything.
    pub fn split(message: &Buffer) -> Option<(Self, Buffer)> {
        let payload = message.size().checked_sub(Self::SIZE)?;
        let words = std::array::from_fn(|index| load_word(message, index));
        Some((Self::from_words(words)?, message.part(Self::SIZE, payload)))
    }

    fn to_words(self) -> [i64; WORDS] {
        let nowhere = Place::default();
        let (kind, place, [a, b, c, d, e]) = match self {
            Self::Describe => (0, nowhere, [0; 5]),
            Self::Put(place) => (1, place, [0; 5]),
            Self::PutApart(place) => (2, place, [0; 5]),
            Self::Get(place) => (3, place, [0; 5]),
            Self::Accumulate { place, update, element, fetches } => {
                let [group, first, second] = element_codes(element);
                (4, place, [code(&UPDATES, update), group, first, second, fetches.into()])
            }
            Self::Lock(kind) => (5, nowhere, [code(&LOCK_KINDS, kind), 0, 0, 0, 0]),
            Self::Close(closing) => (6, nowhere, [code(&CLOSINGS, closing), 0, 0, 0, 0]),
        };
        let Place { start, count, is_described, skip, size } = place;
        let codes = i64::from_le_bytes([kind, is_described.into(), a, b, c, d, e, 0]);
        [codes, start as i64, count as i64, skip as i64, size as i64]
    }

    fn from_words([codes, start, count, skip, size]: [i64; WORDS]) -> Option<Self> {
        let [kind, is_described, a, b, c, d, e, _] = codes.to_le_bytes();
        let [count, skip, size] = [count, skip, size].map(|word| word as usize);
        let place =
            Place { start: start as isize, count, is_described: is_described != 0, skip, size };
        Some(match kind {
            0 => Self::Describe,
            1 => Self::Put(place),
            2 => Self::PutApart(place),
            3 => Self::Get(place),
            4 => {
                let (update, element) = (decode(&UPDATES, a)?, element([b, c, d])?);
                Self::Accumulate { place, update, element, fetches: e != 0 }
            }
            5 => Self::Lock(decode(&LOCK_KINDS, a)?),
            6 => Self::Close(decode(&CLOSINGS, a)?),
            _ => return None,
        })
    }
}

pub(super) fn store_words(buffer: &Buffer, words: &[i64]) {
    for (index, word) in words.iter().enumerate() {
        buffer.unpack(index * WORD, &word.to_le_bytes().map(MaybeUninit::new));
    }
}

pub(super) fn load_words(buffer: &Buffer) -> Vec<i64> {
    (0..buffer.size() / WORD).map(|index| load_word(buffer, index)).collect()
}

fn load_word(buffer: &Buffer, index: usize) -> i64 {
    let mut bytes = [MaybeUninit::new(0); WORD];
    buffer.pack(index * WORD, &mut bytes);
    // SAFETY: words are read only where they have been stored or received.
    i64::from_le_bytes(bytes.map(|byte| unsafe { byte.assume_init() }))
}

const LOCK_KINDS: [LockKind; 2] = [LockKind::Shared, LockKind::Exclusive];

const CLOSINGS: [Closing; 4] = [
    Closing::Flush,
    Closing::Unlock(LockKind::Shared),
    Closing::Unlock(LockKind::Exclusive),
    Closing::Complete,
];

const UPDATES: [Update; 15] = {
    use Operation::*;
    use Update::{CompareAndSwap, Keep, Reduce, Replace};
    [
        Replace,
        Keep,
        CompareAndSwap,
        Reduce(Sum),
        Reduce(Product),
        Reduce(Maximum),
        Reduce(Minimum),
        Reduce(LogicalAnd),
        Reduce(LogicalOr),
        Reduce(LogicalXor),
        Reduce(BitwiseAnd),
        Reduce(BitwiseOr),
        Reduce(BitwiseXor),
        Reduce(MaximumLocation),
        Reduce(MinimumLocation),
    ]
};

const SCALARS: [Scalar; 15] = {
    use Scalar::*;
    [I8, I16, I32, I64, I128, U8, U16, U32, U64, F16, BFloat16, F32, F64, F128, LongDouble]
};

fn code<T: PartialEq>(table: &[T], value: T) -> u8 {
    table.iter().position(|entry| *entry == value).expect("the table has every value") as u8
}

fn decode<T: Copy>(table: &[T], code: u8) -> Option<T> {
    table.get(usize::from(code)).copied()
}

fn element_codes(element: Element) -> [u8; 3] {
    let scalar = |scalar| code(&SCALARS, scalar);
    match element {
        Element::Integer(number) => [0, scalar(number), 0],
        Element::Floating(number) => [1, scalar(number), 0],
        Element::Logical(number) => [2, scalar(number), 0],
        Element::Complex(part) => [3, scalar(part), 0],
        Element::Pair(value, index) => [4, scalar(value), scalar(index)],
        Element::Byte => [5, 0, 0],
        Element::Opaque(size) => [6, size, 0],
    }
}

fn element([group, first, second]: [u8; 3]) -> Option<Element> {
    let scalar = |code| decode(&SCALARS, code);
    Some(match group {
        0 => Element::Integer(scalar(first)?),
        1 => Element::Floating(scalar(first)?),
        2 => Element::Logical(scalar(first)?),
        3 => Element::Complex(scalar(first)?),
        4 => Element::Pair(scalar(first)?, scalar(second)?),
        5 => Element::Byte,
        6 if first > 0 => Element::Opaque(first),
        _ => return None,
    })
}

#[cfg(all(test, not(loom)))]
mod fuzz {
    use runnel_fuzz::{fitted, fuzz};

    use super::*;

    #[test]
    fn commands() {
        let place = Place { start: 8, count: 2, is_described: true, skip: 4, size: 12 };
        let (update, element) = (UPDATES[14], Element::Pair(Scalar::F64, Scalar::I32));
        let samples = [
            Command::Put(place),
            Command::Accumulate { place, update, element, fetches: true },
            Command::Lock(LockKind::Exclusive),
            Command::Close(Closing::Complete),
        ];
        fuzz(samples.map(|it| it.to_words().map(i64::to_le_bytes).concat()), |bytes| {
            let bytes = fitted::<{ Command::SIZE }>(bytes);
            let words = std::array::from_fn(|at| i64::from_le_bytes(bytes.as_chunks().0[at]));
            let command = Command::from_words(words);
            command.map(|it| assert_eq!(Command::from_words(it.to_words()), Some(it))).is_some()
        });
    }
}
