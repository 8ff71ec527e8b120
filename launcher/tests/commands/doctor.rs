//! What `runnel doctor` says. Where it predicts which MPI is loaded, the program is run too.

use crate::loading::{PROGRAM, RPATH, RUNPATH, SHARED, compile, library};
use crate::support::Site;
use rustix::thread::{CpuSet, sched_getaffinity};

/// A site whose network library and GPU driver are empty files, whatever the machine has.
fn site() -> Site {
    let site = crate::loading::site();
    site.run("cd 'the prefix/lib' && touch libucp.so.0 libcuda.so.1").output();
    site
}

/// With the site's directory written as `~`.
#[derive(Debug)]
struct Report(String);

impl Report {
    /// `line` must end with 1 if there are `problems`, each of which is part of one line.
    #[track_caller]
    fn of(site: &Site, line: &str, problems: &[&str]) -> Self {
        let outcome = site.run(line);
        let status = Some(i32::from(!problems.is_empty()));
        assert!(outcome.status == status && outcome.stderr.is_empty(), "{outcome:#?}");
        let text = outcome.stdout.replace(site.path("").to_str().unwrap(), "~/");
        let found = Vec::from_iter(text.rsplit("\n\n").next().unwrap().lines().skip(1));
        assert_eq!(found.len(), problems.len(), "{text}");
        assert!(found.iter().zip(problems).all(|(line, part)| line.contains(part)), "{text}");
        Self(text)
    }

    /// The last row with this label.
    #[track_caller]
    fn row(&self, label: &str) -> &str {
        let found =
            self.0.lines().rev().find_map(|line| line.strip_prefix(&format!("  {label}  ")));
        found.unwrap_or_else(|| panic!("no row {label:?} in\n{}", self.0)).trim_start()
    }

    /// What the command that it advises prints.
    #[track_caller]
    fn follow(&self, site: &Site) -> String {
        site.run(&self.row("otherwise").replace("~/", site.path("").to_str().unwrap())).output()
    }
}

#[test]
fn it_says_which_mpi_is_loaded_and_its_advice_works() {
    let site = site();
    for (flags, route, means, advised) in [
        (RUNPATH, "a RUNPATH", "", "runnel\n"),
        (RPATH, "an RPATH, which outranks LD_LIBRARY_PATH", " and a preload", "preloaded runnel\n"),
    ] {
        compile(&site, "program", &format!("{PROGRAM} {flags} -Lmpich -lmpi"));
        assert_eq!(site.run("./program").output(), "mpich\n");
        let report = Report::of(&site, "runnel doctor ./program", &[]);
        assert_eq!(report.row("needs"), "libmpi.so.12, of MPICH's ABI");
        let expected = format!("loads another MPI: ~/mpich/libmpi.so.12, from {route}");
        assert_eq!(report.row("by itself"), expected);
        assert_eq!(
            report.row("under mpiexec"),
            format!("loads Runnel, by the library path{means}")
        );
        assert_eq!(report.follow(&site), advised);
    }

    let preload = "export LD_LIBRARY_PATH=\"$PWD/the prefix/lib\" LD_PRELOAD=librunnel.so.0";
    assert_eq!(site.run(&format!("{preload}; ./program")).output(), "preloaded runnel\n");
    let report = Report::of(&site, &format!("{preload}; runnel doctor program"), &[]);
    let expected = "loads Runnel: ~/the prefix/lib/librunnel.so.0, from LD_PRELOAD";
    assert_eq!(report.row("by itself"), expected);
    assert_eq!(report.row("otherwise"), "needs nothing more");
}

#[test]
fn it_looks_through_libraries_and_wrappers() {
    let site = site();
    compile(&site, "libsolver.so", &format!("{SHARED} $SOURCES/solver.c {RPATH} -Lmpich -lmpi"));
    compile(&site, "program", "$SOURCES/program.c -L. -lsolver -Wl,-rpath,'$ORIGIN'");
    site.script("wrapper", "touch ran; ./program");
    let report = Report::of(&site, "runnel doctor ./wrapper 'a $b' \"it's\"", &[]);
    assert!(!site.path("ran").exists());
    assert_eq!(report.row("may start"), "./program");
    assert_eq!(report.row("needs"), "libmpi.so.12, of MPICH's ABI, through ~/libsolver.so");
    assert!(report.row("otherwise").ends_with(r#" ./wrapper "a \$b" "it's""#), "{report:?}");
    assert_eq!(report.follow(&site), "preloaded runnel\n");

    site.run("runnel doctor libsolver.so").assert_ends(126, "name the program that loads it");
    let report = Report::of(&site, "runnel doctor true", &[]);
    assert!(report.row("needs").starts_with("no MPI library itself"), "{report:?}");
}

#[test]
fn a_program_that_cannot_run_on_runnel_is_a_problem() {
    let site = site();
    site.run("mkdir other").output();
    library(&site, "other", "other", "libmpi.so.40");
    compile(&site, "program", &format!("{PROGRAM} -Lother -lmpi"));
    // The loader does not look in the working directory.
    let line = "cd other; runnel doctor ../program";
    let report = Report::of(&site, line, &["built for Open MPI (it needs libmpi.so.40)"]);
    assert!(!report.row("by itself").contains("~/other"), "{report:?}");
    assert_eq!(report.row("under mpiexec"), "does not start");

    compile(&site, "static", &format!("{PROGRAM} -DNAME='\"own\"' $SOURCES/library.c"));
    Report::of(&site, "runnel doctor ./static", &["has an MPI built in"]);
    let line = "rm 'the prefix/lib/librunnel.so.0'; runnel doctor";
    Report::of(&site, line, &["~/the prefix/lib/librunnel.so.0 is missing"]);
}

#[test]
fn a_missing_or_crashing_driver_is_explained() {
    let site = site();
    let report = Report::of(&site, "runnel doctor", &[]);
    assert_eq!(report.row("shared memory"), "usable");
    for (label, advice) in
        [("ucx", "Install UCX"), ("verbs", "make verbs"), ("CUDA", "install NVIDIA")]
    {
        let row = report.row(label);
        assert!(row.starts_with("not usable: ") && row.contains(advice), "{row}");
    }
    assert_eq!(
        [report.row("within a host"), report.row("between hosts")],
        ["shared memory", "nothing"]
    );
    Report::of(
        &site,
        "RUNNEL_TRANSPORT=ucx runnel doctor",
        &["RUNNEL_TRANSPORT is ucx, but cannot"],
    );

    compile(&site, "'the prefix/lib/libcuda.so.1'", &format!("{SHARED} $SOURCES/crashing.c"));
    Report::of(&site, "runnel doctor", &["(SIGKILL)); set RUNNEL_CUDA=off"]);
    let report = Report::of(&site, "RUNNEL_CUDA=off runnel doctor", &[]);
    assert_eq!(report.row("CUDA"), "not tried, since RUNNEL_CUDA is off");
}

#[test]
fn launchers_are_found_on_the_path() {
    let site = site();
    let line = "mkdir others; cd others; touch mpirun ompi_info srun mpiexec.hydra hydra_pmi_proxy \
                libpmix.so.2; chmod +x *; ln -s mpirun mpiexec";
    site.run(line).output();
    let report = Report::of(&site, "PATH=\"$PWD/the prefix/bin\" runnel doctor", &[]);
    assert_eq!(report.row("mpiexec"), "~/the prefix/bin/mpiexec");
    assert_eq!([report.row("Slurm"), report.row("Open MPI")], ["not on PATH"; 2]);
    assert!(report.row("Hydra").starts_with("not usable: "), "{report:?}");

    let line = "PATH=$PWD/others:$PATH LD_LIBRARY_PATH=$PWD/others runnel doctor";
    let report = Report::of(&site, line, &[]);
    assert!(report.row("mpiexec").contains("but a shell runs ~/others/mpiexec;"), "{report:?}");
    for (label, file) in [
        ("Hydra", "mpiexec.hydra,"),
        ("Slurm", "srun,"),
        ("Open MPI", "mpiexec,"),
        ("PMIx", "libpmix"),
    ] {
        assert!(report.row(label).starts_with(&format!("~/others/{file}")), "{report:?}");
    }
    Report::of(&site, "RUNNEL_HYDRA=others/srun runnel doctor", &["which is not Hydra"]);
}

#[test]
fn the_cores_are_those_of_the_affinity() {
    let allowed = sched_getaffinity(None).unwrap();
    let last = (0..CpuSet::MAX_CPU).rfind(|&processor| allowed.is_set(processor)).unwrap();
    let report = Report::of(&site(), &format!("taskset -c {last} runnel doctor"), &[]);
    assert_eq!(report.row("affinity"), format!("1 processor ({last})"));
    assert_eq!(report.row("cgroup quota"), "none below that");
    assert!(report.row("ranks").starts_with("1 can run at once"), "{report:?}");
}

#[test]
#[ignore = "needs two processors, and a mount namespace"]
fn a_cgroup_quota_limits_the_cores() {
    let site = site();
    // Control groups of both versions, in files that only this namespace sees.
    let script = r#"set -e; mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup
        while IFS=: read -r _ controllers group; do
            case ,$controllers, in
            ,,) mkdir -p ".$group"; touch ".$group/cgroup.controllers"; echo 150000 100000 > ".$group/cpu.max";;
            *,cpu,*) mkdir -p "cpu$group"; echo 150000 > "cpu$group/cpu.cfs_quota_us"
                echo 100000 > "cpu$group/cpu.cfs_period_us";;
            esac
        done < /proc/self/cgroup
        runnel doctor"#;
    site.script("limited", script);
    let report = Report::of(&site, "unshare --map-root-user --mount ./limited", &[]);
    assert_eq!(report.row("cgroup quota"), "1 processor");
    assert!(report.row("ranks").starts_with("1 can run at once"), "{report:?}");
}

#[test]
fn every_setting_is_shown_with_its_source() {
    let site = site();
    let line = r#"RUNNEL_PEER_TIMEOUT='1.5 min' RUNNEL_LINGER=on RUNNEL_CUDA_IPC=' No' UCX_TLS=tcp \
        MPIR_CVAR_X=1 RUNNEL_CC="$(printf 'a\n\033[2J')" runnel doctor"#;
    let report = Report::of(&site, line, &[]);
    for setting in runnel::config::SETTINGS {
        assert!(report.row(setting.declaration().name).ends_with(')'), "{report:?}");
    }
    for (name, expected) in [
        ("RUNNEL_SINGLE_COPY", "on (default)"),
        ("RUNNEL_PEER_TIMEOUT", "90 (set as \"1.5 min\")"),
        ("RUNNEL_LINGER", "on (set)"),
        ("RUNNEL_CUDA_IPC", "off (set as \" No\")"),
        ("RUNNEL_CC", r"a\n\u{1b}[2J (set)"),
        ("RUNNEL_CXX", "not set"),
        ("UCX_TLS", "tcp (set)"),
        ("MPIR_CVAR_X", "another MPI's, which Runnel's library does not read"),
    ] {
        assert_eq!(report.row(name), expected);
    }
}

#[test]
fn every_mistake_is_listed_with_what_was_meant() {
    let line = "RUNNEL_TRANSPROT=ucx RUNNEL_LINGER=ture RUNNEL_PEER_TIMEOUT=1,5m MPIEXEC_TIMEOUT=soon \
                RUNNEL_ABI=standrad runnel doctor";
    let problems = [
        "RUNNEL_TRANSPROT is not a setting, and is ignored; did you mean RUNNEL_TRANSPORT?",
        "did you mean 1.5m?",
        "RUNNEL_LINGER is \"ture\", but must be on or off; did you mean true?",
        "MPIEXEC_TIMEOUT",
        "must be mpich or standard; did you mean standard?",
    ];
    assert_eq!(
        Report::of(&site(), line, &problems).row("RUNNEL_LINGER"),
        "not valid (set as \"ture\")"
    );
}

#[test]
fn a_wrong_command_line_is_explained() {
    let site = Site::new();
    site.run("runnel").assert_ends(2, "try `runnel doctor`");
    site.run("runnel docter").assert_ends(2, "\"docter\" is not a command; did you mean doctor?");
    site.run("runnel doctor -n 2").assert_ends(2, "no option \"-n\"");
    site.run("runnel doctor ./absent").assert_ends(127, "no such file");
    site.run("runnel doctor 'the prefix'").assert_ends(126, "is not a file");
    assert!(site.run("runnel doctor --help").output().starts_with("Usage: runnel doctor [PROGRAM"));
}
