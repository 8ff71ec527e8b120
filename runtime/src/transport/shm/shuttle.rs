//! Blocks of shared memory that carry a payload one way, and then one the other way.
//!
//! A processor that reads a line which another has just written mostly takes it over. So the reader
//! writes its own next payload there at no cost, where a ring's area would have to be won back
//! line by line. Nothing sends a shuttle home: a channel that has none uses the area.

use super::segment::{Offset, Segment};
use crate::transport::{BURST, FRAGMENT};

/// The most that one end of a pair makes.
const FLEET: usize = BURST / FRAGMENT;

/// Those that lie at one end of a pair. Each holds a [`FRAGMENT`], and is this end's alone.
#[derive(Default)]
pub struct Shuttles {
    /// The last is the likeliest to be in the cache.
    docked: Vec<Offset>,
    made: usize,
}

impl Shuttles {
    #[inline]
    pub fn take(&mut self, segment: &Segment) -> Option<Offset> {
        self.docked.pop().or_else(|| (self.made < FLEET).then(|| self.make(segment))?)
    }

    /// For one whose payload has been read.
    #[inline]
    pub fn dock(&mut self, shuttle: Offset) {
        self.docked.push(shuttle);
    }

    #[cold]
    fn make(&mut self, segment: &Segment) -> Option<Offset> {
        self.made += 1;
        segment.allocate(FRAGMENT).ok()
    }
}
