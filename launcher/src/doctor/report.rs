//! The report's layout: sections of labelled rows, and then the problems.

use std::fmt::{self, Display};

#[derive(Default)]
pub struct Report {
    sections: Vec<Section>,
    problems: Vec<String>,
}

struct Section {
    title: String,
    rows: Vec<(String, String)>,
}

impl Report {
    pub fn section(&mut self, title: impl Display) {
        self.sections.push(Section { title: one_line(title), rows: Vec::new() });
    }

    /// Adds to the latest section.
    pub fn row(&mut self, label: impl Display, text: impl Display) {
        let section = self.sections.last_mut().expect("a section comes first");
        section.rows.push((one_line(label), one_line(text)));
    }

    /// Something that would make a job fail, or do otherwise than the user has asked.
    pub fn problem(&mut self, text: impl Display) {
        let text = one_line(text);
        if !self.problems.contains(&text) {
            self.problems.push(text);
        }
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Section { title, rows } in &self.sections {
            writeln!(out, "{title}")?;
            let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
            let width = width.min(WIDEST_LABEL);
            rows.iter().try_for_each(|(label, text)| writeln!(out, "  {label:<width$}  {text}"))?;
            writeln!(out)?;
        }
        writeln!(out, "{}", if self.has_problems() { "Problems" } else { "No problem found" })?;
        self.problems.iter().try_for_each(|problem| writeln!(out, "  {problem}"))
    }
}

/// Some labels are the names of the user's variables.
const WIDEST_LABEL: usize = 32;

/// Paths and values may hold anything, and must neither forge a row nor command a terminal.
fn one_line(text: impl Display) -> String {
    let show = |it: char| if it.is_control() { it.escape_debug().to_string() } else { it.into() };
    text.to_string().chars().map(show).collect()
}
