//! Threads exchange messages around a ring of ranks, each thread on a stream of its own. This is
//! `streams.c` in safe Rust. An argument sets the number of rounds.
//!
//!     cargo build --release --example streams && mpiexec -n 2 target/release/examples/streams

use std::time::Instant;
use std::{env, thread};

use runnel_mpi::{Communicator, Destination, Operation, Result, Source, Stream};

const THREADS: u64 = 2;
const WINDOW: usize = 64;

/// Returns how many messages were wrong.
fn exchange(comm: Communicator<Stream>, rounds: u64) -> Result<u64> {
    let (rank, ranks) = (comm.rank(), comm.size());
    let (next, previous) = ((rank + 1) % ranks, (rank + ranks - 1) % ranks);
    let number = |round, i, rank| (round * WINDOW as u64 + i as u64) * u64::from(ranks) + rank;

    let (mut received, mut wrong) = ([[0]; WINDOW], 0);
    for round in 0..rounds {
        let sent: [_; WINDOW] = std::array::from_fn(|i| [number(round, i, u64::from(rank))]);
        comm.scope(|scope| {
            for (room, data) in received.iter_mut().zip(&sent) {
                scope.receive(room, Source::rank(previous))?;
                scope.send(data, Destination::rank(next))?;
            }
            Ok(())
        })?;
        let is_wrong = |&i: &usize| received[i] != [number(round, i, u64::from(previous))];
        wrong += (0..WINDOW).filter(is_wrong).count() as u64;
    }
    Ok(wrong)
}

fn main() -> Result<()> {
    let rounds = env::args().nth(1).map_or(16000, |it| it.parse().expect("a number of rounds"));
    runnel_mpi::run(|world| {
        // Each communicator owns its stream, so it can move to a thread but not be shared.
        let comms = (0..THREADS).map(|_| world.with_stream(Stream::new(&world)?));
        let comms = comms.collect::<Result<Vec<_>>>()?;

        let start = Instant::now();
        let mut wrong = [thread::scope(|threads| {
            let workers = Vec::from_iter(
                comms.into_iter().map(|it| threads.spawn(move || exchange(it, rounds))),
            );
            workers.into_iter().map(|it| it.join().expect("no panic")).sum::<Result<u64>>()
        })?];
        world.allreduce(&mut wrong, Operation::Sum)?;
        let ([wrong], seconds, ranks) = (wrong, start.elapsed().as_secs_f64(), world.size());

        if world.rank() == 0 {
            let messages = u64::from(ranks) * THREADS * rounds * WINDOW as u64;
            println!("{ranks} ranks of {THREADS} threads: {messages} messages, {wrong} wrong");
            println!("{:.1} million messages a second", messages as f64 / seconds / 1e6);
        }
        assert_eq!(wrong, 0);
        Ok(())
    })
}
