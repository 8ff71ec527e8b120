//! How the check reports a fault of the program. `docs/checking.md` has every message.

use std::fmt::Display;

use crate::error::{fatal, warn};

/// Ends the job. No error handler is asked, since a program that ignores codes would hide it.
pub fn error(process: u32, cause: impl Display) -> ! {
    fatal(format_args!("check error at world rank {process}: {cause}"))
}

pub fn warning(process: u32, cause: impl Display) {
    warn(format_args!("check warning at world rank {process}: {cause}"));
}
