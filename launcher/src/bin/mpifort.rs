//! Compiles and links Fortran programs against Runnel.

fn main() -> std::process::ExitCode {
    runnel_launcher::compiler_wrapper(runnel_launcher::Language::Fortran)
}
