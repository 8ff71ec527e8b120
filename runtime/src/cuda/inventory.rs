//! What the driver has, in words.

use std::ffi::CStr;

use super::Driver;
use crate::error;
use crate::error::Result;

impl Driver {
    /// Its version and its devices. Fails if it is too old for Runnel.
    pub fn describe(&self) -> Result<String> {
        let (mut version, mut count) = (0, 0);
        // SAFETY: each writes one number.
        unsafe {
            self.cuDriverGetVersion(&mut version)?;
            self.cuDeviceGetCount(&mut count)?;
        }
        let (major, minor) = (version / 1000, version % 1000 / 10);
        if major < 12 {
            return Err(error!(Other, "the driver has CUDA {major}.{minor}; CUDA 12 is needed"));
        }
        let mut text = format!("CUDA {major}.{minor}");
        for ordinal in 0..count {
            let (mut device, mut name) = (0, [0_u8; 256]);
            // SAFETY: the first writes one number, and the second no more than it is told.
            unsafe {
                self.cuDeviceGet(&mut device, ordinal)?;
                self.cuDeviceGetName(name.as_mut_ptr().cast(), 255, device)?;
            }
            let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
            text += &format!("; device {ordinal} is {name}");
        }
        Ok(text)
    }
}
