//! MPICH's own Fortran and C++ libraries run on Runnel, in programs that were built for MPICH.

use std::path::Path;

use runnel_tests::{Build, Job, peer};

fn run_fortran(source: &str, binding: &str) {
    run(&Build::new(binding).against_fortran_of_mpich().compile_fortran(source, binding));
}

fn run(program: &Path) {
    for ranks in [2, 3] {
        Job::new(ranks).arg(program).succeed_on_runnel(ranks).assert_ok();
    }
}

#[test]
fn a_binding_makes_and_raises_errors() {
    let program = Build::new("binding_errors").source("tests/bindings/errors.c");
    Job::command(program.source("tests/suite/support/checks.c").compile()).run().assert_ok();
}

const INTEGER_HANDLES: &str = "tests/bindings/integer_handles.F90";

#[test]
#[ignore = "needs MPICH 5 and gfortran 15, which ci/install installs"]
fn fortran_with_mpif_h() {
    run_fortran(INTEGER_HANDLES, "WITH_INCLUDE");
}

#[test]
#[ignore = "needs MPICH 5 and gfortran 15, which ci/install installs"]
fn fortran_with_the_mpi_module() {
    run_fortran(INTEGER_HANDLES, "WITH_MODULE");
}

#[test]
#[ignore = "needs MPICH 5 and gfortran 15, which ci/install installs"]
fn fortran_with_the_mpi_f08_module() {
    run_fortran("tests/bindings/f08.f90", "WITH_F08");
}

#[test]
#[ignore = "needs MPICH 5, which ci/install installs"]
fn the_classes_of_cxx() {
    let build = Build::new("with_cxx_classes").against(&peer("mpich5")).compiler("c++");
    run(&build.flag("-lmpicxx").source("tests/bindings/classes.cpp").compile());
}
