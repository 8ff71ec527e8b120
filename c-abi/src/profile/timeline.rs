//! The trace, in the JSON of the Trace Event Format: a process for each rank, and a thread for each
//! stream.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use super::arrows::{Arrival, arrivals};
use super::report::{Nanoseconds, Record, Report, Slice, SliceId, Target};
use super::text;

// The most that each part takes in the file, apart from the names in it.
pub const TRACK_BYTES: u64 = 240;
pub const SLICE_BYTES: u64 = 230;
pub const SEND_BYTES: u64 = 120;
pub const RECEIVE_BYTES: u64 = 320;

/// Perfetto points an arrow from the slice that starts first, which would be a receive that waited.
/// So each message has a mark of its own, at the end of the call. The marks are so far apart.
const MARK_PITCH: Nanoseconds = 8;
/// Keeps an arrow's end inside its slice, however a reader rounds.
const MARGIN: Nanoseconds = 2;

/// Returns where the trace is cut, in words, if it is.
pub fn write(reports: &[Report], out: &mut dyn Write) -> io::Result<Option<String>> {
    let mut timeline = Timeline::new(reports, out);
    let cut = timeline.describe_cut();
    let note = cut.as_ref().map(|cut| format!("\"cut\":{}", text::json(cut.as_bytes())));
    let note = note.unwrap_or_default();
    write!(
        timeline.out,
        "{{\"displayTimeUnit\":\"ns\",\"otherData\":{{{note}}},\"traceEvents\":["
    )?;
    (0..reports.len()).try_for_each(|place| timeline.rank(place))?;
    timeline.messages()?;
    writeln!(timeline.out, "\n]}}")?;
    Ok(cut)
}

struct Timeline<'a> {
    reports: &'a [Report],
    /// For each report, what to add to its times to count from the start of the first rank.
    shifts: Vec<Nanoseconds>,
    /// By report and stream, the track of each slice.
    tracks: BTreeMap<(usize, u64), (&'a Record, Vec<Track>)>,
    /// Threads and processes share their numbers, as on Linux, and 0 is reserved.
    last_id: u64,
    out: &'a mut dyn Write,
    separator: &'static str,
}

#[derive(Clone, Copy)]
struct Track {
    process: u64,
    thread: u64,
}

impl fmt::Display for Track {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\"pid\":{},\"tid\":{}", self.process, self.thread)
    }
}

/// Shown in the format's unit.
struct Microseconds(Nanoseconds);

impl fmt::Display for Microseconds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

impl<'a> Timeline<'a> {
    fn new(reports: &'a [Report], out: &'a mut dyn Write) -> Self {
        // One estimate serves all ranks of a host, so that their times agree exactly.
        let mut hosts = BTreeMap::new();
        let boot_times: Vec<_> =
            reports.iter().map(|it| *hosts.entry(&it.host).or_insert(it.boot_time)).collect();
        let starts = reports.iter().zip(&boot_times).map(|(report, boot)| boot + report.start);
        let origin = starts.min().unwrap_or(0);
        let shifts = boot_times.iter().map(|boot| boot.wrapping_sub(origin)).collect();
        let last_id = reports.iter().map(|report| report.rank + 1).max().unwrap_or(0);
        Self { reports, shifts, tracks: BTreeMap::new(), last_id, out, separator: "" }
    }

    fn shifted(&self, place: usize, time: Nanoseconds) -> Nanoseconds {
        time.wrapping_add(self.shifts[place])
    }

    fn describe_cut(&self) -> Option<String> {
        let cut = |(place, report): (usize, &Report)| Some(self.shifted(place, report.cut?));
        let cuts: Vec<_> = self.reports.iter().enumerate().filter_map(cut).collect();
        let (first, count, all) =
            (*cuts.iter().min()? as f64 / 1e9, cuts.len(), self.reports.len());
        Some(format!(
            "it is cut short for {count} of {all} ranks, from {first:.6} s on; \
             raise RUNNEL_TRACE_LIMIT for more"
        ))
    }

    fn event(&mut self, phase: char, track: Track, rest: fmt::Arguments) -> io::Result<()> {
        let separator = std::mem::replace(&mut self.separator, ",");
        write!(self.out, "{separator}\n{{\"ph\":\"{phase}\",{track},{rest}}}")
    }

    /// `kind` is `process` or `thread`.
    fn title(&mut self, track: Track, kind: &str, name: &[u8], order: u64) -> io::Result<()> {
        let name = text::json(name);
        self.event('M', track, format_args!(r#""name":"{kind}_name","args":{{"name":{name}}}"#))?;
        let rest = format_args!(r#""name":"{kind}_sort_index","args":{{"sort_index":{order}}}"#);
        self.event('M', track, rest)
    }

    fn rank(&mut self, place: usize) -> io::Result<()> {
        let report = &self.reports[place];
        let whole = Track { process: report.rank + 1, thread: report.rank + 1 };
        let name = [format!("rank {} on ", report.rank).as_bytes(), &report.host].concat();
        self.title(whole, "process", &name, report.rank)?;
        if let Some(cut) = report.cut {
            let time = Microseconds(self.shifted(place, cut));
            let name = "trace cut here: RUNNEL_TRACE_LIMIT";
            self.event('i', whole, format_args!(r#""ts":{time},"s":"p","name":"{name}""#))?;
        }
        report.streams.iter().try_for_each(|record| self.stream(place, whole, record))
    }

    /// Slices on a track must nest. So while threads overlap on a stream, it has further tracks.
    fn stream(&mut self, place: usize, rank: Track, record: &'a Record) -> io::Result<()> {
        let mut order: Vec<_> = record.slices.iter().enumerate().collect();
        order.sort_by_key(|(_, slice)| (slice.start, Reverse(slice.end)));
        // Each with its latest outermost slice.
        let mut lanes: Vec<(Track, &Slice)> = Vec::new();
        let mut tracks = vec![rank; order.len()];
        for (index, slice) in order {
            let encloses = |last: &Slice| last.thread == slice.thread && slice.start < last.end;
            tracks[index] = if let Some((track, _)) = lanes.iter().find(|(_, it)| encloses(it)) {
                *track
            } else if let Some(lane) = lanes.iter_mut().find(|(_, it)| it.end <= slice.start) {
                lane.1 = slice;
                lane.0
            } else {
                let track = self.add_track(rank, record.stream, lanes.len())?;
                lanes.push((track, slice));
                track
            };
            self.call(place, tracks[index], record, slice)?;
        }
        self.tracks.insert((place, record.stream), (record, tracks));
        Ok(())
    }

    fn add_track(&mut self, rank: Track, stream: u64, lane: usize) -> io::Result<Track> {
        self.last_id += 1;
        let track = Track { thread: self.last_id, ..rank };
        let name = if stream == 0 { "default stream".into() } else { format!("stream {stream}") };
        let name = if lane == 0 { name } else { format!("{name} (overlapping {lane})") };
        self.title(track, "thread", name.as_bytes(), track.thread).map(|()| track)
    }

    fn call(
        &mut self,
        place: usize,
        track: Track,
        record: &Record,
        slice: &Slice,
    ) -> io::Result<()> {
        let row = &record.rows[slice.row];
        let details = fmt::from_fn(|out| {
            write!(out, "\"waiting_us\":{}", Microseconds(slice.waiting))?;
            if !row.name.is_empty() {
                write!(out, ",\"on\":{}", text::json(&row.name))?;
            }
            if slice.calls > 1 {
                write!(out, ",\"calls\":{}", slice.calls)?;
            }
            if slice.sent > 0 {
                write!(out, ",\"bytes\":{}", slice.sent)?;
            }
            slice.target.map_or(Ok(()), |Target { rank, tag }| {
                write!(out, ",\"dest\":{rank},\"tag\":{tag}")
            })
        });
        self.slice(
            track,
            self.shifted(place, slice.start),
            slice.end - slice.start,
            &row.call,
            details,
        )
    }

    fn slice(
        &mut self,
        track: Track,
        start: Nanoseconds,
        length: Nanoseconds,
        name: &str,
        details: impl fmt::Display,
    ) -> io::Result<()> {
        let (start, length) = (Microseconds(start), Microseconds(length));
        let rest =
            format_args!(r#""ts":{start},"dur":{length},"name":"{name}","args":{{{details}}}"#);
        self.event('X', track, rest)
    }

    /// Its track, start and end.
    fn locate(&self, place: usize, id: SliceId) -> (Track, Nanoseconds, Nanoseconds) {
        let (record, tracks) = &self.tracks[&(place, id.stream)];
        let Slice { start, end, .. } = record.slices[id.index];
        (tracks[id.index], self.shifted(place, start), self.shifted(place, end))
    }

    fn messages(&mut self) -> io::Result<()> {
        let mut arrivals = arrivals(self.reports);
        let call = |it: &Arrival| (it.receiver, it.receive.arrival);
        let posted = |it: &Arrival| it.send.map(|(place, send)| self.shifted(place, send.posted));
        arrivals.sort_by_key(|arrival| (call(arrival), posted(arrival)));
        for together in arrivals.chunk_by(|first, second| call(first) == call(second)) {
            let (receiver, Some(id)) = call(&together[0]) else { continue };
            let (track, start, end) = self.locate(receiver, id);
            let count = together.len() as u64;
            let pitch = MARK_PITCH.min((end - start).saturating_sub(2 * MARGIN) / count);
            for (arrival, from_end) in together.iter().zip((1..=count).rev()) {
                self.message(arrival, track, end - from_end * pitch, pitch.saturating_sub(MARGIN))?;
            }
        }
        Ok(())
    }

    fn message(
        &mut self,
        &Arrival { receive, send, .. }: &Arrival,
        track: Track,
        time: Nanoseconds,
        length: Nanoseconds,
    ) -> io::Result<()> {
        let Some(sender) = receive.sender else { return Ok(()) };
        let (source, tag, bytes) = (sender.rank, sender.tag, receive.bytes);
        let details = format_args!(r#""source":{source},"tag":{tag},"bytes":{bytes}"#);
        self.slice(track, time, length, "message", details)?;
        let origin = send.map(|(place, send)| self.locate(place, send.slice));
        // Clocks that disagree can put the send later, which no viewer draws.
        let Some((from, sent, _)) = origin.filter(|&(_, sent, _)| sent + MARGIN < time) else {
            return Ok(());
        };
        self.last_id += 1;
        let id = self.last_id;
        let flow = format_args!(r#""id":{id},"cat":"message","name":"message""#);
        let (sent, arrived) = (Microseconds(sent + MARGIN), Microseconds(time + length / 2));
        self.event('s', from, format_args!(r#""ts":{sent},{flow}"#))?;
        self.event('f', track, format_args!(r#""ts":{arrived},"bp":"e",{flow}"#))
    }
}
