//! The trace's file. What is there stays until a whole trace can take its place.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

/// Fails where `replace` would, as far as can be told without writing.
pub fn check(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(ErrorKind::IsADirectory.into());
    }
    if path.exists() {
        access(path, Access::WRITE_OK)?;
    }
    if is_program(path) {
        // As in `mpiexec --trace ./wrapper ./solver`, where the file's name is missing.
        return Err(io::Error::other("it is a program, and would be lost"));
    }
    match regular(path).as_deref().and_then(Path::parent) {
        // Looking up `.` inside it proves that it is a directory.
        Some(directory) => Ok(access(directory.join("."), Access::WRITE_OK)?),
        None => Ok(()),
    }
}

pub fn replace<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let fill = |file: File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let result = write(&mut out)?;
        out.flush().map(|()| result)
    };
    check(path)?;
    let Some(path) = regular(path) else { return fill(File::options().write(true).open(path)?) };
    let draft = path.with_file_name(format!(".runnel-{:x}", RandomState::new().hash_one(())));
    let file = File::create_new(&draft)?;
    if let Ok(old) = path.metadata() {
        // Not every file system has permissions.
        let _ = file.set_permissions(old.permissions());
    }
    let written = fill(file).and_then(|result| fs::rename(&draft, &path).map(|()| result));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// `trace.part.json` for `trace.json`. A pipe or a device is shared as it is.
pub fn beside(path: &Path, part: &str) -> PathBuf {
    if regular(path).is_none() {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{part}"));
    let mut beside = path.with_file_name(name);
    beside.add_extension(path.extension().unwrap_or_default());
    beside
}

/// By its first bytes, since some file systems call every file executable.
fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(start, [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F'])
}

/// Where the file is or will be, past any link. `None` for a pipe or a device.
fn regular(path: &Path) -> Option<PathBuf> {
    let is_special = path.metadata().is_ok_and(|it| !it.is_file());
    (!is_special).then(|| path.canonicalize().unwrap_or_else(|_| path.into()))
}
