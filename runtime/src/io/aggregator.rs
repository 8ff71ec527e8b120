//! An aggregator's part in one round: it reads or writes one window for its clients.

use std::iter;
use std::ops::Range;

use super::storage::Storage;
use super::team::Team;
use super::{Byte, Direction};
use crate::channel::Schedule;
use crate::datatype::{Buffer, Run};
use crate::envelope::Tag;
use crate::error;
use crate::error::Result;

/// For a heading, and then the runs that it announces.
pub const RUNS: Tag = Tag(0);
pub const DATA: Tag = Tag(1);

/// What a client has in the window.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Heading {
    pub size: usize,
    runs: usize,
    start: usize,
    end: usize,
}

impl Heading {
    /// The runs ascend.
    pub fn of(runs: &[Run]) -> Self {
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return Self::default() };
        let last_piece = last.start + last.stride * (last.count as isize - 1);
        Self {
            size: runs.iter().map(|run| run.length * run.count).sum(),
            runs: runs.len(),
            start: first.start.cast_unsigned(),
            end: last_piece.cast_unsigned() + last.length,
        }
    }
}

/// Every message is exchanged even if the file fails.
pub async fn serve(
    team: Team<'_>,
    storage: &Storage,
    direction: Direction,
    ranks: Vec<usize>,
    budget: usize,
) -> Result<()> {
    let mut clients = Vec::from_iter(ranks.into_iter().map(|rank| (rank, Heading::default())));
    let mut headings = Schedule::default();
    for (rank, heading) in &mut clients {
        // SAFETY: the clients outlive the wait.
        let buffer = unsafe { Buffer::lend(std::slice::from_mut(heading)) };
        headings.push(team.receive(*rank, RUNS, buffer));
    }
    team.finish(team.start(headings)).await;
    clients.retain(|(_, heading)| heading.size > 0);
    let Some(start) = clients.iter().map(|(_, it)| it.start).min() else { return Ok(()) };
    let end = clients.iter().fold(start, |end, (_, heading)| heading.end.max(end));

    let mut window = vec![Byte::new(0); end - start];
    let within = move |piece: Range<usize>| piece.start - start..piece.end - start;
    if direction == Direction::Read {
        let length = (storage.claim(direction, start..end, false))
            .and_then(|_lock| storage.read(start, &mut window));
        for mut batch in batches(&clients, budget) {
            batch.receive(team, false).await;
            batch.for_each_piece(|piece, data| data.copy_from_slice(&window[within(piece)]));
            batch.send(team).await;
        }
        if length? < window.len() {
            return Err(error!(InputOutput, "the file was shortened while it was being read"));
        }
        return Ok(());
    }
    let mut written = Marks::new(window.len());
    for mut batch in batches(&clients, budget) {
        batch.receive(team, true).await;
        batch.for_each_piece(|piece, data| {
            window[within(piece.clone())].copy_from_slice(data);
            written.mark(within(piece));
        });
    }
    let _lock = storage.claim(direction, start..end, false)?;
    // A hole is left out. To read it and write it back could undo another process's write.
    written.ranges().try_for_each(|part| storage.write(start + part.start, &window[part]))
}

/// Clients that are served at once, with room for their runs and data side by side.
struct Batch<'a> {
    clients: &'a [(usize, Heading)],
    runs: Vec<Run>,
    data: Vec<Byte>,
}

/// Clients may overlap, so that together they have far more than the window holds.
fn batches(mut clients: &[(usize, Heading)], budget: usize) -> impl Iterator<Item = Batch<'_>> {
    iter::from_fn(move || {
        let (mut count, mut runs, mut size) = (0, 0, 0);
        while count < clients.len() && size + runs * size_of::<Run>() < budget {
            let (_, heading) = clients[count];
            (count, runs, size) = (count + 1, runs + heading.runs, size + heading.size);
        }
        let clients = clients.split_off(..count).filter(|_| count > 0)?;
        Some(Batch { clients, runs: vec![Run::default(); runs], data: vec![Byte::uninit(); size] })
    })
}

impl Batch<'_> {
    async fn receive(&mut self, team: Team<'_>, with_data: bool) {
        let (mut schedule, mut runs, mut data) =
            (Schedule::default(), &mut *self.runs, &mut *self.data);
        for &(rank, heading) in self.clients {
            // SAFETY: the batch outlives the wait.
            let (runs, data) = unsafe {
                (
                    Buffer::lend(cut(&mut runs, heading.runs)),
                    Buffer::lend(cut(&mut data, heading.size)),
                )
            };
            schedule.push(team.receive(rank, RUNS, runs));
            if with_data {
                schedule.push(team.receive(rank, DATA, data));
            }
        }
        team.finish(team.start(schedule)).await;
    }

    async fn send(&mut self, team: Team<'_>) {
        let (mut schedule, mut data) = (Schedule::default(), &mut *self.data);
        for &(rank, heading) in self.clients {
            // SAFETY: the batch outlives the wait.
            let buffer = unsafe { Buffer::lend(cut(&mut data, heading.size)) };
            schedule.push(team.send(rank, DATA, buffer));
        }
        team.finish(team.start(schedule)).await;
    }

    fn for_each_piece(&mut self, mut visit: impl FnMut(Range<usize>, &mut [Byte])) {
        let mut data = &mut *self.data;
        for piece in self.runs.iter().flat_map(|run| run.pieces()) {
            let data = cut(&mut data, piece.len());
            visit(piece, data);
        }
    }
}

fn cut<'a, T>(rest: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    rest.split_off_mut(..length).expect("the heading tells the truth")
}

/// A bit for each byte of a window, and at least one more that stays clear.
pub(super) struct Marks(Vec<u64>);

const BITS: usize = u64::BITS as usize;

impl Marks {
    pub fn new(length: usize) -> Self {
        Self(vec![0; length / BITS + 1])
    }

    pub fn mark(&mut self, Range { mut start, end }: Range<usize>) {
        while start < end {
            let count = (end - start).min(BITS - start % BITS);
            self.0[start / BITS] |= u64::MAX >> (BITS - count) << (start % BITS);
            start += count;
        }
    }

    /// The marked ranges, each as long as it can be.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        iter::from_fn(move || {
            let start = self.find(end, true)?;
            end = self.find(start, false)?;
            Some(start..end)
        })
    }

    fn find(&self, mut from: usize, is_marked: bool) -> Option<usize> {
        loop {
            let word = *self.0.get(from / BITS)?;
            match (if is_marked { word } else { !word }) >> (from % BITS) {
                0 => from += BITS - from % BITS,
                rest => return Some(from + rest.trailing_zeros() as usize),
            }
        }
    }
}
