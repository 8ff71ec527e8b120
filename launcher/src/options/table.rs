//! Every option, once: its spellings, its values and its line of help.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Ranks,
    Variable,
    GlobalVariable,
    Export,
    Directory,
    Label,
    BindTo,
    MapBy,
    ReportBindings,
    Timeout,
    Profile,
    Trace,
    Check,
    NoPreload,
    Hosts,
    HostFile,
    RanksPerHost,
    UniverseSize,
    Help,
    Version,
    /// Another launcher's option, with this many values, that asks for nothing Runnel lacks.
    Ignored(usize),
    /// Hydra's option, with this many values, for reaching other hosts.
    ForHydra(usize),
    /// `--rank-by`, whose policies are all one on a single machine.
    RankBy,
}

struct Entry {
    meaning: Meaning,
    spellings: &'static str,
    values: &'static str,
    help: &'static str,
}

const fn entry(
    meaning: Meaning,
    spellings: &'static str,
    values: &'static str,
    help: &'static str,
) -> Entry {
    Entry { meaning, spellings, values, help }
}

#[rustfmt::skip]
const OPTIONS: &[Entry] = {
    use Meaning::*;
    &[
        entry(Ranks, "-n -np -c", "N", "Start N ranks of this program (default 1)"),
        entry(Variable, "-env", "NAME VALUE", "Set a variable for this program"),
        entry(GlobalVariable, "-genv", "NAME VALUE", "Set a variable for every program"),
        entry(Export, "-x", "NAME[=VALUE]", "Set a variable; ranks inherit all others"),
        entry(Directory, "-wdir -wd", "DIRECTORY", "Start the ranks in DIRECTORY"),
        entry(Label, "-l -prepend-rank --tag-output", "", "Start each line of output with its rank"),
        entry(BindTo, "--bind-to", "UNIT[:N]", "Bind each rank to N units (default none)"),
        entry(MapBy, "--map-by", "POLICY", "Take PE=N and ppr:N:node from POLICY"),
        entry(ReportBindings, "--report-bindings", "", "Print each rank's processors"),
        entry(Timeout, "--timeout", "SECONDS", "End the job after SECONDS, with status 124"),
        entry(Profile, "--profile", "", "Print calls, bytes and waiting time at the end"),
        entry(Trace, "--trace", "FILE", "Write a timeline that Perfetto opens"),
        entry(Check, "--check", "", "Check the program's use of MPI"),
        entry(NoPreload, "--no-preload", "", "Set the library path and nothing else"),
        entry(Hosts, "-H -host -hosts", "LIST", "Hosts, as NAME[:SLOTS],..."),
        entry(HostFile, "-f -hostfile -machinefile", "FILE", "The same, from a file"),
        entry(RanksPerHost, "-ppn -N -npernode -perhost", "N", "Start N ranks on each host"),
        entry(UniverseSize, "-usize", "N", "Set MPI_UNIVERSE_SIZE"),
        entry(Help, "-h --help", "", "Print this text"),
        entry(Version, "-V --version", "", "Print the version"),
    ]
};

/// Options that change nothing about a job on one machine.
const OTHERS: [(Meaning, &str); 6] = [
    (
        Meaning::Ignored(0),
        "--allow-run-as-root --oversubscribe --use-hwthread-cpus -q --quiet -v --verbose \
         -envall -genvall",
    ),
    (Meaning::Ignored(1), "-envlist -genvlist"),
    (Meaning::Ignored(2), "--mca --gmca --omca --prtemca --pmixmca"),
    (Meaning::RankBy, "--rank-by"),
    (Meaning::ForHydra(0), "-disable-hostname-propagation"),
    (Meaning::ForHydra(1), "-launcher -launcher-exec -bootstrap -bootstrap-exec -iface -localhost"),
];

/// The option called `name`, which has no dashes.
pub fn find(name: &str) -> Option<Meaning> {
    let mut options = OPTIONS.iter().map(|entry| (entry.meaning, entry.spellings)).chain(OTHERS);
    let spells = |spelling: &str| spelling.trim_start_matches('-') == name;
    options.find(|(_, spellings)| spellings.split(' ').any(spells)).map(|(meaning, _)| meaning)
}

pub fn help() -> String {
    let mut text = String::from(
        "Usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...\n\n\
         Runs an MPI job on this machine, or hands it to Hydra if it names other hosts.\n\
         Options take one dash or two.\n\n",
    );
    for Entry { spellings, values, help, .. } in OPTIONS {
        let usage = format!("{} {values}", spellings.replace(' ', ", "));
        text += &format!("  {usage:<35}{help}\n");
    }
    text += "\nUNIT is none, hwthread, core, socket or numa. MPIEXEC_TIMEOUT is the default timeout.\n\
             Before the first program, -x and -wdir hold for every program.\n";
    for (title, for_hydra) in [
        ("Passed on if Hydra runs the job", true),
        ("Accepted for the sake of existing scripts, and ignored", false),
    ] {
        text += &format!("\n{title}:\n");
        let names: Vec<_> = (OTHERS.iter())
            .filter(|(meaning, _)| matches!(meaning, Meaning::ForHydra(_)) == for_hydra)
            .flat_map(|(_, names)| names.split(' '))
            .collect();
        for line in names.chunks(5) {
            text += &format!("  {}\n", line.join(" "));
        }
    }
    text
}
