//! What members answer to the roll call, and how the leader compares their answers.

use std::fmt;

use super::{Places, Statement};
use crate::envelope::Root;

/// A member's answer to the roll call.
pub(super) struct Entry {
    call: Name,
    operation: Name,
    /// `None` without a root, or for `MPI_PROC_NULL`.
    root: Option<usize>,
}

impl Entry {
    pub const SIZE: usize = 2 * Name::SIZE + size_of::<u32>();
    const NO_ROOT: u32 = u32::MAX;

    pub fn new(statement: &Statement, places: Places) -> Self {
        let root = match statement.root {
            Some(Root::Rank(rank)) => Some(places.of_peer(rank)),
            Some(Root::ThisProcess) => Some(places.own),
            Some(Root::NoProcess) | None => None,
        };
        let [call, operation] = [statement.call, statement.operation].map(str::as_bytes);
        Self { call: Name::new(call), operation: Name::new(operation), root }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let root = self.root.map_or(Self::NO_ROOT, |place| place as u32);
        [&self.call.0[..], &self.operation.0, &root.to_le_bytes()].concat()
    }

    pub fn from_bytes(bytes: &[u8; Self::SIZE]) -> Self {
        let root = u32::from_le_bytes(*bytes.last_chunk().expect("the root comes last"));
        Self {
            call: Name::new(bytes),
            operation: Name::new(&bytes[Name::SIZE..]),
            root: (root != Self::NO_ROOT).then_some(root as usize),
        }
    }
}

/// Text that is cut or filled up with zeros to one length.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Name([u8; Self::SIZE]);

impl Name {
    const SIZE: usize = 40;

    fn new(text: &[u8]) -> Self {
        Self(std::array::from_fn(|index| text.get(index).copied().unwrap_or(0)))
    }

    fn unless_empty(self) -> Option<Self> {
        (self.0[0] != 0).then_some(self)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(String::from_utf8_lossy(&self.0).trim_end_matches('\0'))
    }
}

/// The first difference between the members' entries, in words.
pub(super) fn find_dissent(entries: &[Entry], places: Places, subject: &str) -> Option<String> {
    let name = |place| places.name(place);
    if let Some([(one, first), (other, second)]) = differing(entries, |it| Some(it.call)) {
        let (one, other) = (name(one), name(other));
        return Some(format!("on {subject}, {one} calls {first}, but {other} calls {second}"));
    }
    let within = format!("in {} on {subject}", entries[0].call);
    let roots = |(one, first), other, second: String| {
        let (one, first, other) = (name(one), name(first), name(other));
        format!("{within}, the root is {first} for {one}, but {second} for {other}")
    };
    if let Some([first, (other, second)]) = differing(entries, |it| it.root) {
        return Some(roots(first, other, name(second)));
    }
    if let Some(named @ (_, root)) = given(entries, |it| it.root).next() {
        let may_stand_by = |place| place != root && places.share_a_group(place, root);
        let mut bystanders = given(entries, |it| it.root.is_none().then_some(()));
        if let Some((other, ())) = bystanders.find(|&(place, ())| !may_stand_by(place)) {
            return Some(roots(named, other, "MPI_PROC_NULL".to_owned()));
        }
    }
    let [(one, first), (other, second)] = differing(entries, |it| it.operation.unless_empty())?;
    let (one, other) = (name(one), name(other));
    Some(format!("{within}, the operation is {first} for {one}, but {second} for {other}"))
}

/// The values that members give for something, with their places.
fn given<T>(
    entries: &[Entry],
    value: impl Fn(&Entry) -> Option<T>,
) -> impl Iterator<Item = (usize, T)> {
    entries.iter().enumerate().filter_map(move |(place, entry)| Some((place, value(entry)?)))
}

/// The first that is given, and the first that is not the same.
fn differing<T: PartialEq>(
    entries: &[Entry],
    value: impl Fn(&Entry) -> Option<T>,
) -> Option<[(usize, T); 2]> {
    let mut given = given(entries, value);
    let first = given.next()?;
    let other = given.find(|other| other.1 != first.1)?;
    Some([first, other])
}
