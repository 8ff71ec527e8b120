//! The little that the launcher reads from executables and libraries.
//!
//! A file that cannot be read or understood gives `None`: judging it is the kernel's job.

use object::elf::{self, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader, Sym};
use object::{NativeEndian, ReadCache, ReadRef, StringTable};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

type Header = FileHeader64<NativeEndian>;

/// The libraries that a file asks for, and where it says to look.
#[derive(Default)]
pub struct Dynamic {
    pub needed: Vec<OsString>,
    /// Searched before `LD_LIBRARY_PATH`. The loader ignores it where there is a `runpath`.
    pub rpath: Option<OsString>,
    /// Searched after `LD_LIBRARY_PATH`.
    pub runpath: Option<OsString>,
}

/// Reads segments and not sections, as the loader does, so stripping changes nothing.
pub fn dynamic(path: &Path) -> Option<Dynamic> {
    let file = &open(path)?;
    let segments = Header::parse(file).ok()?.program_headers(NativeEndian, file).ok()?;
    let entries =
        segments.iter().find_map(|segment| segment.dynamic(NativeEndian, file).ok()?)?;
    let values = |tag| {
        let tagged = entries.iter().filter(move |entry| entry.tag32(NativeEndian) == Some(tag));
        tagged.map(|entry| entry.d_val(NativeEndian))
    };

    let address = values(elf::DT_STRTAB).next()?;
    let start = segments.iter().find_map(|segment| {
        let inside = address.checked_sub(segment.p_vaddr(NativeEndian))?;
        let holds =
            segment.p_type(NativeEndian) == elf::PT_LOAD && inside < segment.p_filesz(NativeEndian);
        holds.then(|| segment.p_offset(NativeEndian).checked_add(inside))?
    })?;
    let table = StringTable::new(file, start, start.checked_add(values(elf::DT_STRSZ).next()?)?);
    let strings = |tag| {
        values(tag).filter_map(|offset| {
            Some(OsStr::from_bytes(table.get(offset.try_into().ok()?).ok()?).to_owned())
        })
    };

    let runpath = strings(elf::DT_RUNPATH).next();
    let rpath = strings(elf::DT_RPATH).next().filter(|_| runpath.is_none());
    Some(Dynamic { needed: strings(elf::DT_NEEDED).collect(), rpath, runpath })
}

/// Whether the file needs libraries, yet names no loader to start it with.
pub fn is_library(path: &Path) -> bool {
    let names_loader = || {
        let file = &open(path)?;
        let segments = Header::parse(file).ok()?.program_headers(NativeEndian, file).ok()?;
        Some(segments.iter().any(|segment| segment.p_type(NativeEndian) == elf::PT_INTERP))
    };
    names_loader() == Some(false) && dynamic(path).is_some_and(|it| !it.needed.is_empty())
}

/// Whether a library intercepts MPI: it defines a C function of MPI, but not its `PMPI_` twin.
pub fn is_profiler(path: &Path) -> Option<bool> {
    let defined = mpi_definitions(path, elf::SHT_DYNSYM)?;
    Some(defined.iter().any(|name| {
        (name.starts_with(b"MPI_") || name.starts_with(b"MPIX_"))
            && name.iter().any(u8::is_ascii_lowercase)
            && !defined.iter().any(|twin| twin.strip_prefix(b"P") == Some(name))
    }))
}

/// Whether an MPI has been linked into the file. Stripping may hide that.
pub fn contains_mpi(path: &Path) -> bool {
    let tables = [elf::SHT_SYMTAB, elf::SHT_DYNSYM].into_iter();
    tables.filter_map(|kind| mpi_definitions(path, kind)).flatten().any(|name| name == b"PMPI_Init")
}

/// The names like MPI's that a file defines in its symbol table of this kind.
fn mpi_definitions(path: &Path, kind: u32) -> Option<Vec<Vec<u8>>> {
    let file = &open(path)?;
    let sections = Header::parse(file).ok()?.sections(NativeEndian, file).ok()?;
    let symbols = sections.symbols(NativeEndian, file, kind).ok()?;
    // In one read: a large library has tens of thousands of names.
    let header = sections.section(symbols.string_section()).ok()?;
    let (start, size) = (header.sh_offset.get(NativeEndian), header.sh_size.get(NativeEndian));
    let table = StringTable::new(file.read_bytes_at(start, size).ok()?, 0, size);

    let defined = (symbols.iter().filter(|symbol| !symbol.is_undefined(NativeEndian)))
        .filter_map(|symbol| symbol.name(NativeEndian, table).ok())
        .filter(|name| name.starts_with(b"MPI") || name.starts_with(b"PMPI"));
    Some(defined.map(Vec::from).collect())
}

fn open(path: &Path) -> Option<ReadCache<File>> {
    // Opening a named pipe would block.
    path.is_file().then(|| File::open(path).ok().map(ReadCache::new))?
}
