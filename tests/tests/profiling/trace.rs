//! The content of the trace.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use runnel_tests::{Job, Outcome, Ucx};
use serde_json::Value;

use crate::PROGRAM;

/// A trace that keeps the rules of its format.
pub struct Trace {
    whole: Value,
    bytes: usize,
}

fn nanoseconds(microseconds: &Value) -> u64 {
    let microseconds = microseconds.as_f64().unwrap();
    assert!(microseconds >= 0.0);
    (microseconds * 1000.0).round() as u64
}

fn span(slice: &Value) -> (u64, u64) {
    let start = nanoseconds(&slice["ts"]);
    (start, start + nanoseconds(&slice["dur"]))
}

fn rank(event: &Value) -> u64 {
    event["pid"].as_u64().unwrap() - 1
}

impl Trace {
    pub fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let trace = Self { whole: serde_json::from_str(&text).unwrap(), bytes: text.len() };
        trace.check_nesting();
        trace
    }

    fn of(job: Job, case: &str) -> (Self, Outcome) {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a trace.json");
        let outcome = job.arg("--trace").arg(&path).arg(&*PROGRAM).arg(case).run();
        outcome.assert_ok();
        (Self::read(&path), outcome)
    }

    fn events(&self, phase: &str) -> impl Iterator<Item = &Value> {
        let all = self.whole["traceEvents"].as_array().unwrap().iter();
        all.filter(move |event| event["ph"] == phase)
    }

    pub fn slices(&self, name: &str) -> Vec<&Value> {
        self.events("X").filter(|slice| slice["name"] == name).collect()
    }

    /// The name of an event's track.
    fn track(&self, event: &Value) -> &str {
        let names_it = |it: &&Value| it["name"] == "thread_name" && it["tid"] == event["tid"];
        let [title] = self.events("M").filter(names_it).collect::<Vec<_>>()[..] else {
            panic!("expected one name for the track of {event}");
        };
        assert_eq!(title["pid"], event["pid"]);
        title["args"]["name"].as_str().unwrap()
    }

    /// Perfetto drops a slice that overlaps another without lying inside it.
    fn check_nesting(&self) {
        let mut tracks = BTreeMap::<_, Vec<_>>::new();
        for slice in self.events("X") {
            tracks.entry(slice["tid"].as_u64()).or_default().push(span(slice));
        }
        for mut spans in tracks.into_values() {
            spans.sort_by_key(|&(start, end)| (start, u64::MAX - end));
            let mut open: Vec<u64> = Vec::new();
            for (start, end) in spans {
                open.retain(|&other| other > start);
                assert!(open.last().is_none_or(|&other| end <= other), "{start}..{end} overlaps");
                open.push(end);
            }
        }
    }

    /// The slices at both ends of each, found as Perfetto finds them.
    fn arrows(&self) -> Vec<(&Value, &Value)> {
        let innermost = |end: &Value| {
            let time = nanoseconds(&end["ts"]);
            let holds =
                |it: &&Value| it["tid"] == end["tid"] && (span(it).0..span(it).1).contains(&time);
            self.events("X").filter(holds).max_by_key(|it| span(it).0).expect("an enclosing slice")
        };
        let starts: BTreeMap<_, _> = self.events("s").map(|it| (it["id"].as_u64(), it)).collect();
        let ends: BTreeMap<_, _> = self.events("f").map(|it| (it["id"].as_u64(), it)).collect();
        assert!(starts.keys().eq(ends.keys()) && starts.len() == self.events("s").count());
        let arrow = |(start, end): (&Value, &Value)| {
            assert!(start["cat"] == end["cat"] && start["name"] == end["name"] && end["bp"] == "e");
            let (from, to) = (innermost(start), innermost(end));
            assert!(span(from).0 < span(to).0, "{from} starts after {to}");
            // In every case, the size tells the message.
            assert_eq!(from["args"]["bytes"].as_u64().unwrap_or(0), to["args"]["bytes"], "{from}");
            assert_eq!(to["args"]["source"], rank(from));
            (from, to)
        };
        starts.into_values().zip(ends.into_values()).map(arrow).collect()
    }
}

fn has_an_arrow_for_each_message(job: Job) {
    let (trace, _) = Trace::of(job, "messages");
    let arrows = trace.arrows();
    assert_eq!((arrows.len(), trace.slices("message").len()), (3 * 14, 3 * 14));
    assert!(arrows.iter().all(|(from, to)| rank(to) == (rank(from) + 1) % 3));
    assert!(trace.whole["otherData"]["cut"].is_null());
}

#[test]
fn each_arrow_joins_a_send_and_its_own_receive() {
    has_an_arrow_for_each_message(Job::new(3));
}

#[test]
fn the_check_changes_no_arrow() {
    has_an_arrow_for_each_message(Job::new(3).arg("--check"));
}

#[test]
#[ignore = "needs UCX"]
fn the_reports_cross_a_network() {
    has_an_arrow_for_each_message(Ucx::Debian.job(3));
}

#[test]
fn no_arrow_is_guessed() {
    let (trace, _) = Trace::of(Job::new(2), "unknown_match");
    assert_eq!((trace.arrows().len(), trace.slices("message").len()), (0, 2));
}

#[test]
fn each_stream_has_a_track() {
    let (trace, _) = Trace::of(Job::new(2), "streams");
    let tracks: BTreeSet<_> = trace.events("X").map(|it| (rank(it), trace.track(it))).collect();
    let names = ["default stream", "stream 1", "stream 2"];
    assert!(tracks.into_iter().eq((0..2).flat_map(|rank| names.map(|name| (rank, name)))));
    let arrows = trace.arrows();
    assert_eq!(arrows.len(), 40);
    for (from, to) in arrows {
        let expected = if to["args"]["bytes"] == 4 { [1, 2] } else { [2, 1] };
        assert_eq!([trace.track(from), trace.track(to)], expected.map(|stream| names[stream]));
    }
}

#[test]
fn threads_that_overlap_on_a_stream_get_further_tracks() {
    let (trace, _) = Trace::of(Job::new(1), "overlapping");
    let tracks = ["MPI_Ssend", "MPI_Recv"].map(|call| trace.track(trace.slices(call)[0]));
    assert_eq!(BTreeSet::from(tracks), ["default stream", "default stream (overlapping 1)"].into());
}

#[test]
fn a_callback_lies_inside_its_call_and_no_poll_is_lost() {
    let (trace, _) = Trace::of(Job::new(1), "waiting");
    let [outer, inner] = ["MPI_Recv", "MPI_Send"].map(|call| trace.slices(call)[0]);
    assert!(outer["tid"] == inner["tid"] && span(outer).0 < span(inner).0);
    assert_eq!(trace.arrows().len(), 1);
    let calls = |slice: &Value| slice["args"]["calls"].as_u64().unwrap_or(1);
    assert_eq!(trace.slices("MPI_Iprobe").into_iter().map(calls).sum::<u64>(), 1000);
}

#[test]
fn a_name_stays_text() {
    let (trace, _) = Trace::of(Job::new(1), "names");
    assert_eq!(trace.slices("MPI_Barrier")[0]["args"]["on"], "a\"b\\c\n\x1b[2J\\xff\\xc3 é\"}]");
}

#[test]
fn a_trace_keeps_to_its_limit_and_says_where_it_is_cut() {
    let (trace, outcome) = Trace::of(Job::new(2).env("RUNNEL_TRACE_LIMIT", "100 KB"), "flood");
    assert!((50 << 10..=100 << 10).contains(&trace.bytes), "{} bytes", trace.bytes);
    for notice in [&outcome.stderr, trace.whole["otherData"]["cut"].as_str().unwrap()] {
        assert!(notice.contains("cut short for 2 of 2 ranks"), "{notice}");
        assert!(notice.contains("RUNNEL_TRACE_LIMIT"), "{notice}");
    }
    assert!(trace.events("i").map(rank).eq(0..2));
    assert_eq!(trace.arrows().len(), trace.slices("MPI_Sendrecv").len());
}
