//! `mpicc`, `mpicxx` and `mpifort`: the system's compiler, with Runnel's header and library added.

use crate::failure::{Failure, Result};
use crate::installation::Installation;
use crate::search;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

/// With any of these the compiler does not link, and may warn about flags for the linker.
const STOPS_BEFORE_LINKING: [&str; 6] = ["-c", "-E", "-S", "-M", "-MM", "-fsyntax-only"];

/// Which compiler a wrapper stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
}

impl Language {
    pub(crate) fn wrapper(self) -> &'static str {
        match self {
            Self::C => "mpicc",
            Self::Cxx => "mpicxx",
            Self::Fortran => "mpifort",
        }
    }

    /// The compiler that `argument` chooses, if it is that option.
    fn chosen_by(self, argument: &[u8]) -> Option<&[u8]> {
        let options: &[&str] = match self {
            Self::C => &["-cc="],
            Self::Cxx => &["-cxx="],
            Self::Fortran => &["-fc=", "-f90=", "-f77="],
        };
        options.iter().find_map(|option| argument.strip_prefix(option.as_bytes()))
    }

    fn default_compiler(self) -> OsString {
        let (variables, fallback) = match self {
            Self::C => (["RUNNEL_CC", "MPICH_CC"], "cc"),
            Self::Cxx => (["RUNNEL_CXX", "MPICH_CXX"], "c++"),
            Self::Fortran => (["RUNNEL_FC", "MPICH_FC"], "gfortran"),
        };
        let mut values = variables.into_iter().filter_map(env::var_os);
        values.find(|value| !value.is_empty()).unwrap_or_else(|| fallback.into())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Run,
    Show,
    ShowCompiling,
    ShowLinking,
}

/// `arguments` begins with the name that the wrapper was called by.
pub fn run(language: Language, mut arguments: impl Iterator<Item = OsString>) -> Result<ExitCode> {
    let name = arguments.next().unwrap_or_default();
    let mut compiler = language.default_compiler();
    let mut mode = Mode::Run;
    let mut is_standard_abi = name.as_bytes().ends_with(b"_abi");
    let mut passed = Vec::new();
    for argument in arguments {
        match argument.as_bytes() {
            b"-show" => mode = Mode::Show,
            b"-compile-info" | b"-compile_info" => mode = Mode::ShowCompiling,
            b"-link-info" | b"-link_info" => mode = Mode::ShowLinking,
            b"-mpi-abi" | b"-mpi_abi" => is_standard_abi = true,
            // This selects the header, which must never meet the other library.
            b"-DMPI_ABI" | b"-DMPI_ABI=1" => is_standard_abi = true,
            // Build systems ask this first, and take any answer as proof of Open MPI.
            text if text.starts_with(b"-showme") || text.starts_with(b"--showme") => {
                return Err(Failure::usage(format!(
                    "{argument:?} is Open MPI's option; use -show, -compile-info or -link-info"
                )));
            }
            text => match language.chosen_by(text) {
                Some(name) => compiler = OsStr::from_bytes(name).into(),
                None => passed.push(argument),
            },
        }
    }

    let links = links(mode, &passed);
    let mut command = compiler_words(&compiler)?;
    let installation = Installation::locate()?;
    // Ours come first, so that another MPI in one of the user's directories is not found instead.
    command.push(joined("-I", &installation.headers()));
    if language == Language::Fortran {
        require_fortran(&installation, is_standard_abi)?;
        // mpif.h has no interfaces, and gfortran would refuse buffers of two types in one file.
        if compiler.to_string_lossy().contains("gfortran") {
            command.push("-fallow-argument-mismatch".into());
        }
    }
    if is_standard_abi {
        command.push("-DMPI_ABI".into());
    }
    if links {
        command.extend(linker_flags(&installation.libraries()));
    }
    command.extend(passed);
    if links {
        // Last, so that a profiling library among the user's arguments comes before it.
        command.extend((language == Language::Fortran).then(|| "-lmpifort".into()));
        command.push(if is_standard_abi { "-lmpi_abi" } else { "-lmpi" }.into());
    }

    if mode != Mode::Run {
        let words: Vec<_> = command.iter().map(|word| quoted(word.as_bytes())).collect();
        return crate::print(&[words.join(&b' '), vec![b'\n']].concat());
    }
    refuse_recursion(&command[0])?;
    let cause = Command::new(&command[0]).args(&command[1..]).exec();
    Err(Failure::cannot_run(&command[0], &cause))
}

fn require_fortran(installation: &Installation, is_standard_abi: bool) -> Result<()> {
    if is_standard_abi {
        return Err(Failure::usage("the Fortran bindings exist only for MPICH's ABI"));
    }
    if !installation.libraries().join("libmpifort.so.12").exists() {
        return Err(Failure::new(
            "this Runnel has no Fortran bindings; install gfortran, and then Runnel again",
        ));
    }
    Ok(())
}

fn links(mode: Mode, passed: &[OsString]) -> bool {
    let stops = passed.iter().any(|word| STOPS_BEFORE_LINKING.iter().any(|flag| word == flag));
    match mode {
        // A library counts as an input, and would turn a bare `mpicc -v` into a failed link.
        Mode::Run => !stops && passed.iter().any(|word| word != "-v"),
        Mode::Show => !stops,
        Mode::ShowCompiling => false,
        Mode::ShowLinking => true,
    }
}

/// A compiler is one file, whose path may have spaces, or a command such as `ccache gcc`.
fn compiler_words(compiler: &OsStr) -> Result<Vec<OsString>> {
    if compiler.as_bytes().trim_ascii().is_empty() {
        return Err(Failure::usage("the compiler's name is empty"));
    }
    if Path::new(compiler).is_file() {
        return Ok(vec![compiler.into()]);
    }
    let words = compiler.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    Ok(words.map(|word| OsStr::from_bytes(word).into()).collect())
}

/// Records `libraries` as a RUNPATH. Unlike an RPATH it gives way to `LD_LIBRARY_PATH`, so the
/// program runs with no launcher and can still be pointed at another installation.
fn linker_flags(libraries: &Path) -> Vec<OsString> {
    let mut flags = vec![joined("-L", libraries)];
    if libraries.as_os_str().as_bytes().contains(&b',') {
        // `-Wl,` would split the path at its commas.
        flags.extend(["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), libraries.into()]);
    } else {
        flags.extend(["-Wl,-rpath".into(), joined("-Wl,", libraries)]);
    }
    flags.push("-Wl,--enable-new-dtags".into());
    flags
}

fn joined(flag: &str, path: &Path) -> OsString {
    [flag.as_ref(), path.as_os_str()].into_iter().collect()
}

/// `MPICH_CC=$CC` with `CC=mpicc` is an easy mistake, and would never end.
fn refuse_recursion(compiler: &OsStr) -> Result<()> {
    let path = search::inherited_path();
    match (search::executable(compiler, &path, Path::new("")), env::current_exe()) {
        (Some(found), Ok(this)) if search::same_file(&found, &this) => {
            Err(Failure::usage(format!("the compiler {compiler:?} is this wrapper itself")))
        }
        _ => Ok(()),
    }
}

/// Quotes a word for a shell, as `-I"a b"`: the one form that CMake reads too.
pub fn quoted(word: &[u8]) -> Vec<u8> {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+,-./:=@_%".contains(byte);
    if !word.is_empty() && word.iter().all(plain) {
        return word.to_vec();
    }
    let flag = ["-I", "-L", "-Wl,"].into_iter().find(|flag| word.starts_with(flag.as_bytes()));
    let (flag, value) = word.split_at(flag.map_or(0, str::len));
    let mut text = [flag, b"\""].concat();
    for &byte in value {
        if b"\"$\\`".contains(&byte) {
            text.push(b'\\');
        }
        text.push(byte);
    }
    text.push(b'"');
    text
}
