//! Sums the ranks through rsmpi, which binds whichever MPI it finds as it is built.

use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};

fn main() {
    let universe = mpi::initialize().expect("the first initialization");
    let (world, mut sum) = (universe.world(), 0);
    world.all_reduce_into(&world.rank(), &mut sum, SystemOperation::sum());
    assert_eq!(sum, world.size() * (world.size() - 1) / 2);
    assert!(mpi::environment::library_version().expect("UTF-8").contains("Runnel"));
    println!("ok");
}
