//! The shared file pointer: one word of rank 0's, in a window. So it moves while that rank
//! computes, and needs no file beside the program's.

use super::team::{Team, WORD};
use crate::datatype::Buffer;
use crate::envelope::Rank;
use crate::error::{Call, Result};
use crate::process::Process;
use crate::reduce::Operation;
use crate::rma::{Elements, Flavor, Memory, TargetBuffer, Update, Window};

const KEEPER: Rank = Rank(0);

pub struct SharedPointer(Window);

impl SharedPointer {
    /// Collective. It starts at 0.
    pub fn new(process: &Process, Team { communicator, call, .. }: Team) -> Result<Self> {
        let size = if communicator.rank() == KEEPER { WORD.size() } else { 0 };
        let memory = Ok(Memory { size, alignment: WORD.size(), ..Memory::NONE });
        // SAFETY: it is given no memory.
        let window = unsafe {
            Window::create(call, process.windows(), communicator, Flavor::Allocated, memory)
        }?;
        window.lock_all(call, false)?;
        Ok(Self(window))
    }

    /// Returns the old value, as does `replace`.
    pub fn advance(&self, call: &'static Call, etypes: usize) -> Result<usize> {
        self.update(call, Update::Reduce(Operation::Sum), etypes)
    }

    pub fn replace(&self, call: &'static Call, offset: usize) -> Result<usize> {
        self.update(call, Update::Replace, offset)
    }

    /// Collective.
    pub fn free(&self, call: &'static Call) -> Result<()> {
        self.0.unlock_all(call)?;
        self.0.finish(call)
    }

    fn update(&self, call: &'static Call, update: Update, operand: usize) -> Result<usize> {
        let (mut operand, mut old) = ([operand], [0]);
        // SAFETY: the words outlive the wait.
        let buffers = unsafe { [Buffer::lend(&mut operand), Buffer::lend(&mut old)] };
        let [origin, result] = buffers.map(|buffer| Elements { buffer, datatype: &WORD });
        let target = TargetBuffer { rank: KEEPER, displacement: 0, count: 1, datatype: &WORD };
        let issued = self.0.accumulate(call, (origin, Some(result)), target, update)?;
        issued.into_request(call).map_or(Ok(()), |request| request.wait(call).status.check())?;
        Ok(old[0])
    }
}
