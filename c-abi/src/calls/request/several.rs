//! Calls on arrays of requests: all, any and some, each waited for, tested or only queried.

use std::ffi::c_int;
use std::ptr;

use runnel::branch::aside;
use runnel::channel::{Phase, Station, Status, advance, wait_until};
use runnel::error::{Call, Error, Result};

use super::outcome::{Outcome, settle};
use super::{STARTABLE, start_inactive};
use crate::abi::{MPI_REQUEST_NULL, MPI_SUCCESS, MPI_UNDEFINED};
use crate::arguments::pointer::Out;
use crate::arguments::request::{Indices, Requests, Statuses};
use crate::arguments::status::StatusOut;
use crate::calls::enqueue;
use crate::errors::{Failure, Route, code};
use crate::lifecycle;
use crate::objects::request::{self, Named, SENT};

#[inline(always)]
pub fn waitall(
    call: &'static Call,
    requests: Requests<true>,
    statuses: Statuses,
) -> Result<(), Failure> {
    // A request is waited for when its turn comes, so that finishing overlaps arriving. That
    // advances only its own stream, so with several, all are waited for first.
    match Streams::of(&requests) {
        Ok(streams @ Streams::Several(_)) => {
            let mut next = 0;
            streams.wait(call, || all_complete(&requests, &mut next));
        }
        Ok(_) => {}
        Err(refusal) => return enqueue::waitall_implicitly(&requests, statuses, refusal),
    }
    // Two copies of the loop, since most callers want no status.
    let finished = if statuses.are_ignored() {
        finish_ordinary::<false>(call, requests, &statuses)
    } else {
        finish_ordinary::<true>(call, requests, &statuses)
    };
    if finished == requests.count() {
        Ok(())
    } else {
        settle_all(call, &requests, finished, statuses)
    }
}

/// Finishes requests in turn until one needs more than its status reported. Returns how many.
#[inline(never)]
fn finish_ordinary<const REPORTS: bool>(
    call: &'static Call,
    requests: Requests<true>,
    statuses: &Statuses,
) -> usize {
    let statuses = if REPORTS { statuses } else { &Statuses::IGNORED };
    let (engine, count, mut index) = (lifecycle::engine(), requests.count(), 0);
    let handle_at = |index| request::engine_handle(requests.handle(index).bits());
    let conclude = |index, status| {
        statuses.at(index).set(status);
        requests.set_null(index);
    };
    while index < count {
        let handle = requests.handle(index);
        if handle == SENT {
            let end = requests.end_of_run(index);
            (index..end).for_each(|index| conclude(index, Status::Empty));
            index = end;
            continue;
        }
        if handle == MPI_REQUEST_NULL {
            statuses.at(index).set_empty();
            index += 1;
            continue;
        }
        let Some(neighbours) = engine.neighbours(handle_at(index)) else { break };
        let Some((first, Phase::Active | Phase::Complete)) = neighbours.find(handle_at(index))
        else {
            break;
        };
        if first.is_active() {
            first.await_completion(call);
        }
        let handle_in_array = |index| (index < count).then(|| handle_at(index));
        match neighbours.finish_run(call, index, handle_in_array, conclude) {
            end if end == index => break,
            end => index = end,
        }
    }
    index
}

pub fn testall<const OWNED: bool>(
    call: &'static Call,
    requests: Requests<OWNED>,
    flag: Out<c_int>,
    statuses: Statuses,
) -> Result<(), Failure> {
    Streams::of(&requests)?.advance(call);
    let complete = all_complete(&requests, &mut 0);
    flag.set(complete.into());
    if complete { settle_all(call, &requests, 0, statuses) } else { Ok(()) }
}

pub fn waitany(
    call: &'static Call,
    requests: Requests<true>,
    index: Out<c_int>,
    status: StatusOut,
) -> Result<(), Failure> {
    Streams::of(&requests)?.wait(call, || complete_ones(&requests).next().is_some());
    settle_one(call, &requests, complete_ones(&requests).next(), index, status)
}

pub fn testany<const OWNED: bool>(
    call: &'static Call,
    requests: Requests<OWNED>,
    index: Out<c_int>,
    flag: Out<c_int>,
    status: StatusOut,
) -> Result<(), Failure> {
    let any_active = Streams::of(&requests)?.advance(call);
    let first = complete_ones(&requests).next();
    let answered = first.is_some() || !any_active;
    flag.set(answered.into());
    index.set(MPI_UNDEFINED);
    if answered { settle_one(call, &requests, first, index, status) } else { Ok(()) }
}

pub fn waitsome(
    call: &'static Call,
    requests: Requests<true>,
    count: Out<c_int>,
    indices: Indices,
    statuses: Statuses,
) -> Result<(), Failure> {
    Streams::of(&requests)?.wait(call, || complete_ones(&requests).next().is_some());
    settle_some(call, &requests, false, count, indices, statuses)
}

pub fn testsome<const OWNED: bool>(
    call: &'static Call,
    requests: Requests<OWNED>,
    count: Out<c_int>,
    indices: Indices,
    statuses: Statuses,
) -> Result<(), Failure> {
    let any_active = Streams::of(&requests)?.advance(call);
    settle_some(call, &requests, any_active, count, indices, statuses)
}

/// Starts none unless all can be started.
pub fn startall(call: &'static Call, requests: Requests<true>) -> Result<(), Failure> {
    let inactive = |index| match requests.get(index)? {
        Named::Inactive(request) => Ok(request),
        _ => Err(requests.invalid(index, STARTABLE)),
    };
    if let Err(refusal) = (0..requests.count()).try_for_each(|index| inactive(index).map(drop)) {
        return enqueue::startall(requests, refusal);
    }
    (0..requests.count()).try_for_each(|index| start_inactive(call, inactive(index)?))
}

/// The distinct stations of the active requests. One, the usual case, needs no allocation.
enum Streams {
    None,
    One([&'static Station; 1]),
    Several(Vec<&'static Station>),
}

impl Streams {
    /// Also checks every handle, before any is changed.
    #[inline(always)]
    fn of<const OWNED: bool>(&requests: &Requests<OWNED>) -> Result<Self> {
        let (engine, mut last, mut several) = (lifecycle::engine(), None, false);
        let handle_at = |index| request::engine_handle(requests.handle(index).bits());
        let (count, mut index) = (requests.count(), 0);
        while index < count {
            if let SENT | MPI_REQUEST_NULL = requests.handle(index) {
                index = requests.end_of_run(index);
                continue;
            }
            let first = handle_at(index);
            let found = engine.neighbours(first).and_then(|it| Some((it, it.find(first)?)));
            let station = match found {
                Some((neighbours, (request, phase @ (Phase::Active | Phase::Complete)))) => {
                    let is_alike = |at| neighbours.find_in(phase, handle_at(at)).is_some();
                    index = (index + 1..count).find(|&at| !is_alike(at)).unwrap_or(count);
                    (phase == Phase::Active).then(|| request.station())
                }
                _ => {
                    let named = aside(move || requests.get(index))?;
                    index += 1;
                    if let Named::Active(request) = named { Some(request.station()) } else { None }
                }
            };
            if let Some(station) = station {
                several |= last.replace(station).is_some_and(|last| !ptr::eq(last, station));
            }
        }
        Ok(match last {
            None => Self::None,
            Some(only) if !several => Self::One([only]),
            Some(last) => Self::several(&{ requests }, last),
        })
    }

    /// `known` keeps the list from being empty if another thread completes the rest meanwhile.
    #[inline(never)]
    fn several<const OWNED: bool>(requests: &Requests<OWNED>, known: &'static Station) -> Self {
        let station = |index| match requests.get(index) {
            Ok(Named::Active(request)) => Some(request.station()),
            _ => None,
        };
        let mut stations: Vec<_> =
            (0..requests.count()).filter_map(station).chain([known]).collect();
        stations.sort_unstable_by_key(|station| ptr::from_ref(*station));
        stations.dedup_by_key(|station| ptr::from_ref(*station));
        Self::Several(stations)
    }

    #[inline(always)]
    fn stations(&self) -> Option<&[&'static Station]> {
        match self {
            Self::None => None,
            Self::One(station) => Some(station),
            Self::Several(stations) => Some(stations),
        }
    }

    /// Returns whether there was any.
    fn advance(&self, call: &'static Call) -> bool {
        self.stations().map(|stations| advance(call, stations)).is_some()
    }

    /// Makes a pass even if `ready` holds already, or a request that is always complete at once
    /// would starve the others.
    #[inline(always)]
    fn wait(&self, call: &'static Call, mut ready: impl FnMut() -> bool) {
        if let Some(stations) = self.stations() {
            wait_until(call, stations, || ready().then_some(()));
        }
    }
}

/// Moves `next` past the requests that are not active, so that a wait looks at each only once.
#[inline(always)]
fn all_complete<const OWNED: bool>(requests: &Requests<OWNED>, next: &mut usize) -> bool {
    while *next < requests.count() && !matches!(requests.get(*next), Ok(Named::Active(_))) {
        *next += 1;
    }
    *next == requests.count()
}

fn complete_ones<const OWNED: bool>(
    requests: &Requests<OWNED>,
) -> impl Iterator<Item = (usize, Named)> {
    (0..requests.count()).filter_map(|index| match requests.get(index) {
        Ok(named @ (Named::Complete(_) | Named::Sent | Named::ReceivedNothing)) => {
            Some((index, named))
        }
        _ => None,
    })
}

/// The requests before `first` have been finished, with no error.
#[inline(never)]
fn settle_all<const OWNED: bool>(
    call: &'static Call,
    requests: &Requests<OWNED>,
    first: usize,
    statuses: Statuses,
) -> Result<(), Failure> {
    let mut results = Results { call, statuses, count: first, failure: None };
    for index in first..requests.count() {
        let named = requests.get(index)?;
        if let Named::Active(request) = named {
            request.await_completion(call);
        }
        results.push(settle::<OWNED>(call, named, || requests.set_null(index)));
    }
    results.failure.map_or(Ok(()), Err)
}

fn settle_one<const OWNED: bool>(
    call: &'static Call,
    requests: &Requests<OWNED>,
    complete: Option<(usize, Named)>,
    index: Out<c_int>,
    status: StatusOut,
) -> Result<(), Failure> {
    index.set_count(complete.map(|(index, _)| index));
    let settle = |(index, named)| settle::<OWNED>(call, named, || requests.set_null(index));
    complete.map_or(Outcome::Nothing, settle).report(status)
}

fn settle_some<const OWNED: bool>(
    call: &'static Call,
    requests: &Requests<OWNED>,
    any_active: bool,
    count: Out<c_int>,
    indices: Indices,
    statuses: Statuses,
) -> Result<(), Failure> {
    let mut results = Results { call, statuses, count: 0, failure: None };
    for (index, named) in complete_ones(requests) {
        indices.set(results.count, index);
        results.push(settle::<OWNED>(call, named, || requests.set_null(index)));
    }
    count.set_count((results.count > 0 || any_active).then_some(results.count));
    results.failure.map_or(Ok(()), Err)
}

/// Fills an array of statuses. The standard has `MPI_ERROR` written in all of them if any
/// operation failed, and otherwise in none.
struct Results<'call> {
    call: &'static Call,
    statuses: Statuses<'call>,
    count: usize,
    failure: Option<Failure>,
}

impl Results<'_> {
    #[inline(always)]
    fn push(&mut self, outcome: Outcome) {
        match outcome.deliver(self.statuses.at(self.count)) {
            Err((error, route)) => self.fail(error, route),
            Ok(()) if self.failure.is_some() => self.set_error(self.count, MPI_SUCCESS),
            Ok(()) => {}
        }
        self.count += 1;
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, error: Error, route: Route) {
        self.set_error(self.count, code::record(self.call, &error));
        if self.failure.is_none() {
            (0..self.count).for_each(|earlier| self.set_error(earlier, MPI_SUCCESS));
            self.failure = Some(Failure::in_status(error, route));
        }
    }

    fn set_error(&self, position: usize, code: c_int) {
        self.statuses.at(position).update(|status| status.MPI_ERROR = code);
    }
}
