//! Which MPI library a program ends up with. The stand-ins print their names, after "preloaded"
//! if Runnel was and "profiled" if a profiler saw the call.

use crate::support::Site;

pub const PROGRAM: &str = "$SOURCES/program.c $SOURCES/solver.c";
pub const SHARED: &str = "-shared -fPIC";
pub const RPATH: &str = "-Wl,--disable-new-dtags,-rpath,'$ORIGIN/mpich:$ORIGIN/the tools'";
pub const RUNPATH: &str = "-Wl,--enable-new-dtags,-rpath,'$ORIGIN/mpich:$ORIGIN/the tools'";

/// A site with stand-ins for Runnel, MPICH and a profiler.
pub fn site() -> Site {
    let site = Site::new();
    site.run("mkdir 'the prefix/lib' mpich 'the tools'").output();
    library(&site, "runnel", "the prefix/lib", "libmpi.so.12");
    library(&site, "mpich", "mpich", "libmpi.so.12");
    site.run("cd 'the prefix/lib' && ln -s libmpi.so.12 libmpich.so.12 && ln -s libmpi.so.12 librunnel.so.0").output();
    compile(
        &site,
        "'the tools/libprofiler.so'",
        &format!("{SHARED} $SOURCES/profiler.c -Lmpich -lmpi"),
    );
    site
}

pub fn library(site: &Site, name: &str, directory: &str, soname: &str) {
    let flags = format!("{SHARED} -DNAME='\"{name}\"' -Wl,-soname,{soname} $SOURCES/library.c");
    compile(site, &format!("'{directory}/{soname}'"), &flags);
    site.run(&format!("ln -s {soname} '{directory}/libmpi.so'")).output();
}

pub fn compile(site: &Site, name: &str, flags: &str) {
    let common = "-Wall -Wextra -Werror -L'the tools' -Wl,-rpath-link,mpich";
    site.run(&format!("cc {common} -o {name} {flags}")).output();
}

/// Runs `./program` directly, then behind each kind of wrapper.
#[track_caller]
fn check(site: &Site, direct: &str, wrapped: &str) {
    assert_eq!(site.run("mpiexec ./program").output().trim(), direct);
    site.script("passing", "\"$@\"; exit");
    site.script("naming", "# It runs\n./program; exit");
    site.script("neighbour", "\"$(dirname \"$0\")/program\"; exit");
    for wrapper in [
        "env ./program",
        "sh -c './program; exit'",
        "./passing ./program",
        "./naming",
        "sh naming",
        "./neighbour",
    ] {
        assert_eq!(site.run(&format!("mpiexec {wrapper}")).output().trim(), wrapped, "{wrapper}");
    }
}

#[test]
fn the_library_path_is_enough_for_a_runpath() {
    let site = site();
    compile(&site, "program", &format!("{PROGRAM} {RUNPATH} -Lmpich -lmpi"));
    assert_eq!(site.run("./program").output(), "mpich\n");
    assert_eq!(site.run("mpiexec -genv LD_LIBRARY_PATH mpich ./program").output(), "runnel\n");
    check(&site, "runnel", "preloaded runnel");
}

#[test]
fn debians_name_for_mpich_leads_to_runnel() {
    let site = site();
    site.run("mkdir debian").output();
    library(&site, "debian", "debian", "libmpich.so.12");
    compile(&site, "program", &format!("{PROGRAM} -Ldebian -lmpi"));
    check(&site, "runnel", "preloaded runnel");
}

#[test]
fn an_rpath_to_another_mpi_takes_the_preload() {
    let site = site();
    compile(&site, "program", &format!("{PROGRAM} {RPATH} -Lmpich -lmpi"));
    assert_eq!(site.run("mpiexec --no-preload ./program").output(), "mpich\n");
    check(&site, "preloaded runnel", "preloaded runnel");

    site.run("rm -r mpich").output();
    assert_eq!(site.run("mpiexec ./program").output(), "runnel\n");
}

#[test]
fn so_does_the_rpath_of_a_library_or_module() {
    let site = site();
    compile(&site, "libsolver.so", &format!("{SHARED} $SOURCES/solver.c {RPATH} -Lmpich -lmpi"));
    compile(&site, "program", "$SOURCES/program.c -L. -lsolver -Wl,-rpath,'$ORIGIN'");
    compile(&site, "interpreter", "$SOURCES/interpreter.c -ldl");
    assert_eq!(site.run("./program; ./interpreter ./libsolver.so").output(), "mpich\nmpich\n");
    check(&site, "preloaded runnel", "preloaded runnel");
    assert_eq!(site.run("mpiexec ./interpreter ./libsolver.so").output(), "runnel\n");
}

#[test]
fn a_linked_profiler_still_sees_the_calls() {
    let site = site();
    for (path, expected) in [(RUNPATH, "profiled runnel"), (RPATH, "preloaded profiled runnel")] {
        compile(&site, "program", &format!("{PROGRAM} {path} -lprofiler -Lmpich -lmpi"));
        check(&site, expected, expected);
    }
}

#[test]
fn a_preloaded_profiler_stays_in_front() {
    let site = site();
    compile(&site, "program", &format!("{PROGRAM} {RPATH} -Lmpich -lmpi"));
    site.run("cp 'the tools/libprofiler.so' .").output();
    for line in [
        "LD_LIBRARY_PATH=mpich LD_PRELOAD=./libprofiler.so mpiexec ./program",
        "mpiexec -x LD_PRELOAD=./libprofiler.so env ./program",
    ] {
        assert_eq!(site.run(line).output(), "preloaded profiled runnel\n");
    }
}

#[test]
fn a_preloaded_profiler_does_not_bring_its_own_mpi() {
    let site = site();
    compile(
        &site,
        "libprofiler.so",
        &format!("{SHARED} $SOURCES/profiler.c {RPATH} -Lmpich -lmpi"),
    );
    compile(&site, "libsolver.so", &format!("{SHARED} $SOURCES/solver.c -Lmpich -lmpi"));
    compile(&site, "program", "$SOURCES/program.c -L. -lsolver -Wl,-rpath,'$ORIGIN'");
    let line = "mpiexec -x LD_PRELOAD=./libprofiler.so ./program";
    assert_eq!(site.run(line).output(), "preloaded profiled runnel\n");
}

#[test]
#[ignore = "needs the compiler's AddressSanitizer runtime"]
fn an_address_sanitizer_build_runs() {
    let site = site();
    for (flags, expected) in [
        (RUNPATH.to_string(), "runnel"),
        (RPATH.to_string(), "preloaded runnel"),
        (format!("{RPATH} -lprofiler"), "preloaded profiled runnel"),
    ] {
        compile(&site, "program", &format!("-fsanitize=address {PROGRAM} {flags} -Lmpich -lmpi"));
        check(&site, expected, expected);
    }
}

#[test]
fn the_standard_abi_has_a_library_of_its_own() {
    let site = site();
    site.run("mkdir other; rm 'the prefix/lib/libmpi.so'").output();
    library(&site, "other", "other", "libmpi_abi.so.1");
    let rpath = "-Wl,--disable-new-dtags,-rpath,'$ORIGIN/other' -Lother -lmpi";
    compile(&site, "program", &format!("{PROGRAM} {rpath}"));
    site.run("mpiexec ./program").assert_ends(1, "librunnel_abi.so.0\" is missing");

    library(&site, "standard", "the prefix/lib", "libmpi_abi.so.1");
    site.run("ln -s libmpi_abi.so.1 'the prefix/lib/librunnel_abi.so.0'").output();
    check(&site, "preloaded standard", "preloaded standard");
    // The inner job must not keep the preload that the outer one gave its shell.
    site.script("nested", "name=gram; mpiexec ./pro$name");
    assert_eq!(site.run("mpiexec ./nested").output(), "preloaded standard\n");

    compile(&site, "libsolver.so", &format!("{SHARED} $SOURCES/solver.c {rpath}"));
    compile(&site, "interpreter", "$SOURCES/interpreter.c -ldl");
    let line = "mpiexec ./interpreter ./libsolver.so";
    assert_eq!(site.run(&format!("RUNNEL_ABI=' Standard' {line}")).output(), "standard\n");
    site.run(&format!("RUNNEL_ABI=yes {line}")).assert_ends(2, "must be mpich or standard");
}

#[test]
fn another_abi_is_refused() {
    let site = site();
    for (soname, abi) in
        [("libmpi.so.40", "Open MPI"), ("libmpi_abi.so.0", "another version of the standard ABI")]
    {
        site.run("rm -rf other; mkdir other").output();
        library(&site, "other", "other", soname);
        compile(&site, "program", &format!("{PROGRAM} -Lother -lmpi"));
        for line in ["mpiexec ./program", "mpiexec env ./program"] {
            site.run(line).assert_ends(126, &format!("was built for {abi} (it needs {soname})"));
        }
    }
}

#[test]
fn a_missing_library_is_not_replaced_by_another_mpi() {
    let site = site();
    compile(&site, "program", &format!("{PROGRAM} {RUNPATH} -Lmpich -lmpi"));
    site.run("rm -r 'the prefix/lib'; mpiexec ./program")
        .assert_ends(1, "installation is incomplete");
}

#[test]
fn a_damaged_executable_is_left_to_the_kernel() {
    let site = Site::new();
    for length in [4, 64, 200, 1000] {
        let line = format!("head -c {length} /bin/sh > cut; chmod +x cut; mpiexec echo ./cut");
        assert_eq!(site.run(&line).output(), "./cut\n");
    }
}
