//! How many ranks can run at once.

use super::report::Report;
use runnel::hardware::{Affinity, Resource};
use std::collections::HashSet;
use std::thread;

pub fn describe(report: &mut Report) {
    report.section("Cores");
    let affinity = Affinity::of_this_process();
    let processors = affinity.processors();
    let count = processors.len();
    report.row("affinity", format!("{} ({})", several(count, "processor"), ranges(processors)));
    let kinds = [
        (Resource::Core, "core"),
        (Resource::Package, "socket"),
        (Resource::NumaNode, "NUMA node"),
    ];
    let spread = Vec::from_iter(kinds.into_iter().filter_map(|(resource, noun)| {
        let instances = processors.iter().map(|&processor| resource.instance_of(processor));
        Some(several(instances.collect::<Option<HashSet<_>>>()?.len(), noun))
    }));
    if !spread.is_empty() {
        report.row("hardware", spread.join(", "));
    }
    // The standard library gives the lesser of the affinity and the quota, in whole processors.
    let available = thread::available_parallelism().map_or(count, usize::from);
    match available < count {
        true => report.row("cgroup quota", several(available, "processor")),
        false => report.row("cgroup quota", "none below that"),
    }
    report.row(
        "ranks",
        format!("{available} can run at once; more take turns, and wait without spinning"),
    );
}

fn several(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As `taskset -c` takes them.
fn ranges(processors: &[usize]) -> String {
    let runs = processors.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(runs).join(",")
}

#[cfg(test)]
mod tests {
    #[test]
    fn processors_are_listed_in_runs() {
        assert_eq!(super::ranges(&[0, 1, 2, 4, 8, 9]), "0-2,4,8-9");
    }
}
