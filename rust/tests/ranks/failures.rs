use runnel_mpi::{Destination, ErrorClass, Operation, Result, Source};
use runnel_tests::Job;

use crate::{launch, on_ranks};

#[track_caller]
fn refused<T>(result: Result<T>, class: ErrorClass, text: &str) {
    let error = result.err().expect("a refusal");
    assert_eq!((error.class(), error.to_string().as_str()), (class, text));
}

#[test]
fn bad_arguments_name_the_call_and_the_cause() {
    on_ranks(&[1], |world| {
        use ErrorClass::{Argument, Count, Datatype, Other, Rank, Root, Tag, Truncate};
        let here = Destination::rank(0);
        let send = |to| world.send(&[0_u8; 3], to);
        refused(
            send(Destination::rank(1)),
            Rank,
            "send: the rank is 1, but the communicator's size is 1",
        );
        refused(
            send(here.tag(1 << 31)),
            Tag,
            "send: the tag is 2147483648, but may be at most 2147483647",
        );
        let probe = world.probe(Source::ANY.stream(1));
        refused(probe, Argument, "probe: the stream index is 1, but the last is 0");
        let broadcast = world.broadcast(&mut [0], 2);
        refused(broadcast, Root, "broadcast: the root is 2, but the communicator's size is 1");
        let gather = world.allgather(&[0; 2], &mut [0; 3]);
        refused(
            gather,
            Count,
            "allgather: a slice has 3 elements, but needs 2 for each of 1 ranks",
        );
        let gather = world.allgatherv(&[0; 2], &mut [0; 3], &[2]);
        refused(gather, Count, "allgatherv: the counts add up to 2, but the slice has 3");
        let reduction = world.allreduce(&mut [0_f32], Operation::BitwiseOr);
        refused(reduction, ErrorClass::Operation, "allreduce: BitwiseOr is not defined for f32");
        refused(
            runnel_mpi::run(|_| Ok(())),
            Other,
            "runnel_mpi::run: a process can join a job only once",
        );

        send(here)?;
        let text = "receive_vec: the message has 3 bytes, but an element has 2";
        refused(world.receive_vec::<u16>(Source::ANY), Datatype, text);
        let text = "receive: the message from rank 0 has 3 bytes, but the buffer holds only 2";
        refused(world.receive(&mut [0_u8; 2], Source::ANY), Truncate, text);
        Ok(())
    });
}

#[test]
fn a_rank_that_fails_ends_the_job() {
    let outcome = launch(Job::new(2), |world| match world.rank() {
        0 => world.barrier(),
        _ => {
            let _unmatched = world.start_send(vec![0_u8; 1 << 22], Destination::rank(0))?;
            world.send(&[0], Destination::rank(2))
        }
    });
    outcome.assert_failure(&["send: the rank is 2", "rank 1 exited with status 1"]);
}

#[test]
fn a_panic_does_not_unwind_past_a_buffer_in_flight() {
    let outcome = launch(Job::new(1), |world| {
        let mut room = [0];
        world.scope(|scope| scope.receive(&mut room, Source::ANY).map(|_| panic!("on purpose")))
    });
    outcome.assert_failure(&["on purpose", "a panic has left a scope"]);
    assert_eq!(outcome.status.code(), Some(101), "{outcome}");
}

/// The harness's own thread could yet go on, so no deadlock can be proved here.
#[test]
fn a_hang_is_explained() {
    let outcome = launch(Job::new(2).args(["--timeout", "3"]), |world| {
        world.receive(&mut [0], Source::rank(1 - world.rank()).tag(4)).map(drop)
    });
    outcome.assert_failure(&["from rank 1, tag 4, on communicator 0 (the world)", "cycle"]);
}
