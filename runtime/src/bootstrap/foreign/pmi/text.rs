//! PMI-1's lines, and how arbitrary bytes travel in its short text values.

use crate::bootstrap::foreign::malformed;
use crate::hexadecimal;
use std::io;
use std::str::FromStr;

/// The kind of error for an answer that is in order, but reports a failure.
pub(super) const REFUSAL: io::ErrorKind = io::ErrorKind::PermissionDenied;

/// One line from the launcher: `cmd=get_result rc=0 value=...`.
#[derive(Debug)]
pub(super) struct Answer(String);

impl Answer {
    /// Fails unless `line` is the answer called `command`, and reports success.
    pub fn parse(line: &str, command: &str) -> io::Result<Self> {
        let answer = Self(line.trim_end().into());
        if answer.find("cmd") != Some(command) {
            return Err(malformed(format!("it answered {:?}, and not {command}", answer.0)));
        }
        match answer.find("rc") {
            None | Some("0") => Ok(answer),
            Some(_) => Err(io::Error::new(REFUSAL, format!("it refused, with {:?}", answer.0))),
        }
    }

    pub fn field<T: FromStr>(&self, name: &str) -> io::Result<T> {
        (self.find(name).and_then(|value| value.parse().ok()))
            .ok_or_else(|| malformed(format!("its answer {:?} has no valid {name}", self.0)))
    }

    fn find(&self, name: &str) -> Option<&str> {
        self.0.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }
}

/// Ends every part but the last.
const MORE: char = '+';
/// Ends the last part. So no part is empty, and one that a launcher has cut short is noticed.
const END: char = '.';

/// Hexadecimal parts of at most `room` characters, which must be 3 or more.
pub(super) fn split(value: &[u8], room: usize) -> Vec<String> {
    let digits = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let mut parts: Vec<_> = value.chunks((room - 1) / 2).map(digits).collect();
    let last = parts.pop().unwrap_or_default();
    parts.into_iter().map(|part| format!("{part}{MORE}")).chain([format!("{last}{END}")]).collect()
}

/// Puts together the parts that `part` gives for 0, 1 and so on.
pub(super) fn join(mut part: impl FnMut(usize) -> io::Result<String>) -> io::Result<Vec<u8>> {
    let damaged = || malformed("it has damaged a value");
    let mut value = Vec::new();
    for index in 0.. {
        let mut text = part(index)?;
        let (Some(mark @ (MORE | END)), (pairs, [])) = (text.pop(), text.as_bytes().as_chunks())
        else {
            return Err(damaged());
        };
        for &pair in pairs {
            value.push(hexadecimal::byte(pair).ok_or_else(damaged)?);
        }
        if mark == END {
            break;
        }
    }
    Ok(value)
}

/// Text as one word. Plain names stay as they are, for those who read the launcher's table.
pub(super) fn escape(text: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'%' | b'=' | b';' | b'\\' | ..=b' ' | 127.. => format!("%{byte:02x}"),
        _ => char::from(byte).into(),
    };
    text.iter().map(escape).collect()
}

pub(super) fn unescape(word: &str) -> io::Result<Vec<u8>> {
    let mut pieces = word.split('%');
    let mut text = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let byte = piece.as_bytes().first_chunk().copied().and_then(hexadecimal::byte);
        text.push(byte.ok_or_else(|| malformed("it has damaged a port's name"))?);
        text.extend(piece[2..].bytes());
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_found_in_any_order() {
        let line = "rc=0 cmd=get_result  msg=all is well value=a=b found=TRUE\n";
        let answer = Answer::parse(line, "get_result").unwrap();
        assert_eq!(answer.field::<String>("value").unwrap(), "a=b");
        assert!(answer.field::<String>("val").is_err());
        assert!(answer.field::<u32>("value").is_err());
    }

    #[test]
    fn a_refusal_or_another_answer_is_quoted() {
        for line in ["", "\n", "HTTP/1.1 400", "cmd=maxes", "cmd=appnum rc=-1", "cmd=appnums"] {
            let error = Answer::parse(line, "appnum").unwrap_err().to_string();
            assert!(error.contains(&format!("{:?}", line.trim_end())), "{error}");
        }
    }

    #[test]
    fn values_of_every_length_survive() {
        for (length, room) in (0..20).chain([449, 450, 8192]).flat_map(|n| [(n, 3), (n, 900)]) {
            let value: Vec<_> = (0..length).map(|index| (index * 7) as u8).collect();
            let parts = split(&value, room);
            assert!(parts.iter().all(|part| part.len() <= room));
            assert_eq!(join(|index| Ok(parts[index].clone())).unwrap(), value);
        }
    }

    #[test]
    fn any_text_becomes_one_word_and_back() {
        let text: Vec<u8> = (1..=255).collect();
        let word = escape(&text);
        assert!(word.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'='));
        assert_eq!(unescape(&word).unwrap(), text);
        assert!(["a%2", "%+1", "%0é"].iter().all(|word| unescape(word).is_err()));
    }

    #[test]
    fn damage_is_noticed() {
        for part in ["", "00", "0.", "0g.", "+1.", "é.", "00é"] {
            assert!(join(|_| Ok(part.into())).is_err(), "{part}");
        }
    }
}
