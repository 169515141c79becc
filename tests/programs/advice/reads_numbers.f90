! Reads numbers from text. The run-time library allocates and frees a block for each.
program reads_numbers
  implicit none
  character(40) :: line
  real(8) :: x(12), total
  integer :: i
  line = '1 2 3 4 5 6 7 8 9 1 2 3'
  total = 0
  do i = 1, 600000
    read (line, *) x
    total = total + x(1)
  end do
  print *, total
end program
