//! Loading libucp, once for a process and for good.

use std::env;
use std::error::Error;
use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use libloading::Library;

use super::log;
use super::sys::{API_VERSION, Api};
use crate::error;
use crate::error::Result;

const NAME: &str = "libucp.so.0";

/// Defaults that UCX reads as it is loaded, each with the variables by which a user takes over.
const DEFAULTS: [(&CStr, &[&str]); 3] = [
    // These two would install signal handlers.
    (c"UCX_HANDLE_ERRORS=none", &["UCX_HANDLE_ERRORS"]),
    (c"UCX_DEBUG_SIGNO=0", &["UCX_DEBUG_SIGNO"]),
    // Patching the C library's memory calls takes 0.4 s. UCX refuses to make a registration
    // cache without the patches, so each registration then ends with its transfer.
    (c"UCX_MEM_EVENTS=no", &["UCX_MEM_EVENTS", "UCX_RCACHE_ENABLE"]),
];

pub fn load() -> Result<&'static Api> {
    static API: LazyLock<Result<Api, String>> = LazyLock::new(open);
    API.as_ref().map_err(|cause| {
        let (major, minor) = API_VERSION;
        error!(
            Other,
            "cannot use UCX: {cause}. Install UCX {major}.{minor} or later (libucx0 on Debian and \
             Ubuntu, ucx on Red Hat and conda-forge), or add its directory to LD_LIBRARY_PATH"
        )
    })
}

fn open() -> Result<Api, String> {
    let explain = |error: libloading::Error| error.source().unwrap_or(&error).to_string();
    let defaults = DEFAULTS.iter().filter(|(_, variables)| !any_is_set(variables));
    // SAFETY: UCX's constructors ask nothing of the caller.
    let library =
        with_variables(defaults.map(|default| default.0), || unsafe { Library::new(NAME) });
    // UCX has a thread and exit handlers, so it is never unloaded.
    let library: &Library = Box::leak(Box::new(library.map_err(explain)?));
    // SAFETY: it is libucp.
    let api = unsafe { Api::of(library) }.map_err(explain)?;
    let (major, minor) = api.version();
    if (major, minor) < API_VERSION {
        return Err(format!("{NAME} is version {major}.{minor}"));
    }
    log::install(&api);
    Ok(api)
}

pub fn any_is_set(variables: &[&str]) -> bool {
    variables.iter().any(|variable| env::var_os(variable).is_some())
}

/// Runs `work` with more variables in the environment. Unlike `setenv` this alters and frees
/// nothing, so a thread that reads the environment meanwhile still finds all that it had.
fn with_variables<T>(more: impl Iterator<Item = &'static CStr>, work: impl FnOnce() -> T) -> T {
    unsafe extern "C" {
        static mut environ: *const *const c_char;
    }
    // SAFETY: the list is null or ends with a null. No thread may change it while another reads
    // it, and the copy lives for ever.
    unsafe {
        let original = environ;
        let mut extended = Vec::new();
        while !original.is_null() && !original.add(extended.len()).read().is_null() {
            extended.push(original.add(extended.len()).read());
        }
        extended.extend(more.map(CStr::as_ptr).chain([ptr::null()]));
        let list = AtomicPtr::from_ptr((&raw mut environ).cast::<*mut *const c_char>());
        // Sequentially consistent, so that the copy is whole before anybody can find it.
        list.store(extended.leak().as_mut_ptr(), Ordering::SeqCst);
        let result = work();
        list.store(original.cast_mut(), Ordering::SeqCst);
        result
    }
}
