//! All-to-all.
//!
//! The pairwise algorithms go in turns, which both ends of a message number alike, and wait only
//! between turns. A rank may therefore wait after any turn that it likes: of all waiting ranks,
//! the one at the earliest turn has had every message of its own met.

use super::builder::{Builder, Group, equal_blocks, powers_of_two, run, slice, wrap};
use crate::datatype::Buffer;
use crate::error::Result;

pub fn equal(plan: &mut Builder, send: Option<Buffer>, receive: Buffer) -> Result<()> {
    let (size, limits) = (plan.size, plan.limits);
    if size > limits.few_ranks && receive.size() / size as usize <= limits.short_alltoall_block {
        return forwarding(plan, send.unwrap_or(receive), receive);
    }
    match send {
        Some(send) => pairwise(plan, equal_blocks(send, size), equal_blocks(receive, size)),
        None => in_place(plan, equal_blocks(receive, size))?,
    }
    Ok(())
}

/// Each block goes straight to its peer, in either kind of communicator. In each turn every rank
/// has a different destination.
pub fn pairwise(plan: &mut Builder, send: impl Fn(u32) -> Buffer, receive: impl Fn(u32) -> Buffer) {
    let (rank, peers, turns) = (plan.rank, plan.peers, plan.size.max(plan.peer_count));
    let is_own_peer = peers == Group::Local;
    for turn in u32::from(is_own_peer)..turns {
        if plan.is_window_full() {
            plan.wait();
        }
        let (to, from) = (wrap(rank + turn, turns), wrap(rank + turns - turn, turns));
        if to < plan.peer_count {
            plan.send_in(peers, to, send(to));
        }
        if from < plan.peer_count {
            plan.receive_in(peers, from, receive(from));
        }
    }
    if is_own_peer {
        plan.copy(send(rank), receive(rank));
    }
}

/// Two ranks swap blocks in the turn that is their sum, each sending a copy. The copies take no
/// more than a segment or one block, since programs choose this form to save memory.
pub fn in_place(plan: &mut Builder, block: impl Fn(u32) -> Buffer) -> Result<()> {
    let (rank, size) = (plan.rank, plan.size);
    let partners = (0..size).map(|turn| (turn + size - rank) % size).filter(|&other| other != rank);
    let sizes = partners.clone().map(|partner| block(partner).size());
    let room = sizes.clone().sum::<usize>().min(plan.limits.segment).max(sizes.max().unwrap_or(0));
    let (copies, mut used) = (plan.packed_scratch(room)?, 0);
    for partner in partners {
        let block = block(partner);
        if plan.is_window_full() || used + block.size() > room {
            plan.wait();
            used = 0;
        }
        let copy = slice(copies, used..used + block.size());
        used += block.size();
        plan.copy(block, copy);
        plan.send(partner, copy);
        plan.receive(partner, block);
    }
    Ok(())
}

/// Bruck's algorithm. A block lies in the slot whose number is the distance from its source to its
/// destination, and travels by each power of two in that number.
fn forwarding(plan: &mut Builder, send: Buffer, receive: Buffer) -> Result<()> {
    let (rank, size) = (plan.rank, plan.size);
    let block = receive.size() / size as usize;
    if block == 0 {
        return Ok(());
    }
    let scratch = plan.packed_scratch(2 * receive.size())?;
    let slots = run(scratch, block, 0..size);
    let leaving = run(scratch, block, size..size + size / 2);
    let arriving = run(scratch, block, size + size / 2..2 * size);

    let sent = send.size() / size as usize;
    plan.copy(run(send, sent, rank..size), run(slots, block, 0..size - rank));
    plan.copy(run(send, sent, 0..rank), run(slots, block, size - rank..size));
    for distance in powers_of_two(size) {
        // Each run of slots that travel, and where it is in the message.
        let runs = (distance..size).step_by(2 * distance as usize).map(|first| {
            let (count, position) = (distance.min(size - first), (first - distance) / 2);
            (run(slots, block, first..first + count), position..position + count)
        });
        let mut count = 0;
        for (from, position) in runs.clone() {
            count = position.end;
            plan.copy(from, run(leaving, block, position));
        }
        plan.send(plan.ahead(distance), run(leaving, block, 0..count));
        plan.receive(plan.behind(distance), run(arriving, block, 0..count));
        plan.wait();
        runs.for_each(|(to, position)| plan.copy(run(arriving, block, position), to));
    }
    let (slot, room) = (equal_blocks(slots, size), equal_blocks(receive, size));
    (0..size).for_each(|distance| plan.copy(slot(distance), room(plan.behind(distance))));
    Ok(())
}
