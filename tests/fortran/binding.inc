! Lets one source use any of the three bindings: WITH_F08, WITH_MODULE, or else mpif.h.
#if defined(WITH_F08)
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name, count) type(MPI_Status) :: name(count)
#define FIELD(status, field) status%field
#define FIELD_AT(statuses, index, field) statuses(index)%field
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name, count) integer :: name(MPI_STATUS_SIZE, count)
#define FIELD(status, field) status(field)
#define FIELD_AT(statuses, index, field) statuses(field, index)
#endif

module binding
#if defined(WITH_F08)
    use mpi_f08
#elif defined(WITH_MODULE)
    use mpi
#else
    include 'mpif.h'
#endif
end module

module job
    use iso_c_binding
    use binding
    implicit none
    integer, parameter :: aint = MPI_ADDRESS_KIND
    integer :: rank, ranks, next, previous, error

contains

    subroutine check(holds, what)
        logical :: holds
        character(*) :: what
        if (.not. holds) error stop what
    end subroutine

    subroutine begin()
        integer :: provided
        call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided, error)
        call check(provided == MPI_THREAD_MULTIPLE, 'the thread level')
        call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
        call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
        next = modulo(rank + 1, ranks)
        previous = modulo(rank - 1, ranks)
    end subroutine

    subroutine finish()
        call MPI_Finalize(error)
        if (rank == 0) print '(a)', 'ok'
    end subroutine
end module
