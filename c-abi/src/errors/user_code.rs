//! The error classes, codes and strings that the program adds. They lie above `MPI_ERR_LASTCODE`.

use std::collections::BTreeMap;
use std::ffi::c_int;

use parking_lot::Mutex;
use runnel::error;
use runnel::error::Result;

use super::code::is_predefined_class;
use crate::abi::{MPI_ERR_LASTCODE, MPI_SUCCESS};

/// A class is a code that is its own class.
struct Entry {
    class: c_int,
    string: Option<Vec<u8>>,
}

type Entries = BTreeMap<c_int, Entry>;

static ENTRIES: Mutex<Entries> = Mutex::new(BTreeMap::new());

pub fn class(code: c_int) -> Option<c_int> {
    ENTRIES.lock().get(&code).map(|entry| entry.class)
}

/// Empty for a code that was given no string, as the standard asks.
pub fn string(code: c_int) -> Option<Vec<u8>> {
    ENTRIES.lock().get(&code).map(|entry| entry.string.clone().unwrap_or_default())
}

/// What the attribute `MPI_LASTUSEDCODE` says.
pub fn last_used() -> c_int {
    last(&ENTRIES.lock())
}

pub fn add_class() -> Result<c_int> {
    add(&mut ENTRIES.lock(), None)
}

pub fn add_code(class: c_int) -> Result<c_int> {
    let mut entries = ENTRIES.lock();
    if class == MPI_SUCCESS || !(is_predefined_class(class) || is_class(&entries, class)) {
        return Err(error!(Argument, "errorclass is {class}, which is not an error class"));
    }
    add(&mut entries, Some(class))
}

pub fn add_string(code: c_int, string: &[u8]) -> Result<()> {
    entry(&mut ENTRIES.lock(), code)?.string = Some(string.to_owned());
    Ok(())
}

// The standard has things removed in order: a string before its code, codes before their class.

pub fn remove_string(code: c_int) -> Result<()> {
    match entry(&mut ENTRIES.lock(), code)?.string.take() {
        Some(_) => Ok(()),
        None => Err(error!(Other, "errorcode is {code}, which has no string")),
    }
}

pub fn remove_code(code: c_int) -> Result<()> {
    let mut entries = ENTRIES.lock();
    if is_class(&entries, code) {
        return Err(error!(Argument, "errorcode is {code}, which is an error class"));
    }
    remove(&mut entries, code)
}

pub fn remove_class(class: c_int) -> Result<()> {
    let mut entries = ENTRIES.lock();
    if !is_class(&entries, class) {
        return Err(error!(Argument, "errorclass is {class}, not a class that the program added"));
    }
    if entries.iter().any(|(&code, entry)| entry.class == class && code != class) {
        return Err(error!(Other, "errorclass is {class}, which still has error codes"));
    }
    remove(&mut entries, class)
}

fn add(entries: &mut Entries, class: Option<c_int>) -> Result<c_int> {
    let code =
        last(entries).checked_add(1).ok_or_else(|| error!(Other, "no error code is left"))?;
    entries.insert(code, Entry { class: class.unwrap_or(code), string: None });
    Ok(code)
}

fn remove(entries: &mut Entries, code: c_int) -> Result<()> {
    if entry(entries, code)?.string.is_some() {
        return Err(error!(Other, "{code} still has its error string"));
    }
    entries.remove(&code);
    Ok(())
}

fn last(entries: &Entries) -> c_int {
    entries.last_key_value().map_or(MPI_ERR_LASTCODE, |(&code, _)| code)
}

fn is_class(entries: &Entries, code: c_int) -> bool {
    entries.get(&code).is_some_and(|entry| entry.class == code)
}

fn entry(entries: &mut Entries, code: c_int) -> Result<&mut Entry> {
    let missing = || error!(Argument, "errorcode is {code}, not a code that the program added");
    entries.get_mut(&code).ok_or_else(missing)
}
