//! What the two ends of a link owe each other. Every record that arrives is checked against it, so
//! the channel sees only what its protocol allows, and no address ever comes from a peer.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::num::{NonZeroU32, NonZeroUsize};

use rustc_hash::FxHashMap;

use super::record::Record;
use super::window::{self, WINDOW};
use crate::transport::fabric::Token;
use crate::transport::{BURST, Cookie, FRAGMENT, Header, Offer, SHORT, Ticket};

/// Something for the channel.
#[derive(Clone, Copy, Debug)]
pub enum News {
    Record(Header),
    Credit(usize),
    Flushed,
}

/// What a record calls for. Only news has to wait for the channel.
#[derive(Clone, Copy, Debug)]
pub enum Reaction {
    Nothing,
    Tell(News),
    Reply(Record),
    Push { ticket: Ticket, origin: NonZeroUsize, size: usize },
}

struct Sent {
    send: Cookie,
    size: usize,
    origin: Option<NonZeroUsize>,
    stage: SentStage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SentStage {
    Open,
    Withdrawing,
    /// Cancelled, but the receiver still has the ticket.
    Voided,
    Pulled,
    Pushing,
}

struct Received {
    contiguous: bool,
    stage: ReceivedStage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ReceivedStage {
    Open,
    Claimed,
    Withdrawn,
}

#[derive(Default)]
pub struct Ledger {
    sent: FxHashMap<Ticket, Sent>,
    last_ticket: u32,
    received: FxHashMap<Ticket, Received>,
    /// With the bytes that each still lacks.
    pulls: VecDeque<(Ticket, usize)>,
    /// What the eager message under way still lacks.
    continuing: usize,
    /// The part of the peer's window that has not been credited.
    uncredited: usize,
}

/// The channel knows a received offer by its ticket, which is not reused as soon as a cookie is.
pub fn cookie(ticket: Ticket) -> Cookie {
    Cookie(ticket.0.get())
}

impl Ledger {
    pub fn issue(&mut self, send: Cookie, size: usize, origin: Option<NonZeroUsize>) -> Ticket {
        loop {
            self.last_ticket = self.last_ticket.wrapping_add(1);
            if let Some(ticket) = NonZeroU32::new(self.last_ticket).map(Ticket)
                && let Entry::Vacant(entry) = self.sent.entry(ticket)
            {
                entry.insert(Sent { send, size, origin, stage: SentStage::Open });
                return ticket;
            }
        }
    }

    /// Returns whether the receiver is to be asked.
    pub fn withdraw(&mut self, ticket: Ticket) -> bool {
        let open = self.sent.get_mut(&ticket).filter(|sent| sent.stage == SentStage::Open);
        open.map(|sent| sent.stage = SentStage::Withdrawing).is_some()
    }

    /// The offers whose withdrawal has had no answer.
    pub fn withdrawals(&self) -> Vec<Ticket> {
        let withdrawing = self.sent.iter().filter(|(_, sent)| sent.stage == SentStage::Withdrawing);
        withdrawing.map(|(&ticket, _)| ticket).collect()
    }

    pub fn pushed(&mut self, ticket: Ticket) -> Option<Cookie> {
        self.sent.remove(&ticket).map(|sent| sent.send)
    }

    /// Returns whether the offer is now the caller's.
    pub fn claim(&mut self, ticket: Ticket) -> bool {
        let open = self.received.get_mut(&ticket).filter(|it| it.stage == ReceivedStage::Open);
        open.map(|received| received.stage = ReceivedStage::Claimed).is_some()
    }

    pub fn is_withdrawn(&self, ticket: Ticket) -> bool {
        self.received.get(&ticket).is_some_and(|it| it.stage == ReceivedStage::Withdrawn)
    }

    pub fn can_be_pushed(&self, ticket: Ticket) -> bool {
        self.received.get(&ticket).is_some_and(|received| received.contiguous)
    }

    /// The receive is over, so the peer may use the ticket again.
    pub fn settle(&mut self, ticket: Ticket) {
        self.received.remove(&ticket);
    }

    /// Notes a record that this end sends.
    #[inline(always)]
    pub fn note(&mut self, record: &Record) {
        match *record {
            Record::Pull { ticket, size } => self.pulls.push_back((ticket, size)),
            Record::Answer(ticket) => self.settle(ticket),
            Record::Credit(size) => self.uncredited -= size,
            _ => {}
        }
    }

    /// Takes the peer's next record, whose body has this length. `None` if it is not allowed.
    #[inline(always)]
    pub fn admit(&mut self, record: Record, length: usize) -> Option<Reaction> {
        let header = match record {
            Record::Eager { envelope, size } if self.continuing == 0 && size <= BURST => {
                self.continuing = size.checked_sub(length)?;
                Header::Eager { envelope, size }
            }
            Record::Continuation if length > 0 => {
                self.continuing = self.continuing.checked_sub(length)?;
                Header::Continuation
            }
            Record::Offer { envelope, size, ticket, contiguous }
                if self.continuing == 0 && length == if size <= SHORT { size } else { 0 } =>
            {
                let Entry::Vacant(entry) = self.received.entry(ticket) else { return None };
                entry.insert(Received { contiguous, stage: ReceivedStage::Open });
                Header::Offer(Offer { envelope, size, origin: None, ticket, send: cookie(ticket) })
            }
            Record::Data if length > 0 => {
                let (ticket, lacking) = self.pulls.front_mut()?;
                *lacking = lacking.checked_sub(length)?;
                let header = Header::Data { send: cookie(*ticket) };
                self.pulls.pop_front_if(|(_, lacking)| *lacking == 0);
                header
            }
            Record::Push { ticket, size } if length == size_of::<Token>() => {
                let origin = self.ask(ticket, size, SentStage::Pushing)?.origin?;
                return Some(Reaction::Push { ticket, origin, size });
            }
            _ if length == 0 => return self.admit_control(record),
            _ => return None,
        };
        self.uncredited += window::cost(length);
        (length <= FRAGMENT && self.uncredited <= WINDOW).then_some(tell(header))
    }

    fn admit_control(&mut self, record: Record) -> Option<Reaction> {
        Some(match record {
            Record::Pull { ticket, size } => {
                tell(Header::Pull { send: self.ask(ticket, size, SentStage::Pulled)?.send, size })
            }
            Record::Answer(ticket) => match self.sent.remove(&ticket)? {
                Sent { stage: SentStage::Pushing, .. } => return None,
                Sent { stage: SentStage::Voided, .. } => Reaction::Nothing,
                Sent { send, .. } => tell(Header::Answer { send }),
            },
            // It may cross the answer, so the ticket may be unknown.
            Record::Withdraw(ticket) => match self.received.get_mut(&ticket) {
                Some(Received { stage: stage @ ReceivedStage::Open, .. }) => {
                    *stage = ReceivedStage::Withdrawn;
                    Reaction::Reply(Record::Voided(ticket))
                }
                _ => Reaction::Nothing,
            },
            Record::Voided(ticket) => {
                let sent = self.sent.get_mut(&ticket);
                let sent = sent.filter(|sent| sent.stage == SentStage::Withdrawing)?;
                sent.stage = SentStage::Voided;
                tell(Header::Voided { send: sent.send })
            }
            Record::Throttle(throttled) => tell(Header::Throttle(throttled)),
            Record::Credit(size) => Reaction::Tell(News::Credit(size)),
            Record::Flush => Reaction::Reply(Record::Flushed),
            Record::Flushed => Reaction::Tell(News::Flushed),
            _ => return None,
        })
    }

    /// An offer's data is asked for once, and no more of it than there is.
    fn ask(&mut self, ticket: Ticket, size: usize, stage: SentStage) -> Option<&Sent> {
        let sent = self.sent.get_mut(&ticket).filter(|sent| {
            matches!(sent.stage, SentStage::Open | SentStage::Withdrawing)
                && (1..=sent.size).contains(&size)
        })?;
        sent.stage = stage;
        Some(sent)
    }
}

fn tell(header: Header) -> Reaction {
    Reaction::Tell(News::Record(header))
}
