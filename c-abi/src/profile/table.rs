//! The profile: one table by rank and stream, and one by call.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::report::{Nanoseconds, Report, Totals};
use super::text;

const TOTALS: [&str; 5] = ["calls", "bytes sent", "bytes received", "in MPI (s)", "waiting (s)"];

pub fn render(reports: &[Report], is_spawned: bool) -> String {
    let ranks = match reports {
        [only] => format!("rank {}", only.rank),
        _ => format!("{} ranks", reports.len()),
    };
    let job = if is_spawned { " of a spawned job" } else { "" };
    let longest = seconds(reports.iter().map(|it| it.end - it.start).max().unwrap_or(0));
    format!(
        "runnel: profile of {ranks}{job}, over {longest} s\n\n{}\n{}",
        by_rank(reports),
        by_call(reports)
    )
}

fn by_rank(reports: &[Report]) -> String {
    let mut lines = Vec::new();
    for report in reports {
        for record in &report.streams {
            let mut totals = Totals::default();
            record.rows.iter().for_each(|row| totals += row.totals);
            let share = 100.0 * totals.waiting as f64 / (report.end - report.start).max(1) as f64;
            let first = [report.rank.to_string(), stream(record.stream)];
            lines.push([&first[..], &cells(totals), &[format!("{share:.1}%")]].concat());
        }
    }
    align(&[&["rank", "stream"][..], &TOTALS, &["of the run"]].concat(), lines)
}

fn by_call(reports: &[Report]) -> String {
    // With the longest that one rank waited, and that rank.
    let mut sums = BTreeMap::<_, (Totals, (Nanoseconds, Reverse<u64>))>::new();
    for report in reports {
        for record in &report.streams {
            for row in &record.rows {
                let own = (row.totals.waiting, Reverse(report.rank));
                let key = (&row.call, record.stream, &row.name);
                let (totals, longest) = sums.entry(key).or_insert((Totals::default(), own));
                *totals += row.totals;
                *longest = own.max(*longest);
            }
        }
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(_, (totals, _))| Reverse(totals.time));
    let lines = sums.into_iter().map(|((call, number, name), (totals, longest))| {
        let (longest, Reverse(rank)) = longest;
        let rank = if longest == 0 { "-".into() } else { rank.to_string() };
        let name = if name.is_empty() { String::new() } else { text::quoted(name) };
        [&[call.clone(), stream(number)][..], &cells(totals), &[rank, name]].concat()
    });
    align(&[&["call", "stream"][..], &TOTALS, &["most by rank", "on"]].concat(), lines.collect())
}

fn stream(number: u64) -> String {
    if number == 0 { "default".into() } else { number.to_string() }
}

fn cells(Totals { calls, sent, received, time, waiting }: Totals) -> [String; 5] {
    [calls.to_string(), sent.to_string(), received.to_string(), seconds(time), seconds(waiting)]
}

fn seconds(time: Nanoseconds) -> String {
    format!("{:.6}", time as f64 / 1e9)
}

/// Names go to the left of their column, and numbers to the right.
fn align(headings: &[&str], mut lines: Vec<Vec<String>>) -> String {
    lines.insert(0, headings.iter().map(|&heading| heading.into()).collect());
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let cell = |(column, cell): (usize, &String)| match headings[column] {
        "call" | "on" => format!("{cell:<0$}", widths[column]),
        _ => format!("{cell:>0$}", widths[column]),
    };
    let line = |cells: &Vec<String>| {
        cells.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
            + "\n"
    };
    lines.iter().map(line).collect()
}
