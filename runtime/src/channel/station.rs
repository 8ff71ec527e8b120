//! A channel together with what other threads may see of it, and the one way in.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use super::handle::Sign;
use super::peers::Peers;
use super::requests::{Attachment, Owner, RequestId, Requests, Stage, Status};
use super::tasks::Tasks;
use super::{Channel, Engine, Meters, Protocol, Request};
use crate::error::{Call, fatal};
use crate::sync::{Access, AtomicU32, AtomicU64, Doorbell, Exclusive, Ordering};
use crate::transport::network::Berth;
use crate::transport::shm::Inbound;
use crate::transport::{Address, Port, network, shm};

/// Lives for ever, serving one stream after another, so that peers' connections never dangle.
/// Aligned so that no two threads' stations share a cache line.
#[repr(align(128))]
pub struct Station {
    channel: Exclusive<Channel>,
    pub(super) engine: &'static Engine,
    pub(super) doorbell: Doorbell,
    pub(super) berth: Option<&'static Berth>,
    pub(super) tasks: Tasks,
    /// Counted by waiters. Threads may lose each other's counts, harmlessly.
    pub(super) passes: AtomicU32,
    address: Address,
    /// Which of the process's explicit streams it serves, from 1; 0 for the default stream.
    stream: AtomicU64,
    meters: &'static Meters,
}

impl Station {
    /// # Safety
    /// The address is this process's and has no other station. Calls on the station never
    /// overlap, unless it is shared.
    pub(super) unsafe fn create(engine: &'static Engine, address: Address) -> &'static Self {
        let home: &OnceLock<Self> = Box::leak(Box::default());
        let doorbell = engine.node.doorbell(address);
        let berth = engine.network.map(|network| network.add_berth(address, doorbell));
        // SAFETY: the berth is new.
        let network = berth.map(|berth| unsafe { network::Port::new(berth) });
        let meters: &Meters = Box::leak(Box::default());
        let mailbox = engine.gate.add_mailbox(&engine.node, address);
        let mut port = Port::new(shm::Port::new(&engine.node, address), network, mailbox);
        let protocol = Protocol {
            engine,
            peers: Peers::new(&mut port, address),
            port,
            requests: Requests::new(&engine.handles, home),
            posted: Default::default(),
            unexpected: Default::default(),
            sweep_at: 0,
            stalled: Vec::new(),
            watched: Vec::new(),
            relays: Box::default(),
            expected: Default::default(),
            runnable: Vec::new(),
            errands: Vec::new(),
            news: false,
            meters,
        };
        // SAFETY: both by the caller's promises.
        let channel = unsafe {
            Exclusive::new(Channel { inbound: Inbound::new(&engine.node, address), protocol })
        };
        home.get_or_init(|| Self {
            channel,
            engine,
            doorbell,
            berth,
            tasks: Tasks::default(),
            passes: AtomicU32::new(0),
            address,
            stream: AtomicU64::new(0),
            meters,
        })
    }

    pub fn address(&self) -> Address {
        self.address
    }

    pub fn is_default(&self) -> bool {
        self.stream.load(Ordering::Relaxed) == 0
    }

    /// Of the stream that it serves, in order of creation; 0 for the default stream.
    pub fn stream_number(&self) -> u64 {
        self.stream.load(Ordering::Relaxed)
    }

    pub fn meters(&self) -> &'static Meters {
        self.meters
    }

    pub(super) fn assign(&self, stream: u64) {
        self.stream.store(stream, Ordering::Relaxed);
    }

    /// Lets calls overlap, at the price of a lock, until `unshare`. This is a call on the station.
    pub fn share(&'static self, call: &'static Call) {
        drop(self.enter(call));
        self.channel.demand_lock();
    }

    /// See [`Exclusive::favour_caller`].
    pub(super) fn favour_caller(&self) {
        self.channel.favour_caller();
    }

    /// The last thing that the thread for which the station was shared does with it.
    pub fn unshare(&self) {
        self.channel.withdraw_demand();
    }

    /// For a child of `fork`: any call on the station ends the process.
    pub(super) fn seal(&self) {
        self.channel.seal(super::fork::FORK);
    }

    /// Makes threads that sleep for this station look around.
    pub fn wake(&self) {
        self.doorbell.ring();
    }

    /// Whether no operation or task is under way. This is a call on the station.
    pub fn is_at_rest(&'static self, call: &'static Call) -> bool {
        self.tasks.is_empty()
            && self.enter(call).protocol.requests.stages().all(|stage| matches!(stage, Stage::Idle))
    }

    /// Whether other code of the program's may run on it while a call waits.
    #[inline(always)]
    pub fn has_company(&self) -> bool {
        self.is_shared() || !self.tasks.is_empty()
    }

    /// Whether calls may overlap.
    pub fn is_shared(&self) -> bool {
        self.channel.is_locking()
    }

    /// Whether the caller has no request or task left here, and is not inside.
    pub(super) fn is_abandoned(&self) -> bool {
        self.tasks.are_over() && self.channel.is_abandoned()
    }

    #[inline(always)]
    pub(super) fn enter(&'static self, call: &'static Call) -> Visit {
        self.visit(call, self.channel.enter(call))
    }

    /// `None` if that would take the lock.
    #[inline(always)]
    pub(super) fn enter_unshared(&'static self, call: &'static Call) -> Option<Visit> {
        Some(self.visit(call, self.channel.enter_unshared(call)?))
    }

    /// `None` if another thread has the lock.
    pub(super) fn try_enter(&'static self, call: &'static Call) -> Option<Visit> {
        Some(self.visit(call, self.channel.try_enter(call)?))
    }

    /// Like `enter_unshared`, for `work` that is short and may decline.
    #[inline(always)]
    pub(super) fn attempt<T>(
        &'static self,
        call: &'static Call,
        work: impl FnOnce(&mut Visit) -> Option<T>,
    ) -> Option<T> {
        // A panic ends the job. With nothing to undo then, the visit stays in registers.
        let mut visit = ManuallyDrop::new(self.enter_unshared(call)?);
        let result = work(&mut visit);
        // SAFETY: the visit is not used again. It has no lock, and so no news to ring for.
        unsafe { std::ptr::read(&visit.access) }.leave();
        result
    }

    #[inline(always)]
    fn visit(
        &'static self,
        call: &'static Call,
        entered: Result<Access<'static, Channel>, &'static Call>,
    ) -> Visit {
        match entered {
            Ok(access) => Visit { station: self, access },
            Err(inside) => self.report_overlap(call, inside),
        }
    }

    /// The channel may be corrupt already, so no error handler is asked.
    #[cold]
    #[inline(never)]
    pub fn report_overlap(&self, call: &Call, inside: &Call) -> ! {
        let (rank, call, inside) = (self.engine.node.process(), call.name, inside.name);
        super::fork::refuse_child(rank, call);
        match self.stream.load(Ordering::Relaxed) {
            0 => fatal(format_args!(
                "rank {rank}: {call} overlaps {inside} on the default stream; \
                 calls from several threads at once need MPI_THREAD_MULTIPLE"
            )),
            stream => fatal(format_args!(
                "rank {rank}: {call} overlaps {inside} on stream {stream} (in order of creation); \
                 calls on one stream must not overlap"
            )),
        }
    }
}

/// One call's borrow of a channel. No user code runs while it lasts.
pub(super) struct Visit {
    station: &'static Station,
    access: Access<'static, Channel>,
}

impl Visit {
    #[inline(always)]
    pub fn has_requests(&self) -> bool {
        self.access.is_held() || self.protocol.requests.has_unheld()
    }

    /// Gives the caller a request, which keeps the station from serving another stream.
    #[inline(always)]
    pub fn hand_out(&mut self, id: RequestId) -> Request {
        self.protocol.requests.note_held();
        self.hand_out_under(id, self.protocol.requests[id].sign)
    }

    /// The same for what [`Requests::try_open`] has opened.
    #[inline(always)]
    pub fn hand_out_under(&mut self, id: RequestId, sign: Sign) -> Request {
        self.access.add_hold();
        sign.request(self.station, id)
    }

    /// Ends the caller's idle request. After this visit the caller must not come back, unless it
    /// holds something else here, and only then may it drop the attachment.
    #[inline(always)]
    pub fn take_back(&mut self, id: RequestId) -> Option<Box<Attachment>> {
        let attachment = self.protocol.requests.close_held(id);
        self.access.remove_holds(1);
        attachment
    }

    /// Like `take_back`, by [`Requests::close_run`].
    #[inline(always)]
    pub fn take_back_run(
        &mut self,
        first: RequestId,
        start: usize,
        place_at: impl Fn(usize) -> Option<u32>,
        report: impl Fn(usize, Status),
    ) -> usize {
        let end = self.protocol.requests.close_run(first, start, place_at, report);
        self.access.remove_holds((end - start) as u32);
        end
    }

    /// Like `take_back`, for a request whose operation goes on.
    pub fn disown(&mut self, id: RequestId) {
        let operation = &mut self.protocol.requests[id];
        operation.owner = Owner::Nobody;
        operation.sign.revoke();
        self.protocol.requests.note_unheld();
        self.access.remove_holds(1);
    }
}

impl Deref for Visit {
    type Target = Channel;

    #[inline(always)]
    fn deref(&self) -> &Channel {
        &self.access
    }
}

impl DerefMut for Visit {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Channel {
        &mut self.access
    }
}

impl Drop for Visit {
    #[inline(always)]
    fn drop(&mut self) {
        if self.access.is_shared() && std::mem::take(&mut self.access.protocol.news) {
            self.station.doorbell.ring();
        }
    }
}
