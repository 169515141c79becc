! Formatted and unformatted units, of which one is left open.
program units
    implicit none
    integer :: i
    real(8) :: field(50000), value
    field = 1
    open (10, file='text')
    do i = 1, 5000
        write (10, '(e20.10)') i / 3d0 ! formats
    end do
    rewind (10)
    do i = 1, 5000
        read (10, *) value
    end do
    close (10)
    open (11, file='records', form='unformatted')
    write (11) field
    write (11) field(1:10)
    rewind (11)
    read (11) field
    open (12, file='stream', form='unformatted', access='stream')
    write (12) field(1:100)
    print *, value
end program
