! Streams from Fortran: a row of a matrix goes round a ring of ranks, as an array section.
!
!     mpifort -O2 streams.f90 -o streams && mpiexec -n 2 ./streams
program streams
    use mpi_f08
    implicit none
    type(MPIX_Stream) :: stream
    type(MPI_Comm) :: comm
    type(MPI_Request) :: requests(2)
    integer, asynchronous :: matrix(3, 100)
    integer :: rank, ranks, next, previous

    call MPI_Init()
    call MPIX_Stream_create(MPI_INFO_NULL, stream)
    call MPIX_Stream_comm_create(MPI_COMM_WORLD, stream, comm)
    call MPI_Comm_rank(comm, rank)
    call MPI_Comm_size(comm, ranks)
    next = modulo(rank + 1, ranks)
    previous = modulo(rank - 1, ranks)

    matrix = rank
    call MPI_Irecv(matrix(1, :), 100, MPI_INTEGER, previous, 0, comm, requests(1))
    call MPI_Isend(matrix(3, :), 100, MPI_INTEGER, next, 0, comm, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    if (any(matrix(1, :) /= previous) .or. any(matrix(2:, :) /= rank)) error stop 'wrong'

    call MPI_Comm_free(comm)
    call MPIX_Stream_free(stream)
    call MPI_Finalize()
    if (rank == 0) print '(a)', 'ok'
end program
