//! What Fortran and C++ bindings call, beyond the standard.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use runnel::envelope::StreamIndex;
use runnel::error::{Error, ErrorClass, Result};

pub use super::attribute::{get_attr_by_convention, set_attr_by_convention};
pub use super::generalized_request::set_lang_f77;
use crate::abi::{MPI_ERR_LASTCODE, MPI_ERR_OTHER, MPI_SUCCESS};
use crate::arguments::object::Comm;
use crate::arguments::pointer::Out;
use crate::errors::code;
use crate::objects::attribute::{Key, Proxies};

pub fn keyval_set_proxy(key: Arc<Key>, proxies: Proxies) -> Result<()> {
    key.set_proxies(proxies);
    Ok(())
}

/// Whether a blocking call on `comm` may use its buffers after it has returned.
pub fn comm_test_enqueue(comm: Comm, flag: Out<c_int>) -> Result<()> {
    let mut indices = (0..comm.own_stream_count()).map(|index| StreamIndex(index as u16));
    flag.set(indices.any(|index| comm.implicit_queue(index).is_some()).into());
    Ok(())
}

/// The messages are keys into MPICH's catalogue, and the specific one has formats of MPICH's own.
/// So the text has just the function, the class and the generic key.
pub fn err_create_code(
    earlier: c_int,
    _fatal: c_int,
    function: &[u8],
    _line: c_int,
    class: c_int,
    generic: &[u8],
    _specific: &[u8],
    _further_arguments: (),
) -> Result<c_int> {
    // As in MPICH, the vaguest class gives way to that of the error that led to this one.
    let class = match class {
        MPI_ERR_OTHER if earlier != MPI_SUCCESS => code::class(earlier),
        class => class,
    };
    if !code::is_predefined_class(class) || matches!(class, MPI_SUCCESS | MPI_ERR_LASTCODE) {
        return Ok(class);
    }
    let cause = code::message(if earlier == MPI_SUCCESS { class } else { earlier });
    let [function, cause, key] = [function, &cause, generic].map(String::from_utf8_lossy);
    Ok(code::record_text(class, format!("{function}: {cause} ({})", key.trim_start_matches('*'))))
}

/// The object would be a structure inside MPICH, so a binding has none to give. The code goes to
/// the handler for errors that belong to no object.
pub fn err_return(_object: *mut c_void, _function: &[u8], code: c_int) -> Result<()> {
    if code == MPI_SUCCESS { Ok(()) } else { Err(Error::new(ErrorClass::Callback(code), "")) }
}
