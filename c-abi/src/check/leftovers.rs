//! What a program has left behind when its last use of MPI ends: messages and handles.

use std::collections::BTreeMap;

use runnel::channel::Unreceived;
use runnel::error::Call;
use runnel::misuse;

use super::{is_on, ledger, own_process, subject};
use crate::handle::{Handle, Table};
use crate::lifecycle;
use crate::objects::communicator::{COMMUNICATORS, Communicator, Threads, parent};
use crate::objects::datatype::{DERIVED, Derived};
use crate::objects::file::FILES;
use crate::objects::group::GROUPS;
use crate::objects::operation::USER_OPERATIONS;
use crate::objects::stream::{Entry, STREAMS};
use crate::objects::window::WINDOWS;

/// Of the kinds of message, and of the communicators.
const SHOWN: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    World,
    /// Other ranks may have gone on to communicators that this one has yet to make.
    Session,
}

/// No other thread may call.
pub fn report_leftovers(call: &'static Call, ending: Ending) {
    if !is_on() {
        return;
    }
    let warn = |text| misuse::warning(own_process(), format_args!("{}: {text}", call.name));
    unreceived_messages(call, ending).into_iter().for_each(warn);
    let leaks = leaked_handles();
    if !leaks.is_empty() {
        warn(format!("leaked handles, never freed or completed: {}", leaks.join(", ")));
    }
}

fn unreceived_messages(call: &'static Call, ending: Ending) -> Vec<String> {
    let mut kinds = BTreeMap::new();
    for message in lifecycle::engine().unreceived(call) {
        let envelope = message.envelope;
        let kind = (envelope.context().0, envelope.source(), envelope.tag().0);
        kinds.entry(kind).or_insert((message, 0)).1 += 1;
    }
    let describe = |(Unreceived { envelope, call, cargo }, count): (Unreceived, usize)| {
        let receives = |comm: &Communicator| match comm.threads() {
            None => comm.receives_on(envelope.context()),
            Some(Threads::One { own, .. }) => own.receives_on(envelope.context()),
            Some(Threads::All { by_seat, .. }) => {
                by_seat.iter().any(|own| own.receives_on(envelope.context()))
            }
        };
        let named =
            pick(&COMMUNICATORS, |handle, comm| receives(comm).then(|| subject(handle, comm)));
        let freed = (ending == Ending::World).then_some("a communicator that has been freed");
        let subject = named.first().map(|name| &**name).or(freed)?;
        let (source, tag, call) = (envelope.source(), envelope.tag().0, call.name());
        let rest =
            if count > 1 { format!(", and {} more with that tag", count - 1) } else { "".into() };
        Some(format!(
            "unreceived message: rank {source} sent {cargo} by {call} with tag {tag} on {subject}{rest}"
        ))
    };
    let mut kinds = kinds.into_values();
    let mut lines = Vec::from_iter(kinds.by_ref().take(SHOWN).filter_map(describe));
    let others: usize = kinds.map(|(_, count)| count).sum();
    if others > 0 && !lines.is_empty() {
        lines.push(counted(others, "further unreceived message"));
    }
    lines
}

/// Info objects may outlive MPI, and so are never leaks.
fn leaked_handles() -> Vec<String> {
    let parent = parent::get();
    let names = pick(&COMMUNICATORS, |handle, comm| {
        let is_own = handle.name().is_none() && handle != parent;
        is_own.then(|| subject(handle, comm).trim_start_matches("communicator ").to_owned())
    });
    let communicators = (!names.is_empty()).then(|| {
        let more = if names.len() > SHOWN { ", ..." } else { "" };
        let shown = names[..names.len().min(SHOWN)].join(", ");
        format!("{} ({shown}{more})", counted(names.len(), "communicator"))
    });
    let others = [
        (count(&DERIVED, Derived::is_to_be_freed), "datatype"),
        (count(&GROUPS, |_| true), "group"),
        (count(&USER_OPERATIONS, |_| true), "operation"),
        (count(&STREAMS, Entry::is_to_be_freed), "stream"),
        (count(&WINDOWS, |_| true), "window"),
        (count(&FILES, |_| true), "file"),
    ];
    let others = others.into_iter().filter(|it| it.0 > 0).map(|(count, noun)| counted(count, noun));
    let requests = (ledger::open_requests().into_iter())
        .map(|(call, count)| format!("{} of {call}", counted(count, "request")));
    communicators.into_iter().chain(others).chain(requests).collect()
}

fn count<H: Handle, T>(table: &Table<H, T>, is_leaked: impl Fn(&T) -> bool) -> usize {
    pick(table, |handle, object| (handle.name().is_none() && is_leaked(object)).then_some(())).len()
}

fn pick<H: Handle, T, R>(table: &Table<H, T>, look: impl Fn(H, &T) -> Option<R>) -> Vec<R> {
    let mut picked = Vec::new();
    table.inspect_all(|handle, object| picked.extend(look(handle, object)));
    picked
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
