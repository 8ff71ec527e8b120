//! Finds the oldest entry of a queue that has a given key.

use super::queue::{Place, Queue};
use crate::envelope::Envelope;

/// A link to nothing.
const NONE: u32 = u32::MAX;

/// Tags that differ only in so many low bits have their buckets side by side. Deep queues mostly
/// hold consecutive tags, and a cache miss for each would cost more than the rest of its look-up.
const NEIGHBOURS: u32 = 4;

/// The ends of a bucket's chain, which runs in the queue's order.
#[derive(Clone, Copy)]
struct Bucket {
    oldest: u32,
    newest: u32,
}

#[derive(Clone, Copy, Default)]
struct Link {
    older: u32,
    newer: u32,
    hash: u32,
}

/// A hash table threaded through the queue's places, with at least two buckets for each entry.
///
/// It covers only the entries that were there when it was last asked, so traffic that matches in
/// order never pays for it.
#[derive(Default)]
pub struct Index {
    buckets: Vec<Bucket>,
    links: Vec<Link>,
    /// Entries with a lower serial number are covered.
    horizon: u64,
}

impl Index {
    #[inline(always)]
    pub fn covers(&self, serial: u64) -> bool {
        serial < self.horizon
    }

    #[inline(always)]
    pub fn has_caught_up<T>(&self, queue: &Queue<T>) -> bool {
        self.horizon == queue.next_serial()
    }

    /// `key_of` is asked once for each entry.
    #[inline(always)]
    pub fn catch_up<T>(&mut self, queue: &Queue<T>, key_of: impl FnMut(&T) -> Envelope) {
        if !self.has_caught_up(queue) {
            self.extend(queue, key_of);
        }
    }

    /// The oldest entry that `has_key`, which all entries with this key do.
    #[inline(always)]
    pub fn oldest(&self, key: Envelope, has_key: impl Fn(Place) -> bool) -> Option<Place> {
        let mut place = self.buckets[self.bucket(key.mixed(NEIGHBOURS))].oldest;
        while place != NONE && !has_key(Place(place)) {
            place = self.links[place as usize].newer;
        }
        (place != NONE).then_some(Place(place))
    }

    #[inline(always)]
    pub fn remove(&mut self, place: Place) {
        let Link { older, newer, hash } = self.links[place.0 as usize];
        let bucket = self.bucket(hash);
        match self.links.get_mut(older as usize) {
            Some(link) => link.newer = newer,
            None => self.buckets[bucket].oldest = newer,
        }
        match self.links.get_mut(newer as usize) {
            Some(link) => link.older = older,
            None => self.buckets[bucket].newest = older,
        }
    }

    #[inline(never)]
    fn extend<T>(&mut self, queue: &Queue<T>, mut key_of: impl FnMut(&T) -> Envelope) {
        self.links.resize(queue.places(), Link::default());
        if self.buckets.len() < 2 * queue.len() {
            let count = (2 * queue.len()).next_power_of_two().max(1 << NEIGHBOURS);
            self.buckets = vec![Bucket { oldest: NONE, newest: NONE }; count];
            let horizon = self.horizon;
            for (place, _) in queue.iter().take_while(|&(place, _)| queue.serial(place) < horizon) {
                self.append(place, self.links[place.0 as usize].hash);
            }
        }
        for (place, entry) in queue.since(self.horizon) {
            self.append(place, key_of(entry).mixed(NEIGHBOURS));
        }
        self.horizon = queue.next_serial();
    }

    #[inline(always)]
    fn append(&mut self, Place(place): Place, hash: u32) {
        let bucket = self.bucket(hash);
        let bucket = &mut self.buckets[bucket];
        let older = std::mem::replace(&mut bucket.newest, place);
        self.links[place as usize] = Link { older, newer: NONE, hash };
        match self.links.get_mut(older as usize) {
            Some(link) => link.newer = place,
            None => bucket.oldest = place,
        }
    }

    /// By the hash's upper bits, which are the well-mixed ones, and then by the tag's lowest.
    #[inline(always)]
    fn bucket(&self, hash: u32) -> usize {
        let scattered = (u64::from(hash) * self.buckets.len() as u64) >> 32;
        scattered as usize ^ hash as usize & ((1 << NEIGHBOURS) - 1)
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::envelope::{ContextId, Rank, StreamIndex, Tag};

    /// A look-up walks one chain, so the longest bounds its cost.
    fn longest_chain(keys: impl Iterator<Item = (u32, u32)>) -> usize {
        let (mut queue, mut index) = (Queue::default(), Index::default());
        for (source, tag) in keys {
            queue.push(Envelope::new(ContextId(1), Rank(source), StreamIndex(0), Tag(tag)));
        }
        index.catch_up(&queue, |&key| key);
        let mut lengths = vec![0; index.buckets.len()];
        queue.iter().for_each(|(_, key)| lengths[index.bucket(key.mixed(NEIGHBOURS))] += 1);
        lengths.into_iter().max().expect("there are buckets")
    }

    #[test]
    fn chains_are_short_at_any_stride_of_tags_or_sources() {
        for stride in [1, 2, 3, 10, 16, 100, 1000, 1 << 10, 1 << 16] {
            let steps = || (0..4096).map(|step| step * stride);
            assert!(longest_chain(steps().map(|tag| (0, tag))) <= 16, "tags by {stride}");
            assert!(longest_chain(steps().map(|source| (source, 0))) <= 16, "sources by {stride}");
        }
    }
}
