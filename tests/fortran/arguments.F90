! Each kind of argument that differs between Fortran and C. The program's argument is a directory.
#include "binding.inc"

module arguments
    use job
    implicit none
    integer :: cancellations = 0, file_errors = 0

contains

    subroutine in_place()
        integer :: sums(3), everyone(ranks), i
        double precision :: greatest
        sums = [1, rank, 2 * rank]
        call MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
        call check(all(sums == [ranks, ranks * (ranks - 1) / 2, ranks * (ranks - 1)]), 'MPI_IN_PLACE')
        greatest = rank
        call MPI_Scan(MPI_IN_PLACE, greatest, 1, MPI_DOUBLE_PRECISION, MPI_MIN, MPI_COMM_WORLD, error)
        call check(nint(greatest) == 0, 'a scan in place')
        everyone(rank + 1) = rank
        call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, everyone, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
        call check(all(everyone == [(i, i = 0, ranks - 1)]), 'a gather in place')
    end subroutine

    ! Blocking calls take sections in every binding.
    subroutine sections()
        integer :: grid(3, 4)
        grid = rank
        call MPI_Sendrecv(grid(1, :), 4, MPI_INTEGER, next, 0, grid(3, :), 4, MPI_INTEGER, previous, 0, &
                          MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        call MPI_Allreduce(MPI_IN_PLACE, grid(2, ::2), 2, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, error)
        call check(all(grid(3, :) == previous) .and. all(grid(1, :) == rank), 'a row')
        call check(all(grid(2, :) == [ranks - 1, rank, ranks - 1, rank]), 'a reduction of a section')
    end subroutine

    subroutine bottom()
        integer, volatile :: number
        integer(aint) :: address(1)
        HANDLE(MPI_Datatype) :: absolute
        number = rank
        call MPI_Get_address(number, address(1), error)
        call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, error)
        call MPI_Type_commit(absolute, error)
        call MPI_Bcast(MPI_BOTTOM, 1, absolute, ranks - 1, MPI_COMM_WORLD, error)
        call MPI_F_sync_reg(number)
        call MPI_Type_free(absolute, error)
        call check(number == ranks - 1, 'MPI_BOTTOM')
        call check(MPI_Aint_diff(MPI_Aint_add(address(1), 5_aint), address(1)) == 5, 'arithmetic')
        call check(MPI_Wtick() > 0, 'a function')
    end subroutine

    subroutine indices_and_statuses()
        HANDLE(MPI_Request) :: requests(3)
        STATUS(status)
        STATUSES(statuses, 3)
        integer, asynchronous :: received(2)
        integer :: index, indices(3), count
        logical :: flag

        requests = MPI_REQUEST_NULL
        call MPI_Waitany(3, requests, index, status, error)
        call check(index == MPI_UNDEFINED, 'no index')
        call MPI_Irecv(received(1), 1, MPI_INTEGER, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, requests(2), error)
        call MPI_Irecv(received(2), 1, MPI_INTEGER, previous, 8, MPI_COMM_WORLD, requests(3), error)
        call MPI_Testany(3, requests, index, flag, MPI_STATUS_IGNORE, error)
        call check(.not. flag .and. index == MPI_UNDEFINED, 'nothing yet')
        call MPI_Barrier(MPI_COMM_WORLD, error)
        call MPI_Send(rank, 1, MPI_INTEGER, next, 7, MPI_COMM_WORLD, error)
        call MPI_Waitany(3, requests, index, status, error)
        call check(index == 2 .and. FIELD(status, MPI_SOURCE) == previous, 'an index counts from 1')
        call MPI_Barrier(MPI_COMM_WORLD, error)
        call MPI_Send(rank, 1, MPI_INTEGER, next, 8, MPI_COMM_WORLD, error)
        call MPI_Waitsome(3, requests, count, indices, statuses, error)
        call check(count == 1 .and. indices(1) == 3, 'indices count from 1')
        call check(FIELD_AT(statuses, 1, MPI_TAG) == 8 .and. all(received == previous), 'statuses')
    end subroutine

    subroutine strings()
        HANDLE(MPI_Info) :: info
        character(MPI_MAX_OBJECT_NAME) :: name
        character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
        character(8) :: value
        integer :: length
        logical :: found

        call MPI_Comm_set_name(MPI_COMM_WORLD, ' a name  ', error)
        call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, error)
        call check(name == ' a name' .and. length == 7, 'a name keeps its leading blanks')
        call MPI_Get_library_version(version, length, error)
        call check(index(version, 'Runnel') > 0 .and. version(length + 1:) == '', 'padding')

        error = MPI_ERR_RANK
        call MPI_Error_string(error, version, length, error)
        call check(index(version, 'rank') > 0, 'one variable as a code and as ierror')

        call MPI_Info_create(info, error)
        call MPI_Info_set(info, ' key ', '  a value ', error)
        value = 'before'
        length = 8
        call MPI_Info_get_string(info, 'other', length, value, found, error)
        call check(.not. found .and. value == 'before' .and. length == 8, 'a missing key')
        length = 0
        call MPI_Info_get_string(info, 'key', length, value, found, error)
        call check(found .and. value == 'before' .and. length == 7, 'the length alone')
        length = 3
        call MPI_Info_get_string(info, 'key', length, value, found, error)
        call check(value == 'a v' .and. length == 7, 'part of a value')
        call MPI_Info_get(info, 'key   ', 8, value, found, error)
        call check(value == 'a value', 'a value is stripped')
        call MPI_Info_free(info, error)
    end subroutine

    subroutine topologies()
        HANDLE(MPI_Comm) :: ring, graph
        HANDLE(MPI_Group) :: everyone, last
        integer :: dims(2), coordinates(2), sources, destinations, ranges(3, 1)
        logical :: periods(2), weighted

        call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.true., .false.], .false., ring, error)
        call MPI_Cart_get(ring, 2, dims, periods, coordinates, error)
        call check(periods(1) .and. .not. periods(2) .and. coordinates(1) == rank, 'logicals')
        call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [previous], MPI_UNWEIGHTED, 1, [next], &
                                            MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, error)
        call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, error)
        call check(sources == 1 .and. .not. weighted, 'MPI_UNWEIGHTED')
        call MPI_Comm_group(ring, everyone, error)
        ranges(:, 1) = [ranks - 1, ranks - 1, 1]
        call MPI_Group_range_incl(everyone, 1, ranges, last, error)
        call MPI_Group_size(last, sources, error)
        call check(sources == 1, 'ranges')
    end subroutine

    subroutine streams()
        HANDLE(MPIX_Stream) :: own(0:1), found
        HANDLE(MPI_Comm) :: single, multiplex
        HANDLE(MPI_Request) :: request
        STATUS(status)
        integer, asynchronous :: received
        integer :: i, total

        do i = 0, 1
            call MPIX_Stream_create(MPI_INFO_NULL, own(i), error)
        end do
        call MPIX_Stream_comm_create(MPI_COMM_WORLD, own(1), single, error)
        call MPIX_Comm_get_stream(single, 0, found, error)
        call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, single, error)
        call check(found == own(1) .and. total == ranks, 'a stream communicator')

        call MPIX_Stream_comm_create_multiplex(MPI_COMM_WORLD, 2, own, multiplex, error)
        call MPIX_Stream_irecv(received, 1, MPI_INTEGER, previous, 0, multiplex, MPIX_ANY_INDEX, 0, request, error)
        call MPIX_Stream_send(rank, 1, MPI_INTEGER, next, 0, multiplex, 1, 0, error)
        do while (MPIX_Request_is_complete(request) == 0)
            call MPIX_Stream_progress(own(0), error)
        end do
        call MPI_Wait(request, status, error)
        call MPIX_Status_get_stream_index(status, i, error)
        call check(received == previous .and. i == 1, 'a multiplex communicator')
        call MPI_Comm_free(single, error)
        call MPI_Comm_free(multiplex, error)
        do i = 0, 1
            call MPIX_Stream_free(own(i), error)
        end do
        call check(own(0) == MPIX_STREAM_NULL, 'a freed stream')
    end subroutine

    subroutine windows_and_buffers()
        HANDLE(MPI_Win) :: window
        type(c_ptr) :: base
        integer, pointer, volatile :: exposed
        integer(aint) :: unit
        integer :: size
        logical :: found

        call MPI_Win_allocate(4_aint, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, window, error)
        call c_f_pointer(base, exposed)
        call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, unit, found, error)
        call MPI_Win_fence(0, window, error)
        call MPI_Put(rank, 1, MPI_INTEGER, next, 0_aint, 1, MPI_INTEGER, window, error)
        call MPI_Win_fence(0, window, error)
        call check(exposed == previous .and. found .and. unit == 4, 'a window')
        call MPI_Win_free(window, error)

        call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0, error)
        call MPI_Bsend(rank, 1, MPI_INTEGER, next, 0, MPI_COMM_WORLD, error)
        call MPI_Recv(size, 1, MPI_INTEGER, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        call check(size == previous, 'MPI_BUFFER_AUTOMATIC')
        call MPI_Buffer_detach(base, size, error)
    end subroutine

    subroutine query(state, status, code)
        integer(aint) :: state
        STATUS(status)
        integer :: code
        call MPI_Status_set_elements(status, MPI_INTEGER, int(state), code)
    end subroutine

    subroutine release(state, code)
        integer(aint) :: state
        integer :: code
        code = merge(MPI_SUCCESS, MPI_ERR_OTHER, state == 6)
        state = 0
    end subroutine

    subroutine cancel(state, is_complete, code)
        integer(aint) :: state
        logical :: is_complete
        integer :: code
        if (.not. is_complete) cancellations = int(state)
        code = MPI_SUCCESS
    end subroutine

    subroutine generalized_request()
        HANDLE(MPI_Request) :: request
        STATUS(status)
        integer(aint), target :: state
        integer :: count
        state = 6
        call MPI_Grequest_start(query, release, cancel, state, request, error)
        call MPI_Cancel(request, error)
        call MPI_Grequest_complete(request, error)
        call MPI_Wait(request, status, error)
        call MPI_Get_count(status, MPI_INTEGER, count, error)
        call check(count == 6 .and. cancellations == 6 .and. state == 0, 'the state of a generalized request')
    end subroutine

    subroutine add_state(memory, datatype, count, stored, position, state, code)
        HANDLE(MPI_Datatype) :: datatype
        integer :: count, code
        integer(MPI_OFFSET_KIND) :: position
        integer(aint) :: state
#ifdef WITH_F08
        type(c_ptr), value :: memory, stored
        integer, pointer :: from(:), to(:)
        call c_f_pointer(memory, from, [position + count])
        call c_f_pointer(stored, to, [count])
        to = from(position + 1:) + int(state)
#else
        integer :: memory(*), stored(count)
        stored = memory(position + 1:position + count) + int(state)
#endif
        code = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
    end subroutine

    subroutine four_bytes(datatype, extent, state, code)
        HANDLE(MPI_Datatype) :: datatype
        integer(aint) :: extent, state
        integer :: code
        extent = 4
        code = MPI_SUCCESS
    end subroutine

    subroutine note_file_error(file, code)
        HANDLE(MPI_File) :: file
        integer :: code, mode, own_error
        call MPI_File_get_amode(file, mode, own_error)
        if (iand(mode, MPI_MODE_RDWR) /= 0) file_errors = code
    end subroutine

    subroutine files()
        HANDLE(MPI_File) :: file
        HANDLE(MPI_Errhandler) :: handler
        character(400) :: directory
        character(MPI_MAX_DATAREP_STRING) :: representation
        HANDLE(MPI_Datatype) :: elementary, whole
        integer(MPI_OFFSET_KIND) :: offset
        integer :: number

        call get_command_argument(1, directory)
        call MPI_Register_datarep('shifted', MPI_CONVERSION_FN_NULL, add_state, four_bytes, 100_aint, error)
        call MPI_File_open(MPI_COMM_WORLD, trim(directory) // '/numbers  ', &
                           MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file, error)
        offset = 4 * rank
        call MPI_File_set_view(file, offset, MPI_INTEGER, MPI_INTEGER, 'shifted', MPI_INFO_NULL, error)
        call MPI_File_get_view(file, offset, elementary, whole, representation, error)
        offset = 0
        call MPI_File_write_at(file, offset, rank, 1, MPI_INTEGER, MPI_STATUS_IGNORE, error)
        call MPI_File_read_at(file, offset, number, 1, MPI_INTEGER, MPI_STATUS_IGNORE, error)
        call check(representation == 'shifted' .and. number == rank + 100, 'a data representation')

        call MPI_File_create_errhandler(note_file_error, handler, error)
        call MPI_File_set_errhandler(file, handler, error)
        call MPI_File_call_errhandler(file, MPI_ERR_QUOTA, error)
        call MPI_File_close(file, error)
        call check(file_errors == MPI_ERR_QUOTA .and. file == MPI_FILE_NULL, 'a file''s error handler')
    end subroutine

    ! A child's arguments are `child` and a number, which it adds to its parents' sum.
    subroutine spawning()
        HANDLE(MPI_Comm) :: children
        character(400) :: commands(2)
        character(6) :: words(2, 3)
        integer :: total, codes(3)

        call get_command_argument(0, commands(1))
        commands(2) = commands(1)
        words = reshape([character(6) :: 'child', ' child', '1', '20', '', ''], [2, 3])
        call MPI_Comm_spawn(commands(1), words(2, :), 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, &
                            MPI_ERRCODES_IGNORE, error)
        call MPI_Allreduce(0, total, 1, MPI_INTEGER, MPI_SUM, children, error)
        call MPI_Comm_disconnect(children, error)
        call check(total == 20, 'a spawn')
        call MPI_Comm_spawn_multiple(2, commands, words, [2, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, &
                                     MPI_COMM_WORLD, children, codes, error)
        call MPI_Allreduce(0, total, 1, MPI_INTEGER, MPI_SUM, children, error)
        call MPI_Comm_disconnect(children, error)
        call check(total == 22 .and. all(codes == MPI_SUCCESS), 'a spawn of several')
    end subroutine

    subroutine child(parents)
        HANDLE(MPI_Comm) :: parents
        character(8) :: word
        integer :: number, total
        call get_command_argument(1, word)
        call check(word == 'child' .and. command_argument_count() == 2, 'a child''s arguments')
        call get_command_argument(2, word)
        read (word, *) number
        call MPI_Allreduce(number, total, 1, MPI_INTEGER, MPI_SUM, parents, error)
        call MPI_Comm_disconnect(parents, error)
        call MPI_Finalize(error)
    end subroutine

#ifdef WITH_F08
    subroutine of_this_binding()
        integer(MPI_COUNT_KIND) :: count
        integer :: numbers(2), integers(MPI_STATUS_SIZE), size
        type(MPI_Status) :: status
        numbers = rank
        count = 2
        call MPI_Sendrecv_replace(buf=numbers, count=count, datatype=MPI_INTEGER, dest=next, sendtag=3, &
                                  source=previous, recvtag=3, comm=MPI_COMM_WORLD, status=status)
        call MPI_Get_count(status, MPI_BYTE, count)
        call MPI_Status_f082f(status, integers)
        call MPI_Sizeof((0d0, 0d0), size)
        call check(all(numbers == previous) .and. count == 8, 'large counts')
        call check(integers(MPI_TAG) == 3 .and. size == 16, 'a converted status, and a size')
    end subroutine
#else
    subroutine of_this_binding()
        integer :: pair, extent
        call MPI_Type_struct(2, [1, 1], [0, 12], [MPI_INTEGER, MPI_REAL], pair, error)
        call MPI_Type_extent(pair, extent, error)
        call MPI_Type_free(pair, error)
        call check(extent == 16, 'the addresses of MPI-1 are default integers')
#ifdef WITH_MODULE
        call MPI_Sizeof([1d0, 2d0], extent, error)
        call check(extent == 8, 'a size')
#endif
    end subroutine
#endif
end module

program main
    use arguments
    HANDLE(MPI_Comm) :: parents
    call begin()
    call MPI_Comm_get_parent(parents, error)
    if (parents /= MPI_COMM_NULL) then
        call child(parents)
        stop
    end if
    call in_place()
    call sections()
    call bottom()
    call indices_and_statuses()
    call strings()
    call topologies()
    call streams()
    call windows_and_buffers()
    call generalized_request()
    call files()
    call spawning()
    call of_this_binding()
    call finish()
end program
