//! What a library exports.

use std::collections::BTreeMap;
use std::path::Path;

use crate::Job;

/// A function or a variable.
pub struct Symbol {
    /// Aliases have the same.
    pub address: u64,
    /// `None` for a function.
    pub data_size: Option<u64>,
}

/// By name.
pub fn exports_of(library: &Path) -> BTreeMap<String, Symbol> {
    let options = ["--dynamic", "--defined-only", "--portability", "--radix=d"];
    let listing = Job::command("nm").args(options).arg(library).run();
    listing.assert_success();
    let symbol = |line: &str| {
        let columns: Vec<_> = line.split_whitespace().collect();
        let number = |column: usize| columns.get(column).map_or(0, |it| it.parse().unwrap());
        let is_function = matches!(columns[1], "T" | "W");
        let symbol = Symbol { address: number(2), data_size: (!is_function).then(|| number(3)) };
        (columns[0].to_owned(), symbol)
    };
    listing.stdout.lines().map(symbol).collect()
}
