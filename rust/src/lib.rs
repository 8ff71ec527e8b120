//! Runnel from safe Rust. The engine is built into the program, which starts under any `mpiexec`
//! that Runnel supports, or alone as a job of one rank.
//!
//! ```
//! use runnel_mpi::{Destination, Operation, Result, Source, Stream};
//!
//! fn main() -> Result<()> {
//!     runnel_mpi::run(|world| {
//!         let comm = world.with_stream(Stream::new(&world)?)?;
//!         let (rank, size) = (comm.rank(), comm.size());
//!         let (next, previous) = ((rank + 1) % size, (rank + size - 1) % size);
//!
//!         let mut received = [0];
//!         comm.scope(|scope| {
//!             scope.receive(&mut received, Source::rank(previous))?;
//!             comm.send(&[rank], Destination::rank(next))
//!         })?;
//!         assert_eq!(received, [previous]);
//!
//!         comm.allreduce(&mut received, Operation::Maximum)?;
//!         assert_eq!(received, [size - 1]);
//!         Ok(())
//!     })
//! }
//! ```
//!
//! # What the compiler checks
//!
//! - **Calls on a stream never overlap.** A [`Stream`] is `Send` and not `Sync`, and so is a
//!   [`Communicator`] that owns one. A communicator that borrows its stream stays on that thread.
//! - **A buffer in flight is out of reach**, even after [`std::mem::forget`]. A [`Request`] owns its
//!   buffer, and a [`Scope`] does not end before its operations have.
//! - **Nothing outlives the job.** Every stream and communicator has the lifetime of [`run`].
//!
//! It cannot check that ranks agree. They trust each other to make the same collective calls in
//! the same order, with the same amounts of data.

#![warn(missing_docs)]

mod collectives;
mod communicator;
mod data;
mod endpoint;
mod envelope;
mod error;
mod gpu;
mod job;
mod listing;
mod orphans;
mod post;
mod request;
mod scope;
mod stream;

pub use bytemuck::{self, Pod};
pub use communicator::Communicator;
pub use cudarc;
pub use data::Number;
pub use endpoint::Endpoint;
pub use envelope::{Destination, Source, Status};
pub use error::{Error, Result};
pub use gpu::{Arrival, GpuScope, GpuStream};
pub use job::{abort, run};
pub use request::Request;
pub use runnel::error::ErrorClass;
pub use runnel::reduce::Operation;
pub use scope::{Pending, Scope};
pub use stream::{Carrier, DefaultStream, Stream};
