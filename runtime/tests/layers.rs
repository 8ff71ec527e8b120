//! Holds the sources to the table of layers in `src/lib.rs`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The files and directories that only tests are built from.
const UNSHIPPED: [&str; 4] = ["fuzz", "properties", "testing", "tests"];

/// Each module's row, from the top.
fn layers() -> BTreeMap<&'static str, usize> {
    let rows = include_str!("../src/lib.rs").lines().filter(|line| line.starts_with("//! |"));
    let modules = |(layer, row): (usize, &'static str)| {
        row.split('`').skip(1).step_by(2).map(move |it| (it.trim_start_matches("mod@"), layer))
    };
    rows.enumerate().flat_map(modules).collect()
}

fn name(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn shipped_entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| !UNSHIPPED.contains(&name(path)))
}

/// Visits each line and its number, apart from comments and inline modules of tests.
fn for_each_line(path: &Path, visit: &mut impl FnMut(&Path, usize, &str)) {
    if path.is_dir() {
        return shipped_entries(path).for_each(|path| for_each_line(&path, visit));
    }
    let text = fs::read_to_string(path).unwrap();
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        if line.starts_with("#[cfg(test)") || line.starts_with("#[cfg(all(test,") {
            lines.find(|(line, _)| !line.starts_with(' ') && line.ends_with([';', '}']));
        } else if !line.trim_start().starts_with("//") {
            visit(path, number, line);
        }
    }
}

#[test]
fn every_module_has_a_layer_and_names_none_above_it() {
    let (layers, mut faults) = (layers(), Vec::new());
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let modules = Vec::from_iter(shipped_entries(&sources).filter(|path| name(path) != "lib"));
    let mut names = Vec::from_iter(modules.iter().map(|path| name(path)));
    names.sort_unstable();
    assert_eq!(Vec::from_iter(layers.keys().copied()), names, "the table, and the modules");

    for module in &modules {
        for_each_line(module, &mut |path, number, line| {
            for rest in line.split("crate::").skip(1) {
                let named = rest.split(|it: char| !it.is_alphanumeric() && it != '_').next();
                // `crate::{..}` fails too, since it would hide the names.
                if layers.get(named.unwrap()).is_none_or(|&layer| layer < layers[name(module)]) {
                    faults.push(format!("{}:{number}: {}", path.display(), line.trim()));
                }
            }
        });
    }
    assert!(faults.is_empty(), "these name no module at or below their own layer:\n{faults:#?}");
}
