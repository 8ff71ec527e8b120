//! The valid value that is nearest to a bad one.

use super::kind::{Form, Kind, time};
use super::spelling::nearest;

/// Spellings that some kind accepts without listing them.
const KEYWORDS: &str = "on off yes no true false enabled disabled none never default ibverbs all";

/// Not the shortest, which every letter is one keystroke from.
const UNITS: [&str; 5] = ["sec", "seconds", "min", "minutes", "hours"];

/// What other libraries call a thing, after what Runnel does.
const SYNONYMS: [(&str, &str); 6] = [
    ("ucx", "tcp sockets ethernet"),
    ("verbs", "ib infiniband openib roce rdma"),
    ("auto", "shm sm shmem vader"),
    ("network", "any *"),
    ("never", "-1 inf infinite infinity forever unlimited"),
    ("127.0.0.1", "localhost loopback lo"),
];

impl<T> Kind<T> {
    /// `typed` has no quotes or outer spaces. Each guess is parsed, so it suits any kind.
    pub(super) fn guess(&self, typed: &str) -> Option<String> {
        let typed: String = typed.chars().map(narrow).collect();
        // A comment, the end of a statement or a sentence, or the brackets of an IPv6 address.
        let core =
            typed.split('#').next()?.trim_matches([' ', '\t', ';', ',', '[', ']', '"', '\'']);
        let core = core.trim_end_matches('.');
        let is_valid = |value: &str| !value.is_empty() && (self.parse)(value).is_some();

        let synonym = SYNONYMS.iter().find(|(_, others)| others.split(' ').any(|it| it == core));
        let too_short = time(core).filter(|time| time.as_secs() == 0);
        let too_short = too_short.map(|time| if time.is_zero() { "off" } else { "1s" });
        let items = match self.form {
            Form::Choice(choices) => choices.items,
            _ => &[],
        };
        let listed =
            self.expected.split([' ', ',']).filter(|it| it.starts_with(char::is_alphabetic));
        let keywords = KEYWORDS.split(' ').chain(listed).chain(items.iter().copied());
        let keyword = nearest(core, keywords.filter(|it| is_valid(it)));

        let words =
            [Some(core), synonym.map(|&(ours, _)| ours), too_short].map(|it| it.map(Into::into));
        let others = [quantity(core), total(core), keyword.map(Into::into)];
        words.into_iter().chain(others).flatten().find(|guess| is_valid(guess))
    }
}

/// In lower case, and in ASCII if an East Asian keyboard has made it wide.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        _ => character,
    }
    .to_ascii_lowercase()
}

/// Mends the unit of a number, and its separators.
fn quantity(typed: &str) -> Option<String> {
    let number = typed.trim_end_matches(char::is_alphabetic);
    let unit = match &typed[number.len()..] {
        unit if time(&format!("1{unit}")).is_some() => unit,
        unit => nearest(unit, UNITS).unwrap_or(unit),
    };
    // With three digits after it, a comma more likely marks thousands.
    let marks_thousands = number.trim().rsplit(',').next()?.len() == 3;
    let number =
        number.replace([' ', '_'], "").replace(',', if marks_thousands { "" } else { "." });
    number.starts_with(|it: char| it.is_ascii_digit()).then(|| format!("{number}{unit}"))
}

/// The seconds in `1m30s` or in `00:01:30`. `1:30` could mean two things.
fn total(typed: &str) -> Option<String> {
    let spelled = match Vec::from_iter(typed.split(':'))[..] {
        [hours, minutes, seconds] => format!("{hours}h{minutes}m{seconds}s"),
        _ => typed.into(),
    };
    let parts =
        spelled.split_inclusive(char::is_alphabetic).map(|part| Some(time(part)?.as_secs_f64()));
    parts.sum::<Option<f64>>().filter(|&sum| sum > 0.0).map(|sum| format!("{sum}s"))
}

#[cfg(test)]
mod tests {
    use super::super::kind::{INTERFACES, SIZE, SWITCH, TIMEOUT, TRANSPORTS};
    use super::*;

    #[track_caller]
    fn check<T>(kind: &Kind<T>, cases: &[(&str, &str)]) {
        for &(typed, meant) in cases {
            assert_eq!(kind.guess(typed).unwrap_or_default(), meant, "{typed:?}");
        }
    }

    #[test]
    fn a_slip_leads_to_its_keyword() {
        check(&SWITCH, &[("of", "off"), ("onn", "on"), ("ture", "true"), ("flase", "false")]);
        check(&SWITCH, &[("on;", "on"), ("off # for now", "off"), ("maybe", ""), ("2", "")]);
        check(&TRANSPORTS, &[("uxc", "ucx"), ("verb", "verbs"), ("automatic", "auto")]);
        check(&INTERFACES, &[("Netwrok", "network"), ("[::1]", "::1"), ("eth0", "")]);
    }

    #[test]
    fn another_librarys_word_leads_to_ours() {
        check(&TRANSPORTS, &[("tcp", "ucx"), ("infiniband", "verbs"), ("shm", "auto")]);
        check(&INTERFACES, &[("localhost", "127.0.0.1"), ("tcp", "")]);
    }

    #[test]
    fn a_quantity_keeps_its_number() {
        check(&SIZE, &[("1,5G", "1.5g"), ("2,048", "2048"), ("5 parsecs", "")]);
        check(&TIMEOUT, &[("90 secconds", "90seconds"), ("2 huors", "2hours"), ("500ms", "1s")]);
        check(&TIMEOUT, &[("1,5m", "1.5m"), ("3,600", "3600"), ("nevr", "never")]);
        check(&TIMEOUT, &[("1m30s", "90s"), ("00:05:00", "300s"), ("1_000", "1000")]);
        check(&TIMEOUT, &[("0s", "off"), ("-1", "never"), ("5 mins.", "5 mins"), ("９０", "90")]);
        check(&TIMEOUT, &[("soon", ""), ("九十", ""), ("1:30", ""), ("2d", "")]);
    }
}
