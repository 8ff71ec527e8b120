//! Tests of the compiler of datatypes.

mod fuzz;
pub mod generation;
mod limits;
pub mod model;
mod properties;
