//! The compiler wrappers.

use crate::loading;
use crate::support::Site;

#[test]
fn a_program_builds_and_runs_with_no_launcher() {
    let site = loading::site();
    let build =
        "mpicc -c $SOURCES/solver.c && mpicc $SOURCES/program.c solver.o -Lmpich && ./a.out";
    assert_eq!(site.run(build).output(), "runnel\n");
    // A RUNPATH gives way to the library path, where an RPATH would not.
    assert_eq!(site.run("LD_LIBRARY_PATH=mpich ./a.out").output(), "mpich\n");
}

#[test]
fn the_installation_may_move_and_what_is_shown_can_be_run() {
    let site = loading::site();
    let line = r#"mv 'the prefix' 'a, "$b"' && ln -s 'a, "$b"/bin/mpicc' link &&
        eval "$(./link -show $SOURCES/program.c $SOURCES/solver.c)" && ./a.out"#;
    assert_eq!(site.run(line).output(), "runnel\n");
}

#[test]
fn build_systems_get_their_answers() {
    let site = Site::new();
    let prefix = site.path("the prefix").display().to_string();
    let compiling = format!("cc -I\"{prefix}/include\"");
    let linking = format!(
        "{compiling} -L\"{prefix}/lib\" -Wl,-rpath -Wl,\"{prefix}/lib\" -Wl,--enable-new-dtags -lmpi\n"
    );
    assert_eq!(site.run("mpicc -show").output(), linking);
    assert_eq!(site.run("mpicc -link-info").output(), linking);
    assert_eq!(site.run("mpicc -compile-info").output(), format!("{compiling}\n"));
    for flag in ["-c", "-E", "-S", "-MM"] {
        let shown = site.run(&format!("mpicc -show {flag} a.c")).output();
        assert_eq!(shown, format!("{compiling} {flag} a.c\n"));
    }
    site.run("mpicc -showme:compile").assert_ends(2, "Open MPI's option");
    site.run("mpicc -v").assert_ends(0, "version");
}

#[test]
fn the_standard_abi_can_be_chosen() {
    let site = Site::new();
    site.run("ln -s 'the prefix/bin/mpicc' mpicc_abi").output();
    for wrapper in ["mpicc -mpi-abi", "mpicxx -mpi_abi", "./mpicc_abi", "mpicc -DMPI_ABI"] {
        let shown = site.run(&format!("{wrapper} -show -c a.c")).output();
        assert!(shown.ends_with("/include\" -DMPI_ABI -c a.c\n"), "{wrapper}: {shown}");
        let shown = site.run(&format!("{wrapper} -show a.o")).output();
        assert!(shown.ends_with(" a.o -lmpi_abi\n"), "{wrapper}: {shown}");
    }
}

#[test]
fn the_compiler_can_be_chosen() {
    let site = Site::new();
    for (line, expected) in [
        ("MPICH_CC=one mpicxx", "c++"),
        ("MPICH_CC='ccache one' mpicc", "ccache one"),
        ("MPICH_CC=one RUNNEL_CC=two mpicc", "two"),
        ("RUNNEL_CC=two mpicc -cc=three", "three"),
        ("MPICH_CXX=one RUNNEL_CXX= mpicxx", "one"),
        ("RUNNEL_CXX=two mpicxx -cxx=three", "three"),
    ] {
        let shown = site.run(&format!("{line} -show")).output();
        assert!(shown.starts_with(&format!("{expected} -I")), "{line}: {shown}");
    }
    site.run("mpicc -cc=absent a.c").assert_ends(127, "cannot run \"absent\"");
    site.run("mpicc -cc= a.c").assert_ends(2, "name is empty");
    site.run("MPICH_CC=mpicc mpicc a.c").assert_ends(2, "is this wrapper itself");
}

#[test]
fn fortran_needs_its_bindings() {
    let site = Site::new();
    site.run("mpifort a.f90").assert_ends(1, "no Fortran bindings; install gfortran");
    site.run("mkdir 'the prefix/lib' && touch 'the prefix/lib/libmpifort.so.12'").output();
    let shown = site.run("mpifort -show a.f90").output();
    assert!(shown.starts_with("gfortran -I") && shown.ends_with(" -lmpifort -lmpi\n"), "{shown}");
    for line in ["MPICH_FC=one RUNNEL_FC=two mpifort", "RUNNEL_FC=one mpifort -f90=two"] {
        let shown = site.run(&format!("{line} -show")).output();
        assert!(shown.starts_with("two -I") && !shown.contains(" -f"), "{line}: {shown}");
    }
    site.run("mpifort -mpi-abi a.f90").assert_ends(2, "only for MPICH's ABI");
}
