//! What a call has done, read from its results.

use std::ffi::c_int;

use super::observed::requests;
use super::{Meaning, Observed};
use crate::abi::*;

#[derive(Default)]
pub struct Outcome {
    pub code: c_int,
    /// The request that it made.
    pub request: Option<MPI_Request>,
    /// The message that a blocking receive has received, or that a probe has found.
    pub status: Option<MPI_Status>,
    /// What a wait or a test has completed. An inactive persistent request counts, too.
    pub completed: Vec<Completed>,
}

pub struct Completed {
    /// As it was passed in.
    pub request: MPI_Request,
    /// `None` if the call failed or was enqueued.
    pub status: Option<MPI_Status>,
}

/// Takes the place of statuses that the program ignores, since observers do not.
#[derive(Default)]
pub(super) struct Statuses(Vec<MPI_Status>);

impl Statuses {
    pub fn lend(observed: &Observed) -> Self {
        let given = observed.given;
        let (meaning, count) = match (given.status_out(), given.statuses_out()) {
            _ if observed.is_enqueued || observed.chapter == "file" => return Self::default(),
            (Some(one), _) if one.value == MPI_STATUS_IGNORE => (Meaning::status_out, 1),
            (_, Some(all)) if all.value == MPI_STATUSES_IGNORE => {
                (Meaning::statuses_out, observed.requests.len())
            }
            _ => return Self::default(),
        };
        let mut statuses = vec![MPI_Status::EMPTY; count];
        // SAFETY: both meanings are a pointer to so many statuses. Only an enqueued call, or one
        // on a file, might use it after returning.
        unsafe { given.replace(meaning, statuses.as_mut_ptr()) };
        Self(statuses)
    }

    /// # Safety
    /// The call has succeeded, and has so many statuses.
    unsafe fn get(&self, observed: &Observed, position: usize) -> Option<MPI_Status> {
        let first = observed.given.status_out().or_else(|| observed.given.statuses_out())?.value;
        let is_written = !observed.is_enqueued && first != MPI_STATUS_IGNORE;
        // SAFETY: the caller's promise.
        let programs = || is_written.then(|| unsafe { first.add(position).read() });
        self.0.get(position).copied().or_else(programs)
    }
}

impl Outcome {
    pub(super) fn new(observed: &Observed, statuses: &Statuses, code: c_int) -> Self {
        let given = observed.given;
        let has_status = given.has(Meaning::status_out) || given.has(Meaning::statuses_out);
        if code != MPI_SUCCESS {
            let completed = if has_status { gone_despite_failure(observed) } else { Vec::new() };
            return Self { code, completed, ..Self::default() };
        }
        // SAFETY: a call that succeeds has checked these pointers, and has written its results.
        unsafe {
            let request = given.request_out().map(|request| request.value.read());
            let mut outcome = Self { code, request, ..Self::default() };
            if !has_status || given.flag_out().is_some_and(|flag| flag.value.read() == 0) {
                return outcome;
            }
            if given.has(Meaning::request_in_out) || given.has(Meaning::requests_in_out) {
                let completed = |(position, index): (usize, usize)| Completed {
                    request: observed.requests[index],
                    status: statuses.get(observed, position),
                };
                let all = completed_indices(observed).into_iter().enumerate().map(completed);
                outcome.completed = all.filter(|it| it.request != MPI_REQUEST_NULL).collect();
            } else if observed.chapter != "request" {
                outcome.status = statuses.get(observed, 0);
            }
            outcome
        }
    }
}

/// In the order of the statuses.
///
/// # Safety
/// The call is a wait or a test that has succeeded.
unsafe fn completed_indices(observed: &Observed) -> Vec<usize> {
    let Some(number) = observed.given.int_out() else {
        return (0..observed.requests.len()).collect();
    };
    // SAFETY: the caller's promise.
    let number = usize::try_from(unsafe { number.value.read() }).ok();
    match (number, observed.given.indices_out()) {
        (None, _) => Vec::new(),
        (Some(index), None) => vec![index],
        (Some(count), Some(indices)) => {
            // SAFETY: the call has written so many.
            (0..count).map(|at| unsafe { indices.value.add(at).read() } as usize).collect()
        }
    }
}

fn gone_despite_failure(observed: &Observed) -> Vec<Completed> {
    let pairs = observed.requests.iter().zip(requests(observed.given).unwrap_or_default());
    let gone = pairs.filter(|&(&before, after)| before != after);
    gone.map(|(&request, _)| Completed { request, status: None }).collect()
}
