//! Examines an installation of Runnel, and the machine that it is on.

fn main() -> std::process::ExitCode {
    runnel_launcher::runnel()
}
