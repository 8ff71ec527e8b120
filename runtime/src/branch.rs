//! Keeping the common side of a branch short.

/// Runs the rarer side of a branch out of line. Unlike arguments, what `work` captures is stored
/// only on that side, so the other keeps its values in registers.
#[inline(never)]
pub fn aside<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// For `?` in a shortcut, whose code should run straight through.
#[inline(always)]
pub fn usually(condition: bool) -> Option<()> {
    if !condition {
        std::hint::cold_path();
        return None;
    }
    Some(())
}
