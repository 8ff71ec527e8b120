//! Finding programs and comparing files.

use crate::failure::{Context, Result};
use rustix::fs::{Access, access};
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// What `execvp` searches when `PATH` is not set.
pub const DEFAULT_PATH: &str = "/bin:/usr/bin";

/// This process's own `PATH`.
pub fn inherited_path() -> OsString {
    env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into())
}

/// The running executable, after following any links to it.
pub fn own_file() -> Result<PathBuf> {
    env::current_exe().cannot("find this program's own path")
}

/// The executable that a shell in `directory` would run for `name`.
pub fn executable(name: &OsStr, path: &OsStr, directory: &Path) -> Option<PathBuf> {
    if name.as_bytes().contains(&b'/') {
        return Some(directory.join(name)).filter(|file| is_executable(file));
    }
    env::split_paths(path)
        .map(|entry| directory.join(entry).join(name))
        .find(|file| is_executable(file))
}

pub fn is_executable(file: &Path) -> bool {
    file.is_file() && access(file, Access::EXEC_OK).is_ok()
}

/// Whether both paths lead to one file.
pub fn same_file(first: &Path, second: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(first).is_some_and(|first| Some(first) == identity(second))
}
