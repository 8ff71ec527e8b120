//! Where partial results lie, so that few are copied.

use std::ops::Range;

use super::Operands;
use super::tree::Meeting;
use crate::collective::builder::{Builder, slice};
use crate::datatype::Buffer;
use crate::error::Result;
use crate::reduce::Combination;

/// One of the two vectors that a reduction works in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    /// For partial results. It is the receive buffer, if the result belongs there.
    Home,
    /// For operands that arrive.
    Spare,
}

/// The memory for one segment of a reduction after another.
pub struct Workspace<'a> {
    operands: &'a Operands,
    /// Whether the receive buffer is as long as the operand, and may hold partial results.
    receives_at_home: bool,
    segment: Range<usize>,
    /// By room. Made on first use, as long as the first segment, which is the longest.
    scratch: [Option<Buffer>; 2],
    longest: usize,
}

impl<'a> Workspace<'a> {
    /// Has `reduce` plan each segment in turn. It must leave nothing in flight.
    #[inline(always)]
    pub fn for_each_segment(
        plan: &mut Builder,
        operands: &'a Operands,
        receives_at_home: bool,
        mut reduce: impl FnMut(&mut Builder, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut workspace = Self { receives_at_home, ..Self::whole(operands) };
        let size = workspace.size();
        if size > plan.limits.segment {
            let element = operands.reduction.element_size();
            workspace.longest = plan.limits.segment.next_multiple_of(element).min(size);
        }
        let mut start = 0;
        while start < size {
            workspace.segment = start..size.min(start + workspace.longest);
            start = workspace.segment.end;
            reduce(plan, &mut workspace)?;
        }
        Ok(())
    }

    /// One segment, with both rooms in scratch memory.
    pub fn whole(operands: &'a Operands) -> Self {
        let longest = operands.own().size();
        Self { operands, receives_at_home: false, segment: 0..longest, scratch: [None; 2], longest }
    }

    /// Of the segment.
    pub fn size(&self) -> usize {
        self.segment.len()
    }

    /// The segment of one of the program's vectors.
    #[inline(always)]
    pub fn segment_of(&self, vector: Buffer) -> Buffer {
        slice(vector, self.segment.clone())
    }

    /// Divides the segment into so many slices of whole elements, and says where each starts.
    pub fn even_slices(&self, slices: u32) -> impl Fn(u32) -> usize + Clone + use<> {
        let element = self.operands.reduction.element_size();
        let count = self.size() / element;
        move |slice| count * slice as usize / slices as usize * element
    }

    #[inline(always)]
    pub fn room(&mut self, plan: &mut Builder, room: Room) -> Result<Buffer> {
        if room == Room::Home && self.receives_at_home {
            return Ok(self.segment_of(self.operands.receive));
        }
        let scratch = match self.scratch[room as usize] {
            Some(scratch) => scratch,
            None => plan.scratch_like(&slice(self.operands.own(), 0..self.longest))?,
        };
        self.scratch[room as usize] = Some(scratch);
        Ok(slice(scratch, 0..self.size()))
    }

    /// Holds the meetings, and leaves what the last one keeps at home.
    #[inline(always)]
    pub fn combine(
        &mut self,
        plan: &mut Builder,
        meetings: impl Iterator<Item = Meeting>,
    ) -> Result<()> {
        let reduction = &self.operands.reduction;
        // Elsewhere it is the operand, which may only be read.
        let mut is_home = self.receives_at_home && self.operands.send.is_none();
        let mut ours = self.segment_of(self.operands.own());

        for Meeting { peer, give, keep } in meetings {
            if keep.is_empty() {
                plan.send(peer, slice(ours, give));
                plan.wait();
                return Ok(());
            }
            let (home, is_left) = (self.room(plan, Room::Home)?, plan.rank < peer);
            // A device's data is reduced on the host, and the program's function overwrites its
            // right operand.
            let arrives_at_home =
                !is_home && !home.is_on_device() && (is_left || !reduction.is_user_defined());
            let theirs = if arrives_at_home { home } else { self.room(plan, Room::Spare)? };
            let sends_result = is_home && give == keep;
            plan.send(peer, slice(ours, give));

            let part = |vector: Buffer| vector.part(keep.start, keep.len());
            let (kept, theirs) = (part(ours), part(theirs));
            plan.receive(peer, theirs);
            let (left, right) = if is_left { (kept, theirs) } else { (theirs, kept) };
            let buffers = Combination { left, right, result: part(home) };
            plan.wait_and_reduce(reduction, buffers, sends_result);
            (ours, is_home) = (home, true);
        }
        if !is_home {
            let home = self.room(plan, Room::Home)?;
            plan.copy(ours, home);
        }
        Ok(())
    }
}
