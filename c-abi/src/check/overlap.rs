//! Calls that overlap on a stream. A channel's busy mark is up for only part of a call, and two
//! threads can miss each other's. A claim lasts for the whole call, and is made under a lock.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use runnel::channel::{Phase, Station};
use runnel::error::Call;

use crate::arguments::{file, pointer, stream};
use crate::objects::request;
use crate::observe::{Meaning, Observed};
use crate::threading::this_thread;

/// By the stream's number, since its station may serve another before the last wait has returned.
static CLAIMS: Mutex<BTreeMap<u64, (libc::pthread_t, &Call)>> = Mutex::new(BTreeMap::new());

/// The streams that a call has, less those that the calls around it have.
#[derive(Default)]
pub struct Claims(Vec<u64>);

/// Ends the job if another thread is in a call on one of the streams.
pub fn claim(observed: &Observed) -> Claims {
    let mut stations = stations(observed);
    stations.retain(|station| !station.is_shared());
    let (mut all, mut own) = (CLAIMS.lock(), Vec::new());
    for station in stations {
        let stream = station.stream_number();
        match all.get(&stream) {
            Some(&(thread, _)) if thread == this_thread() => {}
            Some(&(_, inside)) => station.report_overlap(observed.call, inside),
            None => {
                all.insert(stream, (this_thread(), observed.call));
                own.push(stream);
            }
        }
    }
    Claims(own)
}

impl Drop for Claims {
    fn drop(&mut self) {
        for stream in &self.0 {
            CLAIMS.lock().remove(stream);
        }
    }
}

fn stations(observed: &Observed) -> Vec<&'static Station> {
    // Any thread may complete a generalized request.
    if observed.chapter == "generalized_request" {
        return Vec::new();
    }
    let given = observed.given;
    let skips_inactive = given.has(Meaning::status_out)
        || given.has(Meaning::statuses_out)
        || given.has(Meaning::queried_statuses_out);
    let message = observed.message().map(|message| message.get().bits());
    let requests = observed.requests.iter().copied().chain(observed.queried_requests());
    (requests.map(|handle| handle.bits()).chain(message))
        .filter_map(request::created)
        .filter(|&(_, phase)| !(skips_inactive && phase == Phase::Inactive))
        .map(|(request, _)| request.station())
        .chain(station_of_object(observed))
        .collect()
}

fn station_of_object(observed: &Observed) -> Option<&'static Station> {
    if let Some(comm) = observed.comm() {
        return Some(comm.station(observed.own_index(&comm)?));
    }
    if let Some(window) = observed.window() {
        return Some(window.station());
    }
    let given = observed.given;
    // SAFETY: the invariant of `Given`.
    unsafe {
        let closed_file = || Some(pointer::in_out(given.file_in_out()?).ok()?.argument());
        if let Some(handle) = given.file().or_else(closed_file) {
            return Some(file::file(handle).ok()?.station());
        }
        Some(stream::stream(given.stream().or_else(|| given.explicit_stream())?).ok()?.station())
    }
}
