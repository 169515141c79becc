! Names with and without blanks at their ends, in threads.
program padded
    use spot
    implicit none
    character(len=40) :: name = 'time step'
    integer :: i
    call spot_begin(name)
    !$omp parallel do num_threads(2)
    do i = 1, 10
        call spot_begin(name(1:4))
        call spot_end('time  ')
    end do
    call spot_begin('')
    call spot_end(' ')
    call spot_end('time step')
    print '(a)', 'done'
end program
