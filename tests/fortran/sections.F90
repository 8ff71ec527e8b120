! Array sections with gaps, in calls that outlive their return. Only the modules have those.
#include "binding.inc"

module sections
    use job
    implicit none

contains

    ! Every count, so that the message ends at every level of the grid.
    subroutine prefixes()
        integer, asynchronous :: sent(4, 6, 5), received(5, 4, 6)
        integer :: expected(5, 4, 6), packed(24), count, i, found
        HANDLE(MPI_Request) :: requests(2)
        STATUSES(statuses, 2)

        sent = reshape([(i, i = 1, size(sent))], shape(sent))
        do count = 0, 24
            received = -1
            call MPI_Irecv(received(5:1:-2, 2:3, 2:5), 24, MPI_INTEGER, previous, 0, MPI_COMM_WORLD, requests(1), error)
            call MPI_Isend(sent(2:3, ::2, 4:1:-1), count, MPI_INTEGER, next, 0, MPI_COMM_WORLD, requests(2), error)
            call MPI_Waitall(2, requests, statuses, error)
            packed = pack(sent(2:3, ::2, 4:1:-1), .true.)
            packed(count + 1:) = -1
            expected = -1
            expected(5:1:-2, 2:3, 2:5) = reshape(packed, [3, 2, 4])
#ifdef WITH_F08
            call MPI_Get_count(statuses(1), MPI_INTEGER, found, error)
#else
            call MPI_Get_count(statuses(1, 1), MPI_INTEGER, found, error)
#endif
            call check(all(received == expected) .and. found == count, 'part of a section')
        end do
    end subroutine

    ! The datatype's displacements count the section's elements, and not the array's.
    subroutine derived_datatype()
        integer, asynchronous :: numbers(12)
        HANDLE(MPI_Datatype) :: alternate
        HANDLE(MPI_Request) :: request
        logical :: is_done

        call MPI_Type_vector(3, 1, 2, MPI_INTEGER, alternate, error)
        call MPI_Type_commit(alternate, error)
        numbers = 0
        call MPI_Irecv(numbers(::2), 1, alternate, previous, 0, MPI_COMM_WORLD, request, error)
        numbers(3) = -3
        call MPI_Send([7, 8, 9], 3, MPI_INTEGER, next, 0, MPI_COMM_WORLD, error)
        is_done = .false.
        do while (.not. is_done)
            call MPI_Test(request, is_done, MPI_STATUS_IGNORE, error)
        end do
        call check(all(numbers == [7, 0, -3, 0, 8, 0, 0, 0, 9, 0, 0, 0]), 'a derived datatype')
        call MPI_Type_free(alternate, error)
    end subroutine

    subroutine collectives()
        double precision, asynchronous :: grid(3, 5)
        integer, asynchronous :: table(2, ranks)
        HANDLE(MPI_Request) :: requests(2)
        integer :: round, i

        grid = rank
        table = -1
        call MPI_Iallreduce(grid(1, :), grid(3, :), 5, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, requests(1), error)
        call MPI_Iallgather(rank, 1, MPI_INTEGER, table(2, :), 1, MPI_INTEGER, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        call check(all(nint(grid(3, :)) == ranks - 1) .and. all(nint(grid(2, :)) == rank), 'a reduction')
        call check(all(table(2, :) == [(i, i = 0, ranks - 1)]) .and. all(table(1, :) == -1), 'a gather')

        call MPI_Allreduce_init(MPI_IN_PLACE, grid(2, :), 5, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, &
                                MPI_INFO_NULL, requests(1), error)
        do round = 1, 3
            grid(2, :) = round
            call MPI_Start(requests(1), error)
            call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
            call check(all(nint(grid(2, :)) == round * ranks), 'a persistent reduction')
        end do
        grid = 0
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
        call MPI_Request_free(requests(1), error)
        call check(all(nint(grid) == 0), 'an inactive request stores nothing')
    end subroutine

    subroutine one_sided_and_refusals()
        integer, asynchronous :: exposed(4), numbers(8)
        HANDLE(MPI_Win) :: window
        HANDLE(MPI_Request) :: request
        character(MPI_MAX_ERROR_STRING) :: text
        integer :: code, class, length

        exposed = [1, 2, 3, 4] + 10 * rank
        numbers = 0
        call MPI_Win_create(exposed, 16_aint, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, error)
        call MPI_Win_fence(0, window, error)
        call MPI_Get(numbers(2::2), 4, MPI_INTEGER, next, 0_aint, 4, MPI_INTEGER, window, error)
        call MPI_Win_fence(0, window, error)
        call check(all(numbers(2::2) == [1, 2, 3, 4] + 10 * next) .and. all(numbers(::2) == 0), 'a get')
        call MPI_Win_free(window, error)

        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, error)
        call MPI_Isend(numbers(::2), 5, MPI_INTEGER, next, 0, MPI_COMM_WORLD, request, code)
        call MPI_Error_class(code, class, error)
        call MPI_Error_string(code, text, length, error)
        call check(class == MPI_ERR_COUNT .and. index(text, 'MPI_Isend') > 0, 'a count past the end')
        call check(index(text, 'outside the array section') > 0, 'its cause')
        call MPI_Win_create(numbers(::2), 16_aint, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, code)
        call MPI_Error_class(code, class, error)
        call check(class == MPI_ERR_BUFFER, 'a window with gaps')
    end subroutine

    subroutine assumed_size(numbers)
        integer :: numbers(2, -3:*)
        integer, allocatable, save :: ignored(:)
        HANDLE(MPI_Request) :: request
        if (rank == 0) allocate (ignored(4 * ranks))
        call MPI_Gather(numbers, 4, MPI_INTEGER, ignored, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
        call MPI_Igather(numbers, 4, MPI_INTEGER, ignored, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        if (rank == 0) call check(all(ignored(4::4) == 4), 'an array of assumed size')
    end subroutine

    subroutine components()
        type particle
            real :: position(3)
            integer :: number
        end type
        type(particle), allocatable :: particles(:)
        character(3), asynchronous :: words(4)
        HANDLE(MPI_Request) :: request
        allocate (particles(3))
        particles = particle([1, 2, 3], rank)
        call MPI_Bcast(particles%number, 3, MPI_INTEGER, ranks - 1, MPI_COMM_WORLD, error)
        call check(all(particles%number == ranks - 1) .and. all(nint(particles%position(3)) == 3), 'a component')

        words = '---'
        call MPI_Irecv(words(::3), 6, MPI_CHARACTER, previous, 0, MPI_COMM_WORLD, request, error)
        call MPI_Send('onetwo', 6, MPI_CHARACTER, next, 0, MPI_COMM_WORLD, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        call check(all(words == ['one', '---', '---', 'two']), 'strings')
    end subroutine

    subroutine polymorphic(anything)
        class(*), asynchronous :: anything(:)
        HANDLE(MPI_Request) :: request
        call MPI_Ibcast(anything, size(anything), MPI_INTEGER, 0, MPI_COMM_WORLD, request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    end subroutine
end module

program main
    use sections
    integer :: numbers(6)
    call begin()
    call check(MPI_SUBARRAYS_SUPPORTED .and. MPI_ASYNC_PROTECTS_NONBLOCKING, 'the features')
    call prefixes()
    call derived_datatype()
    call collectives()
    call one_sided_and_refusals()
    call assumed_size([1, 2, 3, 4])
    call components()
    numbers = [1, 2, 3, 4, 5, 6] + 10 * rank
    call polymorphic(numbers(:3))
    call check(all(numbers(:4) == [1, 2, 3, 4 + 10 * rank]), 'a polymorphic array')
    call finish()
end program
