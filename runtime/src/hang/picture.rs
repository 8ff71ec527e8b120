//! The ranks' states as text, with those that are alike on one line.

use std::collections::BTreeMap;

use super::{Heading, Line, Standing, cycle};

/// Under each heading.
const LINE_LIMIT: usize = 32;
/// The most runs of ranks, or ranks of a cycle, that are written out.
const LIST_LIMIT: usize = 12;
/// Fewer ranks than this are easier to read one by one than by their distance from their peers.
const SMALLEST_PATTERN: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Peer {
    None,
    Rank(u32),
    /// So many ranks on, round the end.
    Ahead(u32),
}

/// Indented lines, each with its end. `ranks` are those from `first` on, in a job of `size`.
pub fn picture(ranks: &[Standing<'_>], first: u32, size: u32) -> String {
    let mut statements = Vec::new();
    for (rank, standing) in (first..).zip(ranks) {
        let state = |text| (rank, Line::plain(Heading::Wait, text));
        match *standing {
            Standing::Stalled(it) => {
                statements.extend(it.lines.iter().map(|it| (rank, it.clone())))
            }
            Standing::Free(words) => statements.push(state(words)),
            Standing::Exited => statements.push(state("has exited")),
        }
    }
    let mut lines = Vec::new();
    for heading in Heading::ALL {
        let mut part = grouped(statements.iter().filter(|(_, it)| it.heading == heading), size);
        if part.len() > LINE_LIMIT {
            let further = part.drain(LINE_LIMIT - 1..).count();
            part.push(format!("and {further} more such lines"));
        }
        lines.extend(part);
        lines.extend((heading == Heading::Wait).then(|| cycle_line(ranks, first)).flatten());
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

/// In the order of the statements, which is that of the ranks.
fn grouped<'a>(
    statements: impl Iterator<Item = &'a (u32, Line)> + Clone,
    size: u32,
) -> Vec<String> {
    let readings = |&(rank, ref line): &'a (u32, Line)| {
        let ahead = |peer| Peer::Ahead((peer + size - rank) % size);
        [line.peer.map(Peer::Rank), line.peer.map(ahead)]
            .map(|peer| (&line.before, peer.unwrap_or(Peer::None), &line.after))
    };
    let mut counts = BTreeMap::<_, usize>::new();
    statements.clone().flat_map(readings).for_each(|it| *counts.entry(it).or_default() += 1);
    let (mut groups, mut order) = (BTreeMap::<_, Vec<u32>>::new(), Vec::new());
    for statement in statements {
        let [named, relative] = readings(statement);
        let is_pattern = counts[&relative] >= SMALLEST_PATTERN.max(counts[&named] + 1);
        let reading = if is_pattern { relative } else { named };
        let members = groups.entry(reading).or_default();
        order.extend(members.is_empty().then_some(reading));
        members.push(statement.0);
    }
    let line = |reading @ (before, peer, after)| {
        let peer = match peer {
            Peer::None => String::new(),
            Peer::Rank(rank) => format!("rank {rank}"),
            Peer::Ahead(0) => "itself".into(),
            Peer::Ahead(by) if by > size / 2 => format!("rank (own - {}) mod {size}", size - by),
            Peer::Ahead(by) => format!("rank (own + {by}) mod {size}"),
        };
        format!("{}: {before}{peer}{after}", list(&groups[&reading]))
    };
    order.into_iter().map(line).collect()
}

/// "rank 3", or "ranks 0-2, 5".
fn list(ranks: &[u32]) -> String {
    if let [only] = ranks {
        return format!("rank {only}");
    }
    let mut runs = ranks.chunk_by(|&rank, &next| next == rank + 1);
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let listed = Vec::from_iter(runs.by_ref().take(LIST_LIMIT).map(run)).join(", ");
    match runs.flatten().count() {
        0 => format!("ranks {listed}"),
        further => format!("ranks {listed} and {further} more"),
    }
}

fn cycle_line(ranks: &[Standing<'_>], first: u32) -> Option<String> {
    let place = |peer: &u32| Some(peer.checked_sub(first)? as usize).filter(|&it| it < ranks.len());
    let awaited = |rank: &Standing<'_>| {
        rank.testimony().iter().flat_map(|it| &it.awaited).filter_map(place).collect()
    };
    let cycle = cycle::find(&Vec::from_iter(ranks.iter().map(awaited)))?;
    let name = |&place: &usize| format!("rank {}", first as usize + place);
    let mut names = Vec::from_iter(cycle.iter().chain(&cycle[..1]).map(name));
    if cycle.len() > LIST_LIMIT {
        names.splice(3..cycle.len() - 1, [format!("{} more", cycle.len() - 4)]);
    }
    Some(format!("cycle: {}", names.join(" -> ")))
}

#[cfg(test)]
mod tests {
    use super::super::Testimony;
    use super::*;

    fn of_receivers(size: u32, source: impl Fn(u32) -> u32, tag: impl Fn(u32) -> u32) -> String {
        let testimony = |rank| Testimony {
            awaited: vec![source(rank)],
            lines: vec![Line {
                peer: Some(source(rank)),
                after: format!(", tag {}", tag(rank)),
                ..Line::plain(Heading::Wait, "from ")
            }],
            ..Testimony::default()
        };
        let testimonies = Vec::from_iter((0..size).map(testimony));
        picture(&Vec::from_iter(testimonies.iter().map(Standing::Stalled)), 0, size)
    }

    #[test]
    fn ranks_with_one_peer_share_a_line() {
        let expected = "  ranks 0-1, 3-5: from rank 2, tag 0\n  rank 2: from rank 5, tag 0\n  \
                        cycle: rank 2 -> rank 5 -> rank 2\n";
        assert_eq!(of_receivers(6, |rank| if rank == 2 { 5 } else { 2 }, |_| 0), expected);
    }

    #[test]
    fn a_ring_is_one_line() {
        let expected = "  ranks 0-255: from rank (own - 1) mod 256, tag 0\n  \
                        cycle: rank 0 -> rank 255 -> rank 254 -> 252 more -> rank 1 -> rank 0\n";
        assert_eq!(of_receivers(256, |rank| (rank + 255) % 256, |_| 0), expected);
    }

    #[test]
    fn a_large_job_has_a_short_picture() {
        let text = of_receivers(5000, |_| 0, |rank| rank % 100);
        assert_eq!(text.lines().count(), LINE_LIMIT + 1, "{text}");
        assert!(text.contains(", 1100 and 38 more: from rank 0, tag 0\n"), "{text}");
        assert!(text.contains("  and 69 more such lines\n"), "{text}");
    }
}
