//! Opening and closing epochs. Every wait here advances the window's stream.

use std::sync::atomic::{Ordering, fence};

use super::command::{Closing, tag};
use super::messenger::Messenger;
use super::site::PROGRAM;
use super::{Flavor, LockKind, Window};
use crate::channel::{Label, Request, Schedule, Step, wait_until};
use crate::collective::Collective;
use crate::comm::Group;
use crate::datatype::Buffer;
use crate::envelope::Rank;
use crate::error;
use crate::error::{Call, Result};

impl Window {
    /// `may_be_followed` says that operations may come before the next synchronization.
    pub fn fence(&self, call: &'static Call, may_be_followed: bool) -> Result<()> {
        self.epochs.fence(may_be_followed)?;
        let completed = self.close(call, &self.busy_targets(), Closing::Flush);
        completed.and(self.barrier(call))
    }

    pub fn post(&self, call: &'static Call, origins: &Group) -> Result<()> {
        let origins = self.ranks_of(origins)?;
        self.epochs.post(origins.len())?;
        let send =
            |rank| Step::Send(self.site.destination(rank, PROGRAM, tag::POST), Buffer::EMPTY);
        self.run(call, origins.into_iter().map(send))?.free(call)
    }

    /// Waits for the targets to post, as the standard allows.
    pub fn start(&self, call: &'static Call, targets: &Group) -> Result<()> {
        let targets = self.ranks_of(targets)?;
        self.epochs.start(&targets)?;
        let receive =
            |rank| Step::Receive(self.site.pattern(rank, PROGRAM, tag::POST), Buffer::EMPTY);
        self.run(call, targets.into_iter().map(receive))?.wait(call).status.check()
    }

    pub fn complete(&self, call: &'static Call) -> Result<()> {
        self.close(call, &self.epochs.complete()?, Closing::Complete)
    }

    pub fn wait(&self, call: &'static Call) -> Result<()> {
        let due = self.epochs.completions_due()?;
        self.wait_until(call, || self.site.own_control().completions() >= due);
        self.epochs.end_exposure();
        Ok(())
    }

    pub fn test(&self, call: &'static Call) -> Result<bool> {
        let due = self.epochs.completions_due()?;
        self.advance(call);
        let is_over = self.site.own_control().completions() >= due;
        if is_over {
            self.epochs.end_exposure();
        }
        Ok(is_over)
    }

    /// Returns with the lock held. With no `kind`, the program vouches that none is needed.
    pub fn lock(&self, call: &'static Call, target: Rank, kind: Option<LockKind>) -> Result<()> {
        self.epochs.lock(target, kind)?;
        let acquired = kind.map_or(Ok(()), |kind| self.acquire(call, target, kind));
        acquired.inspect_err(|_| drop(self.epochs.unlock(target)))
    }

    pub fn unlock(&self, call: &'static Call, target: Rank) -> Result<()> {
        self.close(
            call,
            &[target],
            self.epochs.unlock(target)?.map_or(Closing::Flush, Closing::Unlock),
        )
    }

    /// Takes the locks one by one, in the order of the ranks. Otherwise two such calls could each
    /// queue behind an exclusive request that waits for the other.
    pub fn lock_all(&self, call: &'static Call, is_checked: bool) -> Result<()> {
        self.epochs.lock_all(is_checked)?;
        for held in 0..if is_checked { self.size() } else { 0 } {
            if let Err(error) = self.acquire(call, Rank(held), LockKind::Shared) {
                self.epochs.unlock_all()?;
                return self.release_first(call, held).and(Err(error));
            }
        }
        Ok(())
    }

    pub fn unlock_all(&self, call: &'static Call) -> Result<()> {
        if self.epochs.unlock_all()? {
            self.release_first(call, self.size())
        } else {
            self.close(call, &self.busy_targets(), Closing::Flush)
        }
    }

    /// Completes the operations on one target, or on all.
    pub fn flush(&self, call: &'static Call, target: Option<Rank>) -> Result<()> {
        self.epochs.require_passive(target)?;
        match target {
            Some(target) => self.close(call, &[target], Closing::Flush),
            None => self.close(call, &self.busy_targets(), Closing::Flush),
        }
    }

    /// Like `flush`, but only as far as the origin's buffers go.
    pub fn flush_locally(&self, call: &'static Call, target: Option<Rank>) -> Result<()> {
        self.epochs.require_passive(target)?;
        match target {
            Some(target) => self.settle(call, &[target]),
            None => self.settle(call, &self.busy_targets()),
        }
        self.advance(call);
        Ok(())
    }

    /// Orders this process's loads and stores with those of others.
    pub fn sync(&self, call: &'static Call) {
        self.advance(call);
        fence(Ordering::SeqCst);
    }

    /// Fails, without waiting for any other rank, if this one may not free the window now.
    pub fn require_no_epoch(&self) -> Result<()> {
        self.epochs.require_none()
    }

    /// Returns once no rank uses the window any more, and the memory that they shared is given back.
    pub fn finish(&self, call: &'static Call) -> Result<()> {
        self.require_no_epoch()?;
        self.barrier(call)?;
        drop(self.plot.lock().take());
        match self.flavor {
            Flavor::Allocated | Flavor::Shared => self.barrier(call),
            Flavor::Created | Flavor::Dynamic => Ok(()),
        }
    }

    pub(super) fn barrier(&self, call: &'static Call) -> Result<()> {
        self.site.members.await_collective(call, Collective::Barrier, Label::default())
    }

    /// A program that polls a window calls nothing else, so these calls must keep its messages
    /// moving, and let the rank that it waits for run.
    pub(super) fn advance(&self, call: &'static Call) {
        self.site.station(PROGRAM).advance_in_passing(call);
    }

    /// Waits for the commands sent to these targets so far.
    pub(super) fn settle(&self, call: &'static Call, targets: &[Rank]) {
        let Some(messenger) = self.used_messenger() else { return };
        let (ledger, now) = (&messenger.ledger, messenger.ledger.now());
        targets.iter().for_each(|&target| self.wait_until(call, || ledger.is_settled(target, now)));
    }

    fn acquire(&self, call: &'static Call, target: Rank, kind: LockKind) -> Result<()> {
        let Some(control) = self.site.control(target) else {
            return self.messenger().lock(call, target, kind);
        };
        let ticket = control.request(kind);
        self.wait_until(call, || control.is_granted(ticket));
        Ok(())
    }

    fn release_first(&self, call: &'static Call, count: u32) -> Result<()> {
        let targets: Vec<_> = (0..count).map(Rank).collect();
        self.close(call, &targets, Closing::Unlock(LockKind::Shared))
    }

    /// Completes the operations on the targets, and then does the closing at each.
    fn close(&self, call: &'static Call, targets: &[Rank], closing: Closing) -> Result<()> {
        let mut outcome = Ok(());
        if let Some((messenger, _)) = &self.remote
            && (closing != Closing::Flush || messenger.ledger.has_been_used())
        {
            for &target in targets {
                let is_near = self.site.control(target).is_some();
                let closing = if is_near { Closing::Flush } else { closing };
                outcome = outcome.and(messenger.close(call, target, closing));
            }
            self.settle(call, targets);
            for &target in targets.iter().filter(|&&it| messenger.ledger.take_refusal(it)) {
                let cause = "has refused an operation on memory that is not attached there";
                outcome = outcome.and(Err(error!(RmaRange, "rank {target} {cause}")));
            }
        }
        // A flush orders a put before a later get, which no weaker fence does.
        fence(Ordering::SeqCst);
        for &target in targets {
            self.site.control(target).inspect(|control| self.site.close(target, control, closing));
        }
        self.advance(call);
        outcome
    }

    fn busy_targets(&self) -> Vec<Rank> {
        self.used_messenger().map_or_else(Vec::new, Messenger::busy_targets)
    }

    /// `None` if it has never sent a command that a flush would wait for.
    fn used_messenger(&self) -> Option<&Messenger> {
        self.remote.as_ref().map(|(it, _)| it).filter(|it| it.ledger.has_been_used())
    }

    fn wait_until(&self, call: &'static Call, mut is_done: impl FnMut() -> bool) {
        if !is_done() {
            wait_until(call, &[self.site.station(PROGRAM)], || is_done().then_some(()));
        }
    }

    fn run(&self, call: &'static Call, steps: impl Iterator<Item = Step>) -> Result<Request> {
        let mut schedule = Schedule::default();
        steps.for_each(|step| schedule.push(step));
        self.site.station(PROGRAM).run(call, schedule, Label::default())
    }

    fn ranks_of(&self, group: &Group) -> Result<Vec<Rank>> {
        let own = self.group.get_or_init(|| self.group());
        let rank = |(rank, process)| {
            let own = own.rank_of(process);
            own.ok_or_else(|| error!(Group, "rank {rank} of the group is not in the window"))
        };
        group.processes().enumerate().map(rank).collect()
    }
}
