//! InfiniBand and RoCE through ibverbs. The work is done by a plug-in, built from `verbs/`, so that
//! only those who use it need rdma-core.

pub mod table;

use std::env;
use std::error::Error as _;
use std::mem;
use std::path::Path;

use libloading::Library;

use self::table::Entry;
use super::fabric::Fabric;
use crate::error;
use crate::error::Result;
use crate::installation::library_path;

pub const PLUG_IN: &str = "librunnel-verbs.so";

const REBUILD: &str = "run `make verbs install` in Runnel's sources";

/// Loads the plug-in that is installed beside this library, and opens a device with it.
pub fn load() -> Result<Box<dyn Fabric>> {
    let library = library_path()
        .ok_or_else(|| error!(Other, "cannot find Runnel's directory, for {PLUG_IN}"))?;
    let beside = library.with_file_name(PLUG_IN);
    // A Rust program has the engine built in, and `mpiexec` tells it where the installation is.
    let path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).filter(|it| it.is_absolute()).map(|it| it.join(PLUG_IN));
    let is_built_in = env::current_exe().is_ok_and(|program| program == library);
    load_from(&on_path.filter(|_| is_built_in).find(|it| it.exists()).unwrap_or(beside))
}

pub fn load_from(path: &Path) -> Result<Box<dyn Fabric>> {
    let name = &path.display();
    if !path.exists() {
        return Err(error!(Other, "the ibverbs plug-in {name} is not installed: {REBUILD}"));
    }
    // SAFETY: the plug-in is part of this installation, and is trusted as this library is.
    let library = unsafe { Library::new(path) }.map_err(|failure| {
        let cause = failure.source().map_or_else(|| failure.to_string(), ToString::to_string);
        error!(Other, "cannot load {name}: {cause}; {}", remedy(&cause))
    })?;
    // SAFETY: whatever exports this name is an entry, whose version comes first in every release.
    let entry = unsafe { library.get::<*const Entry>(Entry::SYMBOL) }
        .map(|symbol| *symbol)
        .ok()
        // SAFETY: as above.
        .filter(|entry| unsafe { entry.cast::<u32>().read() } == Entry::VERSION)
        .ok_or_else(|| error!(Other, "{name} is not from this release of Runnel: {REBUILD}"))?;
    // Wires point into it, and libibverbs does not unload its drivers.
    mem::forget(library);
    // SAFETY: it is of this version, and stays loaded.
    unsafe { &*entry }.open()
}

fn remedy(cause: &str) -> &'static str {
    if cause.contains("libibverbs") {
        "install rdma-core 35 or later (libibverbs1 and ibverbs-providers on Debian and Ubuntu, \
         libibverbs on Red Hat)"
    } else {
        REBUILD
    }
}
