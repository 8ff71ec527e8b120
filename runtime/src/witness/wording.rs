//! What the stalled threads wait for, and what may have been meant for them, in words.

use rustc_hash::FxHashSet;

use super::Stall;
use super::place::{Place, Route, locate};
use crate::channel::{Census, Engine, Message, Pending, Station};
use crate::comm::{Communicator, Purpose};
use crate::hang::{Heading, Line};

/// The most that one rank says of its waits, and of each kind of clue.
const WAIT_LIMIT: usize = 32;
const CLUE_LIMIT: usize = 4;
/// The most threads, messages and operations that are looked at.
const SEARCH_LIMIT: usize = 256;

const UNATTENDED: &str = "no thread is advancing its stream";

struct Operation<'a> {
    /// `None` on a stream that nobody attends.
    waiter: Option<&'a Stall>,
    station: &'static Station,
    pending: Pending,
    route: Option<Route>,
}

struct Unreceived {
    station: &'static Station,
    is_attended: bool,
    size: usize,
    route: Route,
}

/// Returns the lines, and the ranks that are waited for.
pub fn describe(
    engine: &Engine,
    stalls: &[&Stall],
    unattended: &[Census],
) -> (Vec<Line>, Vec<u32>) {
    let waiters = || stalls.iter().copied().filter(|stall| !stall.is_servant).take(SEARCH_LIMIT);
    let awaited =
        waiters().flat_map(|it| it.censuses.iter().flat_map(move |on| operations(on, Some(it))));
    let mut awaited = Vec::from_iter(awaited.take(SEARCH_LIMIT));
    let neglected = unattended.iter().flat_map(|census| operations(census, None));
    let mut neglected = Vec::from_iter(neglected.take(SEARCH_LIMIT));
    let mut messages = unreceived(stalls, unattended);
    let routes = awaited.iter_mut().chain(&mut neglected).filter_map(|it| it.route.as_mut());
    locate(routes.chain(messages.iter_mut().map(|it| &mut it.route)));

    let waits = waiters().flat_map(|stall| wait_lines(engine, stall, &awaited));
    let mut clues = Vec::from_iter(messages.iter().filter_map(|it| it.clue(engine, &awaited)));
    clues.sort_by_key(|&(distance, _)| distance);
    let neglected = neglected
        .iter()
        .filter(|it| it.place().is_some())
        .map(|it| it.line(engine, Heading::Clue, &format!("near miss ({UNATTENDED}): ")));
    let lines = (distinct(waits).take(WAIT_LIMIT))
        .chain(distinct(clues.into_iter().map(|(_, line)| line)).take(CLUE_LIMIT))
        .chain(distinct(neglected).take(CLUE_LIMIT));
    let peers = awaited.iter().filter_map(|it| Some(it.route.as_ref()?.process()?.0));
    (lines.collect(), distinct(peers.filter(|&peer| engine.is_in_job(peer))).collect())
}

fn operations<'a>(
    census: &'a Census,
    waiter: Option<&'a Stall>,
) -> impl Iterator<Item = Operation<'a>> {
    census.pending.iter().map(move |&pending| Operation {
        waiter,
        station: census.station,
        pending,
        route: Route::of_operation(&pending),
    })
}

fn unreceived(stalls: &[&Stall], unattended: &[Census]) -> Vec<Unreceived> {
    let mut seen = FxHashSet::default();
    let attended = stalls.iter().flat_map(|stall| &stall.censuses).map(|census| (census, true));
    let censuses = unattended.iter().map(|census| (census, false)).chain(attended);
    let censuses = censuses.filter(|(census, _)| seen.insert(census.station.address()));
    let messages = censuses.flat_map(|(&Census { station, ref messages, .. }, is_attended)| {
        messages.iter().map(move |message @ &Message { size, .. }| Unreceived {
            station,
            is_attended,
            size,
            route: Route::of_message(message),
        })
    });
    messages.take(SEARCH_LIMIT).collect()
}

fn wait_lines(engine: &Engine, stall: &Stall, awaited: &[Operation<'_>]) -> Vec<Line> {
    let call = stall.call.name;
    // Such a wait may be for any of its streams' operations, or for something else.
    let lead = if stall.has_subject { format!("{call}: ") } else { format!("{call}, pending: ") };
    let own = awaited.iter().filter(|it| it.waiter.is_some_and(|it| it.thread == stall.thread));
    let mut lines = Vec::from_iter(own.clone().map(|it| it.line(engine, Heading::Wait, &lead)));
    let further: usize = stall.censuses.iter().map(|census| census.further_pending).sum();
    if further > 0 && own.clone().any(|it| it.place().is_some_and(Place::is_point_to_point)) {
        lines.push(Line::plain(Heading::Wait, format!("{lead}{further} more operations")));
    }
    if lines.is_empty() {
        lines.push(Line::plain(
            Heading::Wait,
            format!("{call}, {}", stream(stall.censuses[0].station)),
        ));
    }
    lines
}

impl Operation<'_> {
    fn place(&self) -> Option<&Place> {
        self.route.as_ref()?.place.as_ref()
    }

    fn line(&self, engine: &Engine, heading: Heading, lead: &str) -> Line {
        let what = match self.pending {
            Pending::Receive(_) => "receive from ".into(),
            Pending::Probe(_) => "probe for a message from ".into(),
            Pending::Send { message, .. } => format!("send of {} to ", bytes(message.size)),
            Pending::Transfer => "the data of a matched message".into(),
            Pending::Partitioned => "a partitioned request".into(),
            Pending::Generalized => "a generalized request".into(),
        };
        let stream = stream(self.station);
        let plain = |what: &str| Line::plain(heading, format!("{lead}{what}, {stream}"));
        let Some(route) = &self.route else { return plain(&what) };
        match &route.place {
            None => plain("a step on a window, a file or a freed communicator"),
            Some(Place { name: None, .. }) => plain("waits for every rank"),
            // Each rank has other peers in a collective, and the program has chosen none of them.
            Some(place @ Place { name: Some(name), .. }) if !place.is_point_to_point() => {
                plain(&format!("{} on {name}", collective(route, place)))
            }
            Some(place) => {
                addressed(engine, heading, format!("{lead}{what}"), route, place, &stream)
            }
        }
    }
}

impl Unreceived {
    /// With a measure of how far it is from being what a thread waits for.
    fn clue(&self, engine: &Engine, awaited: &[Operation<'_>]) -> Option<(usize, Line)> {
        let place = self.route.place.as_ref().filter(|place| place.name.is_some())?;
        let is_receive =
            |it: &&Operation<'_>| matches!(it.pending, Pending::Receive(_) | Pending::Probe(_));
        let receives = awaited.iter().filter(is_receive);
        let receives = receives.filter_map(|it| Some((it.route.as_ref()?, it.place()?)));
        if !place.is_point_to_point() {
            return self.of_another_collective(place, receives).map(|line| (0, line));
        }
        let receives = receives.filter(|(_, wanted)| wanted.is_point_to_point());
        let differences =
            receives.map(|it| differences((&self.route, place), it)).min_by_key(Vec::len);
        let (distance, verdict) = match differences.as_deref() {
            Some([difference]) if !self.is_attended => {
                (0, format!("near miss ({difference}; {UNATTENDED})"))
            }
            _ if !self.is_attended => (1, format!("near miss ({UNATTENDED})")),
            Some([difference]) => (0, format!("near miss ({difference})")),
            _ => (2, "unreceived".into()),
        };
        let lead = format!("{verdict}: a message of {} from ", bytes(self.size));
        Some((
            distance,
            addressed(engine, Heading::Clue, lead, &self.route, place, &stream(self.station)),
        ))
    }

    /// It is news only to a rank that is itself in a collective on that communicator.
    fn of_another_collective<'a>(
        &self,
        place: &Place,
        receives: impl Iterator<Item = (&'a Route, &'a Place)>,
    ) -> Option<Line> {
        let mut rivals = receives
            .filter(|(_, wanted)| wanted.identity == place.identity && !wanted.is_point_to_point())
            .peekable();
        let (kind, name) = (collective(&self.route, place), place.name.as_ref()?);
        let (first, wanted) = rivals.peek()?;
        let which = if collective(first, wanted) == kind { "another" } else { "its" };
        let is_own = |(route, wanted): (&Route, &Place)| {
            wanted.purpose == place.purpose && route.tag() == self.route.tag()
        };
        (!rivals.any(is_own)).then(|| Line {
            peer: place.process.map(|process| process.0),
            after: format!(" in {which} {kind} on {name}"),
            ..Line::plain(
                Heading::Clue,
                match place.process {
                    Some(_) => "near miss (another collective): a message from ",
                    None => "near miss (another collective): a message from a rank",
                },
            )
        })
    }
}

impl Place {
    fn is_point_to_point(&self) -> bool {
        matches!(self.purpose, Purpose::PointToPoint(_) | Purpose::Partitioned)
    }
}

/// What keeps a message from matching a receive.
fn differences(
    (sent, from): (&Route, &Place),
    (wanted, on): (&Route, &Place),
) -> Vec<&'static str> {
    let is_same_communicator = from.identity == on.identity;
    let is_same_source =
        if is_same_communicator { on.peer == from.peer } else { on.process == from.process };
    let is_other_index = wanted.index().is_some_and(|index| Some(index) != sent.index())
        || on.purpose != from.purpose;
    let differences = [
        (!is_same_communicator, "another communicator"),
        (on.peer.is_some() && !is_same_source, "another source"),
        (wanted.tag().is_some_and(|tag| Some(tag) != sent.tag()), "another tag"),
        (is_same_communicator && is_other_index, "another stream index"),
    ];
    differences.into_iter().filter_map(|(differs, words)| differs.then_some(words)).collect()
}

/// `before`, then the peer and all else that a point-to-point message is matched by.
fn addressed(
    engine: &Engine,
    heading: Heading,
    mut before: String,
    route: &Route,
    place: &Place,
    stream: &str,
) -> Line {
    let peer = place.process.map(|process| process.0).filter(|&process| engine.is_in_job(process));
    let mut after = String::new();
    match (peer, place.peer) {
        (_, None) => before += "any rank",
        (None, Some(rank)) => before += &format!("another job (rank {rank} of the communicator)"),
        (Some(peer), Some(rank)) if peer == rank.0 => {}
        (Some(_), Some(rank)) => after += &format!(" (rank {rank} of the communicator)"),
    }
    after += &route.tag().map_or(", any tag".into(), |tag| format!(", tag {}", tag.0));
    if let (Purpose::PointToPoint(to), true) = (place.purpose, place.is_multiplex) {
        let from = route.index().map_or("any".into(), |index| index.0.to_string());
        after += &format!(", stream index {from} to {}", to.0);
    }
    after += &format!(", on {}, {stream}", place.name.as_deref().unwrap_or_default());
    Line { heading, before, peer, after }
}

fn collective(route: &Route, place: &Place) -> &'static str {
    match (place.purpose, route.tag()) {
        (Purpose::Collective, Some(tag)) => Communicator::collective_name(tag),
        (Purpose::Agreement, _) => "roll call of the check",
        _ => "constructor",
    }
}

fn stream(station: &Station) -> String {
    match station.stream_number() {
        0 => "default stream".into(),
        number => format!("stream {number}"),
    }
}

fn bytes(count: usize) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

/// In their order.
fn distinct<T: Ord + Clone>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = std::collections::BTreeSet::new();
    items.filter(move |item| seen.insert(item.clone()))
}
