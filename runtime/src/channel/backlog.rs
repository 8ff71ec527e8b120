//! What waits for room in the wire to one peer.

use std::collections::VecDeque;

use super::SendMode;
use super::loan::Loans;
use super::requests::RequestId;
use crate::datatype::ReadAhead;
use crate::envelope::Envelope;

/// Data has a line of its own, so that a long transfer holds no message back.
#[derive(Default)]
pub struct Backlog {
    pub messages: Line<Message>,
    pub data: Line<Data>,
    /// They come before the messages, should they be recalled.
    pub loans: Loans,
}

#[derive(Clone, Copy)]
pub struct Message {
    pub id: RequestId,
    pub envelope: Envelope,
    pub mode: SendMode,
}

pub struct Data {
    pub id: RequestId,
    pub size: usize,
    pub sent: usize,
    /// For a device buffer, once its turn has come.
    pub staging: Option<Box<ReadAhead>>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.data.is_empty() && self.loans.is_empty()
    }
}

/// Counted from the line's beginning, so it stays true as the line moves.
#[derive(Clone, Copy)]
pub struct Position(u64);

/// A queue that any entry can leave in constant time. Its front is never a gap.
pub struct Line<T> {
    entries: VecDeque<Option<T>>,
    front: u64,
}

impl<T> Default for Line<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), front: 0 }
    }
}

impl<T> Line<T> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn push(&mut self, entry: T) -> Position {
        self.entries.push_back(Some(entry));
        Position(self.front + self.entries.len() as u64 - 1)
    }

    pub fn front(&mut self) -> Option<&mut T> {
        self.entries.front_mut()?.as_mut()
    }

    pub fn pop(&mut self) {
        self.remove(Position(self.front));
    }

    /// Does nothing if that position has left already.
    pub fn remove(&mut self, Position(position): Position) {
        if let Some(place) = position.checked_sub(self.front) {
            self.entries[place as usize] = None;
        }
        while self.entries.pop_front_if(|entry| entry.is_none()).is_some() {
            self.front += 1;
        }
    }
}
