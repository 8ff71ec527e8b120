//! Finds out whether a run relied on buffering, by replaying it without any.
//!
//! Each process keeps a [`Diary`] of the messages that it starts and waits for. At the end the first
//! process replays all of them with every send waiting for its receive. If that leaves a cycle of
//! waits, the real run got through only because a send was buffered. Whatever a diary does not know
//! holds nobody up, so the replay may miss a cycle but invents none.

mod cycle;

use cycle::Replay;

use crate::channel::{Destination, SendCall};
use crate::collective::Collective;
use crate::comm::{Communicator, ProcessId};
use crate::datatype::Buffer;
use crate::envelope::{ContextId, Envelope, Pattern, Rank, Root, StreamIndex, Tag};
use crate::error::Result;
use crate::misuse;

/// A diary ends at so many events, or at its share of those that the first process will hold.
const MOST_OF_A_PROCESS: usize = 1 << 16;
const MOST_OF_A_JOB: usize = 1 << 22;

#[derive(Clone, Copy)]
enum Event {
    Send {
        call: SendCall,
        process: u32,
        envelope: Envelope,
    },
    /// The envelope is that of the message, once it is known.
    Receive {
        envelope: Option<Envelope>,
        context: ContextId,
        is_from_any: bool,
    },
    /// Arrives in a collective on the communicator with this identity.
    Arrive {
        leader: u32,
        context: ContextId,
    },
    /// Waits for the other side of the earlier event at this position.
    Await(u32),
}

type Words = [u64; 3];

impl Event {
    /// `None` for a receive whose message is unknown.
    fn to_words(self) -> Option<Words> {
        let words = |kind: u64, detail: u8, number: u32, [first, second]: [u64; 2]| {
            [u64::from(number) << 32 | u64::from(detail) << 8 | kind, first, second]
        };
        Some(match self {
            Self::Send { call, process, envelope } => {
                words(0, call.to_bits(), process, envelope.to_words())
            }
            Self::Receive { envelope, is_from_any, .. } => {
                words(1, is_from_any.into(), 0, envelope?.to_words())
            }
            Self::Arrive { leader, context } => words(2, 0, leader, [context.0, 0]),
            Self::Await(position) => words(3, 0, position, [0; 2]),
        })
    }

    fn from_words(&[head, first, second]: &Words) -> Option<Self> {
        let (detail, number) = (head >> 8 & 0xff, (head >> 32) as u32);
        let envelope = Envelope::from_words([first, second])?;
        let context = envelope.context();
        Some(match head & 0xff {
            0 => Self::Send { call: SendCall::from_bits(detail), process: number, envelope },
            1 => Self::Receive { envelope: Some(envelope), context, is_from_any: detail != 0 },
            2 => Self::Arrive { leader: number, context },
            _ => Self::Await(number),
        })
    }
}

/// The position of an event that something can be waited for by.
#[derive(Clone, Copy)]
pub struct Mention(u32);

/// The first events of one process, in the order of its calls. The default one is closed.
#[derive(Default)]
pub struct Diary {
    events: Vec<Event>,
    limit: usize,
}

impl Diary {
    pub fn new(processes: u32) -> Self {
        Self {
            events: Vec::new(),
            limit: MOST_OF_A_PROCESS.min(MOST_OF_A_JOB / processes as usize),
        }
    }

    pub fn send(&mut self, call: SendCall, to: Destination) -> Mention {
        self.add(Event::Send { call, process: to.address.process(), envelope: to.envelope })
    }

    pub fn receive(&mut self, pattern: Pattern) -> Mention {
        let key = pattern.key();
        // Only the tag can be open without a race between senders.
        let is_from_any = Envelope::from_words(key.to_words()).is_none();
        let envelope = (!is_from_any && key.tag().0 <= Tag::UPPER_BOUND.0).then_some(key);
        self.add(Event::Receive { envelope, context: key.context(), is_from_any })
    }

    /// Says which message a receive has got.
    pub fn resolve(&mut self, receive: Mention, source: Rank, index: StreamIndex, tag: Tag) {
        if let Some(Event::Receive { envelope, context, .. }) =
            self.events.get_mut(receive.0 as usize)
        {
            *envelope = Some(Envelope::new(*context, source, index, tag));
        }
    }

    pub fn arrive(&mut self, (leader, context): (ProcessId, ContextId)) -> Mention {
        self.add(Event::Arrive { leader: leader.0, context })
    }

    pub fn await_other_side(&mut self, Mention(position): Mention) {
        self.add(Event::Await(position));
    }

    /// From now on, the order of events would be unknown.
    pub fn close(&mut self) {
        self.limit = 0;
    }

    /// Also forgets everything from `mention` on.
    pub fn close_before(&mut self, Mention(position): Mention) {
        self.events.truncate(position as usize);
        self.close();
    }

    fn add(&mut self, event: Event) -> Mention {
        if self.events.len() >= self.limit {
            return Mention(u32::MAX);
        }
        self.events.push(event);
        Mention(self.events.len() as u32 - 1)
    }

    /// Every process of `world` calls this, and has `perform` see each collective through.
    pub fn replay(
        &self,
        world: &Communicator,
        perform: impl Fn(Collective) -> Result<()>,
    ) -> Result<()> {
        let root = Root::Rank(Rank(0));
        let gathered = if world.rank() == Rank(0) { world.size() as usize } else { 0 };
        let mut own = Vec::from_iter(self.events.iter().map_while(|event| event.to_words()));
        let (mut length, mut lengths) = ([own.len()], vec![0; gathered]);
        // SAFETY: both outlive the collective.
        let (send, receive) =
            unsafe { (Some(Buffer::lend(&mut length)), Buffer::lend(&mut lengths)) };
        perform(Collective::Gather { send, receive, root })?;

        let mut all = Vec::from_iter(lengths.iter().map(|&length| vec![[0; 3]; length]));
        // SAFETY: as above.
        let (send, receive) = unsafe {
            (
                Some(Buffer::lend(&mut own)),
                all.iter_mut().map(|words| Buffer::lend(words)).collect(),
            )
        };
        perform(Collective::Gatherv { send, receive, root })?;

        let events = |words: Vec<Words>| words.iter().map_while(Event::from_words).collect();
        let mut replay = Replay::new(all.into_iter().map(events).collect());
        if let Some(cycle) = replay.find_cycle() {
            misuse::warning(0, replay.describe(&cycle));
        }
        Ok(())
    }
}
