! A five-point stencil on allocatable arrays, with the first index outermost.
module stencil_order
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: n = 300, m = 2000
contains
  subroutine prepare() bind(c)
    allocate(u(n, m), v(n, m), source=1d0)
  end subroutine

  subroutine flawed() bind(c)
    integer :: i, j
    do i = 2, n - 1
      do j = 2, m - 1
        v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4
      end do
    end do
  end subroutine

  subroutine fixed() bind(c)
    integer :: i, j
    do j = 2, m - 1
      do i = 2, n - 1
        v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4
      end do
    end do
  end subroutine
end module
