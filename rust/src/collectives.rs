//! Collective communication. Every rank makes the same calls in the same order.

use bytemuck::Pod;
use runnel::channel::Label;
use runnel::collective::{Collective, Operands};
use runnel::datatype::Buffer;
use runnel::envelope::Root;
use runnel::error;
use runnel::error::Call;
use runnel::reduce::Operation;

use crate::data::{incoming, outgoing, reduction};
use crate::error::call;
use crate::{Communicator, Number, Request, Result};

impl<S> Communicator<'_, S> {
    /// Returns once every rank has called it.
    pub fn barrier(&self) -> Result<()> {
        call!("barrier", |call| self.run(call, Collective::Barrier))
    }

    /// Gives every rank the `data` of `root`.
    pub fn broadcast<T: Pod>(&self, data: &mut [T], root: u32) -> Result<()> {
        call!("broadcast", |call| {
            // SAFETY: borrowed until the collective is complete.
            let buffer = unsafe { incoming(data) };
            self.run(call, Collective::Broadcast { buffer, root: self.root(root)? })
        })
    }

    /// Replaces `data` with the combination of all ranks', element by element. The result has the
    /// same bits on every rank and in every run.
    ///
    /// ```
    /// # use runnel_mpi::{Operation, Result};
    /// # runnel_mpi::run(|world| -> Result<()> {
    /// let mut sums = [1.0, 0.5];
    /// world.allreduce(&mut sums, Operation::Sum)?;
    /// assert_eq!(sums[0], f64::from(world.size()));
    /// # Ok(()) }).unwrap();
    /// ```
    #[inline]
    pub fn allreduce<T: Number>(&self, data: &mut [T], operation: Operation) -> Result<()> {
        call!("allreduce", |call| {
            // SAFETY: borrowed until the collective is complete.
            self.run(call, Collective::Allreduce(unsafe { in_place(data, operation) }?))
        })
    }

    /// Like [`allreduce`](Self::allreduce), but only `root` has its `data` replaced.
    pub fn reduce<T: Number>(&self, data: &mut [T], operation: Operation, root: u32) -> Result<()> {
        call!("reduce", |call| {
            // SAFETY: borrowed until the collective is complete.
            let mut operands = unsafe { in_place(data, operation) }?;
            if root != self.rank() {
                (operands.send, operands.receive) = (Some(operands.receive), Buffer::EMPTY);
            }
            self.run(call, Collective::Reduce { operands, root: self.root(root)? })
        })
    }

    /// Replaces `data` with the combination of that of the ranks up to this one, itself included.
    pub fn scan<T: Number>(&self, data: &mut [T], operation: Operation) -> Result<()> {
        call!("scan", |call| {
            // SAFETY: borrowed until the collective is complete.
            self.run(call, Collective::Scan(unsafe { in_place(data, operation) }?))
        })
    }

    /// Fills `all` at `root` with each rank's `own`, in order. Elsewhere `all` is ignored.
    pub fn gather<T: Pod>(&self, own: &[T], all: &mut [T], root: u32) -> Result<()> {
        call!("gather", |call| {
            let length = self.length_at(root, own.len(), all.len())?;
            // SAFETY: borrowed until the collective is complete.
            let (send, receive) = unsafe { (Some(outgoing(own)), incoming(&mut all[..length])) };
            self.run(call, Collective::Gather { send, receive, root: self.root(root)? })
        })
    }

    /// The reverse of [`gather`](Self::gather).
    pub fn scatter<T: Pod>(&self, all: &[T], own: &mut [T], root: u32) -> Result<()> {
        call!("scatter", |call| {
            let length = self.length_at(root, own.len(), all.len())?;
            // SAFETY: borrowed until the collective is complete.
            let (send, receive) = unsafe { (outgoing(&all[..length]), Some(incoming(own))) };
            self.run(call, Collective::Scatter { send, receive, root: self.root(root)? })
        })
    }

    /// Fills `all` with each rank's `own`, in order.
    pub fn allgather<T: Pod>(&self, own: &[T], all: &mut [T]) -> Result<()> {
        call!("allgather", |call| {
            self.require_blocks(own.len(), all.len())?;
            // SAFETY: borrowed until the collective is complete.
            let (send, receive) = unsafe { (Some(outgoing(own)), incoming(all)) };
            self.run(call, Collective::Allgather { send, receive })
        })
    }

    /// Like [`allgather`](Self::allgather), where each rank has as many elements as `counts` says.
    pub fn allgatherv<T: Pod>(&self, own: &[T], all: &mut [T], counts: &[usize]) -> Result<()> {
        call!("allgatherv", |call| {
            // SAFETY: borrowed until the collective is complete.
            let (send, all) = unsafe { (outgoing(own), incoming(all)) };
            let receive = self.blocks::<T>(all, counts)?;
            self.require_own_block(own.len(), counts)?;
            self.run(call, Collective::Allgatherv { send: Some(send), receive })
        })
    }

    /// Cuts `data` and `room` into an equal block for each rank, and exchanges those.
    pub fn alltoall<T: Pod>(&self, data: &[T], room: &mut [T]) -> Result<()> {
        call!("alltoall", |call| {
            let block = data.len() / self.size() as usize;
            self.require_blocks(block, data.len())?;
            self.require_blocks(block, room.len())?;
            // SAFETY: borrowed until the collective is complete.
            let (send, receive) = unsafe { (Some(outgoing(data)), incoming(room)) };
            self.run(call, Collective::Alltoall { send, receive })
        })
    }

    /// Like [`alltoall`](Self::alltoall), with the number of elements for each rank, and from each.
    pub fn alltoallv<T: Pod>(
        &self,
        data: &[T],
        send_counts: &[usize],
        room: &mut [T],
        receive_counts: &[usize],
    ) -> Result<()> {
        call!("alltoallv", |call| {
            // SAFETY: borrowed until the collective is complete.
            let (data, room) = unsafe { (outgoing(data), incoming(room)) };
            let send = Some(self.blocks::<T>(data, send_counts)?);
            let receive = self.blocks::<T>(room, receive_counts)?;
            self.require_own_block(send_counts[self.rank() as usize], receive_counts)?;
            self.run(call, Collective::Alltoallv { send, receive })
        })
    }

    /// Starts a [`barrier`](Self::barrier).
    pub fn start_barrier(&self) -> Result<Request<'_, ()>> {
        call!("start_barrier", |call| self.start(call, Collective::Barrier, Vec::new()))
    }

    /// Starts a [`broadcast`](Self::broadcast), which has `data` until it is waited for.
    pub fn start_broadcast<T: Pod>(&self, mut data: Vec<T>, root: u32) -> Result<Request<'_, T>> {
        call!("start_broadcast", |call| {
            // SAFETY: the request takes the vector, whose elements do not move.
            let buffer = unsafe { incoming(&mut data) };
            self.start(call, Collective::Broadcast { buffer, root: self.root(root)? }, data)
        })
    }

    /// Starts an [`allreduce`](Self::allreduce), which has `data` until it is waited for.
    pub fn start_allreduce<T: Number>(
        &self,
        mut data: Vec<T>,
        operation: Operation,
    ) -> Result<Request<'_, T>> {
        call!("start_allreduce", |call| {
            // SAFETY: the request takes the vector, whose elements do not move.
            let operands = unsafe { in_place(&mut data, operation) }?;
            self.start(call, Collective::Allreduce(operands), data)
        })
    }

    #[inline(always)]
    fn run(&self, call: &'static Call, collective: Collective) -> error::Result<()> {
        self.post.members.run_collective(call, collective, Label::default())
    }

    fn start<T: Pod>(
        &self,
        call: &'static Call,
        collective: Collective,
        buffer: Vec<T>,
    ) -> error::Result<Request<'_, T>> {
        let operation = self.post.members.start_collective(call, collective, Label::default())?;
        Ok(Request::new(&self.post, Some(operation), buffer))
    }

    fn root(&self, root: u32) -> error::Result<Root> {
        let size = self.size();
        let refusal = |_| error!(Root, "the root is {root}, but the communicator's size is {size}");
        self.post.rank(root).map(Root::Rank).map_err(refusal)
    }

    /// How much counts here of a slice that only `root` uses.
    fn length_at(&self, root: u32, block: usize, length: usize) -> error::Result<usize> {
        if root == self.rank() {
            self.require_blocks(block, length).map(|()| length)
        } else {
            Ok(0)
        }
    }

    fn require_blocks(&self, block: usize, length: usize) -> error::Result<()> {
        let size = self.size();
        if block.checked_mul(size as usize) != Some(length) {
            return Err(error!(
                Count,
                "a slice has {length} elements, but needs {block} for each of {size} ranks"
            ));
        }
        Ok(())
    }

    fn require_own_block(&self, sent: usize, counts: &[usize]) -> error::Result<()> {
        let expected = counts[self.rank() as usize];
        if sent != expected {
            return Err(error!(
                Count,
                "this rank gives itself {sent} elements, but expects {expected}"
            ));
        }
        Ok(())
    }

    /// Cuts `whole` into a block for each rank.
    fn blocks<T>(&self, whole: Buffer, counts: &[usize]) -> error::Result<Vec<Buffer>> {
        let (given, size) = (counts.len(), self.size());
        if given != size as usize {
            return Err(error!(Count, "there are {given} counts, but {size} ranks"));
        }
        let total = counts.iter().fold(0, |total: usize, &count| total.saturating_add(count));
        if total.checked_mul(size_of::<T>()) != Some(whole.size()) {
            let length = whole.size() / size_of::<T>();
            return Err(error!(Count, "the counts add up to {total}, but the slice has {length}"));
        }
        let mut end = 0;
        let block = |count| {
            let size = count * size_of::<T>();
            end += size;
            whole.part(end - size, size)
        };
        Ok(counts.iter().map(block).collect())
    }
}

/// # Safety
/// As for [`incoming`].
#[inline(always)]
unsafe fn in_place<T: Number>(data: &mut [T], operation: Operation) -> error::Result<Operands> {
    // SAFETY: the caller's promise.
    let receive = unsafe { incoming(data) };
    Ok(Operands { send: None, receive, reduction: reduction::<T>(operation)? })
}
