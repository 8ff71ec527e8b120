//! What a library's name says about the MPI inside it.

use crate::search::same_file;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

/// Runnel's libraries, by the names to preload. These have no directory, because `LD_PRELOAD` cannot
/// hold a space, and no other MPI has them, because the search follows the program's RPATH too.
pub const MPICH: &str = "librunnel.so.0";
pub const STANDARD: &str = "librunnel_abi.so.0";

/// Whether `file` is that `library` of the installation whose libraries are in `directory`. A wheel
/// cannot hold links, so there each of the library's names is a file of its own.
pub fn is_installed_as(library: &str, directory: &Path, file: &Path) -> bool {
    let others: &[&str] =
        if library == MPICH { &["libmpi.so.12", "libmpich.so.12"] } else { &["libmpi_abi.so.1"] };
    directory.join(library).exists()
        && others.iter().chain([&library]).any(|name| same_file(&directory.join(name), file))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Abi {
    /// One that Runnel has, in the library of this name.
    Ours(&'static str),
    /// That of the named MPI.
    Other(&'static str),
}

impl fmt::Display for Abi {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match *self {
            Self::Ours(MPICH) => "MPICH's ABI",
            Self::Ours(_) => "the standard ABI",
            Self::Other(name) => name,
        })
    }
}

/// The ABI of the MPI library that a `DT_NEEDED` entry names, if it names one.
pub fn abi(needed: &OsStr) -> Option<Abi> {
    let name = Path::new(needed).file_name()?.to_str()?;
    let (stem, version) = name.split_once(".so")?;
    let major = version.split('.').nth(1);
    match (stem, major) {
        ("libmpi" | "libmpich", None | Some("12")) | ("librunnel", _) => Some(Abi::Ours(MPICH)),
        ("libmpi", Some("20" | "40")) | ("libmpi_mpifh" | "libmpi_cxx" | "libmpi_usempif08", _) => {
            Some(Abi::Other("Open MPI"))
        }
        ("libmpi_abi", None | Some("1")) | ("librunnel_abi", _) => Some(Abi::Ours(STANDARD)),
        ("libmpi_abi", _) => Some(Abi::Other("another version of the standard ABI")),
        ("libmpi" | "libmpich" | "libmpi_cray" | "libmpi_ibm" | "libmpi_mpt", _) => {
            Some(Abi::Other("another MPI"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_apart() {
        for (name, expected) in [
            ("libmpich.so.12", Some(Abi::Ours(MPICH))),
            ("/opt/mpi.so/libmpi.so.12.6.2", Some(Abi::Ours(MPICH))),
            ("libmpi_abi.so.1", Some(Abi::Ours(STANDARD))),
            ("libmpi.so.40", Some(Abi::Other("Open MPI"))),
            ("libmpich.so.10", Some(Abi::Other("another MPI"))),
            ("libmpifort.so.12", None),
            ("libmpiP.so", None),
        ] {
            assert_eq!(abi(name.as_ref()), expected, "{name}");
        }
    }
}
