//! The fabric over UCX 1.13 or later, which is loaded at run time.

mod callbacks;
mod context;
mod expected;
mod library;
mod log;
mod pieces;
mod signals;
mod sys;
mod tagged;
mod wire;
mod worker;

use std::sync::Arc;

use super::fabric::{Fabric, Signals, Wire};
use crate::error::Result;
use crate::sync::without_signals;
use context::Context;

/// The error says what to install.
pub fn load() -> Result<Box<dyn Fabric>> {
    // UCX may start its threads here, or with any worker.
    let context = without_signals(|| Context::new(library::load()?))?;
    Ok(Box::new(Ucx(Arc::new(context))))
}

struct Ucx(Arc<Context>);

impl Fabric for Ucx {
    fn signals(&self) -> Result<Box<dyn Signals>> {
        Ok(Box::new(signals::UcxSignals::new(wire::UcxWire::new(&self.0)?)))
    }

    fn wire(&self) -> Result<Box<dyn Wire>> {
        Ok(Box::new(wire::UcxWire::new(&self.0)?))
    }
}
