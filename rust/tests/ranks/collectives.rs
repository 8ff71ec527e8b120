use runnel_mpi::{Operation, Stream};

use crate::on_ranks;

#[test]
fn reductions_combine() {
    on_ranks(&[1, 3, 4], |world| {
        let comm = world.with_stream(Stream::new(&world)?)?;
        let (rank, size) = (comm.rank(), comm.size());
        for count in [0, 3, 100_000] {
            let mut sums = vec![f64::from(rank) + 0.5; count];
            comm.allreduce(&mut sums, Operation::Sum)?;
            assert!(sums.iter().all(|&sum| sum == f64::from(size * size) / 2.0));

            let mut least = vec![-(rank as i16); count];
            comm.reduce(&mut least, Operation::Minimum, 0)?;
            let expected = if rank == 0 { size - 1 } else { rank };
            assert!(least.iter().all(|&it| it == -(expected as i16)));
        }
        let mut bits = [1_u64 << rank];
        comm.scan(&mut bits, Operation::BitwiseOr)?;
        assert_eq!(bits, [(2 << rank) - 1]);

        let product = comm.start_allreduce(vec![2_u8], Operation::Product)?;
        let (news, barrier) = (comm.start_broadcast(vec![rank], size - 1)?, comm.start_barrier()?);
        while !barrier.test() {}
        assert_eq!((news.wait()?.0, product.wait()?.0), (vec![size - 1], vec![1 << size]));
        Ok(())
    });
}

#[test]
fn blocks_go_to_their_places() {
    on_ranks(&[1, 3], |world| {
        let (rank, size) = (world.rank(), world.size());
        let (last, ranks) = (size - 1, Vec::from_iter(0..size));
        let (mut own, mut all) = ([rank], vec![0; size as usize]);
        world.gather(&own, &mut all, last)?;
        assert_eq!(all, if rank == last { ranks.clone() } else { vec![0; size as usize] });
        all.reverse();
        world.scatter(&all, &mut own, last)?;
        assert_eq!(own, [last - rank]);
        world.broadcast(&mut own, 0)?;
        assert_eq!(own, [last]);
        world.allgather(&[rank], &mut all)?;
        assert_eq!(all, ranks);
        world.alltoall(&Vec::from_iter(ranks.iter().map(|to| 10 * rank + to)), &mut all)?;
        assert!(all.iter().copied().eq(ranks.iter().map(|from| 10 * from + rank)));

        // Each rank has as many elements as its number, and gives every rank that many.
        let counts = Vec::from_iter(0..size as usize);
        let expected = Vec::from_iter(ranks.iter().flat_map(|&it| vec![it; it as usize]));
        let mut room = vec![9; expected.len()];
        world.allgatherv(&vec![rank; rank as usize], &mut room, &counts)?;
        assert_eq!(room, expected);
        room.fill(9);
        let data = vec![rank; (rank * size) as usize];
        world.alltoallv(&data, &vec![rank as usize; size as usize], &mut room, &counts)?;
        assert_eq!(room, expected);
        Ok(())
    });
}

#[test]
fn a_split_orders_its_ranks_by_key() {
    on_ranks(&[4], |world| {
        let half = world.split(world.rank() % 2, -world.rank().cast_signed())?;
        let mut members = [0; 2];
        half.allgather(&[world.rank()], &mut members)?;
        assert_eq!(members, [2, 0].map(|it| it + world.rank() % 2));
        assert_eq!(world.split_by_host()?.size(), 4);
        Ok(())
    });
}
