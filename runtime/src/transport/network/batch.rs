//! Lets the short packets of a burst share one packet, where each send costs a system call.
//!
//! Packets are held only once a program has been seen to produce them faster than the wire takes
//! them. That never happens on a wire that sends in well under a microsecond.

use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

use crate::transport::fabric::{Head, LinkId, Wire};
use crate::transport::{Bytes, FRAGMENT};

/// The head of a packet whose body is several packets. They have the secret; this has none.
pub const BATCH: Head = [0xba; _];

/// Sends in a row on one link, with no poll between, of which the last is timed.
const BURST: u32 = 8;

const COSTLY: Duration = Duration::from_micros(1);
const LONGEST_BODY: usize = 1 << 10;

/// How long a packet may be held, if its sender makes no further call.
pub const HOLD: Duration = Duration::from_micros(200);

/// A wire, and the one way to send packets on it.
pub struct Batcher {
    pub wire: Box<dyn Wire>,
    link: Option<LinkId>,
    sends: u32,
    /// The next send shows a burst if it comes before this.
    burst_until: Option<Instant>,
    /// For each packet its head, the length of its body, and its body.
    held: Vec<MaybeUninit<u8>>,
}

impl Batcher {
    pub fn new(wire: Box<dyn Wire>) -> Self {
        Self { wire, link: None, sends: 0, burst_until: None, held: Vec::new() }
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    #[inline(always)]
    pub fn send(&mut self, link: LinkId, head: &Head, body: &Bytes) {
        if self.link != Some(link) || body.len() > LONGEST_BODY {
            self.flush();
            self.link = Some(link);
        }
        if self.is_holding() || self.burst_until.take().is_some_and(|end| Instant::now() < end) {
            return self.hold(link, head, body);
        }
        self.sends += 1;
        let start = self.sends.is_multiple_of(BURST).then(Instant::now);
        self.wire.send(link, head, body);
        if let Some(start) = start {
            let end = Instant::now();
            self.burst_until = (end - start > COSTLY).then(|| end + (end - start));
        }
    }

    #[inline(never)]
    fn hold(&mut self, link: LinkId, head: &Head, body: &Bytes) {
        let length = (body.len() as u16).to_le_bytes();
        if self.held.len() + head.len() + length.len() + body.len() > FRAGMENT {
            self.wire.send(link, &BATCH, &self.held);
            self.held.clear();
        }
        self.held.extend(head.iter().chain(&length).copied().map(MaybeUninit::new));
        self.held.extend_from_slice(body);
    }

    /// Ends the burst.
    #[inline]
    pub fn flush(&mut self) {
        if let Some(link) = self.link.filter(|_| self.is_holding()) {
            self.wire.send(link, &BATCH, &self.held);
            self.held.clear();
        }
        (self.sends, self.burst_until) = (0, None);
    }
}

/// Takes the first packet off a batch. `None` if it is not all there.
pub fn split_packet<'a>(batch: &mut &'a Bytes) -> Option<(&'a [u8], &'a Bytes)> {
    // SAFETY: heads and lengths are sent as plain bytes, unlike the program's padding.
    let plain = unsafe { batch.split_off(..size_of::<Head>() + 2)?.assume_init_ref() };
    let (head, length) = plain.split_last_chunk()?;
    Some((head, batch.split_off(..u16::from_le_bytes(*length).into())?))
}
