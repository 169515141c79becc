! Two threads smooth their halves of a small grid, and share only its middle.
! target: --cache 1M
module halves
  implicit none
  integer, parameter :: n = 128
  real(8) :: u(n, n), v(n, n)
contains
  subroutine flawed() bind(c)
    integer :: step, j
    do step = 1, 30
      !$omp parallel do num_threads(2)
      do j = 2, n - 1
        v(2:n - 1, j) = (u(:n - 2, j) + u(3:, j) + u(2:n - 1, j - 1) + u(2:n - 1, j + 1)) / 4
      end do
      !$omp parallel do num_threads(2)
      do j = 2, n - 1
        u(:, j) = v(:, j) + 1
      end do
    end do
  end subroutine
end module
