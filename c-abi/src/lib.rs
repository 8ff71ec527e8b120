//! Runnel as a C library: handles, argument checks and error handlers around the engine.
//!
//! A call goes through three steps. Its entry point, generated from the table in `specs/`, has
//! [`arguments`] check and convert each parameter according to its meaning. It passes the results
//! to one function of `calls`. If either fails, [`errors`] takes the failure to an error handler.
//!
//! These sources are compiled twice: as `libmpi.so.12`, and with `cfg(standard_abi)` as
//! `libmpi_abi.so.1`. Code that names constants and leaves handles opaque is right in both.

// Some functions exist only in MPICH's ABI. That build finds the code that neither uses.
#![cfg_attr(standard_abi, allow(dead_code, unused_imports))]

mod abi;
mod arguments;
mod boundary;
mod calls;
mod check;
mod completion;
mod entry_points;
mod errors;
mod handle;
mod lifecycle;
mod objects;
mod observe;
mod preloading;
mod profile;
mod shortcut;
mod status;
mod threading;
mod tool;
#[cfg(not(standard_abi))]
mod variables;
#[cfg(standard_abi)]
use abi as variables;

#[global_allocator]
static HEAP: runnel::shortage::Allocator = runnel::shortage::Allocator;
