//! Makes a program that was built for MPICH, or for the standard ABI, load Runnel.
//!
//! Putting Runnel first on the library path is enough for most programs, and changes nothing
//! else about them. It is not enough where a `DT_RPATH`, which outranks that path, leads to
//! another MPI, nor where an interpreter or a wrapper hides what will run. There Runnel is
//! preloaded, and the loader then finds the library that it wants already present.
//!
//! A preloaded library overtakes those that the program links. So linked profilers are preloaded
//! ahead of it, and AddressSanitizer is told that it need not come first.

mod dependencies;
mod elf;
mod mentions;
mod names;

pub use dependencies::{Linkage, Loader};
pub use elf::{contains_mpi, is_library};
pub use names::{Abi, is_installed_as};

use crate::failure::{Failure, Result};
use crate::installation::Installation;
use crate::plan::{Program, Surroundings};
use runnel::config::spelling::{bare, nearest, suggestion};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

/// Adds to `program`'s environment what it needs to load Runnel, or says why it never could.
pub fn arrange(
    program: &mut Program,
    installation: &Installation,
    may_preload: bool,
) -> Result<()> {
    let libraries = installation.libraries();
    program.surroundings.extend_list("LD_LIBRARY_PATH", &[libraries.clone().into()], &[]);
    if !may_preload {
        return Ok(());
    }

    let (linkages, is_hidden) = linkages(program);
    let found = compatible(linkages)?;
    if let Some(missing) =
        found.iter().map(|(name, _)| libraries.join(name)).find(|it| !it.exists())
    {
        // The program would quietly run on some other MPI.
        return Err(Failure::new(format!(
            "Runnel's installation is incomplete: {missing:?} is missing"
        )));
    }

    let diverted = found.iter().find(|(name, linkage)| !linkage.reaches(name, &libraries));
    let seen = diverted.or(found.first()).map(|&(name, _)| name);
    let chosen = chosen(&program.surroundings)?.filter(|_| is_hidden);
    let library = chosen.or(seen).unwrap_or(names::MPICH);
    withdraw_other_preload(&mut program.surroundings, library);

    let profilers: Vec<_> = found.iter().flat_map(|(_, linkage)| linkage.profilers()).collect();
    let has_sanitizer = found.iter().any(|(_, linkage)| linkage.has_address_sanitizer());
    let has_both_abis = chosen.is_none() && found.iter().any(|&(name, _)| name != library);
    // Behind a wrapper the preload is only a precaution, which is not worth disturbing these.
    let is_harmless = profilers.is_empty() && !has_sanitizer && !has_both_abis;
    if diverted.is_some() || (is_hidden && is_harmless && libraries.join(library).exists()) {
        preload(&mut program.surroundings, library, &profilers, has_sanitizer || is_hidden);
    }
    Ok(())
}

/// How `program` comes by MPI. If it links none, the flag is set, and these are of the programs that
/// it seems to start.
pub fn linkages(program: &Program) -> (Vec<Linkage>, bool) {
    let loader = Loader::new(&program.surroundings);
    if let Some(linkage) = loader.trace(&program.file) {
        return (vec![linkage], false);
    }
    (mentions::executables(program).iter().filter_map(|file| loader.trace(file)).collect(), true)
}

/// Whether a library belongs to some installation of Runnel.
pub fn is_runnel(library: &Path) -> bool {
    let library = library.canonicalize().unwrap_or_default();
    let directory = library.with_file_name("");
    [names::MPICH, names::STANDARD].iter().any(|it| is_installed_as(it, &directory, &library))
}

/// The library that `RUNNEL_ABI` names, for a program whose needs cannot be seen.
pub fn chosen(surroundings: &Surroundings) -> Result<Option<&'static str>> {
    let value = surroundings.get("RUNNEL_ABI");
    match bare(&value.to_string_lossy()).to_ascii_lowercase().as_str() {
        "" => Ok(None),
        "mpich" => Ok(Some(names::MPICH)),
        "standard" => Ok(Some(names::STANDARD)),
        typed => Err(Failure::usage(format!(
            "RUNNEL_ABI is {value:?}, but must be mpich or standard{}",
            suggestion(nearest(typed, ["mpich", "standard"]))
        ))),
    }
}

/// Gives each program the library of Runnel's that serves it. Drops the programs of other ABIs,
/// and fails if that leaves none of several.
fn compatible(linkages: Vec<Linkage>) -> Result<Vec<(&'static str, Linkage)>> {
    let mut refusal = None;
    let mut kept = Vec::new();
    for linkage in linkages {
        match linkage.abi {
            Abi::Ours(library) => kept.push((library, linkage)),
            Abi::Other(abi) => {
                let message = format!(
                    "{:?} was built for {abi} (it needs {}), but Runnel has MPICH's ABI \
                     (libmpi.so.12) and the standard's (libmpi_abi.so.1); rebuild it with \
                     Runnel's mpicc",
                    linkage.program,
                    linkage.name.display(),
                );
                refusal.get_or_insert(Failure { status: 126, message });
            }
        }
    }
    refusal.filter(|_| kept.is_empty()).map_or(Ok(kept), Err)
}

/// A job that a rank starts inherits that rank's preload, which may be of the other ABI.
fn withdraw_other_preload(surroundings: &mut Surroundings, library: &str) {
    let other = if library == names::MPICH { names::STANDARD } else { names::MPICH };
    let inherited = surroundings.get("LD_PRELOAD");
    let entries = inherited.as_bytes().split(|byte| b": ".contains(byte));
    let (withdrawn, kept): (Vec<_>, Vec<_>) = entries.partition(|&entry| entry == other.as_bytes());
    if !withdrawn.is_empty() {
        surroundings.variables.push(("LD_PRELOAD".into(), OsString::from_vec(kept.join(&b':'))));
    }
}

fn preload(
    surroundings: &mut Surroundings,
    library: &str,
    profilers: &[PathBuf],
    may_have_sanitizer: bool,
) {
    let mut entries: Vec<_> =
        profilers.iter().map(|file| preload_entry(surroundings, file)).collect();
    entries.push(library.into());
    // What the user preloads stays in front, where a profiler has to be.
    surroundings.extend_list("LD_PRELOAD", &[], &entries);
    if may_have_sanitizer {
        // The check guards against libraries that replace `malloc` and the like, and Runnel
        // replaces nothing. Preloading the sanitizer instead would impose it on every shell.
        surroundings.extend_list("ASAN_OPTIONS", &["verify_asan_link_order=0".into()], &[]);
    }
}

/// `LD_PRELOAD` splits at spaces, so a file in such a directory must go by its bare name.
fn preload_entry(surroundings: &mut Surroundings, file: &Path) -> OsString {
    match (file.parent(), file.file_name()) {
        (Some(directory), Some(name)) if directory.as_os_str().as_bytes().contains(&b' ') => {
            surroundings.extend_list("LD_LIBRARY_PATH", &[], &[directory.into()]);
            name.into()
        }
        _ => file.into(),
    }
}
