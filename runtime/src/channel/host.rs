//! What the processes of one host can do for each other without messages.

use std::ptr::NonNull;

use super::{Engine, is_forked};
use crate::datatype::Buffer;
use crate::error::Result;
use crate::sync::Doorbell;
use crate::transport::Address;
pub use crate::transport::shm::{Block, Plot};

impl Engine {
    /// Whether the channel's process is of this job, and on this host.
    pub fn shares_host(&self, address: Address) -> bool {
        self.node.is_resident(address)
    }

    /// Wakes the threads that wait on a channel of this host.
    pub fn doorbell(&self, address: Address) -> Doorbell {
        self.node.doorbell(address)
    }

    /// See [`Block::place`].
    pub fn place_block(&'static self, size: usize) -> Result<Plot> {
        Block::place(&self.node, size)
    }

    /// See [`Block::shared`].
    pub fn map_block(&'static self, place: u64, size: usize, alignment: usize) -> Result<Block> {
        Block::shared(&self.node, place, size, alignment)
    }

    /// Memory for the program that the host's other ranks can reach, if that can be had.
    pub fn allocate(&'static self, size: usize, alignment: usize) -> Option<NonNull<u8>> {
        (!is_forked()).then(|| self.node.allocate(size, alignment))?
    }

    /// `None` if the address is not in the memory that [`allocate`](Self::allocate) draws on.
    pub fn free(&self, address: usize) -> Option<Result<()>> {
        let free = || if is_forked() { Ok(()) } else { self.node.free(address) };
        self.node.is_in_heap(address, 0).then(free)
    }

    /// Where this process has memory that another on this host has allocated so.
    pub fn view(&'static self, owner: Address, address: usize, size: usize) -> Option<NonNull<u8>> {
        self.node.view(owner, address, size)
    }

    /// Fills the buffer from the memory of a process on this host, unless the kernel refuses.
    pub fn read_from(&self, owner: Address, address: usize, buffer: &Buffer) -> bool {
        self.node.reachable(owner).is_some_and(|identity| {
            buffer.fill(0..buffer.size(), |offset, piece| identity.read(address + offset, piece))
        })
    }

    /// The reverse, for a buffer that is one piece of host memory. A refusal may come part way.
    pub fn write_to(&self, owner: Address, address: usize, buffer: &Buffer) -> bool {
        let target = buffer.bytes().zip(self.node.reachable(owner));
        target.is_some_and(|(bytes, identity)| identity.write(address, bytes))
    }
}
