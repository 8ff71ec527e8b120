//! Error codes: a class in the low bits, and above it the serial number of a message.
//!
//! Only the latest messages are kept. An older code still has its class, and that for a message.

use std::collections::VecDeque;
use std::ffi::c_int;

use parking_lot::Mutex;
use runnel::error::{Call, Error, ErrorClass};

use super::user_code;
use crate::abi::*;

const CLASS_BITS: u32 = 7;
const LAST_SERIAL: c_int = MPI_ERR_LASTCODE >> CLASS_BITS;
/// The standard ABI's `MPI_ERR_LASTCODE` leaves room for only 127 serial numbers.
const KEPT_MESSAGES: usize = if LAST_SERIAL < 1024 { LAST_SERIAL as usize } else { 1024 };

/// Codes with their messages, the newest last.
static MESSAGES: Mutex<VecDeque<(c_int, String)>> = Mutex::new(VecDeque::new());

/// Gives `error` a code, for which `MPI_Error_string` will name `call` and the cause.
#[cold]
pub fn record(call: &Call, error: &Error) -> c_int {
    if let ErrorClass::Callback(code) = error.class() {
        return code;
    }
    record_text(number(error.class()), format!("{}: {error}", call.name))
}

/// A new code of a predefined class of errors.
pub fn record_text(class: c_int, message: String) -> c_int {
    let mut messages = MESSAGES.lock();
    let previous = messages.back().map_or(0, |(code, _)| code >> CLASS_BITS);
    let code = (previous % LAST_SERIAL + 1) << CLASS_BITS | class;
    if messages.len() == KEPT_MESSAGES {
        messages.pop_front();
    }
    messages.push_back((code, message));
    code
}

/// As in MPICH, any number is accepted: asking about an error should not raise another.
pub fn class(code: c_int) -> c_int {
    let predefined = || predefined_class(code).map(|&(class, ..)| class);
    user_code::class(code).or_else(predefined).unwrap_or(MPI_ERR_UNKNOWN)
}

pub fn message(code: c_int) -> Vec<u8> {
    let recorded = || {
        let messages = MESSAGES.lock();
        messages.iter().rfind(|(kept, _)| *kept == code).map(|(_, message)| message.clone())
    };
    let of_class = || match predefined_class(code) {
        Some(&(.., description)) => description.to_owned(),
        None => format!("unknown error code {code}"),
    };
    user_code::string(code).unwrap_or_else(|| recorded().unwrap_or_else(of_class).into_bytes())
}

/// The name in `mpi.h` of the class of `code`.
pub fn class_name(code: c_int) -> Option<&'static str> {
    predefined_class(class(code)).map(|&(_, name, _)| name)
}

pub fn is_predefined_class(code: c_int) -> bool {
    ERROR_CLASSES.iter().any(|&(class, ..)| class == code)
}

fn predefined_class(code: c_int) -> Option<&'static (c_int, &'static str, &'static str)> {
    let low_bits = code & ((1 << CLASS_BITS) - 1);
    let has_serial = (0..MPI_ERR_LASTCODE).contains(&code) && low_bits != MPI_SUCCESS;
    let find = |wanted| ERROR_CLASSES.iter().find(|&&(class, ..)| class == wanted);
    // The standard ABI's classes for tools are too large for the low bits, and take no serial.
    find(code).or_else(|| find(low_bits).filter(|_| has_serial))
}

fn number(class: ErrorClass) -> c_int {
    match class {
        ErrorClass::Abi => MPI_ERR_ABI,
        ErrorClass::Access => MPI_ERR_ACCESS,
        ErrorClass::AccessMode => MPI_ERR_AMODE,
        ErrorClass::Argument => MPI_ERR_ARG,
        ErrorClass::BadFile => MPI_ERR_BAD_FILE,
        ErrorClass::Assert => MPI_ERR_ASSERT,
        ErrorClass::Base => MPI_ERR_BASE,
        ErrorClass::Buffer => MPI_ERR_BUFFER,
        ErrorClass::Callback(code) => self::class(code),
        ErrorClass::Communicator => MPI_ERR_COMM,
        ErrorClass::Conversion => MPI_ERR_CONVERSION,
        ErrorClass::Count => MPI_ERR_COUNT,
        ErrorClass::Datatype => MPI_ERR_TYPE,
        ErrorClass::Dimensions => MPI_ERR_DIMS,
        ErrorClass::DuplicateRepresentation => MPI_ERR_DUP_DATAREP,
        ErrorClass::Displacement => MPI_ERR_DISP,
        ErrorClass::Errhandler => MPI_ERR_ERRHANDLER,
        ErrorClass::File => MPI_ERR_FILE,
        ErrorClass::FileExists => MPI_ERR_FILE_EXISTS,
        ErrorClass::FileInUse => MPI_ERR_FILE_IN_USE,
        ErrorClass::Group => MPI_ERR_GROUP,
        ErrorClass::Info => MPI_ERR_INFO,
        ErrorClass::InfoKey => MPI_ERR_INFO_KEY,
        ErrorClass::InfoNoKey => MPI_ERR_INFO_NOKEY,
        ErrorClass::InfoValue => MPI_ERR_INFO_VALUE,
        ErrorClass::InputOutput => MPI_ERR_IO,
        ErrorClass::Internal => MPI_ERR_INTERN,
        ErrorClass::Keyval => MPI_ERR_KEYVAL,
        ErrorClass::Name => MPI_ERR_NAME,
        ErrorClass::LockType => MPI_ERR_LOCKTYPE,
        ErrorClass::NoMemory => MPI_ERR_NO_MEM,
        ErrorClass::NoSpace => MPI_ERR_NO_SPACE,
        ErrorClass::NoSuchFile => MPI_ERR_NO_SUCH_FILE,
        ErrorClass::NotSame => MPI_ERR_NOT_SAME,
        ErrorClass::Operation => MPI_ERR_OP,
        ErrorClass::Other => MPI_ERR_OTHER,
        ErrorClass::Port => MPI_ERR_PORT,
        ErrorClass::Quota => MPI_ERR_QUOTA,
        ErrorClass::Rank => MPI_ERR_RANK,
        ErrorClass::ReadOnly => MPI_ERR_READ_ONLY,
        ErrorClass::Request => MPI_ERR_REQUEST,
        ErrorClass::RmaAttach => MPI_ERR_RMA_ATTACH,
        ErrorClass::RmaFlavor => MPI_ERR_RMA_FLAVOR,
        ErrorClass::RmaRange => MPI_ERR_RMA_RANGE,
        ErrorClass::RmaShared => MPI_ERR_RMA_SHARED,
        ErrorClass::RmaSync => MPI_ERR_RMA_SYNC,
        ErrorClass::Root => MPI_ERR_ROOT,
        ErrorClass::Service => MPI_ERR_SERVICE,
        ErrorClass::Spawn => MPI_ERR_SPAWN,
        ErrorClass::Session => MPI_ERR_SESSION,
        ErrorClass::Size => MPI_ERR_SIZE,
        ErrorClass::Stream => MPIX_ERR_STREAM,
        ErrorClass::Tag => MPI_ERR_TAG,
        ErrorClass::Topology => MPI_ERR_TOPOLOGY,
        ErrorClass::Truncate => MPI_ERR_TRUNCATE,
        ErrorClass::UnsupportedOperation => MPI_ERR_UNSUPPORTED_OPERATION,
        ErrorClass::UnsupportedRepresentation => MPI_ERR_UNSUPPORTED_DATAREP,
        ErrorClass::Window => MPI_ERR_WIN,
    }
}

#[cfg(test)]
mod tests {
    use runnel::error;

    use super::*;

    #[test]
    fn a_code_keeps_its_class_after_its_message_is_forgotten() {
        let send = Call { name: "MPI_Send" };
        let code = record(&send, &error!(Rank, "dest is 7"));
        assert_eq!((class(code), message(code)), (MPI_ERR_RANK, b"MPI_Send: dest is 7".into()));

        for _ in 0..KEPT_MESSAGES {
            record(&send, &error!(Stream, "later"));
        }
        assert_eq!((class(code), message(code)), (MPI_ERR_RANK, b"invalid rank".into()));
        assert_eq!(MESSAGES.lock().len(), KEPT_MESSAGES);
    }

    #[test]
    fn every_class_is_its_own_class_and_fits_beside_any_serial_number() {
        for &(number, name, _) in ERROR_CLASSES {
            assert_eq!((class(number), class_name(number)), (number, Some(name)));
            if !matches!(number, MPI_SUCCESS | MPI_ERR_LASTCODE) && !name.starts_with("MPI_T_") {
                for serial in (1..128).chain([LAST_SERIAL]) {
                    let code = serial << CLASS_BITS | number;
                    assert!(code < MPI_ERR_LASTCODE && class(code) == number, "{name}");
                }
            }
        }
    }

    #[test]
    fn a_made_up_code_is_an_unknown_error() {
        for code in [-1, 99, 1 << CLASS_BITS, c_int::MAX] {
            assert_eq!(class(code), MPI_ERR_UNKNOWN);
            assert_eq!(message(code), format!("unknown error code {code}").into_bytes());
        }
    }
}
