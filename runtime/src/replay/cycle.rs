//! Running all diaries without buffering, until they end or wait for each other.

use std::collections::VecDeque;
use std::mem;

use rustc_hash::FxHashMap;

use super::Event;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    process: usize,
    position: usize,
}

pub(super) struct Replay {
    diaries: Vec<Vec<Event>>,
    /// For a send or a receive, what must have happened before it can complete.
    partners: FxHashMap<Place, Place>,
    /// For an arrival, its collective among the `arrivals`.
    collectives: FxHashMap<Place, usize>,
    /// Those that are not yet known to have happened.
    arrivals: Vec<Vec<Place>>,
    /// For each process, its first event that has not happened.
    positions: Vec<usize>,
}

impl Replay {
    pub fn new(diaries: Vec<Vec<Event>>) -> Self {
        let events = diaries.iter().enumerate().flat_map(|(process, events)| {
            let place = move |(position, &event)| (Place { process, position }, event);
            events.iter().enumerate().map(place)
        });
        let (partners, (collectives, arrivals)) = (pair_off(events.clone()), group(events));
        Self { positions: vec![0; diaries.len()], diaries, partners, collectives, arrivals }
    }

    /// Processes each of which waits for the next, and the last for the first.
    pub fn find_cycle(&mut self) -> Option<Vec<usize>> {
        // Each is to be passed by its process, for the sake of the one before it.
        let (mut goals, mut has_goal) = (Vec::new(), vec![false; self.diaries.len()]);
        for process in 0..self.diaries.len() {
            let last = self.diaries[process].len().checked_sub(1);
            goals.extend(last.map(|position| Place { process, position }));
            while let Some(&goal) = goals.last() {
                has_goal[goal.process] = !self.has_happened(goal);
                if !has_goal[goal.process] {
                    goals.pop();
                    continue;
                }
                match self.obstacle(goal.process) {
                    None => self.positions[goal.process] += 1,
                    Some(Place { process, .. }) if has_goal[process] => {
                        let waiting = goals.iter().map(|goal| goal.process);
                        return Some(waiting.skip_while(|&it| it != process).collect());
                    }
                    Some(obstacle) => goals.push(obstacle),
                }
            }
        }
        None
    }

    fn has_happened(&self, place: Place) -> bool {
        self.positions[place.process] > place.position
    }

    /// The event whose other side the process has to wait for next, if its next event is a wait.
    fn awaited(&self, process: usize) -> Option<Place> {
        match self.diaries[process][self.positions[process]] {
            Event::Await(position) => Some(Place { process, position: position as usize }),
            _ => None,
        }
    }

    fn obstacle(&mut self, process: usize) -> Option<Place> {
        let awaited = self.awaited(process)?;
        let Some(&collective) = self.collectives.get(&awaited) else {
            return self.partners.get(&awaited).copied().filter(|&it| !self.has_happened(it));
        };
        while self.has_happened(*self.arrivals[collective].last()?) {
            self.arrivals[collective].pop();
        }
        self.arrivals[collective].last().copied()
    }

    pub fn describe(&self, cycle: &[usize]) -> String {
        const SHOWN: usize = 8;
        let event = |process: usize| Some(self.diaries[process][self.awaited(process)?.position]);
        let wait = |(&process, next): (&usize, &usize)| match event(process) {
            Some(Event::Send { call, envelope, .. }) => {
                let (call, tag) = (call.name(), envelope.tag().0);
                format!("rank {process} waits for rank {next} to receive its {call} with tag {tag}")
            }
            Some(Event::Receive { envelope: Some(envelope), .. }) => {
                let tag = envelope.tag().0;
                format!("rank {process} waits for a message from rank {next} with tag {tag}")
            }
            _ => format!("rank {process} waits for rank {next} in a collective"),
        };
        let mut cycle = cycle.to_vec();
        let first_send = cycle.iter().position(|&it| matches!(event(it), Some(Event::Send { .. })));
        cycle.rotate_left(first_send.unwrap_or(0));
        let pairs = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let mut waits = Vec::from_iter(pairs.take(SHOWN).map(wait));
        if cycle.len() > SHOWN {
            waits.push(format!("and so on, round {} ranks", cycle.len()));
        }
        format!(
            "the program relies on buffering, and can hang with longer messages or another MPI. \
             If no send is buffered, then in MPI_COMM_WORLD {}",
            waits.join("; ")
        )
    }
}

/// Messages with one receiver and envelope match its receives in order.
///
/// A receive from any source might have got another message in a run without buffering. So it needs
/// no send, and the send needs only the first such receive on that communicator.
fn pair_off(events: impl Iterator<Item = (Place, Event)> + Clone) -> FxHashMap<Place, Place> {
    let mut sends = FxHashMap::<_, VecDeque<Place>>::default();
    for (place, event) in events.clone() {
        if let Event::Send { process, envelope, .. } = event {
            sends.entry((process as usize, envelope.to_words())).or_default().push_back(place);
        }
    }
    let (mut partners, mut first_from_any) = (FxHashMap::default(), FxHashMap::default());
    for (mut receive, event) in events {
        let Event::Receive { envelope: Some(envelope), context, is_from_any } = event else {
            continue;
        };
        if is_from_any {
            receive = *first_from_any.entry((receive.process, context)).or_insert(receive);
        }
        let waiting = sends.get_mut(&(receive.process, envelope.to_words()));
        if let Some(send) = waiting.and_then(VecDeque::pop_front) {
            partners.insert(send, receive);
            partners.extend((!is_from_any).then_some((receive, send)));
        }
    }
    partners
}

/// The members' arrivals on one communicator belong together in order.
fn group(
    events: impl Iterator<Item = (Place, Event)>,
) -> (FxHashMap<Place, usize>, Vec<Vec<Place>>) {
    let (mut counts, mut known) = (FxHashMap::<_, usize>::default(), FxHashMap::default());
    let (mut collectives, mut arrivals) = (FxHashMap::default(), Vec::new());
    for (place, event) in events {
        let Event::Arrive { leader, context } = event else { continue };
        let count = counts.entry((place.process, leader, context)).or_default();
        let number = mem::replace(count, *count + 1);
        let collective = *known.entry((leader, context, number)).or_insert_with(|| {
            arrivals.push(Vec::new());
            arrivals.len() - 1
        });
        arrivals[collective].push(place);
        collectives.insert(place, collective);
    }
    (collectives, arrivals)
}
