! Repeated products of a matrix and a vector. The compiler loads x(j) before each run of the innermost loop.
module light
  implicit none
  integer, parameter :: n = 400
  real :: a(n, n), x(n)
contains
  subroutine bounces(steps)
    integer, intent(in) :: steps
    real :: y(n)
    integer :: i, j, step
    do step = 1, steps
      y = 0
      do j = 1, n, 4
        do i = 1, n
          y(i) = y(i) + ((a(i, j) * x(j) + a(i, j + 1) * x(j + 1)) + (a(i, j + 2) * x(j + 2) + a(i, j + 3) * x(j + 3)))
        end do
      end do
      x = 1 + 0.001 * y
    end do
  end subroutine bounces
end module light

program main
  use light
  a = 1
  call bounces(300 + command_argument_count())
  print *, x(1)
end program main
