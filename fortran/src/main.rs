//! Writes the sources of the Fortran bindings into a directory, where `glue/Makefile` builds them.
//!
//! [`procedure`] reads the table as Fortran sees it. From that come the declarations that programs
//! compile against ([`include`], [`modules`]), the C functions behind them ([`entries`]), and those
//! functions' further names ([`aliases`]).

#[macro_use(emit)]
extern crate runnel_specs;

mod aliases;
mod callbacks;
mod constants;
mod dummy;
mod entries;
mod include;
mod interface;
mod modules;
mod procedure;

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use procedure::Prefix;
use runnel_specs::table::{Abi, Result, Table};

fn main() -> ExitCode {
    let directory = env::args_os().nth(1).ok_or("usage: runnel-fortran DIRECTORY".to_owned());
    match directory.and_then(|directory| generate(directory.as_ref())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::FAILURE
        }
    }
}

fn generate(directory: &Path) -> Result<()> {
    let table = Table::load(Abi::Mpich)?;
    let (constants, procedures) = (constants::Constants::of(&table)?, procedure::all(&table)?);
    for (name, text) in [
        ("mpif.h", include::mpif(&constants, &procedures)),
        ("modules.f90", modules::all(&constants, &procedures)),
        ("entries.c", entries::all(&procedures, Prefix::Plain)),
        ("profiling_entries.c", entries::all(&procedures, Prefix::Profiling)),
        ("aliases.ld", aliases::all(&constants, &procedures)),
    ] {
        // An unchanged file keeps its time, so that make leaves it alone.
        let path = directory.join(name);
        if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            fs::write(&path, text).map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
    }
    Ok(())
}
