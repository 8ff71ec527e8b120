//! Writing one call into the ledgers.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use runnel::channel::{Station, idle};
use runnel::envelope::StreamIndex;
use runnel::error::Call;

use super::action::Action;
use super::ledger::Ledger;
use super::pending::{Pending, Place, Started};
use super::report::{Nanoseconds, Receive, Send, Sender, Slice, SliceId, Totals};
use super::{Profiler, now, timeline};
use crate::abi::{MPI_Request, MPI_SUCCESS, MPI_Status};
use crate::arguments::object::Comm;
use crate::arguments::{file, pointer, stream};
use crate::objects::request::{RECEIVED_NOTHING, SENT};
use crate::observe::{Meaning, Observed, Outcome};

/// It has no destructor, so exit handlers can still call MPI.
struct Thread {
    number: u64,
    /// Calls under way: more than one while a callback calls MPI.
    depth: Cell<u32>,
    /// What the thread's finished calls have been charged, so that the one around them is not.
    charged: Cell<Spent>,
    last_ledger: Cell<Option<&'static Ledger>>,
}

#[derive(Clone, Copy, Default)]
struct Spent {
    time: Nanoseconds,
    idle: Nanoseconds,
}

static THREADS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static THREAD: Thread = Thread {
        number: THREADS.fetch_add(1, Ordering::Relaxed),
        depth: Cell::new(0),
        charged: Cell::default(),
        last_ledger: Cell::new(None),
    };
}

impl Spent {
    /// Readings of clocks that stand still during the calls already charged.
    fn uncharged(time: Nanoseconds) -> Self {
        let charged = THREAD.with(|thread| thread.charged.get());
        Self { time: time - charged.time, idle: idle::nanoseconds() - charged.idle }
    }

    /// Charges the calling thread for what it has spent since `self`.
    fn charge_until(self, time: Nanoseconds) -> Self {
        let later = Self::uncharged(time);
        let own = Self { time: later.time - self.time, idle: later.idle - self.idle };
        let add = |sum: Self| Self { time: sum.time + own.time, idle: sum.idle + own.idle };
        THREAD.with(|thread| thread.charged.update(add));
        own
    }
}

/// A call under way. It holds no object of the program's, which the call may free.
pub struct Note {
    profiler: &'static Profiler,
    call: &'static Call,
    place: Place,
    action: Action,
    /// The bits of the matched message that it receives.
    message: Option<u32>,
    start: Nanoseconds,
    before: Spent,
}

/// An operation that a call has started.
struct Operation {
    place: Place,
    action: Action,
    /// The persistent request that it belongs to.
    request: Option<MPI_Request>,
}

impl Note {
    pub(super) fn begin(profiler: &'static Profiler, observed: &Observed) -> Self {
        let comm = observed.comm();
        let message = observed.message().map(|message| message.get().bits());
        let (place, action) = (profiler.place(observed, comm, message), Action::of(observed, comm));
        THREAD.with(|thread| {
            thread.depth.update(|depth| depth + 1);
            thread.last_ledger.set(Some(place.ledger));
        });
        let (call, start) = (observed.call, now());
        Self { profiler, call, place, action, message, start, before: Spent::uncharged(start) }
    }

    pub fn end(self, observed: &Observed, outcome: &Outcome) {
        let end = now();
        let spent = self.before.charge_until(end);
        let is_fruitless = found_nothing(observed, outcome);
        let waiting = if is_fruitless { spent.time } else { spent.idle.min(spent.time) };
        let operations = self.operations(observed, outcome);

        let mut pages = self.place.ledger.lock();
        let row = pages.row(self.call, self.place.name);
        pages.record.rows[row].totals +=
            Totals { calls: 1, time: spent.time, waiting, ..Totals::default() };
        let slice = self.profiler.budget.as_ref().and_then(|budget| {
            let (thread, depth) = THREAD.with(|thread| (thread.number, thread.depth.get()));
            let actions = operations.iter().map(|operation| operation.action);
            let sent = actions.clone().map(|action| action.sent).sum();
            let target = self.action.send.map(|(.., target)| target);
            let slice =
                Slice { row, thread, start: self.start, end, calls: 1, waiting, sent, target };
            let is_poll = depth == 1 && (is_fruitless || self.call.name == "MPIX_Stream_progress");
            if is_poll && budget.cut().is_none() && pages.extend_polls(slice) {
                return None;
            }
            let cost = pages.cost(&slice, self.place.name) + actions.map(cost).sum::<u64>();
            budget.spend(cost, self.start).then(|| pages.add_slice(slice, is_poll))
        });
        drop(pages);

        let mut own = self.resume_matched(row, outcome);
        for operation in operations {
            let started = Some(self.post(&operation, slice));
            match operation.request {
                Some(request) => self.profiler.pending.set(
                    request.bits(),
                    Pending { place: operation.place, repeats: Some(operation.action), started },
                ),
                None => own = started,
            }
        }
        self.hand_over(observed, outcome, own, slice);
        self.settle_requests(observed, outcome, slice);
    }

    fn operations(&self, observed: &Observed, outcome: &Outcome) -> Vec<Operation> {
        // A receive that is truncated has taken its message all the same.
        let has_acted = outcome.code == MPI_SUCCESS
            || (self.action.receive.is_some() && observed.given.has(Meaning::status_out));
        let is_vain_probe = observed.chapter == "probe" && outcome.status.is_none();
        let is_persistent = observed.makes_persistent_request();
        if !has_acted || is_vain_probe || is_persistent || self.message.is_some() {
            return Vec::new();
        }
        if !matches!(self.call.name, "MPI_Start" | "MPI_Startall") {
            return vec![Operation { place: self.place, action: self.action, request: None }];
        }
        let restart = |&request: &MPI_Request| {
            let Pending { place, repeats, .. } = self.profiler.pending.get(request.bits())?;
            Some(Operation { place, action: repeats?, request: Some(request) })
        };
        observed.requests.iter().filter_map(restart).collect()
    }

    /// `slice` is `None` if the call is not in the trace.
    fn post(
        &self,
        &Operation { place, action, .. }: &Operation,
        slice: Option<SliceId>,
    ) -> Started {
        let mut pages = place.ledger.lock();
        let (row, posted) = (pages.row(self.call, place.name), self.start);
        let record = &mut pages.record;
        record.rows[row].totals +=
            Totals { sent: action.sent, received: action.received, ..Totals::default() };
        let send = action.send.zip(slice).map(|((mailbox, sender, _), slice)| {
            record.sends.push(Send { slice, posted, mailbox, sender, is_cancelled: false });
            record.sends.len() - 1
        });
        let receive = action.receive.filter(|_| slice.is_some()).map(|(mailbox, sender)| {
            let (is_cancelled, arrival, bytes) = (false, None, 0);
            record.receives.push(Receive { posted, mailbox, sender, is_cancelled, arrival, bytes });
            record.receives.len() - 1
        });
        Started { row, takes_message: action.receive.is_some(), send, receive }
    }

    /// A matched probe has posted the receive, and this call gets its bytes.
    fn resume_matched(&self, row: usize, outcome: &Outcome) -> Option<Started> {
        let message = self.message.filter(|_| outcome.code == MPI_SUCCESS)?;
        Some(Started { row, ..self.profiler.pending.remove(message)?.started? })
    }

    /// Ends the call's own operation, or leaves it with the handle that the call has made.
    fn hand_over(
        &self,
        observed: &Observed,
        outcome: &Outcome,
        started: Option<Started>,
        slice: Option<SliceId>,
    ) {
        let (place, repeats) =
            (self.place, observed.makes_persistent_request().then_some(self.action));
        let pending = Pending { place, repeats, started };
        if let Some(request) = outcome.request {
            if !matches!(request, SENT | RECEIVED_NOTHING) {
                self.profiler.pending.set(request.bits(), pending);
            }
        } else if let Some((started, status)) = started.zip(outcome.status) {
            match observed.given.message_out() {
                Some(message) if started.takes_message => {
                    if let Some(receive) = started.receive {
                        place.ledger.lock().record.receives[receive].sender = Some(sender(&status));
                    }
                    // SAFETY: the probe has found a message, and has written its handle.
                    self.profiler.pending.set(unsafe { message.value.read() }.bits(), pending);
                }
                _ => complete(place, started, &status, slice),
            }
        }
    }

    fn settle_requests(&self, observed: &Observed, outcome: &Outcome, slice: Option<SliceId>) {
        let requests = &self.profiler.pending;
        for completed in &outcome.completed {
            let Some(pending) = requests.remove(completed.request.bits()) else { continue };
            if pending.repeats.is_some() {
                requests.set(completed.request.bits(), Pending { started: None, ..pending });
            }
            if let Some((started, status)) = pending.started.zip(completed.status) {
                complete(pending.place, started, &status, slice);
            }
        }
        match (self.call.name, &observed.requests[..], outcome.code) {
            ("MPI_Request_free", [request], MPI_SUCCESS) => drop(requests.remove(request.bits())),
            ("MPI_Cancel", [request], MPI_SUCCESS) => {
                // Only its status can tell whether it takes a message.
                if let Some(Pending { place, started, .. }) = requests.get(request.bits())
                    && let Some(receive) = started.and_then(|started| started.receive)
                {
                    place.ledger.lock().record.receives[receive].sender = None;
                }
            }
            _ => {}
        }
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        THREAD.with(|thread| thread.depth.update(|depth| depth - 1));
    }
}

impl Profiler {
    /// A call that names no stream counts for the one that its thread used last.
    fn place(&self, observed: &Observed, comm: Option<Comm>, message: Option<u32>) -> Place {
        let given = observed.given;
        let last = THREAD.with(|thread| thread.last_ledger.get());
        let on = |stream: u64, name: &[u8]| {
            let ledger =
                last.filter(|it| it.stream == stream).unwrap_or_else(|| self.ledger(stream));
            Place { ledger, name: ledger.lock().name(name) }
        };
        let number = Station::stream_number;
        // SAFETY: the invariant of `Given`.
        let of_object = || unsafe {
            if let Some(comm) = comm {
                let index = observed.own_index(&comm).unwrap_or(StreamIndex::FIRST);
                return Some(on(number(comm.station(index)), &comm.name.lock()));
            }
            if let Some(window) = observed.window() {
                return Some(on(number(window.station()), &window.name.lock()));
            }
            if let Some(handle) = given.file() {
                return Some(on(number(file::file(handle).ok()?.station()), b""));
            }
            let freed = || Some(pointer::in_out(given.stream_in_out()?).ok()?.argument());
            let named = given.stream().or_else(|| given.explicit_stream()).or_else(freed);
            let stream = stream::stream(named?).ok()?;
            Some(on(stream.explicit.map_or(0, |stream| number(stream.station())), b""))
        };
        let of_handle = || {
            let queried = given.request().map(|request| request.value);
            let requests = observed.requests.iter().chain(&queried).map(|request| request.bits());
            requests.chain(message).find_map(|bits| Some(self.pending.get(bits)?.place))
        };
        of_object().or_else(of_handle).unwrap_or_else(|| on(last.map_or(0, |it| it.stream), b""))
    }
}

/// Whether the call was a test or a probe, and the program has to ask again.
fn found_nothing(observed: &Observed, outcome: &Outcome) -> bool {
    let polls = matches!(observed.chapter, "request" | "probe" | "partitioned" | "window");
    if !polls || outcome.code != MPI_SUCCESS {
        return false;
    }
    match observed.given.flag_out() {
        // SAFETY: the call has written it.
        Some(flag) => unsafe { flag.value.read() == 0 },
        None => observed.call.name == "MPI_Testsome" && outcome.completed.is_empty(),
    }
}

/// The most bytes that an operation's ends add to a trace.
fn cost(action: Action) -> u64 {
    action.send.map_or(0, |_| timeline::SEND_BYTES)
        + action.receive.map_or(0, |_| timeline::RECEIVE_BYTES)
}

fn sender(status: &MPI_Status) -> Sender {
    let (rank, tag) = (status.MPI_SOURCE.cast_unsigned(), status.MPI_TAG.cast_unsigned());
    Sender { rank, index: status.stream_index(), tag }
}

fn complete(place: Place, started: Started, status: &MPI_Status, slice: Option<SliceId>) {
    let record = &mut place.ledger.lock().record;
    let is_cancelled = status.is_cancelled();
    if let Some(send) = started.send {
        record.sends[send].is_cancelled = is_cancelled;
    }
    if started.takes_message {
        record.rows[started.row].totals += Totals { received: status.bytes(), ..Totals::default() };
    }
    if let Some(receive) = started.receive {
        let receive = &mut record.receives[receive];
        *receive = if is_cancelled {
            Receive { is_cancelled, ..*receive }
        } else {
            Receive {
                sender: Some(sender(status)),
                arrival: slice,
                bytes: status.bytes(),
                ..*receive
            }
        };
    }
}
