//! Predicts how the dynamic loader will reach a program's MPI library.
//!
//! Asking the loader itself (`ldd`) would cost as much as the rest of the start together. This
//! walk usually ends at the program's own list of libraries.

use super::elf::{self, Dynamic};
use super::names::{self, Abi};
use crate::plan::Surroundings;
use std::cell::LazyCell;
use std::collections::{HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::{env, fmt, fs};

/// How one program comes by MPI.
pub struct Linkage {
    pub program: PathBuf,
    pub abi: Abi,
    /// The name under which MPI is first asked for.
    pub name: OsString,
    /// The library that asks, unless the program does.
    pub library: Option<PathBuf>,
    /// The file that the name leads to.
    pub found: Option<(PathBuf, Route)>,
    /// False if the loader may find another.
    pub is_certain: bool,
    /// The libraries whose symbols take precedence over MPI's.
    ahead: Vec<PathBuf>,
}

impl Linkage {
    /// Whether the program is sure to load the `library` in `directory` as its MPI.
    pub fn reaches(&self, library: &str, directory: &Path) -> bool {
        let is_it = |(file, _): &(PathBuf, _)| names::is_installed_as(library, directory, file);
        self.is_certain && self.found.as_ref().is_some_and(is_it)
    }

    pub fn profilers(&self) -> impl Iterator<Item = PathBuf> {
        let profilers = self.ahead.iter().filter(|file| elf::is_profiler(file) == Some(true));
        profilers.filter_map(|file| path::absolute(file).ok())
    }

    pub fn has_address_sanitizer(&self) -> bool {
        let mut names = self.ahead.iter().filter_map(|file| file.file_name()?.to_str());
        names.any(|name| name.starts_with("libasan.") || name.starts_with("libclang_rt.asan"))
    }
}

/// What leads the loader to a library.
#[derive(Clone, Copy)]
pub enum Route {
    Preload,
    WholePath,
    Rpath,
    LibraryPath,
    Runpath,
    System,
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Preload => "LD_PRELOAD",
            Self::WholePath => "the path that it was linked with",
            Self::Rpath => "an RPATH, which outranks LD_LIBRARY_PATH",
            Self::LibraryPath => "LD_LIBRARY_PATH",
            Self::Runpath => "a RUNPATH",
            Self::System => "the system's directories",
        })
    }
}

/// A file whose own libraries are still to be looked for.
struct Requester {
    file: PathBuf,
    /// The RPATHs of the files that led to this one, which apply to it too.
    inherited: Vec<PathBuf>,
}

pub struct Loader<'a> {
    directory: &'a Path,
    library_path: Vec<PathBuf>,
    system_path: LazyCell<Vec<PathBuf>>,
    preload: OsString,
}

impl<'a> Loader<'a> {
    pub fn new(surroundings: &'a Surroundings) -> Self {
        // Splitting an empty list would give the current directory.
        let library_path = Some(surroundings.get("LD_LIBRARY_PATH")).filter(|it| !it.is_empty());
        Self {
            directory: &surroundings.directory,
            library_path: library_path.iter().flat_map(env::split_paths).collect(),
            system_path: LazyCell::new(system_path),
            preload: surroundings.get("LD_PRELOAD"),
        }
    }

    /// Follows `program`'s libraries breadth first, in the loader's order, until one is MPI.
    pub fn trace(&self, program: &Path) -> Option<Linkage> {
        let start = program.canonicalize().ok()?;
        let mut queue = VecDeque::from([Requester { file: start.clone(), inherited: Vec::new() }]);
        let mut seen = HashSet::new();
        let mut ahead = Vec::new();
        while let Some(Requester { file, inherited }) = queue.pop_front() {
            let Some(Dynamic { needed, rpath, runpath }) = elf::dynamic(&file) else { continue };
            let rpaths = [expand(rpath.as_deref(), &file), inherited].concat();
            let first = if runpath.is_some() { &[] } else { &rpaths[..] };
            let last = expand(runpath.as_deref(), &file);
            for name in needed {
                if is_c_runtime(&name) || !seen.insert(name.clone()) {
                    continue;
                }
                let found = self.find(&name, first, &last);
                if let Some(abi) = names::abi(&name) {
                    // Only the loader knows what `$LIB` and `$PLATFORM` stand for.
                    let has_token =
                        first.iter().any(|entry| entry.as_os_str().as_bytes().contains(&b'$'));
                    // The user's preloads ask for their libraries right after the program does.
                    let may_be_overtaken = !self.preload.is_empty() && file != start;
                    let is_certain = !has_token && !may_be_overtaken;
                    let (program, library) = (program.into(), (file != start).then_some(file));
                    return Some(Linkage { program, abi, name, library, found, is_certain, ahead });
                }
                if let Some((file, _)) = found {
                    ahead.push(file.clone());
                    queue.push_back(Requester { file, inherited: rpaths.clone() });
                }
            }
        }
        None
    }

    /// The first MPI in `LD_PRELOAD`, whose functions take the place of any other's.
    pub fn preloaded_mpi(&self) -> Option<(PathBuf, Route)> {
        let entries = self.preload.as_bytes().split(|byte| b": ".contains(byte));
        let mut libraries = entries.map(OsStr::from_bytes).filter(|it| names::abi(it).is_some());
        libraries.find_map(|name| Some((self.open(name)?, Route::Preload)))
    }

    /// The file that `dlopen` would take, for a caller with no paths of its own.
    pub fn open(&self, name: &OsStr) -> Option<PathBuf> {
        self.find(name, &[], &[]).map(|(file, _)| file).filter(|file| file.is_file())
    }

    fn find(
        &self,
        name: &OsStr,
        rpath: &[PathBuf],
        runpath: &[PathBuf],
    ) -> Option<(PathBuf, Route)> {
        if name.as_bytes().contains(&b'/') {
            return Some((self.directory.join(name), Route::WholePath));
        }
        let look_in = |entries: &[PathBuf], route| {
            let mut files = entries.iter().map(|entry| self.directory.join(entry).join(name));
            Some((files.find(|file| file.is_file())?, route))
        };
        look_in(rpath, Route::Rpath)
            .or_else(|| look_in(&self.library_path, Route::LibraryPath))
            .or_else(|| look_in(runpath, Route::Runpath))
            .or_else(|| look_in(&self.system_path, Route::System))
    }
}

/// These lead to no MPI, and nearly every program needs them.
fn is_c_runtime(name: &OsStr) -> bool {
    ["libc.so", "libm.so", "libdl.so", "librt.so", "libpthread.so", "libgcc_s.so", "ld-linux"]
        .iter()
        .any(|prefix| name.as_bytes().starts_with(prefix.as_bytes()))
}

/// Splits `owner`'s RPATH or RUNPATH, and puts its directory in place of `$ORIGIN`.
fn expand(list: Option<&OsStr>, owner: &Path) -> Vec<PathBuf> {
    let origin = owner.parent().unwrap_or(owner).as_os_str();
    let expand = |entry: PathBuf| {
        let text = entry.as_os_str().as_bytes();
        match text.strip_prefix(b"$ORIGIN").or_else(|| text.strip_prefix(b"${ORIGIN}")) {
            Some(rest) => [origin, OsStr::from_bytes(rest)].join(OsStr::new("")).into(),
            None => entry,
        }
    };
    list.into_iter().flat_map(env::split_paths).map(expand).collect()
}

/// The directories from which the loader's cache is built, then those that it always searches.
fn system_path() -> Vec<PathBuf> {
    let fragments = fs::read_dir("/etc/ld.so.conf.d").into_iter().flatten().flatten();
    let mut files: Vec<_> = fragments.map(|entry| entry.path()).collect();
    files.sort();
    files.push("/etc/ld.so.conf".into());
    let mut path = Vec::new();
    for text in files.iter().filter_map(|file| fs::read_to_string(file).ok()) {
        path.extend(
            text.lines().map(str::trim).filter(|line| line.starts_with('/')).map(PathBuf::from),
        );
    }
    path.extend(["/lib64", "/usr/lib64", "/lib", "/usr/lib"].map(PathBuf::from));
    path
}
