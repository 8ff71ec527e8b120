//! Finding ranks that wait for each other.

use std::collections::VecDeque;

/// Searches from this many ranks at most, so that the time grows no faster than the job.
const STARTS: usize = 64;

/// A short cycle, from its lowest rank, if there is any. `awaited` lists each rank's peers.
pub fn find(awaited: &[Vec<usize>]) -> Option<Vec<usize>> {
    let starts = ranks_on_cycles(awaited).take(STARTS);
    let mut cycle = starts.filter_map(|start| shortest(awaited, start)).min_by_key(Vec::len)?;
    let lowest = (0..cycle.len()).min_by_key(|&place| cycle[place])?;
    cycle.rotate_left(lowest);
    Some(cycle)
}

/// Those that a depth-first search comes back to while it is still below them.
fn ranks_on_cycles(awaited: &[Vec<usize>]) -> impl Iterator<Item = usize> {
    let [mut is_seen, mut is_above, mut is_found] = [(); 3].map(|()| vec![false; awaited.len()]);
    let mut path = Vec::new();
    for root in 0..awaited.len() {
        let mut next = Some(root);
        loop {
            match next {
                Some(rank) if is_seen[rank] => is_found[rank] |= is_above[rank],
                Some(rank) => {
                    (is_seen[rank], is_above[rank]) = (true, true);
                    path.push((rank, awaited[rank].iter()));
                }
                None => is_above[path.pop().expect("a rank has run out of peers").0] = false,
            }
            let Some((_, peers)) = path.last_mut() else { break };
            next = peers.next().copied();
        }
    }
    (0..awaited.len()).filter(move |&rank| is_found[rank])
}

fn shortest(awaited: &[Vec<usize>], start: usize) -> Option<Vec<usize>> {
    let (mut reached_from, mut queue) = (vec![None; awaited.len()], VecDeque::from([start]));
    while let Some(rank) = queue.pop_front() {
        for &peer in &awaited[rank] {
            if peer == start {
                let mut cycle =
                    Vec::from_iter(std::iter::successors(Some(rank), |&it| reached_from[it]));
                cycle.reverse();
                return Some(cycle);
            }
            if reached_from[peer].is_none() {
                reached_from[peer] = Some(rank);
                queue.push_back(peer);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shorter_cycle_is_found_behind_ranks_that_only_lead_to_it() {
        let awaited = [vec![1], vec![4], vec![3], vec![4], vec![2, 5], vec![4]];
        assert_eq!(find(&awaited), Some(vec![4, 5]));
        assert_eq!(find(&[vec![1], vec![1]]), Some(vec![1]));
        assert_eq!(find(&[vec![1, 2], vec![2], vec![]]), None);
    }

    #[test]
    fn a_long_ring_needs_no_deep_stack() {
        let ring = Vec::from_iter((0..100_000).map(|rank| vec![(rank + 1) % 100_000]));
        assert_eq!(find(&ring), Some(Vec::from_iter(0..100_000)));
    }
}
