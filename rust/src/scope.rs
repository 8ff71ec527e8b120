//! Operations that borrow their buffers.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ptr;

use bytemuck::Pod;
use runnel::channel::{Request, SendMode};
use runnel::error::{Call, warn};

use crate::data::{incoming, outgoing};
use crate::error::{call, perform};
use crate::post::Post;
use crate::request::{cancel, test, wait};
use crate::{Destination, Result, Source, Status, abort};

/// The status with which Rust ends a process that panics.
const PANICKED: i32 = 101;

/// Starts operations on buffers that outlive it. [`Endpoint::scope`](crate::Endpoint::scope) waits
/// for them before it returns, whatever has become of their handles.
///
/// ```compile_fail,E0506
/// # use runnel_mpi::{Result, Source};
/// # runnel_mpi::run(|world| -> Result<()> {
/// let mut room = [0];
/// world.scope(|scope| {
///     std::mem::forget(scope.receive(&mut room, Source::ANY)?);
///     room[0] = 1; // still borrowed
///     Ok(())
/// })
/// # });
/// ```
pub struct Scope<'env> {
    post: &'env Post,
    slots: RefCell<Slots>,
    /// Invariant, or a shorter borrow could pass for one of `'env`.
    buffers: PhantomData<&'env mut &'env ()>,
}

#[derive(Default)]
struct Slots {
    operations: Vec<Option<Request>>,
    vacant: Vec<usize>,
}

/// An operation in a [`Scope`]. It may be ignored, or waited for to get its buffer back early.
pub struct Pending<'scope, 'env, T> {
    post: &'scope Post,
    slots: &'scope RefCell<Slots>,
    /// `None` for a send that was complete at once.
    slot: Option<usize>,
    /// No reference, since the engine writes there meanwhile. Empty for a send.
    room: *mut [T],
    borrow: PhantomData<&'env mut [T]>,
}

impl<'env> Scope<'env> {
    #[inline]
    pub(crate) fn run<T>(post: &'env Post, body: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let mut scope = Self { post, slots: RefCell::default(), buffers: PhantomData };
        let outcome = body(&scope);
        let ended = scope.end(outcome.is_err());
        outcome.and_then(|value| ended.map(|()| value))
    }

    /// Starts a send.
    #[inline]
    pub fn send<T: Pod>(&self, data: &'env [T], to: Destination) -> Result<Pending<'_, 'env, T>> {
        call!("Scope::send", |call| {
            // SAFETY: the borrow lasts until the scope has waited.
            let sent = unsafe { outgoing(data) };
            Ok(self.keep(self.post.start_send(call, sent, to, SendMode::Standard)?, &mut []))
        })
    }

    /// Starts a receive.
    #[inline]
    pub fn receive<T: Pod>(
        &self,
        room: &'env mut [T],
        from: Source,
    ) -> Result<Pending<'_, 'env, T>> {
        call!("Scope::receive", |call| {
            let (room, pattern) = (ptr::from_mut(room), self.post.pattern(from)?);
            // SAFETY: the borrow lasts until the scope has waited, and only a wait gives it back.
            let buffer = unsafe { incoming(&mut *room) };
            Ok(self.keep(Some(self.post.start_receive(call, buffer, pattern)?), room))
        })
    }

    #[inline(always)]
    fn keep<T>(&self, operation: Option<Request>, room: *mut [T]) -> Pending<'_, 'env, T> {
        let slot = operation.map(|operation| self.slots.borrow_mut().insert(operation));
        Pending { post: self.post, slots: &self.slots, slot, room, borrow: PhantomData }
    }

    /// Waits for every operation, and returns the first failure.
    #[inline]
    fn end(&mut self, cancels: bool) -> Result<()> {
        const CALL: &Call = &Call { name: "the end of a scope" };
        let (operations, mut ended) = (&mut self.slots.get_mut().operations, Ok(()));
        if cancels {
            operations.iter().flatten().for_each(|&operation| cancel(CALL, operation));
        }
        for operation in operations.iter().flatten() {
            ended = ended.and(operation.wait(CALL).status.check());
        }
        operations.clear();
        perform(CALL, |_| ended)
    }
}

impl Drop for Scope<'_> {
    #[inline]
    fn drop(&mut self) {
        // Unwinding would free the buffers, and a wait might never end.
        if self.slots.get_mut().operations.iter().any(Option::is_some) {
            warn("a panic has left a scope while its operations were under way");
            abort(PANICKED);
        }
    }
}

impl Slots {
    #[inline(always)]
    fn insert(&mut self, operation: Request) -> usize {
        if let Some(slot) = self.vacant.pop() {
            self.operations[slot] = Some(operation);
            return slot;
        }
        self.operations.push(Some(operation));
        self.operations.len() - 1
    }

    #[inline]
    fn remove(&mut self, slot: usize) -> Option<Request> {
        self.vacant.push(slot);
        self.operations[slot].take()
    }
}

impl<'env, T> Pending<'_, 'env, T> {
    /// Advances the stream once, and tells whether [`wait`](Self::wait) would return at once.
    pub fn test(&self) -> bool {
        test(self.post, self.slot.and_then(|slot| self.slots.borrow().operations[slot]))
    }

    /// Advances the stream until the operation is complete, and gives a receive's buffer back.
    /// A send gives an empty one.
    #[inline]
    pub fn wait(self) -> Result<(&'env mut [T], Status)> {
        let status = wait(self.slot.and_then(|slot| self.slots.borrow_mut().remove(slot)))?;
        // SAFETY: it was borrowed for `'env`, and the engine has done with it.
        Ok((unsafe { &mut *self.room }, status))
    }
}
