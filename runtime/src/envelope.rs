//! What a message is matched by: context, source, stream index and tag.

use std::fmt;

/// A process's position in a communicator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank(pub u32);

/// The root of a collective, as one member names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// In an inter-communicator, a rank of the remote group.
    Rank(Rank),
    /// `MPI_ROOT`: this member of an inter-communicator.
    ThisProcess,
    /// `MPI_PROC_NULL`: another member of an inter-communicator's local group.
    NoProcess,
}

/// At most [`Tag::UPPER_BOUND`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u32);

/// A stream's position among those that one rank gave a communicator; below [`StreamIndex::LIMIT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamIndex(pub u16);

/// Keeps one communicator's traffic apart. The receiver chooses it and never uses it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContextId(pub u64);

impl Rank {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Tag {
    pub const UPPER_BOUND: Self = Self(i32::MAX as u32);
}

impl StreamIndex {
    pub const FIRST: Self = Self(0);
    pub const LIMIT: usize = u16::MAX as usize;
}

const CONTEXT_BITS: u32 = 48;

/// In a [`Pattern`], the same as no source.
pub const ANY_SOURCE: Rank = Rank(u32::MAX);
pub(crate) const ANY_INDEX: StreamIndex = StreamIndex(u16::MAX);
pub(crate) const ANY_TAG: Tag = Tag(u32::MAX);

/// Packed into two words, so that a match is two comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Envelope {
    index_and_context: u64,
    source_and_tag: u64,
}

impl Envelope {
    #[inline]
    pub const fn new(context: ContextId, source: Rank, index: StreamIndex, tag: Tag) -> Self {
        Self {
            index_and_context: (index.0 as u64) << CONTEXT_BITS | context.0,
            source_and_tag: (source.0 as u64) << 32 | tag.0 as u64,
        }
    }

    #[inline]
    pub fn to_words(self) -> [u64; 2] {
        [self.index_and_context, self.source_and_tag]
    }

    /// `None` if the source or the index would pass for a wildcard.
    #[inline]
    pub fn from_words([index_and_context, source_and_tag]: [u64; 2]) -> Option<Self> {
        Some(Self { index_and_context, source_and_tag })
            .filter(|it| it.source() != ANY_SOURCE && it.index() != ANY_INDEX)
    }

    #[inline]
    pub fn context(self) -> ContextId {
        ContextId(self.index_and_context & ((1 << CONTEXT_BITS) - 1))
    }

    #[inline]
    pub fn source(self) -> Rank {
        Rank((self.source_and_tag >> 32) as u32)
    }

    /// The stream that the message was sent from.
    #[inline]
    pub fn index(self) -> StreamIndex {
        StreamIndex((self.index_and_context >> CONTEXT_BITS) as u16)
    }

    #[inline]
    pub fn tag(self) -> Tag {
        Tag(self.source_and_tag as u32)
    }

    /// A hash whose lowest `kept` bits are the tag's, and whose upper bits depend on all the rest.
    #[inline]
    pub fn mixed(self, kept: u32) -> u32 {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let first = self.index_and_context.wrapping_mul(GOLDEN).rotate_left(32);
        let rest = first.wrapping_add(self.source_and_tag >> kept).wrapping_mul(GOLDEN) >> 32;
        (rest as u32) >> kept << kept | self.tag().0 & ((1 << kept) - 1)
    }

    /// Fills the given fields with ones, which no real source, index or tag is.
    #[inline]
    pub fn blurred(self, wildcards: Wildcards) -> Self {
        let mask = Wildcards::MASKS[wildcards.number()];
        Self {
            index_and_context: self.index_and_context | mask.index_and_context,
            source_and_tag: self.source_and_tag | mask.source_and_tag,
        }
    }
}

/// The fields that a pattern leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wildcards(u8);

impl Wildcards {
    pub const NONE: Self = Self(0);
    pub const COMBINATIONS: usize = 8;

    const MASKS: [Envelope; Self::COMBINATIONS] = {
        let mut masks = [Envelope { index_and_context: 0, source_and_tag: 0 }; Self::COMBINATIONS];
        let mut bits = 0;
        while bits < Self::COMBINATIONS {
            masks[bits] = Envelope::new(
                ContextId(0),
                if bits & 1 == 0 { Rank(0) } else { ANY_SOURCE },
                if bits & 2 == 0 { StreamIndex(0) } else { ANY_INDEX },
                if bits & 4 == 0 { Tag(0) } else { ANY_TAG },
            );
            bits += 1;
        }
        masks
    };

    /// Below [`Self::COMBINATIONS`].
    #[inline]
    pub fn number(self) -> usize {
        usize::from(self.0) % Self::COMBINATIONS
    }

    /// The combinations whose numbers are the set bits.
    #[inline]
    pub fn among(mut numbers: u8) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let lowest = std::num::NonZeroU8::new(numbers)?.trailing_zeros();
            numbers &= numbers - 1;
            Some(Self(lowest as u8))
        })
    }
}

/// The envelopes that a receive or a probe accepts.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// Blurred where any value will do.
    key: Envelope,
}

impl Pattern {
    /// `None` accepts any value of that field.
    #[inline]
    pub fn new(
        context: ContextId,
        source: Option<Rank>,
        index: Option<StreamIndex>,
        tag: Option<Tag>,
    ) -> Self {
        let key = Envelope::new(
            context,
            source.unwrap_or(ANY_SOURCE),
            index.unwrap_or(ANY_INDEX),
            tag.unwrap_or(ANY_TAG),
        );
        Self { key }
    }

    pub fn exactly(envelope: Envelope) -> Self {
        Self { key: envelope }
    }

    #[inline(always)]
    pub fn accepts(&self, envelope: Envelope) -> bool {
        let key = self.key;
        key == envelope || {
            std::hint::cold_path();
            (key.tag() == envelope.tag() || key.tag() == ANY_TAG)
                && (key.source() == envelope.source() || key.source() == ANY_SOURCE)
                && key.context() == envelope.context()
                && (key.index() == envelope.index() || key.index() == ANY_INDEX)
        }
    }

    /// What every accepted envelope blurs to.
    #[inline]
    pub fn key(&self) -> Envelope {
        self.key
    }

    #[inline]
    pub fn wildcards(&self) -> Wildcards {
        // A wildcard has its field's top bit set, and little else has.
        let top_bits =
            Envelope::new(ContextId(0), Rank(1 << 31), StreamIndex(1 << 15), Tag(1 << 31));
        if self.key.index_and_context & top_bits.index_and_context
            | self.key.source_and_tag & top_bits.source_and_tag
            == 0
        {
            return Wildcards::NONE;
        }
        std::hint::cold_path();
        Wildcards(
            u8::from(self.key.source() == ANY_SOURCE)
                | u8::from(self.key.index() == ANY_INDEX) << 1
                | u8::from(self.key.tag() == ANY_TAG) << 2,
        )
    }
}
