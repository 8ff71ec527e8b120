//! What a rank asks of its launcher once it has joined, whichever launcher that is.

use super::foreign::Pmi;
use crate::error;
use crate::error::{Result, exit_unflushed, flush_output};
use crate::hang::Testimony;
use std::sync::Arc;
use std::{fmt, io};

/// The most bytes in a card: what a process tells the others about how to reach it.
pub const CARD_LIMIT: usize = 8 << 10;

/// One launcher's protocol. [`Launcher`] has the contracts.
pub(super) trait Protocol: fmt::Debug + Send + Sync {
    fn publish(&self, card: &[u8]) -> io::Result<()>;
    fn fetch(&self, process: u32) -> io::Result<Vec<u8>>;
    fn fence(&self) -> io::Result<()>;
    fn finalized(&self);
    fn abort(&self, code: i32);

    /// Does nothing unless the launcher lets a process take that back.
    fn set_resting(&self, _is_resting: bool) {}

    fn testify(&self, _testimony: Option<Testimony>) {}

    /// Comes before an exit with status 1, which not every launcher takes to end the job.
    fn failed(&self) {
        self.abort(1);
    }

    /// The name of its socket, if it is Runnel's `mpiexec`.
    fn socket(&self) -> Option<&[u8]> {
        None
    }

    fn pmi(&self) -> Option<&Pmi> {
        None
    }
}

/// A rank's line to whatever started it.
#[derive(Clone, Debug)]
pub struct Launcher(Arc<dyn Protocol>);

impl Launcher {
    pub(super) fn new(protocol: impl Protocol + 'static) -> Self {
        Self(Arc::new(protocol))
    }

    pub(super) fn socket(&self) -> Option<&[u8]> {
        self.0.socket()
    }

    pub(super) fn pmi(&self) -> Option<&Pmi> {
        self.0.pmi()
    }

    /// Every rank calls this once, or none does. Returns when every rank's card can be fetched.
    pub fn publish(&self, card: &[u8]) -> Result<()> {
        let length = card.len();
        if length > CARD_LIMIT {
            return Err(error!(Other, "a network address has {length} bytes, over {CARD_LIMIT}"));
        }
        (self.0.publish(card))
            .map_err(|cause| error!(Other, "cannot give the launcher a network address: {cause}"))
    }

    /// The card that `process` published. If another thread is in [`fence`](Self::fence), this
    /// may wait until the fence ends.
    pub fn fetch(&self, process: u32) -> Result<Vec<u8>> {
        self.0.fetch(process).map_err(|cause| {
            error!(Other, "cannot get rank {process}'s network address from the launcher: {cause}")
        })
    }

    /// Returns when every rank has called it.
    pub fn fence(&self) -> Result<()> {
        (self.0.fence())
            .map_err(|cause| error!(Other, "cannot meet the other ranks at the launcher: {cause}"))
    }

    /// Says that this process may now exit without failing the job. No other call may follow.
    pub fn finalized(&self) {
        self.0.finalized();
    }

    /// Says whether this process could now end without failing the job, to a launcher that lets
    /// it say so more than once. This may also follow [`finalized`](Self::finalized).
    pub fn set_resting(&self, is_resting: bool) {
        self.0.set_resting(is_resting);
    }

    /// Whether it watches for hangs, as only Runnel's `mpiexec` does.
    pub fn hears_testimony(&self) -> bool {
        self.socket().is_some()
    }

    /// Says what this process is stalled on, or with `None` that it no longer is. Any thread may.
    pub fn testify(&self, testimony: Option<Testimony>) {
        self.0.testify(testimony);
    }

    /// Asks the launcher to end the job with `code`. The caller then exits.
    ///
    /// Any thread may call it at any time: it takes no lock, and returns within two seconds
    /// even if the launcher does not answer.
    /// The launcher may kill the caller at once, so write any message first.
    pub fn abort(&self, code: i32) {
        self.0.abort(code);
    }

    /// Ends the job for a fault that the caller has reported. Any thread may, as with `abort`.
    pub fn fail(&self) -> ! {
        flush_output();
        self.0.failed();
        exit_unflushed(1)
    }
}
