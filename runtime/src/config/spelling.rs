//! Guessing what was meant by a name or a value that is not valid.

use std::cmp::Reverse;

/// Longer than any name or keyword, so that comparing never takes long.
const LONGEST: usize = 64;

/// The candidate that the fewest keystrokes lead to, unless even that is another word altogether.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > LONGEST {
        return None;
    }
    let score = |candidate: &'a str| {
        let distance = strsim::osa_distance(typed, candidate);
        let is_slip = distance <= (typed.chars().count().max(candidate.len()) / 3).max(1);
        // As `TIMEOUT` is of `PEER_TIMEOUT`.
        let holds = |whole: &str, part: &str| part.len() >= 3 && whole.contains(part);
        let is_part = holds(candidate, typed) || holds(typed, candidate);
        // People get the start of a word right: `of` is `off` rather than `on`.
        let common = typed.bytes().zip(candidate.bytes()).take_while(|(one, other)| one == other);
        (is_slip || is_part).then(|| (distance, Reverse(common.count()), candidate))
    };
    candidates.into_iter().filter_map(score).min().map(|(.., candidate)| candidate)
}

/// The end of a message, which is empty without a guess.
pub fn suggestion(guess: Option<impl AsRef<str>>) -> String {
    guess.map(|guess| format!("; did you mean {}?", guess.as_ref())).unwrap_or_default()
}

/// A value without the spaces and quotes that a file or a web page has left around it.
pub fn bare(value: &str) -> &str {
    value.trim_matches(|it: char| it.is_whitespace() || "\"'“”‘’\u{feff}\u{200b}".contains(it))
}
