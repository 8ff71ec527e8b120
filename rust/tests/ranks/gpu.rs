//! On the simulated driver, or with `make test-gpu` on the machine's own.

use runnel_mpi::cudarc::driver::CudaContext;
use runnel_mpi::{Destination, ErrorClass, GpuStream, Operation, Source};
use runnel_tests::Job;

use crate::{launch, neighbors};

#[test]
fn enqueued_operations_run_in_the_order_of_their_stream() {
    // A rank is given its driver, and must not build the simulator again.
    let is_rank = std::env::var_os("RUNNEL_RANK").is_some();
    let job = if is_rank { Job::new(2) } else { Job::new(2).on_gpu() };
    let outcome = launch(job, |world| {
        let cuda = CudaContext::new(0).unwrap().new_stream().unwrap();
        let comm = world.with_stream(GpuStream::new(&world, cuda.clone())?)?;
        let (rank, (peer, _)) = (comm.rank(), neighbors(&comm));
        let (to, from) = (Destination::rank(peer), Source::rank(peer));
        let mut own = cuda.clone_htod(&vec![rank + 1; 50_000]).unwrap();
        let mut room = cuda.alloc_zeros::<u32>(50_001).unwrap();

        let arrival = comm.enqueue_scope(|scope| {
            scope.send(&own, to)?;
            scope.receive(&mut room, from)
        })?;
        cuda.memcpy_dtod(&room.slice(..10), &mut own.slice_mut(..10)).unwrap();
        comm.enqueue_allreduce(&mut own.slice_mut(5..), Operation::Product)?;
        comm.stream().synchronize()?;
        assert_eq!(arrival.status().map(|status| status.bytes), Some(200_000));
        let (own_now, room_now) = (cuda.clone_dtoh(&own).unwrap(), cuda.clone_dtoh(&room).unwrap());
        assert!(own_now[..5] == [peer + 1; 5] && own_now[5..].iter().all(|&it| it == 2));
        assert_eq!(room_now[49_999..], [peer + 1, 0]);

        if rank == 0 {
            comm.enqueue_send(&room, to)?;
        } else {
            let arrival = comm.enqueue_receive(&mut own, from)?;
            let failure = comm.stream().synchronize().unwrap_err();
            assert_eq!((failure.class(), arrival.status()), (ErrorClass::Truncate, None));
        }
        comm.stream().synchronize()
    });
    outcome.assert_ok();
}
