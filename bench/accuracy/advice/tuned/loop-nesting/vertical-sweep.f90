! A recurrence along the third index, which threads run innermost.
module vertical_sweep
  implicit none
  integer :: nx = 64, ny = 8, nz = 1400
  real(4), allocatable :: pressure(:, :, :), density(:, :, :)
contains
  subroutine prepare() bind(c)
    allocate(pressure(nx, ny, nz), density(nx, ny, nz), source=1.0)
  end subroutine

  subroutine flawed() bind(c)
    integer :: i, j, k
    !$omp parallel do num_threads(2)
    do j = 1, ny
      do i = 1, nx
        do k = 2, nz
          pressure(i, j, k) = pressure(i, j, k - 1) + density(i, j, k)
        end do
      end do
    end do
  end subroutine

  subroutine fixed() bind(c)
    integer :: i, j, k
    !$omp parallel do num_threads(2)
    do j = 1, ny
      do k = 2, nz
        do i = 1, nx
          pressure(i, j, k) = pressure(i, j, k - 1) + density(i, j, k)
        end do
      end do
    end do
  end subroutine
end module
