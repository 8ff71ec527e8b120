//! Every algorithm, with all of its ranks in one process.

mod case;
mod hosts;
mod movement;
mod reductions;
mod simulator;

use case::Case;
use hosts::Layout;
use movement::ELEMENT;
use movement::Sizes::{Equal, Varied};
use reductions::WORD;
use simulator::Cost;

use super::{Collective, Limits};
use crate::datatype::{Buffer, Datatype};

/// Chooses the algorithms for short messages, however few the ranks.
const SHORT: &Limits = &Limits { few_ranks: 0, ..Limits::DEFAULT };

/// Chooses the algorithms for long messages, however short they are.
const LONG: &Limits = &Limits {
    short_block: 0,
    short_alltoall_block: 0,
    long_broadcast: 0,
    long_reduction: 0,
    flat_ranks: 0,
    ..Limits::DEFAULT
};

/// The same, with several segments and windows.
const CRAMPED: &Limits = &Limits { segment: 100, window: 5, ..*LONG };

const fn case(size: u32, count: usize, limits: &'static Limits) -> Case {
    Case {
        size,
        second_size: 0,
        root: size / 3,
        in_place: false,
        count,
        limits,
        layout: Layout::OneHost,
    }
}

/// Up to 12 ranks, every combination. Beyond, the combinations take turns.
fn within_one_group(count: usize) -> impl Iterator<Item = Case> {
    (1..=70).flat_map(move |size| {
        let roots = if size <= 12 { 0..2 * size } else { size * 7 / 5..size * 7 / 5 + 1 };
        let combinations = roots.flat_map(move |number| {
            let (root, in_place) = (number % size, (number + number / size * (size + 1)) % 2 == 1);
            [SHORT, CRAMPED].map(|limits| Case { root, in_place, ..case(size, count, limits) })
        });
        combinations.chain([case(size, 0, SHORT)])
    })
}

fn between_two_groups(count: usize) -> impl Iterator<Item = Case> {
    const SIZES: [u32; 6] = [1, 2, 3, 5, 8, 13];
    let sizes = SIZES.into_iter().flat_map(|size| SIZES.map(|second_size| (size, second_size)));
    sizes.flat_map(move |(size, second_size)| {
        let cases = [(count, SHORT), (count, CRAMPED), (0, SHORT)];
        cases.map(|(count, limits)| Case { second_size, ..case(size, count, limits) })
    })
}

fn everywhere(count: usize, check: impl Fn(Case) -> Cost) {
    within_one_group(count).chain(between_two_groups(count)).for_each(|case| _ = check(case));
}

#[test]
fn barrier_holds_everyone_until_the_last_has_come() {
    everywhere(0, movement::barrier);
}

#[test]
fn broadcast_reaches_every_rank() {
    everywhere(1, movement::broadcast);
    everywhere(29, movement::broadcast);
}

#[test]
fn gather_and_scatter_put_each_block_in_its_place() {
    for sizes in [Equal, Varied] {
        everywhere(2, |case| movement::gather(case, sizes));
        everywhere(2, |case| movement::scatter(case, sizes));
    }
}

#[test]
fn allgather_puts_each_block_in_its_place() {
    everywhere(2, |case| movement::allgather(case, Equal));
    everywhere(1, |case| movement::allgather(case, Varied));
}

#[test]
fn alltoall_puts_each_block_in_its_place() {
    everywhere(1, |case| movement::alltoall(case, Equal));
    everywhere(1, |case| movement::alltoall(case, Varied));
}

#[test]
fn reduce_and_allreduce_keep_to_the_tree() {
    everywhere(29, reductions::reduce);
    everywhere(29, reductions::allreduce);
}

#[test]
fn a_few_ranks_on_one_host_meet_in_one_round() {
    for size in 2..=Limits::DEFAULT.flat_ranks {
        for (count, in_place) in [(1, false), (1, true), (4, false), (4, true)] {
            let case = Case { in_place, ..case(size, count, &Limits::DEFAULT) };
            assert_eq!(movement::barrier(case).depth, 1);
            assert_eq!(reductions::allreduce(case).depth, 1);
        }
    }
    let apart = Case { layout: Layout::Blocks(1), ..case(8, 1, &Limits::DEFAULT) };
    assert_eq!(reductions::allreduce(apart).messages_across, 8 * 3);
}

#[test]
fn reduce_scatter_keeps_to_the_tree() {
    everywhere(1, reductions::reduce_scatter_block);
    everywhere(29, reductions::reduce_scatter);
}

#[test]
fn scans_keep_to_the_tree() {
    for case in within_one_group(15) {
        reductions::scan(case);
        reductions::exscan(case);
    }
}

const MANY: u32 = 4096;
const LOG: usize = MANY.ilog2() as usize;

#[track_caller]
fn assert_within(cost: Cost, depth: usize, steps: usize, bytes_sent: usize) {
    assert!(
        cost.depth <= depth && cost.steps <= steps && cost.bytes_sent <= bytes_sent,
        "{cost:?}"
    );
}

#[test]
fn short_messages_among_many_ranks_take_logarithmic_time() {
    let (case, all) = (case(MANY, 1, &Limits::DEFAULT), MANY as usize * ELEMENT);
    assert_within(movement::barrier(case), LOG, 3 * LOG, 0);
    assert_within(movement::broadcast(case), LOG, LOG + 1, LOG * ELEMENT);
    assert_within(movement::gather(case, Equal), LOG, LOG + 4, all / 2);
    assert_within(movement::scatter(case, Equal), LOG, LOG + 4, all);
    assert_within(movement::allgather(case, Equal), LOG, 5 * LOG, all);
    assert_within(movement::gather(case, Varied), 1, MANY as usize, 2 * ELEMENT);
    assert_within(movement::scatter(case, Varied), 1, MANY as usize, all + ELEMENT);
}

#[test]
fn short_reductions_among_many_ranks_take_logarithmic_time() {
    let case = case(MANY, 1, &Limits::DEFAULT);
    assert_within(reductions::reduce(case), LOG, 3 * LOG + 2, WORD);
    assert_within(reductions::allreduce(case), LOG, 4 * LOG + 1, LOG * WORD);
    assert_within(reductions::reduce_scatter(case), LOG + 1, 4 * LOG + 3, WORD);
    assert_within(reductions::scan(case), LOG, 5 * LOG + 2, LOG * WORD);
    assert_within(reductions::exscan(case), LOG, 5 * LOG + 2, LOG * WORD);
}

/// With fewer elements than ranks, some slices are rounded up, which the last term allows for.
#[test]
fn the_bytes_of_long_messages_do_not_grow_with_the_ranks() {
    for size in [64, 70, MANY] {
        let (case, log) = (case(size, 128, LONG), size.next_power_of_two().ilog2() as usize);
        let passes = if size.is_power_of_two() { 2 } else { 3 };
        let (message, vector) = (case.count * ELEMENT, case.count * WORD + log * WORD);
        assert_within(movement::broadcast(case), 2 * log, 6 * log, 3 * message);
        assert_within(reductions::allreduce(case), 2 * log, 8 * log, passes * vector);
        assert_within(reductions::reduce(case), 2 * log, 6 * log, 2 * vector);
        assert_within(reductions::reduce_scatter(case), log + 1, 5 * log, 2 * vector);
    }
}

/// All of these schedules together would take gigabytes, so this looks at some without running.
#[test]
fn an_alltoall_among_many_ranks_is_shallow_if_short_and_windowed_if_long() {
    let ranks = MANY as usize;
    let mut memory = vec![0_u8; 2 * ranks];
    // SAFETY: the schedules never run.
    let all = unsafe { Buffer::new(memory.as_mut_ptr(), memory.len(), Datatype::BYTE) };
    let (send, receive) = (all.part(0, ranks), all.part(ranks, ranks));
    for (rank, send) in [(0, Some(send)), (1234, None), (MANY - 1, Some(send))] {
        let cost = |limits| {
            Cost::of(&case(MANY, 1, limits).schedule(rank, Collective::Alltoall { send, receive }))
        };
        assert_within(cost(SHORT), LOG, 3 * ranks + 3 * LOG, LOG * ranks / 2);
        assert_within(cost(LONG), 2 * ranks / LONG.window as usize, 4 * ranks, ranks - 1);
        assert!(cost(LONG).in_flight <= LONG.window as usize);
    }
}
