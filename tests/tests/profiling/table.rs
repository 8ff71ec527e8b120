//! The content of the profile.

use runnel_tests::{Job, Outcome};

use crate::PROGRAM;

/// The lines of standard error, each split into its cells.
pub struct Profile(Outcome);

impl Profile {
    pub fn of(job: Job, case: &str) -> Self {
        let outcome = job.arg(&*PROGRAM).arg(case).run();
        outcome.assert_ok();
        Self(outcome)
    }

    fn run(ranks: usize, case: &str) -> Self {
        Self::of(Job::new(ranks).arg("--profile"), case)
    }

    /// The cells after the first two, of the only line that begins so.
    #[track_caller]
    fn line(&self, first: &str, stream: &str) -> Vec<&str> {
        let lines = self.0.stderr.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let found: Vec<_> = lines.filter(|cells| cells.starts_with(&[first, stream])).collect();
        assert_eq!(found.len(), 1, "expected one line for {first} on {stream}: {}", self.0);
        found[0][2..].into()
    }

    /// Calls, bytes sent and bytes received.
    #[track_caller]
    fn counts(&self, first: &str, stream: &str) -> [u64; 3] {
        let cells = self.line(first, stream);
        [0, 1, 2].map(|column| cells[column].parse().unwrap())
    }

    /// Seconds in MPI, and seconds of waiting.
    #[track_caller]
    fn times(&self, first: &str) -> [f64; 2] {
        let cells = self.line(first, "default");
        [3, 4].map(|column| cells[column].parse().unwrap())
    }
}

#[test]
fn each_rank_and_stream_has_its_own_line() {
    let profile = Profile::run(2, "streams");
    assert!(profile.0.stderr.starts_with("runnel: profile of 2 ranks"), "{}", profile.0);
    for rank in ["0", "1"] {
        assert_eq!(profile.counts(rank, "default")[1..], [0, 0]);
        assert_eq!(profile.counts(rank, "1")[1..], [40, 80]);
        assert_eq!(profile.counts(rank, "2"), [31, 80, 40]);
    }
    assert_eq!(profile.counts("MPIX_Stream_isend", "1"), [20, 80, 0]);
    assert_eq!(profile.counts("MPIX_Stream_recv", "1"), [20, 0, 160]);
    assert_eq!(profile.counts("MPI_Wait", "2"), [20, 0, 0]);
}

#[test]
fn a_receive_counts_its_message_and_not_its_buffer() {
    let profile = Profile::run(3, "messages");
    let size = |message: u64, rank: u64| 100 * message + rank + 1;
    let total = |rank| (0..13).chain([7, 7]).map(|message| size(message, rank)).sum::<u64>();
    // Nothing tells of the message that a freed receive took.
    assert_eq!(profile.counts("1", "default")[1..], [total(1), total(0) - size(0, 0)]);
    let persistent = 3 * (0..3).map(|rank| size(7, rank)).sum::<u64>();
    assert_eq!(profile.counts("MPI_Startall", "default"), [9, persistent, persistent]);
    assert_eq!(profile.counts("MPI_Send_init", "default"), [3, 0, 0]);
    assert_eq!(profile.counts("MPI_Mrecv", "default"), [3, 0, 1806]);
}

#[test]
fn collectives_windows_and_files_count_what_a_rank_gives_and_gets() {
    let profile = Profile::run(3, "collectives");
    for (call, counts) in [
        ("MPI_Bcast", [3, 20, 40]),
        ("MPI_Allreduce", [3, 48, 48]),
        ("MPI_Gatherv", [3, 24, 24]),
        ("MPI_Iscatter", [3, 24, 24]),
        ("MPI_Alltoallv_c", [3, 36, 36]),
        ("MPI_Reduce_scatter", [3, 72, 24]),
        ("MPI_Start", [6, 24, 72]),
        ("MPI_Put", [3, 36, 0]),
        ("MPI_Get", [3, 0, 24]),
        ("MPI_Fetch_and_op", [3, 0, 12]),
        ("MPI_File_write", [3, 60, 0]),
        ("MPI_File_iread_at", [3, 0, 36]),
        // These were refused.
        ("MPI_Send", [3, 0, 0]),
    ] {
        assert_eq!(profile.counts(call, "default"), counts, "{call}");
    }
    assert_eq!(profile.line("MPI_Put", "default").last(), Some(&"\"halo\""));
}

#[test]
fn only_a_call_with_nothing_to_do_waits() {
    let profile = Profile::run(1, "waiting");
    let [time, waiting] = profile.times("MPI_Recv");
    assert!(0.0 < waiting && waiting <= time, "{}", profile.0);
    let [time, waiting] = profile.times("MPI_Iprobe");
    assert!(0.0 < waiting && waiting == time, "{}", profile.0);
    assert_eq!(profile.times("MPI_Send")[1], 0.0);
}

#[test]
fn a_name_stays_text() {
    let Profile(outcome) = Profile::run(2, "names");
    let line = outcome.stderr.lines().find(|line| line.starts_with("MPI_Barrier")).unwrap();
    assert!(line.ends_with(r#"  "a\"b\\c\n\u{1b}[2J\xff\xc3 é\"}]""#), "{outcome}");
}

#[test]
fn the_variable_needs_no_launcher_and_nothing_is_printed_without_it() {
    let run = |value| Job::command(&*PROGRAM).env("RUNNEL_PROFILE", value).arg("names").run();
    assert_eq!(Profile(run("1")).counts("MPI_Barrier", "default"), [1, 0, 0]);
    let outcome = run("off");
    outcome.assert_ok();
    assert_eq!(outcome.stderr, "");
}

#[test]
fn one_rank_can_be_profiled_alone() {
    let job = Job::new(2).arg(&*PROGRAM).args(["streams", ":", "-env", "RUNNEL_PROFILE", "on"]);
    let profile = Profile::of(job, "streams");
    assert!(profile.0.stderr.starts_with("runnel: profile of rank 2,"), "{}", profile.0);
    assert_eq!(profile.counts("MPIX_Stream_isend", "2"), [10, 80, 0]);
}

#[test]
fn the_table_is_whole_where_the_trace_is_cut() {
    let job = Job::new(2).args(["--profile", "--trace", "/dev/null"]);
    let profile = Profile::of(job.env("RUNNEL_TRACE_LIMIT", "10K"), "flood");
    let bytes = (0..2000).sum();
    assert_eq!(profile.counts("1", "default"), [2003, bytes, bytes]);
}
