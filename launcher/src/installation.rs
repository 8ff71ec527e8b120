//! The installed tree, `PREFIX/{bin,lib,include}`. It may be moved, so no path is compiled in.

use crate::failure::{Failure, Result};
use crate::search;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub struct Installation {
    prefix: PathBuf,
}

impl Installation {
    /// The tree that holds the running executable.
    pub fn locate() -> Result<Self> {
        let mut prefix = search::own_file()?;
        prefix.pop();
        prefix.pop();
        if prefix.as_os_str().as_bytes().iter().any(|byte| b":;".contains(byte)) {
            return Err(Failure::new(format!(
                "Runnel is installed in {prefix:?}, but a library path cannot contain `:` or `;`"
            )));
        }
        Ok(Self { prefix })
    }

    pub fn commands(&self) -> PathBuf {
        self.prefix.join("bin")
    }

    pub fn headers(&self) -> PathBuf {
        self.prefix.join("include")
    }

    pub fn libraries(&self) -> PathBuf {
        self.prefix.join("lib")
    }
}
