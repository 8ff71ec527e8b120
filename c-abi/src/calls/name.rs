//! Names of objects.

use runnel::error::Result;

use crate::abi::MPI_MAX_OBJECT_NAME;
use crate::arguments::object::Comm;
use crate::arguments::text::MeasuredTextOut;
use crate::arguments::window::Win;

pub fn comm_set_name(comm: Comm, name: &[u8]) -> Result<()> {
    *comm.name.lock() = shortened(name);
    Ok(())
}

/// Since MPI 4.1 the null handle has a name too.
pub fn comm_get_name(comm: Option<Comm>, name: MeasuredTextOut) -> Result<()> {
    match comm {
        Some(comm) => name.set(&comm.name.lock()),
        None => name.set(b"MPI_COMM_NULL"),
    }
    Ok(())
}

pub fn win_set_name(win: Win, name: &[u8]) -> Result<()> {
    *win.name.lock() = shortened(name);
    Ok(())
}

pub fn win_get_name(win: Option<Win>, name: MeasuredTextOut) -> Result<()> {
    match win {
        Some(win) => name.set(&win.name.lock()),
        None => name.set(b"MPI_WIN_NULL"),
    }
    Ok(())
}

/// The standard has a long name cut short, not refused.
pub(super) fn shortened(name: &[u8]) -> Vec<u8> {
    name[..name.len().min(MPI_MAX_OBJECT_NAME as usize - 1)].to_owned()
}
