//! Starts the ranks of an MPI job on this machine, or hands a job on other hosts to Hydra.

fn main() -> std::process::ExitCode {
    runnel_launcher::mpiexec()
}
