//! UCX prints its complaints on the program's standard output, even when a peer has merely
//! finished. Those made during Runnel's calls are kept instead, to explain a failure if one follows.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;

use super::library::any_is_set;
use super::sys::{self, Api, Arguments, Status};

thread_local! {
    static MUTED: Cell<bool> = const { Cell::new(false) };
    static LAST_ERROR: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A user who sets up UCX's log wants to see the complaints.
static IS_WANTED: LazyLock<bool> = LazyLock::new(|| any_is_set(&["UCX_LOG_LEVEL", "UCX_LOG_FILE"]));

pub fn install(api: &Api) {
    // SAFETY: the handler may be called on any thread, at any time.
    unsafe { (api.ucs_log_push_handler)(handle) };
}

/// Runs `work` without printing this thread's errors and warnings.
#[inline]
pub fn muted<T>(work: impl FnOnce() -> T) -> T {
    MUTED.with(|muted| {
        let before = muted.replace(true);
        let result = work();
        muted.set(before);
        result
    })
}

/// A status in words, with the last error that this thread did not print.
#[cold]
pub fn explain(api: &Api, status: Status) -> String {
    let words = match status {
        // UCX calls it a timeout either way.
        sys::UCS_ERR_ENDPOINT_TIMEOUT => "the connection was closed, or timed out",
        _ => api.describe(status),
    };
    match LAST_ERROR.try_with(RefCell::take) {
        Ok(Some(detail)) => format!("{words} (UCX's last error: {detail})"),
        _ => words.to_owned(),
    }
}

/// # Safety
/// `format` is a terminated string, and `arguments` are unread and suit it.
unsafe extern "C" fn handle(
    _file: *const c_char,
    _line: c_uint,
    _function: *const c_char,
    level: c_uint,
    _component: *const c_void,
    format: *const c_char,
    arguments: Arguments,
) -> c_uint {
    unsafe extern "C" {
        fn vsnprintf(text: *mut u8, size: usize, format: *const c_char, _: Arguments) -> c_int;
    }
    let is_complaint = matches!(level, sys::UCS_LOG_LEVEL_ERROR | sys::UCS_LOG_LEVEL_WARN);
    // SAFETY: the format is a string.
    if !is_complaint || !MUTED.get() || is_for_the_user(unsafe { CStr::from_ptr(format) }) {
        return sys::UCS_LOG_FUNC_RC_CONTINUE;
    }
    if level == sys::UCS_LOG_LEVEL_ERROR {
        let mut text = [0; 512];
        // SAFETY: the arguments suit the format, and no later handler reads them.
        unsafe { vsnprintf(text.as_mut_ptr(), text.len(), format, arguments) };
        let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
        // It is gone if the thread is ending.
        let _ = LAST_ERROR.try_with(|last| last.replace(Some(text.into_owned())));
    }
    sys::UCS_LOG_FUNC_RC_STOP
}

fn is_for_the_user(format: &CStr) -> bool {
    let format = format.to_bytes();
    // UCX 1.13 says this of Runnel's defaults for a transport that is not in use.
    let is_about_defaults = format.starts_with(b"invalid configuration");
    let is_about_a_typo = format.starts_with(b"unused env");
    is_about_a_typo || (*IS_WANTED && !is_about_defaults)
}
