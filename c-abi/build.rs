//! Generates the constants and entry points from the table in `specs/`, for either package.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use runnel_specs::output;
use runnel_specs::table::{Abi, Table};

fn main() -> Result<(), Box<dyn Error>> {
    let is_standard = env::var("CARGO_PKG_NAME")? == "runnel-standard-abi";
    let table = Table::load(if is_standard { Abi::Standard } else { Abi::Mpich })?;
    let directory = PathBuf::from(env::var("OUT_DIR")?);
    let script = directory.join("aliases.ld");
    fs::write(directory.join("definitions.rs"), output::rust_definitions(&table))?;
    fs::write(directory.join("entry_points.rs"), output::entry_points(&table))?;
    fs::write(directory.join("given.rs"), output::given(&table))?;
    fs::write(&script, output::linker_script(&table))?;

    // The table is compiled into this script, so Cargo already reruns it when the table changes.
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rustc-check-cfg=cfg(standard_abi)");
    if is_standard {
        println!("cargo::rustc-cfg=standard_abi");
    }
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,{}", table.abi.soname());
    // An observed call enters its own function again, and never a preloaded one of that name.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic-functions");
    println!("cargo::rustc-link-arg-cdylib={}", script.display());
    Ok(())
}
