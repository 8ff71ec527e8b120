//! The program's names, which may be any bytes. One that is not UTF-8 is shown as `\xff`.

use std::fmt::Write;

/// In quotes, with nothing that a terminal would act on.
pub fn quoted(name: &[u8]) -> String {
    escaped(name, "\\", |text, valid| {
        let debug = format!("{valid:?}");
        text.push_str(&debug[1..debug.len() - 1]);
    })
}

/// A JSON string.
pub fn json(name: &[u8]) -> String {
    escaped(name, "\\\\", |text, valid| {
        for character in valid.chars() {
            match character {
                '"' | '\\' => text.extend(['\\', character]),
                _ if character.is_control() => {
                    let _ = write!(text, "\\u{:04x}", u32::from(character));
                }
                _ => text.push(character),
            }
        }
    })
}

fn escaped(name: &[u8], backslash: &str, push_valid: impl Fn(&mut String, &str)) -> String {
    let mut text = String::from('"');
    for chunk in name.utf8_chunks() {
        push_valid(&mut text, chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "{backslash}x{byte:02x}");
        }
    }
    text + "\""
}
