//! A stream's message to itself: the whole engine, with no wire and no C interface.

use std::ptr;
use std::sync::Arc;

use criterion::{Criterion, criterion_group, criterion_main};
use runnel::bootstrap;
use runnel::channel::{Label, SendMode};
use runnel::comm::{Communicator, Source, Target};
use runnel::config::Config;
use runnel::datatype::{Buffer, Datatype};
use runnel::envelope::{Rank, StreamIndex, Tag};
use runnel::error::{Call, Result};
use runnel::process::Process;
use runnel::stream::Stream;

const CALL: &Call = &Call { name: "a benchmark" };
const FIRST: StreamIndex = StreamIndex::FIRST;
const TARGET: Target = Target { rank: Rank(0), tag: Tag(0), from: FIRST, to: FIRST };
const SOURCE: Source =
    Source { rank: Some(Rank(0)), tag: Some(Tag(0)), from: Some(FIRST), to: FIRST };

fn stream_communicator() -> Result<Communicator> {
    // SAFETY: one thread makes every call.
    let (process, predefined) = unsafe {
        Process::start(CALL, bootstrap::join(CALL)?, Config::from_environment()?, false)
    }?;
    let stream = Arc::new(Stream::new(process.engine())?);
    let (communicator, announcement) = predefined.own.with_streams(vec![Some(stream)]);
    announcement.start(CALL, Label::default())?.wait(CALL).status.check()?;
    Ok(communicator)
}

fn exchange(communicator: &Communicator, mut word: u64, receive_first: bool) -> Result<u64> {
    let (station, mut received) = (communicator.station(FIRST), 0);
    // SAFETY: both words outlive the operations, which are complete on return.
    let [outgoing, incoming] = [&mut word, &mut received]
        .map(|word| unsafe { Buffer::new(ptr::from_mut(word).cast(), 8, Datatype::BYTE) });
    let post = || station.receive(CALL, communicator.pattern(SOURCE), &incoming, Label::default());
    let posted = receive_first.then(post);
    let send = station.send(
        CALL,
        communicator.destination(TARGET),
        &outgoing,
        SendMode::Standard,
        Label::default(),
    )?;
    assert!(send.is_none(), "a short send is complete at once");
    posted.unwrap_or_else(post)?.wait(CALL).status.check()?;
    Ok(received)
}

fn self_send(criterion: &mut Criterion) {
    let communicator = stream_communicator().expect("a stream communicator");
    let mut group = criterion.benchmark_group("self-send");
    for (name, receive_first) in [("expected", true), ("unexpected", false)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| assert_eq!(exchange(&communicator, 7, receive_first).ok(), Some(7)));
        });
    }
}

criterion_group!(benches, self_send);
criterion_main!(benches);
