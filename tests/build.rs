//! Lists the tests that `suite/*.c` and `gpu/*.c` declare, so that the C files are the only list.
//!
//! A declaration such as `TEST(name, RANKS(1, 2), ANY_LEVEL)` is also valid input for a Rust macro,
//! so this only has to find them. `suite_declarations.rs` is the harness's table, and
//! `suite_tests.rs` has a module for each file with a call of `suite_test!(name)` for each test.
//! `suite_sources.rs` lists the C files. The GPU tests have the same files, named `gpu_*.rs`.

use std::path::{Path, PathBuf};
use std::{env, fs};

const MACROS: [&str; 4] = ["COMMUNICATION_TEST(", "GPU_TEST(", "TEST(", "FATAL_TEST("];

fn main() {
    list("suite", &["suite", "suite/support"]);
    list("gpu", &["gpu", "gpu/support", "suite/support"]);
}

fn list(suite: &str, directories: &[&str]) {
    println!("cargo::rerun-if-changed={suite}");
    let sources: Vec<_> = directories.iter().flat_map(c_files).collect();
    let (mut table, mut tests) = (String::new(), String::new());
    for path in &sources {
        let text = fs::read_to_string(path).expect("reading a source");
        let file = path.file_stem().expect("a file name").display();
        let mut module = String::new();
        for declaration in declarations(&text) {
            let name = declaration.split(['(', ',']).nth(1).expect("a test has a name");
            table += &format!("declaration!({file}, {declaration}),\n");
            module += &format!("suite_test!({name});\n");
        }
        if !module.is_empty() {
            tests += &format!("mod {file} {{\n{module}}}\n");
        }
    }
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let write = |name: &str, text: String| {
        fs::write(output.join(format!("{suite}_{name}.rs")), text).expect("writing a list");
    };
    write("declarations", format!("&[{table}]"));
    write("tests", tests);
    write("sources", format!("{sources:?}"));
}

/// The C files in `directory`, less those that are for another processor.
fn c_files(directory: impl AsRef<Path>) -> Vec<PathBuf> {
    let on_x86_64 = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|name| name == "x86_64");
    let mut files: Vec<_> = (fs::read_dir(directory).expect("listing the suite"))
        .map(|entry| entry.expect("listing the suite").path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "c"))
        .filter(|path| on_x86_64 || !path.to_string_lossy().ends_with("_x86_64.c"))
        .collect();
    files.sort();
    files
}

/// Each declaration that starts a line, up to its body.
fn declarations(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('\n')
        .map(|(end_of_line, _)| &text[end_of_line + 1..])
        .filter(|rest| MACROS.iter().any(|name| rest.starts_with(name)))
        .map(|rest| rest.split_once(" {").expect("a test has a body").0)
}
