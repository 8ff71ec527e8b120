//! Runnel's own Fortran bindings: with its modules, and under programs compiled with MPICH's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use runnel_tests::{Build, Job, exports_of, peer, prefix};

const BINDINGS: [&str; 3] = ["WITH_INCLUDE", "WITH_MODULE", "WITH_F08"];

fn own(name: &str, source: &str, binding: &str) -> PathBuf {
    let build = Build::new(&format!("{name}-{binding}")).compiler(prefix().join("bin/mpifort"));
    build.compile_fortran(source, binding)
}

fn run(program: &Path) {
    let directory = tempfile::tempdir().expect("a directory for files");
    for ranks in [1, 3] {
        Job::new(ranks).arg(program).arg(directory.path()).run().assert_ok();
    }
}

#[test]
#[ignore = "needs gfortran"]
fn each_kind_of_argument_is_converted() {
    for binding in BINDINGS {
        run(&own("arguments", "tests/fortran/arguments.F90", binding));
    }
}

#[test]
#[ignore = "needs gfortran"]
fn callbacks_and_attributes_work() {
    let integers = "tests/bindings/integer_handles.F90";
    for (source, binding) in [integers, integers, "tests/bindings/f08.f90"].iter().zip(BINDINGS) {
        Job::new(2).arg(own("callbacks", source, binding)).run().assert_ok();
    }
}

#[test]
#[ignore = "needs gfortran"]
fn the_modules_take_sections_in_nonblocking_calls() {
    for binding in &BINDINGS[1..] {
        let program = own("sections", "tests/fortran/sections.F90", binding);
        run(&program);
        Job::new(2).arg("--check").arg(program).run().assert_ok();
    }
}

#[test]
#[ignore = "needs gfortran, and gfortran 15, which ci/install installs"]
fn a_later_gfortran_reads_the_modules() {
    let compiler = peer("gfortran15").join("bin/x86_64-conda-linux-gnu-gfortran");
    let build = Build::new("sections-15").compiler(prefix().join("bin/mpifort"));
    // It warns of any array of assumed size that is given to a dummy of assumed rank.
    let build = build.flag(format!("-fc={}", compiler.display())).flag("-Wno-surprising");
    run(&build.compile_fortran("tests/fortran/sections.F90", "WITH_F08"));
}

#[test]
#[ignore = "needs gfortran"]
fn fixed_form_works_and_can_be_profiled() {
    let program = own("fixed_form", "tests/fortran/fixed_form.f", "WITH_INCLUDE");
    let outcome = Job::new(2).arg("--profile").arg(program).run();
    outcome.assert_ok();
    assert!(outcome.stderr.contains("Allreduce"), "{outcome}");
}

#[test]
#[ignore = "needs gfortran"]
fn an_abort_writes_out_what_was_written_and_waits_for_no_lock() {
    let program = own("aborting", "tests/fortran/aborting.f90", "WITH_F08");
    let log = tempfile::NamedTempFile::new().unwrap();
    let abort = || Job::new(1).arg(&program).arg(log.path());
    assert_eq!(abort().run().status.code(), Some(3));
    assert_eq!(fs::read_to_string(&log).unwrap(), "last words\n");
    assert_eq!(abort().arg("inside a write").run().status.code(), Some(3));
}

/// A RUNPATH gives way to the library path, which `mpiexec` begins with Runnel's directory.
#[test]
#[ignore = "needs MPICH 5 and gfortran 15, which ci/install installs"]
fn programs_compiled_with_the_modules_of_mpich_run_on_it() {
    let integers = "tests/bindings/integer_handles.F90";
    for (source, binding) in [integers, integers, "tests/bindings/f08.f90"].iter().zip(BINDINGS) {
        let build = Build::new(&format!("of-mpich-{binding}")).against_fortran_of_mpich();
        let program = build.flag("-Wl,--enable-new-dtags").compile_fortran(source, binding);
        let (outcome, loaded) = Job::new(2).arg(program).run_noting_libraries();
        outcome.assert_ok();
        let bindings = loaded.iter().filter(|it| it.ends_with("libmpifort.so.12"));
        assert_eq!(Vec::from_iter(bindings), [&prefix().join("lib/libmpifort.so.12"); 2]);
    }
}

#[test]
#[ignore = "needs gfortran, and MPICH 4 and 5"]
fn every_name_that_a_program_can_take_from_mpich_is_there() {
    // What its modules keep to themselves, and the tables of types, which each program makes anew.
    let private =
        "c_interface _MOD___ mpirinit MPIR_F_ MPI_F_ARG MPI_F_ERRCODES _c2f _f2c _f082c _assign_";
    let ours = exports(&prefix());
    for mpich in ["mpich4", "mpich5"] {
        let mut theirs = exports(&peer(mpich));
        theirs.retain(|name| name != "_init" && name != "_fini");
        theirs.retain(|name| !private.split(' ').any(|part| name.contains(part)));
        assert!(theirs.len() > 3000, "only {} names in {mpich}", theirs.len());
        let missing = Vec::from_iter(theirs.difference(&ours));
        assert!(missing.is_empty(), "{mpich} also has {missing:?}");
    }
}

#[test]
#[ignore = "needs gfortran and MPICH 5"]
fn constants_have_the_values_of_mpich() {
    let (theirs, ours) = (parameters(&peer("mpich5")), parameters(&prefix()));
    assert!(theirs.len() > 250, "only {} constants", theirs.len());
    let different = Vec::from_iter(theirs.iter().filter(|&(name, it)| ours.get(name) != Some(it)));
    assert!(different.is_empty(), "MPICH has {different:?}");
}

fn exports(installation: &Path) -> BTreeSet<String> {
    exports_of(&installation.join("lib/libmpifort.so.12")).into_keys().collect()
}

/// Those of `mpif.h`.
fn parameters(installation: &Path) -> BTreeMap<String, String> {
    let text = fs::read_to_string(installation.join("include/mpif.h")).expect("reading mpif.h");
    let text = text.to_uppercase().replace(' ', "");
    let parameter = |line: &str| {
        let (name, value) = line.strip_prefix("PARAMETER(")?.strip_suffix(')')?.split_once('=')?;
        let less_one = value.strip_suffix("-1").and_then(|it| it.parse::<i32>().ok());
        Some((name.to_owned(), less_one.map_or(value.to_owned(), |it| (it - 1).to_string())))
    };
    text.lines().filter_map(parameter).collect()
}
