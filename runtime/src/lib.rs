//! Runnel's engine. It knows nothing of C handles.
//!
//! A module imports only from its own row and those below. `tests/layers.rs` reads this table.
//!
//! | Layer | Modules |
//! |---|---|
//! | MPI objects | [`process`], [`comm`], [`collective`], [`rma`], [`io`], [`stream`], [`gpu`], [`measurement`], [`replay`], [`witness`] |
//! | engine | [`channel`] |
//! | wires | [`transport`], [`bootstrap`] |
//! | values | [`reduce`], [`datatype`], [`cuda`], [`envelope`], [`hang`], [`config`], [`hardware`], [`hexadecimal`], [`event`], [`topic`], [`shortage`], [`sync`], [`branch`], [`misuse`], [`mod@error`], `installation`, `prefetch`, `ranges`, `stdio`, `valgrind` |

pub mod bootstrap;
pub mod branch;
pub mod channel;
pub mod collective;
pub mod comm;
pub mod config;
pub mod cuda;
pub mod datatype;
pub mod envelope;
pub mod error;
pub mod event;
pub mod gpu;
pub mod hang;
pub mod hardware;
pub mod hexadecimal;
mod installation;
pub mod io;
pub mod measurement;
pub mod misuse;
mod prefetch;
pub mod process;
mod ranges;
pub mod reduce;
pub mod replay;
pub mod rma;
pub mod shortage;
mod stdio;
pub mod stream;
pub mod sync;
#[cfg(test)]
mod testing;
pub mod topic;
pub mod transport;
mod valgrind;
pub mod witness;
