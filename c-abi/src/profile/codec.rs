//! Plain data as bytes, for its way to the rank that gathers the reports.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

pub trait Codec: Sized {
    fn put(&self, bytes: &mut Vec<u8>);

    /// From the front of `bytes`. `None` if they are no such value.
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

/// Defines structures whose encoding is that of their fields, in order.
macro_rules! encoded {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident { $($(#[$note:meta])* pub $field:ident: $type:ty,)+ }
    )+) => {$(
        $(#[$attribute])*
        pub struct $name { $($(#[$note])* pub $field: $type,)+ }

        impl Codec for $name {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$field.put(bytes);)+
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Codec::take(bytes)?,)+ })
            }
        }
    )+};
}

pub(super) use encoded;

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Codec for $type {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                let number;
                (number, *bytes) = bytes.split_first_chunk()?;
                Some(Self::from_le_bytes(*number))
            }
        }
    )+};
}

numbers!(u8, u16, u32, u64, usize);

impl Codec for bool {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push((*self).into());
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).map(|byte| byte != 0)
    }
}

impl<T: Codec> Codec for Option<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.is_some().put(bytes);
        self.iter().for_each(|value| value.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if bool::take(bytes)? { T::take(bytes).map(Some) } else { Some(None) }
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.len().put(bytes);
        self.iter().for_each(|value| value.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..usize::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl Codec for String {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.as_bytes().to_vec().put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Vec::take(bytes)?).ok()
    }
}

impl Codec for PathBuf {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.as_os_str().as_bytes().to_vec().put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(OsString::from_vec(Vec::take(bytes)?).into())
    }
}
