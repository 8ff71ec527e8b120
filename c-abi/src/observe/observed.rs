//! A call as observers see it before it runs. A bad argument reads as none: the call reports it.

use runnel::envelope::StreamIndex;
use runnel::error::Call;

use super::{Entry, Given};
use crate::abi::{MPI_Message, MPI_Request};
use crate::arguments::object::{self, Comm};
use crate::arguments::pointer::{self, InOut};
use crate::arguments::window::{self, Win};
use crate::arguments::{envelope, request};
use crate::objects::enqueued;

pub struct Observed<'call> {
    pub call: &'static Call,
    /// The name of its heading in `specs/functions/`, such as `collective`.
    pub chapter: &'static str,
    /// False for a call that uses no stream.
    pub may_communicate: bool,
    pub given: Given<'call>,
    /// The handles that it may start, complete, cancel or free, as they were passed in.
    pub requests: Vec<MPI_Request>,
    /// Whether it only adds work to a GPU stream. Such a call writes its statuses later.
    pub is_enqueued: bool,
}

impl<'call> Observed<'call> {
    pub(super) fn new(entry: &Entry, given: Given<'call>) -> Self {
        let Entry { call, chapter, may_communicate, .. } = *entry;
        let requests = requests(given).unwrap_or_default();
        let observed = Self { call, chapter, may_communicate, given, requests, is_enqueued: false };
        Self { is_enqueued: observed.goes_to_a_queue(), ..observed }
    }

    /// The communicator that the call works on, whichever kinds it takes.
    ///
    /// Not for use after a call that blocks, since another thread may free it meanwhile.
    pub fn comm(&self) -> Option<Comm<'call>> {
        let given = self.given;
        let handle = (given.comm())
            .or_else(|| given.intracomm())
            .or_else(|| given.intercomm())
            .or_else(|| given.file_comm())
            .or_else(|| given.possibly_incomplete())
            .or_else(|| given.comm_or_null())
            .or_else(|| given.cartesian_comm())
            .or_else(|| given.graph_comm())
            .or_else(|| given.distributed_graph_comm())
            // SAFETY: the invariant of `Given`.
            .or_else(|| Some(unsafe { pointer::in_out(given.comm_in_out()?) }.ok()?.argument()))?;
        // SAFETY: the invariant of `Given`.
        unsafe { object::comm(handle) }.ok()
    }

    /// The window that the call works on, or frees. Like `comm`, not for use after the call.
    pub fn window(&self) -> Option<Win<'call>> {
        let given = self.given;
        // SAFETY: the invariant of `Given`.
        let freed = || Some(unsafe { pointer::in_out(given.win_in_out()?) }.ok()?.argument());
        let handle = given.win().or_else(freed)?;
        // SAFETY: the invariant of `Given`.
        unsafe { window::win(handle) }.ok()
    }

    /// The variable that holds the matched message which the call receives.
    pub fn message(&self) -> Option<InOut<'call, MPI_Message>> {
        // SAFETY: the invariant of `Given`.
        unsafe { pointer::in_out(self.given.message_in_out()?) }.ok()
    }

    /// Which of this process's streams in `comm` the call uses.
    pub fn own_index(&self, comm: &Comm) -> Option<StreamIndex> {
        let given = self.given.own_stream_index();
        given.map_or(Some(StreamIndex::FIRST), |it| envelope::own_stream_index(it, comm).ok())
    }

    /// The handles that it is given only to look at, or to mark.
    pub fn queried_requests(&self) -> Vec<MPI_Request> {
        let Some((count, array)) = self.given.requests() else {
            return Vec::from_iter(self.given.request().map(|request| request.value));
        };
        // SAFETY: the invariant of `Given`.
        let Ok(array) = (unsafe { request::requests(count, array) }) else { return Vec::new() };
        (0..array.count()).map(|index| array.handle(index)).collect()
    }

    pub fn makes_persistent_request(&self) -> bool {
        self.call.plain_name().ends_with("_init")
    }

    fn goes_to_a_queue(&self) -> bool {
        let is_implicit = |comm: Comm| {
            self.own_index(&comm).is_some_and(|index| comm.implicit_queue(index).is_some())
        };
        self.chapter == "enqueue"
            || self.comm().is_some_and(is_implicit)
            || self.requests.iter().any(|&handle| enqueued::look_up(handle).is_some())
    }
}

/// What the program's handles are now.
pub(super) fn requests(given: Given) -> Option<Vec<MPI_Request>> {
    if let Some(handle) = given.request_in_out() {
        // SAFETY: the invariant of `Given`.
        return Some(vec![unsafe { pointer::in_out(handle) }.ok()?.get()]);
    }
    let (count, array) = given.requests_in_out()?;
    // SAFETY: the invariant of `Given`.
    let array = unsafe { request::requests_in_out(count, array) }.ok()?;
    Some((0..array.count()).map(|index| array.handle(index)).collect())
}
