//! The two queues of MPI matching. Each look-up tries the oldest entry, then scans a short queue
//! or asks an index of a long one, so its cost is constant at any depth, wildcards included.

mod index;
#[cfg(all(test, not(loom)))]
mod properties;
mod queue;

use index::Index;
pub use queue::Place;
use queue::Queue;

use crate::branch::usually;
use crate::envelope::{Envelope, Pattern, Wildcards};

/// The longest queue that is scanned.
const SHORT_QUEUE: usize = 8;

/// Receives that await a message. Each is indexed under its own pattern, and a message tries one
/// key for each combination of wildcards in use.
pub struct Posted<R> {
    queue: Queue<(Pattern, R)>,
    index: Index,
    /// A bit for each combination of wildcards that has ever been indexed.
    indexed: u8,
}

impl<R> Default for Posted<R> {
    fn default() -> Self {
        Self { queue: Queue::default(), index: Index::default(), indexed: 0 }
    }
}

impl<R> Posted<R> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// `None` if that would allocate.
    #[inline(always)]
    pub fn try_push(&mut self, pattern: Pattern, receive: R) -> Option<Place> {
        self.queue.try_push((pattern, receive)).ok()
    }

    #[inline(always)]
    pub fn push(&mut self, pattern: Pattern, receive: R) -> Place {
        self.queue.push((pattern, receive))
    }

    pub fn pattern(&self, place: Place) -> Pattern {
        self.queue.get(place).0
    }

    /// The oldest receive that accepts the envelope.
    #[inline(always)]
    pub fn find(&mut self, envelope: Envelope) -> Option<Place> {
        let (place, (pattern, _)) = self.queue.oldest()?;
        if pattern.accepts(envelope) { Some(place) } else { self.search(envelope) }
    }

    #[inline(always)]
    pub fn take(&mut self, envelope: Envelope) -> Option<R> {
        let place = self.find(envelope)?;
        Some(self.remove(place))
    }

    /// `find` and `remove` for messages that come in order. `None` settles nothing.
    #[inline(always)]
    pub fn take_oldest(&mut self, envelope: Envelope) -> Option<R> {
        let (place, (pattern, _)) = self.queue.oldest()?;
        usually(pattern.accepts(envelope))?;
        usually(!self.index.covers(self.queue.serial(place)))?;
        Some(self.queue.remove(place).1)
    }

    /// `find` and `remove` while the index has every receive, and no wildcard. `None` settles nothing.
    #[inline(always)]
    pub fn take_indexed(&mut self, envelope: Envelope) -> Option<R> {
        usually(self.indexed == 1 << Wildcards::NONE.number())?;
        usually(self.index.has_caught_up(&self.queue))?;
        let place = self.oldest_with_key(envelope)?;
        self.index.remove(place);
        Some(self.queue.remove(place).1)
    }

    #[inline(always)]
    fn oldest_with_key(&self, key: Envelope) -> Option<Place> {
        self.index.oldest(key, |place| self.queue.get(place).0.key() == key)
    }

    #[inline(always)]
    pub fn remove(&mut self, place: Place) -> R {
        if self.index.covers(self.queue.serial(place)) {
            self.index.remove(place);
        }
        self.queue.remove(place).1
    }

    #[inline(always)]
    fn search(&mut self, envelope: Envelope) -> Option<Place> {
        if self.queue.len() <= SHORT_QUEUE {
            let found = self.queue.iter().find(|(_, (pattern, _))| pattern.accepts(envelope));
            return found.map(|(place, _)| place);
        }
        self.index.catch_up(&self.queue, |(pattern, _)| {
            self.indexed |= 1 << pattern.wildcards().number();
            pattern.key()
        });
        let mut oldest: Option<Place> = None;
        for wildcards in Wildcards::among(self.indexed) {
            if let Some(found) = self.oldest_with_key(envelope.blurred(wildcards))
                && oldest.is_none_or(|other| self.queue.serial(found) < self.queue.serial(other))
            {
                oldest = Some(found);
            }
        }
        oldest
    }
}

/// Messages that await a receive. There is an index for each combination of wildcards that a
/// receive has used on a long queue.
pub struct Unexpected<M> {
    queue: Queue<(Envelope, M)>,
    indexes: Vec<(Wildcards, Index)>,
}

impl<M> Default for Unexpected<M> {
    fn default() -> Self {
        Self { queue: Queue::default(), indexes: Vec::new() }
    }
}

impl<M> Unexpected<M> {
    pub fn count(&self) -> usize {
        self.queue.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn push(&mut self, envelope: Envelope, message: M) {
        self.queue.push((envelope, message));
    }

    /// The oldest message that the pattern accepts.
    #[inline(always)]
    pub fn find(&mut self, pattern: &Pattern) -> Option<Place> {
        let (place, &(envelope, _)) = self.queue.oldest()?;
        if pattern.accepts(envelope) { Some(place) } else { self.search(pattern) }
    }

    pub fn get(&self, place: Place) -> &(Envelope, M) {
        self.queue.get(place)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Place, &M)> {
        self.queue.iter().map(|(place, (_, message))| (place, message))
    }

    pub fn remove(&mut self, place: Place) -> (Envelope, M) {
        let serial = self.queue.serial(place);
        for (_, index) in &mut self.indexes {
            if index.covers(serial) {
                index.remove(place);
            }
        }
        self.queue.remove(place)
    }

    #[inline(never)]
    fn search(&mut self, pattern: &Pattern) -> Option<Place> {
        if self.queue.len() <= SHORT_QUEUE {
            let found = self.queue.iter().find(|(_, (envelope, _))| pattern.accepts(*envelope));
            return found.map(|(place, _)| place);
        }
        let wildcards = pattern.wildcards();
        let number = self.indexes.iter().position(|(known, _)| *known == wildcards);
        let number = number.unwrap_or_else(|| {
            self.indexes.push((wildcards, Index::default()));
            self.indexes.len() - 1
        });
        let index = &mut self.indexes[number].1;
        index.catch_up(&self.queue, |(envelope, _)| envelope.blurred(wildcards));
        index.oldest(pattern.key(), |place| pattern.accepts(self.queue.get(place).0))
    }
}
