//! Collective access in two phases, for processes whose parts of the file interleave.
//!
//! It goes in rounds. Each begins at the first byte that anybody still wants, and gives each
//! aggregator one window of the file. A process sends an aggregator a [`Heading`] and the runs that
//! it has in that window, and then the data moves.

use std::ops::Range;

use super::access::Access;
use super::aggregator::{self, DATA, Heading, RUNS};
use super::team::{NONE, Team};
use super::{Direction, File, Hints, independent};
use crate::channel::Schedule;
use crate::datatype::{Buffer, Run};
use crate::error::Result;

/// A round is not cut into smaller windows than this merely to occupy every aggregator.
const SMALL_WINDOW: usize = 64 << 10;
/// Aggregators read across holes, so they read only where one byte in so many is wanted.
const SPARSE: usize = 16;

/// What a process tells all others of its access.
struct Claim {
    span: Range<usize>,
    size: usize,
    /// It cannot go through aggregators.
    is_solitary: bool,
}

impl Claim {
    /// Counts as solitary, so that the processes next agree on the outcome.
    const FAILED: [usize; 4] = [0, 0, NONE, 1];

    fn words(file: &File, access: &Access) -> [usize; 4] {
        let Access { direction, view, bytes, is_atomic, .. } = access;
        if bytes.is_empty() {
            return [0; 4];
        }
        let is_endless = *direction == Direction::Read && !file.storage.is_regular();
        let is_solitary = *is_atomic || is_endless || !view.ascends(bytes);
        let span = view.span(bytes);
        [span.start, span.end, bytes.len(), is_solitary.into()]
    }

    fn from_words([start, end, size, is_solitary]: [usize; 4]) -> Self {
        Self { span: start..end, size, is_solitary: is_solitary != 0 }
    }

    fn meets(&self, window: &Range<usize>) -> bool {
        self.span.start < window.end && window.start < self.span.end
    }
}

/// It fails on every process or on none.
pub async fn transfer(file: &File, team: Team<'_>, access: Result<Access>) -> Result<usize> {
    let own = access.as_ref().map_or(Claim::FAILED, |access| Claim::words(file, access));
    let words = team.gather(own).await;
    let mut access =
        if words.contains(&Claim::FAILED) { team.agree(access).await } else { access }?;
    let (claims, hints) = (Vec::from_iter(words.into_iter().map(Claim::from_words)), file.hints());
    if hints.collective_buffering && is_worthwhile(&claims, access.direction) {
        Rounds { file, team, claims: &claims, hints }.run(&mut access).await?;
    } else {
        team.agree(independent::transfer(&file.storage, &mut access)).await?;
    }
    Ok(access.data.count())
}

fn is_worthwhile(claims: &[Claim], direction: Direction) -> bool {
    let mut spans = Vec::from_iter(claims.iter().filter(|it| it.size > 0).map(|it| &it.span));
    spans.sort_unstable_by_key(|span| span.start);
    let is_dense = || {
        let wanted = claims.iter().fold(0, |sum, claim| claim.size.saturating_add(sum));
        spans.iter().all(|span| (span.end - spans[0].start) / SPARSE <= wanted)
    };
    spans.array_windows().any(|[earlier, later]| later.start < earlier.end)
        && claims.iter().any(|claim| claim.size < claim.span.len())
        && !claims.iter().any(|claim| claim.is_solitary)
        && (direction == Direction::Write || is_dense())
}

struct Rounds<'a> {
    file: &'a File,
    team: Team<'a>,
    claims: &'a [Claim],
    hints: Hints,
}

/// What this process has in one aggregator's window.
struct Share {
    aggregator: usize,
    heading: [Heading; 1],
    runs: Vec<Run>,
}

impl Rounds<'_> {
    /// A process that fails sees its round through, and tells the others as the next begins.
    async fn run(&self, access: &mut Access) -> Result<()> {
        let end = self.claims.iter().fold(0, |end, claim| claim.span.end.max(end));
        let mut outcome = self.stop_at_end_of_file(access);
        loop {
            // A round ends early rather than take more than one step from any process.
            let step = access.view.step(&access.bytes, self.hints.buffer_size);
            let position =
                |byte| if byte < access.bytes.end { access.view.position(byte) } else { NONE };
            let own = outcome.map(|()| [step.start, step.end].map(position));
            let [start, limit] = self.team.least(own).await?;
            if start == NONE {
                return Ok(());
            }
            outcome = self.round(access, step, start..limit.min(end)).await;
        }
    }

    fn stop_at_end_of_file(
        &self,
        Access { direction, view, bytes, .. }: &mut Access,
    ) -> Result<()> {
        if *direction == Direction::Read && bytes.start < bytes.end {
            bytes.end = view.first_from(self.file.storage.size()?, bytes.clone());
        }
        Ok(())
    }

    /// Each aggregator, with its window on the beginning of `region`.
    fn windows(&self, region: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let Hints { aggregators, buffer_size, .. } = self.hints;
        let width = region.len().div_ceil(aggregators).max(SMALL_WINDOW).min(buffer_size);
        let end = region.end;
        let windows = region.step_by(width).map(move |start| start..end.min(start + width));
        self.file.candidates[..aggregators].iter().copied().zip(windows)
    }

    async fn round(
        &self,
        access: &mut Access,
        step: Range<usize>,
        region: Range<usize>,
    ) -> Result<()> {
        let (team, direction) = (self.team, access.direction);
        let (mut shares, mut own_window) = (Vec::new(), None);
        for (aggregator, window) in self.windows(region) {
            if self.claims[team.rank()].meets(&window) {
                let start = access.bytes.start;
                access.bytes.start = access.view.first_from(window.end, start..step.end);
                let runs = access.view.runs(start..access.bytes.start);
                shares.push(Share { aggregator, heading: [Heading::of(&runs)], runs });
            }
            own_window = own_window.or((aggregator == team.rank()).then_some(window));
        }

        let length = access.bytes.start - step.start;
        // SAFETY: the buffer is used only by the exchange, which is over before `take`.
        let data = unsafe {
            match direction {
                Direction::Read => Ok(access.data.room(length)),
                Direction::Write => access.data.give(length),
            }
        };
        // SAFETY: the shares outlive the exchange.
        let exchange =
            team.start(unsafe { self.exchange(direction, &mut shares, data.as_ref().ok()) });
        let mut outcome = data.map(drop);
        if let Some(window) = own_window {
            let clients = (0..self.claims.len()).filter(|&rank| self.claims[rank].meets(&window));
            let (storage, budget) = (&self.file.storage, self.hints.buffer_size);
            let served = aggregator::serve(team, storage, direction, clients.collect(), budget);
            outcome = outcome.and(served.await);
        }
        team.finish(exchange).await;
        if direction == Direction::Read { outcome.and(access.data.take(length)) } else { outcome }
    }

    /// Without `data`, the aggregators are told that there is nothing.
    ///
    /// # Safety
    /// The shares are left alone until the schedule is complete.
    unsafe fn exchange(
        &self,
        direction: Direction,
        shares: &mut [Share],
        data: Option<&Buffer>,
    ) -> Schedule {
        let (team, mut schedule, mut offset) = (self.team, Schedule::default(), 0);
        for Share { aggregator, heading, runs } in shares {
            if data.is_none() {
                *heading = [Heading::default()];
            }
            let size = heading[0].size;
            // SAFETY: the caller's.
            let (heading, runs) = unsafe { (Buffer::lend(heading), Buffer::lend(runs)) };
            schedule.push(team.send(*aggregator, RUNS, heading));
            let Some(data) = data.filter(|_| size > 0) else { continue };
            schedule.push(team.send(*aggregator, RUNS, runs));
            schedule.push(match direction {
                Direction::Read => team.receive(*aggregator, DATA, data.part(offset, size)),
                Direction::Write => team.send(*aggregator, DATA, data.part(offset, size)),
            });
            offset += size;
        }
        schedule
    }
}
