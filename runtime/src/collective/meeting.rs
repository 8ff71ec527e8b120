//! The flat barrier and the flat allreduce, for a blocking call that sets nothing up before it sends.
//!
//! Their messages are those of the [steps](super::Collective::run), so members may differ in
//! which of the two ways they take.

use std::mem::MaybeUninit;

use super::builder::wrap;
use super::reduction::flat;
use super::{Limits, Team};
use crate::branch::aside;
use crate::channel::{Label, Station};
use crate::datatype::{Buffer, Datatype};
use crate::envelope::Pattern;
use crate::error::{Call, Result};
use crate::reduce::Reduction;
use crate::transport::Appetite;

const LIMITS: &Limits = &Limits::DEFAULT;

/// Room for one operand, as strictly aligned as any basic element.
type Slot = [u128; LIMITS.tiny_reduction / size_of::<u128>()];

/// Enough for every member to have had its turn, on however few processors.
const YIELDS: u32 = LIMITS.flat_ranks;

/// A set of ranks, one bit for each.
type Ranks = u32;

/// One round, in which every member gives every other a short message.
#[derive(Clone, Copy)]
pub struct Meeting<T> {
    pub team: T,
    pub station: &'static Station,
    pub call: &'static Call,
    pub label: Label,
}

impl<T: Team + Copy> Meeting<T> {
    /// The longest operand, in bytes.
    pub const LONGEST: usize = LIMITS.tiny_reduction;

    /// Whether such a team's barrier is flat.
    #[inline(always)]
    pub fn suits(team: T) -> bool {
        let is_on_one_host = move || aside(move || team.is_on_one_host());
        team.placement().is_none() && LIMITS.meet_at_once(team.size(), is_on_one_host)
    }

    /// As in [`flat::allreduce`], two ranks get a copy of the code that has no loops.
    #[inline(always)]
    pub fn barrier(self) -> Result<()> {
        match self.team.size() {
            2 => self.hold(2, Buffer::EMPTY, |_| Buffer::EMPTY),
            size => aside(move || self.hold(size, Buffer::EMPTY, |_| Buffer::EMPTY)),
        }
    }

    /// The buffers are on the host and have no gaps.
    #[inline(always)]
    pub fn allreduce(self, own: Buffer, result: Buffer, reduction: &Reduction) -> Result<()> {
        match self.team.size() {
            2 => self.allreduce_among(2, own, result, reduction),
            size => aside(move || self.allreduce_among(size, own, result, reduction)),
        }
    }

    #[inline(always)]
    fn allreduce_among(
        self,
        size: u32,
        own: Buffer,
        result: Buffer,
        reduction: &Reduction,
    ) -> Result<()> {
        assert!(own.size() <= size_of::<Slot>() && size <= LIMITS.flat_ranks);
        let mut slots = MaybeUninit::<[Slot; LIMITS.flat_ranks as usize]>::uninit();
        let first = slots.as_mut_ptr().cast::<Slot>();
        // SAFETY: each rank has a slot, and no operation is under way once the round is over.
        let slot = move |rank: u32| unsafe {
            Buffer::on_host(first.add(rank as usize).cast(), own.size(), Datatype::BYTE)
        };
        self.hold(size, own, slot)?;
        let rank = self.team.rank();
        if size > 2 {
            slot(rank).copy_from(&own);
        }
        let operand = |of| if size == 2 && of == rank { own } else { slot(of) };
        flat::combine(
            size,
            operand,
            result,
            #[inline(always)]
            |buffers| reduction.combine(&buffers),
        );
        Ok(())
    }

    /// `slot` gives the buffer for a rank's message.
    #[inline(always)]
    fn hold(self, size: u32, own: Buffer, slot: impl Fn(u32) -> Buffer + Copy) -> Result<()> {
        let rank = self.team.rank();
        let others = ((1 << size) - 1) & !(1 << rank);
        for distance in 1..size {
            let to = self.team.destination(wrap(rank + distance, size));
            if self.station.try_send_short(self.call, to, own).is_none() {
                return aside(move || self.finish(distance, others, own, slot));
            }
        }
        let missing = if size == 2 {
            let (pattern, buffer) = (self.team.pattern(rank ^ 1), slot(rank ^ 1));
            self.station.receive_directly(self.call, pattern, buffer).map_or(others, |_| 0)
        } else {
            self.gather(others, slot)
        };
        if missing == 0 { Ok(()) } else { aside(move || self.finish(size, missing, own, slot)) }
    }

    /// Takes messages straight from the wires, and returns the ranks that are still missing.
    #[inline(always)]
    fn gather(self, mut missing: Ranks, slot: impl Fn(u32) -> Buffer) -> Ranks {
        self.station.watch(
            self.call,
            YIELDS,
            #[inline(always)]
            |envelope, payload| {
                let source = envelope.source().0;
                let bit = Ranks::checked_shl(1, source).filter(|bit| missing & bit != 0)?;
                let (expected, buffer) = (self.team.pattern(source).key(), slot(source));
                (envelope == expected && payload.len() == buffer.size()).then_some(())?;
                buffer.unpack(0, payload);
                missing &= !bit;
                Some(if missing == 0 { Appetite::Enough } else { Appetite::More })
            },
        );
        missing
    }

    /// Does the rest by requests: the sends from `distance` on, and the receives.
    fn finish(
        self,
        distance: u32,
        mut missing: Ranks,
        own: Buffer,
        slot: impl Fn(u32) -> Buffer + Copy,
    ) -> Result<()> {
        let Self { team, station, call, label } = self;
        let (rank, size) = (team.rank(), team.size());
        let among = |ranks: Ranks| (0..size).filter(move |rank| ranks >> rank & 1 != 0);
        station.run_at_once(call, label, |runner| {
            for distance in distance..size {
                runner.send(team.destination(wrap(rank + distance, size)), &own);
            }
            // A pass also takes in messages of the next meeting. If those led to another pass, no
            // meeting would ever find the channel idle again.
            let has_come = |pattern: Pattern| station.probe(call, &pattern).is_some();
            let early = among(missing).filter(|&rank| has_come(team.pattern(rank)));
            let early = early.fold(0, |ranks, rank| ranks | 1 << rank);
            if early != 0 && distance == size {
                among(early).for_each(|rank| runner.receive(team.pattern(rank), slot(rank)));
                runner.wait();
                missing &= !early;
                if missing != 0 {
                    missing = self.gather(missing, slot);
                }
            }
            among(missing).for_each(|rank| runner.receive(team.pattern(rank), slot(rank)));
            Ok(())
        })
    }
}
