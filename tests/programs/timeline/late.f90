! Rank 0 computes for 0.4 s while the others wait in MPI_ALLREDUCE, inside a routine with a name like MPI's.
program late
    use mpi
    implicit none
    integer :: rank, error
    call mpi_init(error)
    call mpi_comm_rank(mpi_comm_world, rank, error)
    call mpi_exchange(rank)
    call mpi_finalize(error)
end program

subroutine mpi_exchange(rank)
    use mpi
    implicit none
    integer :: rank, total, error
    integer(8) :: start, now, rate
    call mpi_barrier(mpi_comm_world, error)
    call system_clock(start, rate)
    now = start
    do while (rank == 0 .and. now - start < 0.4 * rate)
        call system_clock(now)
    end do
    call mpi_allreduce(rank, total, 1, mpi_integer, mpi_sum, mpi_comm_world, error)
end subroutine
