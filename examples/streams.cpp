// Streams under OpenMP: each chunk of a vector is summed over the ranks on a stream of its own.
//
//     mpicxx -O2 -fopenmp streams.cpp -o streams && mpiexec -n 2 ./streams
//
// A stream belongs to no thread. It needs only that its calls never overlap, which holds here
// because one thread runs each iteration.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <vector>

// A communicator of all ranks, on a stream of its own.
class Lane {
  public:
    Lane() {
        MPIX_Stream_create(MPI_INFO_NULL, &stream);
        MPIX_Stream_comm_create(MPI_COMM_WORLD, stream, &comm);
    }
    Lane(const Lane &) = delete;
    Lane &operator=(const Lane &) = delete;
    ~Lane() {
        MPI_Comm_free(&comm);
        MPIX_Stream_free(&stream);
    }
    operator MPI_Comm() const { return comm; }

  private:
    MPIX_Stream stream;
    MPI_Comm comm;
};

static bool sums_are_right(int rank, int ranks) {
    constexpr int LANES = 4, CHUNK = 10000;
    std::array<Lane, LANES> lanes;
    std::vector<int> numbers(LANES * CHUNK, rank + 1);

    // Each thread takes its lanes in rising order, so ranks with fewer threads cannot deadlock.
#pragma omp parallel for schedule(static)
    for (int lane = 0; lane < LANES; lane++)
        MPI_Allreduce(MPI_IN_PLACE, &numbers[lane * CHUNK], CHUNK, MPI_INT, MPI_SUM, lanes[lane]);

    return std::count(numbers.begin(), numbers.end(), ranks * (ranks + 1) / 2) == LANES * CHUNK;
}

int main(int argc, char **argv) {
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool is_right = sums_are_right(rank, ranks);
    if (rank == 0) std::cout << (is_right ? "ok\n" : "wrong\n");
    MPI_Finalize();
    return !is_right;
}
