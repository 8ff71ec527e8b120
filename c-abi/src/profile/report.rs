//! What one rank has recorded, as plain data.

use std::ops::AddAssign;
use std::path::PathBuf;

use super::codec::{Codec, encoded};

/// A length of time, or a reading of the host's monotonic clock.
pub type Nanoseconds = u64;

encoded! {
    pub struct Report {
        pub rank: u64,
        pub host: Vec<u8>,
        /// The wall clock when the monotonic one read zero.
        pub boot_time: Nanoseconds,
        pub start: Nanoseconds,
        pub end: Nanoseconds,
        pub wants_table: bool,
        pub trace_file: Option<PathBuf>,
        /// When the rank's share of the trace was used up.
        pub cut: Option<Nanoseconds>,
        /// In the order of their numbers.
        pub streams: Vec<Record>,
    }

    /// One stream's calls. Only a trace has more than the rows.
    #[derive(Clone, Default)]
    pub struct Record {
        /// 0 for the default stream.
        pub stream: u64,
        pub rows: Vec<Row>,
        pub slices: Vec<Slice>,
        pub sends: Vec<Send>,
        pub receives: Vec<Receive>,
    }

    /// The calls of one function on the objects of one name.
    #[derive(Clone)]
    pub struct Row {
        pub call: String,
        /// Of the communicator or the window, as the program set it.
        pub name: Vec<u8>,
        pub totals: Totals,
    }

    #[derive(Clone, Copy, Default)]
    pub struct Totals {
        pub calls: u64,
        pub sent: u64,
        pub received: u64,
        /// Without the calls that callbacks made meanwhile.
        pub time: Nanoseconds,
        pub waiting: Nanoseconds,
    }

    /// A call on the timeline, or a run of polls that found nothing.
    #[derive(Clone, Copy)]
    pub struct Slice {
        pub row: usize,
        pub thread: u64,
        pub start: Nanoseconds,
        pub end: Nanoseconds,
        pub calls: u64,
        pub waiting: Nanoseconds,
        pub sent: u64,
        /// Of the message that it sends.
        pub target: Option<Target>,
    }

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct SliceId {
        pub stream: u64,
        pub index: usize,
    }

    /// As the program names it.
    #[derive(Clone, Copy)]
    pub struct Target {
        pub rank: u32,
        pub tag: u32,
    }

    /// Where one communicator's messages for one stream index arrive.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Mailbox {
        pub process: u32,
        pub context: u64,
    }

    /// The rest of an envelope. Messages that agree in both match in order.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Sender {
        pub rank: u32,
        pub index: u16,
        pub tag: u32,
    }

    #[derive(Clone, Copy)]
    pub struct Send {
        pub slice: SliceId,
        pub posted: Nanoseconds,
        pub mailbox: Mailbox,
        pub sender: Sender,
        pub is_cancelled: bool,
    }

    #[derive(Clone, Copy)]
    pub struct Receive {
        pub posted: Nanoseconds,
        pub mailbox: Mailbox,
        /// `None` while it is not known which message it takes, if any.
        pub sender: Option<Sender>,
        pub is_cancelled: bool,
        /// The call that told the program of the message.
        pub arrival: Option<SliceId>,
        pub bytes: u64,
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.sent = self.sent.saturating_add(more.sent);
        self.received = self.received.saturating_add(more.received);
        self.time += more.time;
        self.waiting += more.waiting;
    }
}
