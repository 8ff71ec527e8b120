//! Compound operations: rounds of sends, receives and local work, run by a channel's progress.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::requests::{Attachment, Label, Owner, RequestId, Stage, Status};
use super::{Destination, Protocol, SendMode, Station};
use crate::datatype::{Buffer, Datatype, Scratch};
use crate::envelope::Pattern;
use crate::error::{Call, fatal};
use crate::reduce::{Combination, Reduction};
use crate::transport::Bytes;

pub enum Step {
    Send(Destination, Buffer),
    Receive(Pattern, Buffer),
    /// Ends a round: later steps start once every send and receive so far is complete.
    Wait,
    Copy {
        from: Buffer,
        to: Buffer,
    },
    Reduce {
        reduction: Reduction,
        buffers: Combination,
        /// It follows a round whose one receive is of an operand, and whose sends leave the result
        /// alone. So it may take that operand straight from the wire.
        may_start_early: bool,
    },
    /// The library's own code, never the user's: it runs while the channel is borrowed, and
    /// only the first time that the schedule does.
    Then(Box<dyn FnOnce() + Send>),
}

/// Its status is that of its last receive, or of the first that was truncated.
pub struct Schedule {
    steps: Vec<Step>,
    next: usize,
    /// The bytes that the next step, a reduction, has done early.
    reduced: usize,
    scratch: Vec<Scratch>,
    datatypes: Vec<Arc<Datatype>>,
    status: Status,
}

/// A reduction by the program's own function.
pub(super) struct Errand {
    schedule: RequestId,
    reduction: Reduction,
    buffers: Combination,
}

impl Default for Schedule {
    fn default() -> Self {
        Self::reporting(Status::Empty)
    }
}

impl Schedule {
    /// A schedule with this status, unless it receives.
    pub fn reporting(status: Status) -> Self {
        let (steps, scratch, datatypes) = Default::default();
        Self { steps, next: 0, reduced: 0, scratch, datatypes, status }
    }

    pub fn push(&mut self, step: Step) {
        match step {
            Step::Send(_, buffer) | Step::Receive(_, buffer) => self.keep_layout(&buffer),
            Step::Copy { from, to } => [from, to].iter().for_each(|it| self.keep_layout(it)),
            Step::Reduce { buffers: Combination { left, right, result }, .. } => {
                [left, right, result].iter().for_each(|it| self.keep_layout(it));
            }
            Step::Wait | Step::Then(_) => {}
        }
        self.steps.push(step);
    }

    /// Puts steps before all others. Their buffers have no layout to keep.
    pub fn prepend(&mut self, steps: Vec<Step>) {
        self.steps.splice(..0, steps);
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Whether running or dropping it may call the program.
    pub(super) fn has_user_code(&self) -> bool {
        self.steps.iter().any(
            |step| matches!(step, Step::Reduce { reduction, .. } if reduction.is_user_defined()),
        )
    }

    /// Most schedules alternate between two datatypes at most.
    fn keep_layout(&mut self, buffer: &Buffer) {
        let Some(address) = buffer.layout_address() else { return };
        if !self
            .datatypes
            .iter()
            .rev()
            .take(2)
            .any(|kept| Arc::as_ptr(kept).addr() == address.get())
        {
            self.datatypes.extend(buffer.keep_layout());
        }
    }

    /// Keeps the memory until the schedule is complete.
    ///
    /// # Safety
    /// The buffer is for this schedule's steps only.
    pub unsafe fn adopt(&mut self, scratch: Scratch) -> Buffer {
        // SAFETY: every step is complete before the schedule is dropped.
        let buffer = unsafe { scratch.buffer() };
        self.scratch.push(scratch);
        buffer
    }
}

impl Station {
    /// Runs errands while the channel is let go, since the program's function may call MPI.
    #[inline(never)]
    pub(super) fn run_errands(&'static self, call: &'static Call, errands: Vec<Errand>) {
        for Errand { schedule, reduction, buffers } in errands {
            reduction.combine(&buffers);
            // The schedule still holds the reduction, so this copy's drop runs no user code.
            let protocol = &mut self.enter(call).protocol;
            protocol.step_completed(schedule, Status::Empty);
            protocol.news = true;
        }
    }
}

impl Protocol {
    /// Runs the request's schedule from its beginning.
    pub(super) fn start_schedule(&mut self, id: RequestId) {
        self.requests[id].stage = Stage::Running(0);
        let schedule = self.schedule(id).0;
        if mem::take(&mut schedule.next) > 0 {
            schedule.status = Status::Empty;
        }
        self.run_schedule(id);
    }

    /// Runs steps until a round has to wait.
    #[inline(never)]
    pub(super) fn run_schedule(&mut self, id: RequestId) {
        // The run counts as an operation, so that no completion within it ends the round.
        *self.schedule(id).1 = 1;
        loop {
            let (schedule, outstanding) = self.schedule(id);
            let step = schedule.steps.get_mut(schedule.next);
            schedule.next += 1;
            match step {
                Some(&mut Step::Send(to, buffer)) => {
                    if self.would_lend(to, &buffer) || !self.try_send(to, &buffer) {
                        let send = self.open_step(id, buffer);
                        self.start_send(send, to, SendMode::Standard);
                    }
                }
                Some(&mut Step::Receive(pattern, buffer)) => {
                    let receive = self.open_step(id, buffer);
                    self.start_receive(receive, pattern);
                }
                Some(Step::Copy { from, to }) => to.copy_from(from),
                Some(&mut Step::Reduce { ref reduction, buffers, .. })
                    if reduction.is_user_defined() =>
                {
                    // The errand takes over the run's count, so this step also ends a round.
                    let reduction = reduction.clone();
                    self.errands.push(Errand { schedule: id, reduction, buffers });
                    self.news = true;
                    return;
                }
                Some(Step::Reduce { reduction, buffers, .. }) => {
                    let rest = mem::take(&mut schedule.reduced)..buffers.result.size();
                    reduction.combine(&buffers.part(rest));
                }
                Some(step @ Step::Then(_)) => {
                    if let Step::Then(run) = mem::replace(step, Step::Then(Box::new(|| {}))) {
                        run();
                    }
                }
                Some(Step::Wait) | None if *outstanding > 1 => {
                    *outstanding -= 1;
                    return;
                }
                Some(Step::Wait) => {}
                None => {
                    let status = schedule.status;
                    return self.complete(id, status);
                }
            }
        }
    }

    /// Whether the receive's round is followed by a reduction that may start early.
    pub(super) fn feeds_reduction(&mut self, receive: RequestId) -> bool {
        let Owner::Schedule(id) = self.requests[receive].owner else { return false };
        let Schedule { steps, next, .. } = self.schedule(id).0;
        // At most the round's send and its end come first.
        let is_early = |step: &Step| matches!(step, Step::Reduce { may_start_early: true, .. });
        steps.iter().skip(*next).take(3).any(is_early)
    }

    /// Gives the bytes at `offset` of a receive to the reduction that waits for them, if there is
    /// one and it has had all before them. Returns whether it did, so that they need no storing.
    pub(super) fn reduce_early(
        &mut self,
        receive: RequestId,
        offset: usize,
        piece: &Bytes,
    ) -> bool {
        let operand = self.requests[receive].buffer;
        let Some((reduction, buffers, reduced)) = self.early_reduction(receive) else {
            return false;
        };
        // A fetch that failed half way has left records to bring its part again.
        if offset + piece.len() <= *reduced {
            return true;
        }
        let is_taken =
            offset == *reduced && reduction.combine_piece(buffers, &operand, offset, piece);
        if is_taken {
            *reduced += piece.len();
        }
        is_taken
    }

    /// Whether the receive's buffer is where the result of the reduction that waits for it goes.
    pub(super) fn arrives_in_result(&mut self, receive: RequestId) -> bool {
        let operand = self.requests[receive].buffer;
        self.early_reduction(receive).is_some_and(|(reduction, buffers, _)| {
            buffers.result.base() == operand.base() && reduction.can_combine_piece(buffers, 0)
        })
    }

    /// Like `reduce_early`, for bytes that have been stored.
    pub(super) fn reduce_stored(&mut self, receive: RequestId, part: Range<usize>) -> bool {
        let Some((reduction, buffers, reduced)) = self.early_reduction(receive) else {
            return false;
        };
        let is_taken = part.start == *reduced && reduction.can_combine_piece(buffers, part.len());
        if is_taken {
            *reduced = part.end;
            reduction.combine(&buffers.part(part));
        }
        is_taken
    }

    /// With the bytes that it has had.
    fn early_reduction(
        &mut self,
        receive: RequestId,
    ) -> Option<(&Reduction, &Combination, &mut usize)> {
        let Owner::Schedule(id) = self.requests[receive].owner else { return None };
        let Schedule { steps, next, reduced, .. } = self.schedule(id).0;
        match steps.get(*next)? {
            Step::Reduce { reduction, buffers, may_start_early: true } => {
                Some((reduction, buffers, reduced))
            }
            _ => None,
        }
    }

    pub(super) fn step_completed(&mut self, id: RequestId, status: Status) {
        let (schedule, outstanding) = self.schedule(id);
        if status != Status::Empty && !schedule.status.is_truncated() {
            schedule.status = status;
        }
        *outstanding -= 1;
        if *outstanding == 0 {
            self.runnable.push(id);
        }
    }

    /// Other ranks depend on every step, so one that cannot start ends the job.
    fn open_step(&mut self, id: RequestId, buffer: Buffer) -> RequestId {
        *self.schedule(id).1 += 1;
        let step = self.requests.open(Owner::Schedule(id), buffer, Label::default());
        step.unwrap_or_else(|error| fatal(error))
    }

    /// A running schedule, and the number of operations that it waits for.
    fn schedule(&mut self, id: RequestId) -> (&mut Schedule, &mut u32) {
        let operation = &mut self.requests[id];
        match (operation.attachment.as_deref_mut(), &mut operation.stage) {
            (Some(Attachment::Schedule { schedule, .. }), Stage::Running(outstanding)) => {
                (schedule, outstanding)
            }
            _ => unreachable!("the request is a running schedule"),
        }
    }
}
