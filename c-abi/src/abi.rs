//! The types and constants of this ABI, under their C names. Generated from `specs/definitions.txt`.

#![allow(dead_code, non_camel_case_types, non_snake_case, clippy::unused_unit)]

use std::ffi::{c_char, c_int, c_long, c_longlong, c_void};

use crate::handle::handle_type;

include!(concat!(env!("OUT_DIR"), "/definitions.rs"));
