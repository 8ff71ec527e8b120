//! What the three kinds of file share: comments, headings, rows and options.

use super::{Abi, Result};

/// A `[name] title` heading, and the rows up to the next one.
pub struct Section {
    pub name: &'static str,
    pub heading: Row,
    pub rows: Vec<Row>,
}

/// A line: `text; option; option`.
pub struct Row {
    number: usize,
    pub indented: bool,
    pub text: &'static str,
    pub options: Vec<&'static str>,
}

impl Row {
    fn new(number: usize, line: &'static str) -> Self {
        let mut parts = line.split(';').map(str::trim);
        let text = parts.next().unwrap_or_default();
        Self { number, indented: line.starts_with(' '), text, options: parts.collect() }
    }

    /// Whether `abi` has what the row describes. Takes away the option that says so.
    fn settle(&mut self, abi: Abi) -> bool {
        let is_wanted = self.options.iter().filter_map(|it| Abi::only(it)).all(|only| only == abi);
        self.options.retain(|option| Abi::only(option).is_none());
        is_wanted
    }

    /// Runs `read`, and blames this line if it fails.
    pub fn read<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        read(self).map_err(|cause| format!("{}: {cause}", self.number))
    }
}

/// Leaves out whatever belongs only to the other ABI, with all that stands under it.
pub fn sections(file: &'static str, abi: Abi) -> Result<Vec<Section>> {
    let mut sections: Vec<Section> = Vec::new();
    for (number, line) in (1..).zip(file.lines()) {
        if line.trim().is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some((name, title)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            sections.push(Section { name, heading: Row::new(number, title), rows: Vec::new() });
        } else {
            let section = sections.last_mut().ok_or(format!("{number}: no heading comes first"))?;
            section.rows.push(Row::new(number, line));
        }
    }
    sections.retain_mut(|section| {
        let mut has_block = true;
        section.rows.retain_mut(|row| {
            let has_row = row.settle(abi);
            has_block = if row.indented { has_block } else { has_row };
            has_block && has_row
        });
        section.heading.settle(abi)
    });
    Ok(sections)
}

/// The first word of `text`, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The items of a list that commas separate.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}
