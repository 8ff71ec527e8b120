//! Allgather.

use std::borrow::Cow;
use std::iter::once;
use std::ops::Range;

use super::builder::{Builder, equal_blocks, offsets, powers_of_two, run, slice, wrap};
use super::circle::Circle;
use super::{broadcast, gather};
use crate::datatype::Buffer;
use crate::error::Result;

pub fn equal(plan: &mut Builder, send: Option<Buffer>, receive: Buffer) -> Result<()> {
    let block = equal_blocks(receive, plan.size);
    if plan.placement.is_some_and(|placement| !placement.is_in_rank_order) {
        return listed(plan, send, &Vec::from_iter((0..plan.size).map(block)));
    }
    if let Some(send) = send {
        plan.copy(send, block(plan.rank));
    }
    let block = receive.size() / plan.size as usize;
    spread(plan, |seats| once(run(receive, block, seats)));
    Ok(())
}

/// Long blocks travel one to a message. Short ones are packed, so that a run is one message.
pub fn listed(plan: &mut Builder, send: Option<Buffer>, receive: &[Buffer]) -> Result<()> {
    if let Some(send) = send {
        plan.copy(send, receive[plan.rank as usize]);
    }
    let mean = receive.iter().map(Buffer::size).sum::<usize>() / receive.len();
    let (blocks, seat, packs) = match plan.placement {
        None => (Cow::from(receive), plan.rank, plan.limits.forwards(mean, plan.size)),
        Some(placement) => (
            placement.seated().iter().map(|&rank| receive[rank as usize]).collect(),
            placement.seat_of(plan.rank),
            mean <= plan.limits.short_block,
        ),
    };
    if !packs {
        spread(plan, |seats| seats.map(|seat| blocks[seat as usize]));
        return Ok(());
    }
    let packed = Packed::new(plan, &blocks)?;
    plan.copy(blocks[seat as usize], packed.run(seat..seat + 1));
    spread(plan, |seats| once(packed.run(seats)));
    packed.unpack(plan, &blocks);
    Ok(())
}

/// Gives every member the block of every other. `messages` has those of a run of seats, which on
/// one host are the ranks.
///
/// Across hosts, each leader gathers its host's blocks, exchanges them with the other leaders, and
/// broadcasts them all on its host.
fn spread<Messages: Iterator<Item = Buffer>>(
    plan: &mut Builder,
    messages: impl Fn(Range<u32>) -> Messages,
) {
    let Some(placement) = plan.placement else {
        return doubling(plan, Circle::new(plan, 0), |_| 1, messages);
    };
    let (first_seat, all) = (placement.seat_of(placement.leader(0)), 0..plan.size);
    let block = |place| messages(first_seat + place..first_seat + place + 1).next();
    let block = |place| block(place).expect("a block is a message");
    placement.within_host(plan, 0, |plan, leader| {
        gather::direct(plan, (plan.rank != leader).then(|| block(plan.rank)), block, leader);
        plan.wait();
    });
    placement.among_leaders(plan, 0, |plan, _| {
        doubling(plan, Circle::new(plan, 0), |_| 1, |hosts| messages(placement.seats(hosts)));
    });
    placement.within_host(plan, 0, |plan, leader| match messages(all).collect::<Vec<_>>()[..] {
        [whole] => broadcast::plan(plan, whole, leader),
        ref blocks => broadcast::blocks(plan, blocks, leader),
    });
}

/// Bruck's algorithm: each place holds the blocks from its own onwards, and each round doubles
/// them. Blocks go straight to where they belong, as the `messages` that make up their run.
///
/// A place that starts with more than its own block says so in `held`, and skips those rounds.
pub fn doubling<Messages: Iterator<Item = Buffer>>(
    plan: &mut Builder,
    circle: Circle,
    held: impl Fn(u32) -> u32,
    messages: impl Fn(Range<u32>) -> Messages,
) {
    let (place, size) = (circle.place, plan.size);
    for distance in powers_of_two(size) {
        let count = distance.min(size - distance);
        let lacks = |place| held(wrap(place, size)) < distance + count;
        if lacks(place + size - distance) {
            for buffer in circle.runs(place, count).flat_map(&messages) {
                plan.send(plan.behind(distance), buffer);
            }
        }
        if lacks(place) {
            for buffer in circle.runs(wrap(place + distance, size), count).flat_map(&messages) {
                plan.receive(plan.ahead(distance), buffer);
            }
        }
        plan.wait();
    }
}

/// Scratch memory in which listed blocks lie side by side.
pub struct Packed {
    pub all: Buffer,
    offsets: Vec<usize>,
}

impl Packed {
    pub fn new(plan: &mut Builder, blocks: &[Buffer]) -> Result<Self> {
        let offsets = offsets(blocks.iter().map(Buffer::size));
        Ok(Self { all: plan.packed_scratch(offsets[blocks.len()])?, offsets })
    }

    pub fn run(&self, blocks: Range<u32>) -> Buffer {
        slice(self.all, self.offsets[blocks.start as usize]..self.offsets[blocks.end as usize])
    }

    pub fn unpack(&self, plan: &mut Builder, blocks: &[Buffer]) {
        for (index, &block) in (0..).zip(blocks) {
            plan.copy(self.run(index..index + 1), block);
        }
    }
}
