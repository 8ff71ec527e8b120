! Aborts with text in a unit's buffer. With a second argument, it does so while it holds the unit.
program aborting
    use mpi_f08
    character(400) :: name
    call MPI_Init()
    call get_command_argument(1, name)
    open (10, file=name)
    write (10, '(a)') 'last words'
    if (command_argument_count() > 1) write (10, *) abandon()
    call MPI_Abort(MPI_COMM_WORLD, 3)

contains

    integer function abandon()
        call MPI_Abort(MPI_COMM_WORLD, 3)
        abandon = 0
    end function
end program
