//! What a tool can measure. Any thread may, at any time: no reading enters a channel.

use crate::channel::{Engine, Meter, Meters, Phase};
use crate::topic::{self, Topic};

pub struct Measurement {
    pub name: &'static str,
    pub class: Class,
    pub topic: &'static Topic,
    pub origin: Origin,
    pub description: &'static str,
}

/// The standard's classes of performance variables. All but a level only grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Level,
    Counter,
    Aggregate,
    Timer,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Process(fn(&Engine) -> u64),
    /// Each channel has its own.
    Channel(fn(&Meters) -> &Meter),
}

impl Measurement {
    /// For the whole process, freed streams included.
    pub fn total(&self, engine: &Engine) -> u64 {
        match self.origin {
            Origin::Process(read) => read(engine),
            Origin::Channel(meter) => {
                engine.meters().map(|meters| meter(meters).get()).fold(0, u64::wrapping_add)
            }
        }
    }
}

macro_rules! measurements {
    ($($name:ident: $class:ident, $topic:ident, $origin:ident($read:expr), $description:literal;)+) => {
        pub static MEASUREMENTS: &[Measurement] = &[$(Measurement {
            name: stringify!($name),
            class: Class::$class,
            topic: &topic::$topic,
            origin: Origin::$origin($read),
            description: $description,
        }),+];
    };
}

measurements! {
    unexpected_messages: Level, MESSAGES, Channel(|it| &it.unexpected_messages),
        "Messages that wait in the unexpected queue. Those still in a wire do not count.";
    unexpected_bytes: Level, MESSAGES, Channel(|it| &it.unexpected_bytes),
        "Bytes that the unexpected queue holds. An offered message leaves its data with the sender.";
    unexpected_arrivals: Counter, MESSAGES, Channel(|it| &it.unexpected_arrivals),
        "Messages that entered the unexpected queue.";
    throttles: Counter, MESSAGES, Channel(|it| &it.throttles),
        "Times that a sender was told to hold back, because of too much unexpected data.";
    backlogged_sends: Counter, MESSAGES, Channel(|it| &it.backlogged_sends),
        "Sends that had to wait for room in the wire.";
    offers: Counter, MESSAGES, Channel(|it| &it.offers),
        "Sends that were offered instead of sent eagerly: large, synchronous or throttled ones.";
    offered_bytes: Aggregate, MESSAGES, Channel(|it| &it.offered_bytes),
        "Bytes of the sends that were offered.";
    single_copy_reads: Counter, SHARED_MEMORY, Channel(|it| &it.single_copy_reads),
        "Times that a receive read part of a message from its sender's memory.";
    single_copy_bytes: Aggregate, SHARED_MEMORY, Channel(|it| &it.single_copy_bytes),
        "Bytes that receives read from their senders' memory.";
    sleeps: Counter, WAITING, Channel(|it| &it.sleeps),
        "Times that a waiting thread slept in the kernel. A sleep counts when it ends.";
    sleep_time: Timer, WAITING, Channel(|it| &it.sleep_nanoseconds),
        "Nanoseconds that waiting threads slept in the kernel. A sleep counts when it ends.";
    streams: Level, STREAMS, Process(|engine| engine.stream_count() as u64),
        "Streams in use, apart from the default one.";
    open_requests: Level, STREAMS, Process(|engine| engine.request_phases().count() as u64),
        "Requests and matched messages that have a handle. A send that completes at once has none.";
    active_requests: Level, STREAMS, Process(active_requests),
        "Open requests that have been started and are not complete.";
    rings: Level, SHARED_MEMORY, Process(|engine| engine.node().ring_count().into()),
        "Rings that this process writes to: one for each busy pair of streams.";
    shared_memory_bytes: Level, SHARED_MEMORY, Process(|engine| engine.node().memory_size()),
        "Bytes of shared memory that the job's messages have claimed on this host.";
    single_copy_writes: Counter, SHARED_MEMORY, Channel(|it| &it.single_copy_writes),
        "Times that a send wrote all or half of a message into its receiver's memory.";
    loans: Counter, SHARED_MEMORY, Channel(|it| &it.loans),
        "Sends that were lent, for the receiver to copy once, although they could have gone eagerly.";
    recalls: Counter, SHARED_MEMORY, Channel(|it| &it.recalls),
        "Loans that went eagerly after all.";
}

fn active_requests(engine: &Engine) -> u64 {
    engine.request_phases().filter(|&phase| phase == Phase::Active).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{EVENT_TYPES, EventType};

    #[test]
    fn the_manual_has_the_same_tables() {
        let measurement = |Measurement { name, class, origin, description, .. }: &Measurement| {
            let by_stream = if matches!(origin, Origin::Channel(_)) { "yes" } else { "no" };
            format!("| `{name}` | {class:?} | {by_stream} | {description} |\n")
        };
        let event = |EventType { name, elements, description, .. }: &EventType| {
            format!("| `{name}` | {} | {description} |\n", elements.join(", "))
        };
        let manual = include_str!("../../docs/tools.md");
        for rows in [
            MEASUREMENTS.iter().map(measurement).collect::<String>(),
            EVENT_TYPES.iter().copied().map(event).collect(),
        ] {
            let is_there = manual.contains(&format!("---|\n{rows}\n"));
            assert!(is_there, "docs/tools.md should have these rows:\n{rows}");
        }
    }
}
