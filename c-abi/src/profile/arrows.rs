//! Which send each receive took.
//!
//! Messages carry nothing for the trace. But those with one envelope match in order, so the n-th
//! receive to be posted, of those that ended with that envelope, took the n-th send.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Receive, Report, Send};

/// A message that a call has told the program of.
pub struct Arrival<'a> {
    /// The place of its report among all.
    pub receiver: usize,
    pub receive: &'a Receive,
    /// With the place of its report. `None` if that is not in the trace, or not known.
    pub send: Option<(usize, &'a Send)>,
}

pub fn arrivals(reports: &[Report]) -> Vec<Arrival<'_>> {
    let records = || {
        let numbered = reports.iter().enumerate();
        numbered.flat_map(|(place, report)| report.streams.iter().map(move |it| (place, it)))
    };
    let mut unmatched = FxHashMap::<_, VecDeque<_>>::default();
    for (place, record) in records() {
        let mut sends: Vec<_> = record.sends.iter().filter(|send| !send.is_cancelled).collect();
        sends.sort_by_key(|send| send.posted);
        for send in sends {
            unmatched.entry((send.mailbox, send.sender)).or_default().push_back((place, send));
        }
    }
    let mut arrivals = Vec::new();
    for (receiver, record) in records() {
        let mut receives: Vec<_> = record.receives.iter().filter(|it| !it.is_cancelled).collect();
        receives.sort_by_key(|receive| receive.posted);
        // Past a receive that may have taken any message, counting could give a wrong arrow.
        let mut lost_count = FxHashSet::default();
        for receive in receives {
            let Some(sender) = receive.sender else {
                lost_count.insert(receive.mailbox);
                continue;
            };
            let queue = unmatched.get_mut(&(receive.mailbox, sender));
            let send = queue.and_then(VecDeque::pop_front);
            let send = send.filter(|_| !lost_count.contains(&receive.mailbox));
            arrivals.extend(receive.arrival.map(|_| Arrival { receiver, receive, send }));
        }
    }
    arrivals
}
