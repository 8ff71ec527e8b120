//! A queue from which any entry can be removed in constant time.
//!
//! The nodes form one circle: the entries from oldest to newest, and then the vacant nodes, of which
//! there is at least one. So entries that leave in order change no link.

use std::hint::cold_path;

/// An entry's place, until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(pub(super) u32);

struct Node<T> {
    value: Option<T>,
    /// Counts up through the queue.
    serial: u64,
    older: u32,
    newer: u32,
}

pub struct Queue<T> {
    nodes: Vec<Node<T>>,
    /// Equal to `vacant` if the queue is empty.
    oldest: u32,
    /// The node after the newest entry.
    vacant: u32,
    pushed: u64,
    removed: u64,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { nodes: Vec::new(), oldest: 0, vacant: 0, pushed: 0, removed: 0 }
    }
}

impl<T> Queue<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        (self.pushed - self.removed) as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.oldest == self.vacant
    }

    /// One more than the greatest place.
    pub fn places(&self) -> usize {
        self.nodes.len()
    }

    /// The serial number that the next entry will have.
    pub fn next_serial(&self) -> u64 {
        self.pushed
    }

    #[inline(always)]
    pub fn serial(&self, place: Place) -> u64 {
        self.nodes[place.0 as usize].serial
    }

    #[inline(always)]
    pub fn get(&self, place: Place) -> &T {
        self.nodes[place.0 as usize].value.as_ref().expect("the place is in use")
    }

    #[inline(always)]
    pub fn oldest(&self) -> Option<(Place, &T)> {
        Some((Place(self.oldest), self.nodes.get(self.oldest as usize)?.value.as_ref()?))
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (Place, &T)> {
        self.iter_from(self.oldest)
    }

    /// The entries from that serial number on, in time proportional to their number.
    pub fn since(&self, serial: u64) -> impl Iterator<Item = (Place, &T)> {
        let is_all = !self.is_empty() && self.serial(Place(self.oldest)) >= serial;
        let mut first = if is_all { self.oldest } else { self.vacant };
        while first != self.oldest {
            let older = self.nodes[first as usize].older;
            if self.serial(Place(older)) < serial {
                break;
            }
            first = older;
        }
        self.iter_from(first)
    }

    fn iter_from(&self, mut next: u32) -> impl Iterator<Item = (Place, &T)> {
        std::iter::from_fn(move || {
            let node = self.nodes.get(next as usize)?;
            let value = node.value.as_ref()?;
            Some((Place(std::mem::replace(&mut next, node.newer)), value))
        })
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) -> Place {
        self.try_push(value).unwrap_or_else(|value| self.grow_and_push(value))
    }

    /// Fails rather than allocate.
    #[inline(always)]
    pub fn try_push(&mut self, value: T) -> Result<Place, T> {
        let place = self.vacant;
        match self.nodes.get_mut(place as usize) {
            Some(node) if node.newer != self.oldest => {
                // A vacant node has nothing to drop.
                std::mem::forget(node.value.replace(value));
                (self.vacant, node.serial) = (node.newer, self.pushed);
                self.pushed = node.serial + 1;
                Ok(Place(place))
            }
            _ => {
                cold_path();
                Err(value)
            }
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, Place(place): Place) -> T {
        let node = &mut self.nodes[place as usize];
        let (value, newer) = (node.value.take().expect("the place is in use"), node.newer);
        self.removed += 1;
        if place != self.oldest {
            self.vacate(place);
        } else if newer != self.vacant {
            self.oldest = newer;
        } else {
            // Starting over keeps a queue that once was long within a few cache lines.
            cold_path();
            (self.oldest, self.vacant) = (0, 0);
        }
        value
    }

    /// Makes a node from among the entries the first vacant one.
    #[inline(always)]
    fn vacate(&mut self, place: u32) {
        let Node { older, newer, .. } = self.nodes[place as usize];
        if newer != self.vacant {
            self.link(older, newer);
            self.link(self.nodes[self.vacant as usize].older, place);
            self.link(place, self.vacant);
        }
        self.vacant = place;
    }

    #[inline(always)]
    fn link(&mut self, older: u32, newer: u32) {
        self.nodes[older as usize].newer = newer;
        self.nodes[newer as usize].older = older;
    }

    #[cold]
    #[inline(never)]
    fn grow_and_push(&mut self, value: T) -> Place {
        let vacant = || Node { value: None, serial: 0, older: 0, newer: 0 };
        if self.nodes.is_empty() {
            self.nodes.push(vacant());
        }
        let place = self.nodes.len() as u32;
        self.nodes.push(vacant());
        self.link(self.vacant, place);
        self.link(place, self.oldest);
        self.try_push(value).ok().expect("two nodes are vacant")
    }
}
