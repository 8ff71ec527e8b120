//! The program's requests, with the buffers that they must find unchanged, and the process's diary.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hasher};
use std::mem;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use runnel::channel::{Destination, Phase, SendCall};
use runnel::comm::ProcessId;
use runnel::datatype::{Buffer, Datatype};
use runnel::envelope::{ContextId, Pattern, Rank, StreamIndex, Tag};
use runnel::error::Call;
use runnel::misuse;
use runnel::replay::{Diary, Mention};

use super::own_process;
use crate::abi::{MPI_Request, MPI_SUCCESS, MPI_Status};
use crate::objects::communicator::world;
use crate::objects::request::{self, RECEIVED_NOTHING, SENT};
use crate::observe::{Completed, Meaning, Observed, Outcome};
use crate::threading::this_thread;

/// What a call starts, or each start of its persistent request does.
#[derive(Default)]
pub struct Activity {
    pub legs: Vec<Leg>,
    guarded: Vec<(Buffer, Option<Arc<Datatype>>)>,
    /// Follows the call's name in a message.
    about: String,
}

#[derive(Clone, Copy)]
pub enum Leg {
    Send {
        call: SendCall,
        to: Destination,
        is_buffered: bool,
    },
    Receive(Pattern),
    /// A blocking collective on the communicator with this identity.
    Meeting((ProcessId, ContextId)),
}

impl Activity {
    /// A device's memory may be written by work that is ordered before the operation.
    pub fn guard(&mut self, buffers: impl IntoIterator<Item = Buffer>, about: String) {
        let on_host = buffers.into_iter().filter(|buffer| !buffer.is_on_device());
        (self.guarded, self.about) = (on_host.map(|it| (it, it.keep_layout())).collect(), about);
    }

    fn checksum(&self) -> u64 {
        const STAGE: usize = 16 << 10;
        let mut hasher = DefaultHasher::new();
        for (buffer, _) in &self.guarded {
            let mut stage = Box::new_uninit_slice(buffer.size().min(STAGE));
            for offset in (0..buffer.size()).step_by(STAGE) {
                let piece = &mut stage[..STAGE.min(buffer.size() - offset)];
                buffer.pack(offset, piece);
                // SAFETY: copied from the program's memory, whose every byte has some value here.
                hasher.write(unsafe { piece.assume_init_ref() });
            }
        }
        hasher.finish()
    }
}

struct Entry {
    call: &'static Call,
    is_persistent: bool,
    activity: Activity,
    /// While the program must leave the buffers alone.
    checksum: Option<u64>,
    /// Of the legs, while they are under way.
    mentions: Vec<Mention>,
}

impl Entry {
    fn start(&mut self, diary: &mut Diary) {
        self.checksum = (!self.activity.guarded.is_empty()).then(|| self.activity.checksum());
        self.mentions = mention(&self.activity.legs, diary);
    }

    fn release_buffers(&mut self, ender: &str) {
        if self.checksum.take().is_some_and(|checksum| checksum != self.activity.checksum()) {
            let (call, about) = (self.call.plain_name(), &self.activity.about);
            misuse::error(
                own_process(),
                format_args!(
                    "send buffer changed in flight: the buffer of {call} {about} was modified \
                     before {ender} found the request complete"
                ),
            );
        }
    }
}

fn mention(legs: &[Leg], diary: &mut Diary) -> Vec<Mention> {
    let mention = |leg: &Leg| match *leg {
        Leg::Send { call, to, .. } => diary.send(call, to),
        Leg::Receive(pattern) => diary.receive(pattern),
        Leg::Meeting(identity) => diary.arrive(identity),
    };
    legs.iter().map(mention).collect()
}

/// Notes that the legs are complete, and whether the call could have gone on without that.
fn settle<'a>(
    legs: impl Iterator<Item = (&'a Leg, Mention)>,
    status: Option<MPI_Status>,
    was_needed: bool,
    diary: &mut Diary,
) {
    for (leg, mention) in legs {
        if let (Leg::Receive(_), Some(status)) = (leg, status) {
            let (source, tag) = (status.MPI_SOURCE.cast_unsigned(), status.MPI_TAG.cast_unsigned());
            diary.resolve(mention, Rank(source), StreamIndex(status.stream_index()), Tag(tag));
        }
        if was_needed && !matches!(leg, Leg::Send { is_buffered: true, .. }) {
            diary.await_other_side(mention);
        }
    }
}

struct Ledger {
    requests: HashMap<MPI_Request, Entry>,
    diary: Diary,
    /// The only one whose calls the diary can follow.
    thread: Option<libc::pthread_t>,
}

static LEDGER: LazyLock<Mutex<Ledger>> = LazyLock::new(|| {
    Mutex::new(Ledger { requests: HashMap::new(), diary: Diary::new(world().size()), thread: None })
});

/// Closes the diary if messages may start in an order that the calls do not show.
pub fn note_beginning(observed: &Observed) {
    let adds_task =
        observed.given.has(Meaning::async_poll_fn) || observed.chapter == "polled_request";
    if observed.may_communicate || adds_task {
        let ledger = &mut *LEDGER.lock();
        let is_another_thread = *ledger.thread.get_or_insert_with(this_thread) != this_thread();
        if adds_task || observed.is_enqueued || is_another_thread {
            ledger.diary.close();
        }
    }
}

pub fn note_end(observed: &Observed, activity: Activity, outcome: &Outcome) {
    let (ledger, name) = (&mut *LEDGER.lock(), observed.call.name);
    let Ledger { requests, diary, .. } = ledger;
    if outcome.code != MPI_SUCCESS {
        // It does not say which of its persistent requests it has completed.
        diary.close();
        ledger.for_each(&observed.requests, |entry, _| entry.checksum = None);
    } else if let Some(handle) = outcome.request {
        let (call, is_persistent) = (observed.call, observed.makes_persistent_request());
        let mut entry =
            Entry { call, is_persistent, activity, checksum: None, mentions: Vec::new() };
        if !is_persistent {
            entry.start(diary);
        }
        if !matches!(handle, SENT | RECEIVED_NOTHING) {
            requests.insert(handle, entry);
        }
    } else if observed.chapter != "probe" || outcome.status.is_some() {
        let legs = activity.legs.iter().zip(mention(&activity.legs, diary));
        settle(legs, outcome.status, !observed.given.has(Meaning::flag_out), diary);
    }
    for completed in &outcome.completed {
        ledger.complete(completed, name);
    }
    if outcome.code == MPI_SUCCESS {
        ledger.follow(observed);
    }
}

impl Ledger {
    fn complete(&mut self, &Completed { request, status }: &Completed, call: &str) {
        let Some(entry) = self.requests.get_mut(&request) else { return };
        entry.release_buffers(call);
        let legs = entry.activity.legs.iter().zip(mem::take(&mut entry.mentions));
        settle(legs, status, matches!(call, "MPI_Wait" | "MPI_Waitall"), &mut self.diary);
        if !entry.is_persistent {
            self.requests.remove(&request);
        }
    }

    /// What the other calls on requests mean for the ledger.
    fn follow(&mut self, observed: &Observed) {
        let (handles, name) = (&observed.requests, observed.call.name);
        match name {
            "MPI_Start" | "MPI_Startall" => self.for_each(handles, Entry::start),
            "MPI_Cancel" => self.for_each(handles, |entry, diary| {
                entry.mentions.first().inspect(|&&first| diary.close_before(first));
            }),
            "MPI_Request_free" => drop(self.requests.remove(&handles[0])),
            _ if observed.chapter == "request" => {
                let mut queried = observed.queried_requests();
                queried
                    .retain(|it| matches!(request::created(it.bits()), Some((_, Phase::Complete))));
                self.for_each(&queried, |entry, _| entry.release_buffers(name));
            }
            _ => {}
        }
    }

    fn for_each(&mut self, handles: &[MPI_Request], act: impl Fn(&mut Entry, &mut Diary)) {
        for handle in handles {
            if let Some(entry) = self.requests.get_mut(handle) {
                act(entry, &mut self.diary);
            }
        }
    }
}

#[cold]
pub fn release_buffers(handle: MPI_Request) {
    LEDGER.lock().for_each(&[handle], |entry, _| entry.release_buffers("MPIX_Request_is_complete"));
}

/// The one that takes its place is closed.
pub fn take_diary() -> Diary {
    mem::take(&mut LEDGER.lock().diary)
}

/// How many requests of each call the program still has.
pub fn open_requests() -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for entry in LEDGER.lock().requests.values() {
        *counts.entry(entry.call.plain_name()).or_default() += 1;
    }
    counts
}
