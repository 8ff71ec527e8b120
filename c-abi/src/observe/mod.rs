//! Calls that something watches, such as a profile.
//!
//! An entry point's only test is [`lifecycle::is_running_unobserved`]. Where that fails, its cold
//! arm comes to [`intercept`], which tells the observers, calls the same entry point again with a
//! pass, and tells them the outcome. So there is one copy of each function, and a call that nobody
//! watches makes no further test. Calls marked `anytime` or `tool` in the table are not observed,
//! nor are those that return no error code.

mod collective;
mod given;
mod observed;
mod outcome;

use std::cell::Cell;
use std::ffi::c_int;

pub use given::{ByForm, Given, Meaning};
pub use observed::Observed;
use outcome::Statuses;
pub use outcome::{Completed, Outcome};
use runnel::bootstrap::Membership;
use runnel::error::{Call, Error, Result};

use crate::boundary::contain_panic;
use crate::check::{self, Check};
use crate::{lifecycle, profile};

/// Starts the observers that the settings ask for, and returns whether there is any.
pub fn start(membership: &Membership) -> Result<bool> {
    Ok(check::start()? | profile::start(membership.rank, membership.size)?)
}

/// An observer's error takes the place of the call, or of its success.
fn observe(entry: &'static Entry, given: Given) -> Result<c_int> {
    let call = entry.call;
    let (observed, statuses, mut check, timed) = contain_panic(call, || {
        let observed = Observed::new(entry, given);
        let statuses = Statuses::lend(&observed);
        let check = Check::begin(&observed)?;
        // Last, and first afterwards, so that other observers' time is not the call's.
        let timed = profile::before(&observed);
        Ok::<_, Error>((observed, statuses, check, timed))
    })?;
    // Outside `contain_panic`, so that an error handler written in C++ may throw.
    let code = check.as_mut().and_then(|check| check.perform(call)).unwrap_or_else(|| {
        HAS_PASS.set(true);
        // SAFETY: these are the program's arguments, or statuses that outlive the call.
        unsafe { (entry.reenter)(given.values()) }
    });
    contain_panic(call, || {
        let outcome = Outcome::new(&observed, &statuses, code);
        if let Some(timed) = timed {
            timed.end(&observed, &outcome);
        }
        check.map_or(Ok(()), |check| check.end(&observed, &outcome))?;
        Ok(code)
    })
}

/// What the table says of one entry point.
pub struct Entry {
    pub call: &'static Call,
    /// The name of its heading in `specs/functions/`, such as `collective`.
    pub chapter: &'static str,
    /// Whether its body is told the call, as any is that uses a stream.
    pub may_communicate: bool,
    /// Whether it is the `_c` form.
    pub is_large: bool,
    /// For each parameter, its meaning and its offset in the tuple of all of them.
    pub places: &'static [(Meaning, u8)],
    /// Calls the entry point with such a tuple.
    pub reenter: unsafe fn(*mut u8) -> c_int,
}

/// What an entry point's cold arm is to do.
pub enum Verdict {
    /// The observers have been told, so this is the call itself.
    Proceed,
    Return(c_int),
    /// Raise the error.
    Refuse(Error),
}

thread_local! {
    /// Set only from `observe` to the entry point's test, so callbacks' own calls are observed.
    static HAS_PASS: Cell<bool> = const { Cell::new(false) };
}

/// # Safety
/// `values` is the tuple of `entry`'s parameters, in which the program keeps to the standard.
#[cold]
#[inline(never)]
pub unsafe fn intercept(entry: &'static Entry, values: *mut u8) -> Verdict {
    if HAS_PASS.replace(false) {
        return Verdict::Proceed;
    }
    // SAFETY: the caller's promise.
    let given = unsafe { Given::new(entry, values) };
    let observed = lifecycle::require_running().and_then(|()| observe(entry, given));
    observed.map_or_else(Verdict::Refuse, Verdict::Return)
}
