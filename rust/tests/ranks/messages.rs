use std::{mem, thread};

use runnel_mpi::{DefaultStream, Destination, Result, Source, Stream};

use crate::{neighbors, on_ranks};

#[test]
fn messages_of_every_protocol_arrive_whole() {
    on_ranks(&[1, 3], |world| {
        let comm = world.with_stream(Stream::new(&world)?)?;
        let (next, previous) = neighbors(&comm);
        for count in [0, 1, 1000, 300_000] {
            let of = |rank| Vec::from_iter((0..count).map(|i| i * 3 + rank));
            let (to, from) = (Destination::rank(next).tag(5), Source::rank(previous).any_tag());
            let mut room = vec![u32::MAX; count as usize + 1];
            let status = comm.send_receive(&of(comm.rank()), to, &mut room, from)?;
            assert_eq!((status.rank, status.tag), (previous, 5));
            assert_eq!(status.count::<u32>(), Some(count as usize));
            assert_eq!((room.pop(), &room), (Some(u32::MAX), &of(previous)));

            let receiving = comm.start_receive(vec![0_u32; count as usize], from)?;
            comm.send_synchronously(&of(comm.rank()), to)?;
            assert_eq!(receiving.wait()?.0, of(previous));

            let sending = comm.start_send(of(comm.rank()), to)?;
            assert_eq!(comm.probe(from)?.bytes, 4 * count as usize);
            assert_eq!(comm.receive_vec::<u32>(from)?.0, of(previous));
            assert_eq!(sending.wait()?.0, of(comm.rank()));
        }
        Ok(())
    });
}

#[test]
fn a_scope_gives_a_buffer_back_early_and_waits_for_what_is_forgotten() {
    on_ranks(&[1, 2], |world| {
        let (next, previous) = neighbors(&world);
        let (mut early, mut late, large) = ([0], vec![0_u8; 1 << 20], vec![7_u8; 1 << 20]);
        world.scope(|scope| {
            scope.receive(&mut late, Source::rank(previous).tag(1)).map(mem::forget)?;
            let mut room = &mut early[..];
            for round in 1..100 {
                let pending = scope.receive(room, Source::rank(previous))?;
                world.send(&[round], Destination::rank(next))?;
                while !pending.test() {}
                (room, _) = pending.wait()?;
                assert_eq!(room, [round]);
            }
            scope.send(&large, Destination::rank(next).tag(1)).map(mem::forget)
        })?;
        assert!(late == large);
        Ok(())
    });
}

#[test]
fn abandoned_receives_take_no_message_unless_forgotten() {
    on_ranks(&[1], |world| {
        drop(world.start_receive(vec![0_u8], Source::ANY)?);
        let mut room = [0_u8];
        let failed = world.scope(|scope| {
            scope.receive(&mut room, Source::ANY)?;
            world.send(&[0_u8], Destination::rank(9))
        });
        assert!(failed.is_err());
        mem::forget(world.start_receive(vec![0_u8], Source::ANY)?);
        for byte in [1_u8, 2] {
            world.send(&[byte], Destination::rank(0))?;
        }
        assert_eq!(world.receive_vec::<u8>(Source::ANY)?.0, [2]);
        assert_eq!((room, world.try_probe(Source::ANY)?), ([0], None));
        Ok(())
    });
}

#[test]
fn dropped_sends_and_collectives_go_on() {
    on_ranks(&[1, 2], |world| {
        let (next, previous) = neighbors(&world);
        for round in 0..20_u8 {
            drop(world.start_send(vec![round; 1 << 20], Destination::rank(next))?);
        }
        drop(world.start_broadcast(vec![0_u8; 1 << 20], 0)?);
        for round in 0..20_u8 {
            assert!(world.receive_vec::<u8>(Source::rank(previous))?.0 == vec![round; 1 << 20]);
        }
        world.barrier()
    });
}

#[test]
fn each_stream_of_a_multiplex_communicator_is_answered() {
    on_ranks(&[1, 3], |world| {
        let (rank, size) = (world.rank(), world.size());
        let streams = (0..rank + 2).map(|_| Stream::new(&world)).collect::<Result<Vec<_>>>()?;
        let mut workers = world.multiplex(streams)?;
        let dispatcher = workers.remove(0);
        thread::scope(|threads| {
            for worker in workers {
                threads.spawn(move || {
                    let mut answer = [0; 2];
                    let (to, from) = (Destination::rank(0), Source::rank(0));
                    worker.send_receive::<u8, u32>(&[], to, &mut answer, from).unwrap();
                    assert_eq!(answer, [worker.rank(), worker.index().into()]);
                });
            }
            for _ in 0..if rank == 0 { size * (size + 1) / 2 } else { 0 } {
                let status = dispatcher.receive::<u8>(&mut [], Source::ANY)?;
                dispatcher.send(&[status.rank, status.stream.into()], status.sender())?;
            }
            Ok(())
        })
    });
}

#[test]
fn one_stream_serves_several_communicators_and_a_progress_thread() {
    on_ranks(&[2], |world| {
        let stream = Stream::new(&world)?;
        let (first, second) = (world.with_stream(&stream)?, world.with_stream(&stream)?);
        let plain = world.with_stream(DefaultStream)?;
        let (peer, _) = neighbors(&world);
        stream.start_progress_thread()?;
        let receiving = first.start_receive(vec![0], Source::ANY)?;
        second.send(&[2], Destination::rank(peer))?;
        // While this rank waits on another stream, only the thread can match the peer's send.
        if world.rank() == 0 {
            first.send_synchronously(&[1], Destination::rank(peer))?;
        }
        thread::scope(|threads| threads.spawn(move || plain.barrier()).join().unwrap())?;
        stream.stop_progress_thread();
        if world.rank() == 1 {
            first.send(&[1], Destination::rank(peer))?;
        }
        assert_eq!(second.receive_vec::<i32>(Source::ANY)?.0, [2]);
        assert_eq!(receiving.wait()?.0, [1]);
        Ok(())
    });
}
