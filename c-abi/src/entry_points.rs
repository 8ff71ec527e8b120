//! Every exported function. Generated from `specs/functions/`.

// One pattern serves all functions, so some have a parameter, `unsafe` or `?` that they do not need.
// The safety argument is the same for all: the program keeps to the standard's rules for each
// parameter, which is what the functions of `arguments` ask.
#![allow(
    unused_unsafe,
    unused_variables,
    clippy::let_unit_value,
    clippy::needless_borrow,
    clippy::needless_question_mark,
    clippy::redundant_closure,
    clippy::redundant_field_names,
    clippy::undocumented_unsafe_blocks,
    clippy::unit_arg,
    clippy::unused_unit
)]

use std::ffi::{c_char, c_int, c_void};
use std::hint::cold_path;
use std::mem::offset_of;

use runnel::error::Call;

use crate::abi::*;
use crate::arguments::{self, Argument};
use crate::boundary::{recall, refuse, run, run_for_value, run_tool, take_shortcut, unsupported};
use crate::errors::Route;
use crate::observe::{Entry, Meaning, Verdict, intercept};
use crate::{calls, lifecycle, shortcut};

/// Has Rust export a name. The linker then moves the name to its `PMPI_` twin (see `build.rs`).
macro_rules! placeholder {
    ($name:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name() {
            std::process::abort()
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
