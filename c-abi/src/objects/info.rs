//! Info objects: keys with values, in the order in which they were first set.

use std::os::unix::ffi::OsStringExt;
use std::sync::LazyLock;

use parking_lot::Mutex;

use crate::abi::{MPI_Info, MPI_MAX_INFO_VAL};
use crate::handle::Table;

pub static INFOS: Table<MPI_Info, Info> = Table::new();

/// What `MPI_INFO_ENV` names. It is not in the table, because it must exist before `MPI_Init`.
pub static ENVIRONMENT: LazyLock<Info> = LazyLock::new(|| {
    let info = Info::default();
    info.set_command_line(&std::env::args_os().map(OsStringExt::into_vec).collect::<Vec<_>>());
    let system = rustix::system::uname();
    info.set_if_it_fits(b"host", system.nodename().to_bytes());
    info.set_if_it_fits(b"arch", system.machine().to_bytes());
    if let Ok(directory) = std::env::current_dir() {
        info.set_if_it_fits(b"wdir", &directory.into_os_string().into_vec());
    }
    info
});

/// Keys and values are bytes, since the standard asks for no encoding.
#[derive(Default)]
pub struct Info(Mutex<Vec<(Vec<u8>, Vec<u8>)>>);

impl Info {
    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.0.lock().iter().find(|(known, _)| known == key).map(|(_, value)| value.clone())
    }

    pub fn set(&self, key: &[u8], value: &[u8]) {
        let mut entries = self.0.lock();
        match entries.iter_mut().find(|(known, _)| known == key) {
            Some((_, old)) => *old = value.to_owned(),
            None => entries.push((key.to_owned(), value.to_owned())),
        }
    }

    /// Returns whether the key was there.
    pub fn delete(&self, key: &[u8]) -> bool {
        self.0.lock().extract_if(.., |(known, _)| known == key).count() > 0
    }

    pub fn key_count(&self) -> usize {
        self.0.lock().len()
    }

    pub fn key(&self, index: usize) -> Option<Vec<u8>> {
        self.0.lock().get(index).map(|(key, _)| key.clone())
    }

    /// Sets the standard's keys `command` and `argv`, unless there are no `words`.
    pub fn set_command_line(&self, words: &[Vec<u8>]) {
        let Some((command, arguments)) = words.split_first() else { return };
        self.set_if_it_fits(b"command", command);
        if arguments.is_empty() {
            self.delete(b"argv");
        } else {
            self.set_if_it_fits(b"argv", &arguments.join(&b' '));
        }
    }

    /// Programs size their buffers by `MPI_MAX_INFO_VAL`, and a part of a value would mislead.
    pub fn set_if_it_fits(&self, key: &[u8], value: &[u8]) {
        if value.len() <= MPI_MAX_INFO_VAL as usize {
            self.set(key, value);
        } else {
            self.delete(key);
        }
    }
}

impl Clone for Info {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().clone()))
    }
}

/// MPICH's encoding: two digits a byte, except that a run of n zero bytes is `[n]`.
pub fn hexadecimal(bytes: &[u8]) -> String {
    let encode = |run: &[u8]| match run {
        [byte] => format!("{byte:02X}"),
        zeros => format!("[{}]", zeros.len()),
    };
    bytes.chunk_by(|&left, &right| left == 0 && right == 0).map(encode).collect()
}

/// `None` unless the text encodes exactly `N` bytes.
pub fn from_hexadecimal<const N: usize>(text: &[u8]) -> Option<[u8; N]> {
    let (mut text, mut bytes) = (str::from_utf8(text).ok()?, Vec::new());
    while !text.is_empty() {
        if let Some(run) = text.strip_prefix('[') {
            let zeros;
            (zeros, text) = run.split_once(']').filter(|(it, _)| !it.starts_with('+'))?;
            bytes.resize(bytes.len() + zeros.parse().ok().filter(|&zeros: &usize| zeros <= N)?, 0);
        } else {
            let digits;
            (digits, text) = text.split_at_checked(2)?;
            bytes.push(runnel::hexadecimal::byte(digits.as_bytes().try_into().ok()?)?);
        }
    }
    bytes.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::{from_hexadecimal, hexadecimal};

    #[test]
    fn only_runs_of_zeros_are_shortened() {
        assert_eq!(hexadecimal(&[0x10, 0x2f, 0, 0, 0]), "102F[3]");
        assert_eq!(hexadecimal(&[0, 0, 7, 7, 0, 0xab]), "[2]070700AB");
        assert_eq!(hexadecimal(&[]), "");
    }

    #[test]
    fn only_text_of_the_right_length_is_decoded() {
        assert_eq!(from_hexadecimal(b"[2]07aB00"), Some([0, 0, 7, 0xab, 0]));
        for wrong in [
            "",
            "01",
            "010203",
            "010",
            "+102",
            "0x01",
            "[2",
            "[+2]",
            "[]01",
            "[99999999999]",
            "0é0",
        ] {
            assert_eq!(from_hexadecimal::<2>(wrong.as_bytes()), None, "{wrong}");
        }
    }
}

#[cfg(test)]
mod fuzz {
    use super::{from_hexadecimal, hexadecimal};

    #[test]
    fn hexadecimal_values() {
        runnel_fuzz::fuzz(["[8]", "102F[3]aB00ff", "0123456789ABCDEF", "[02]01[5]"], |text| {
            let Some(bytes) = from_hexadecimal::<8>(text) else { return false };
            assert!(text.iter().all(|it| it.is_ascii_hexdigit() || b"[]".contains(it)));
            assert_eq!(from_hexadecimal(hexadecimal(&bytes).as_bytes()), Some(bytes));
            true
        });
    }
}
