//! Where one algorithm gives way to another. Every member has the same limits. Sizes are in bytes
//! of data.

#[derive(Debug)]
pub struct Limits {
    /// Up to so many ranks, a message to each costs less than rounds of forwarding.
    pub few_ranks: u32,
    /// Up to so many ranks on one host meet in one round, for a barrier or a tiny allreduce. If they
    /// outnumber the processors, each then needs one turn on a processor, and not one for each round.
    pub flat_ranks: u32,
    /// The longest such allreduce. Each of its messages is one cache line.
    pub tiny_reduction: usize,
    /// Gathered or scattered blocks up to this size are packed together and forwarded.
    pub short_block: usize,
    /// The same for an all-to-all, which forwards each block several times.
    pub short_alltoall_block: usize,
    /// From this size on, a broadcast is sliced.
    pub long_broadcast: usize,
    /// From this size on, the ranks share the work of a reduction.
    pub long_reduction: usize,
    /// A short reduction goes through the hosts' leaders while the partial results that one must
    /// send at a time are no more than this.
    pub forest: usize,
    /// A reduction takes its vector in segments of about this size, to bound its scratch memory.
    pub segment: usize,
    /// An all-to-all starts no more sends and receives while so many are in flight.
    pub window: u32,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        few_ranks: 7,
        flat_ranks: 8,
        tiny_reduction: 32,
        short_block: 2 << 10,
        short_alltoall_block: 256,
        long_broadcast: 256 << 10,
        long_reduction: 32 << 10,
        forest: 256 << 10,
        segment: 1 << 20,
        window: 64,
    };

    /// Whether a message between every two of so many ranks costs no more than rounds of them.
    #[inline(always)]
    pub fn meet_at_once(&self, ranks: u32, are_on_one_host: impl FnOnce() -> bool) -> bool {
        ranks == 2 && self.flat_ranks >= 2
            || (3..=self.flat_ranks).contains(&ranks) && are_on_one_host()
    }

    /// Whether to forward the blocks of a gather or a scatter among so many ranks.
    pub fn forwards(&self, block: usize, ranks: u32) -> bool {
        block <= self.short_block && ranks > self.few_ranks
    }
}
