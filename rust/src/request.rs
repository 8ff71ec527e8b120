//! Operations that own their buffers.

use std::mem;

use bytemuck::Pod;
use runnel::channel::{self, advance};
use runnel::error::Call;

use crate::error::call;
use crate::post::Post;
use crate::{Result, Status, orphans};

/// An operation under way, with its buffer. Forgetting it leaks the buffer, and so is safe.
///
/// Dropping it never waits. A receive that has no match yet is cancelled. Any other operation goes
/// on as its stream is advanced, and keeps the buffer meanwhile.
///
/// ```
/// # use runnel_mpi::{Destination, Result, Source};
/// # runnel_mpi::run(|world| -> Result<()> {
/// let receiving = world.start_receive(vec![0_u8; 8], Source::ANY)?;
/// world.send(b"hello", Destination::rank(world.rank()))?;
/// let (room, status) = receiving.wait()?;
/// assert_eq!(&room[..status.bytes], b"hello");
/// # Ok(()) }).unwrap();
/// ```
#[must_use = "only a wait tells that the operation is complete"]
pub struct Request<'comm, T: Pod> {
    post: &'comm Post,
    /// `None` once the engine has done with the buffer.
    operation: Option<channel::Request>,
    buffer: Vec<T>,
    is_cancelled_on_drop: bool,
}

impl<'comm, T: Pod> Request<'comm, T> {
    #[inline]
    pub(crate) fn new(
        post: &'comm Post,
        operation: Option<channel::Request>,
        buffer: Vec<T>,
    ) -> Self {
        Self { post, operation, buffer, is_cancelled_on_drop: false }
    }

    #[inline]
    pub(crate) fn cancelled_on_drop(mut self) -> Self {
        self.is_cancelled_on_drop = true;
        self
    }

    /// Advances the stream once, and tells whether [`wait`](Self::wait) would return at once.
    pub fn test(&self) -> bool {
        test(self.post, self.operation)
    }

    /// Advances the stream until the operation is complete, and gives the buffer back.
    #[inline]
    pub fn wait(mut self) -> Result<(Vec<T>, Status)> {
        let status = wait(self.operation.take())?;
        Ok((mem::take(&mut self.buffer), status))
    }
}

impl<T: Pod> Drop for Request<'_, T> {
    #[inline]
    fn drop(&mut self) {
        const CALL: &Call = &Call { name: "the drop of a request" };
        if let Some(operation) = self.operation {
            if self.is_cancelled_on_drop {
                cancel(CALL, operation);
            }
            orphans::adopt(CALL, operation, mem::take(&mut self.buffer));
        }
    }
}

pub(crate) fn test(post: &Post, operation: Option<channel::Request>) -> bool {
    advance(&Call { name: "test" }, &[post.station]);
    operation.is_none_or(|operation| !operation.is_active())
}

#[inline(always)]
pub(crate) fn wait(operation: Option<channel::Request>) -> Result<Status> {
    let Some(operation) = operation else { return Ok(Status::default()) };
    call!("wait", |call| Status::of(operation.wait(call).status))
}

/// It may go on, if it has a match.
pub(crate) fn cancel(call: &'static Call, message: channel::Request) {
    message.cancel(call).expect("only a collective refuses");
}
