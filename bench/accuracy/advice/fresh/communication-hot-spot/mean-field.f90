! At each step both threads read all the spins, half of them just written by the other, to get the mean field.
! The fix exchanges only partial sums.
! target: --cache 1M
module mean_field
  use omp_lib
  implicit none
  integer, parameter :: n = 20000, steps = 100
  real(8) :: spin(n, 2), bias(n, 2), partial(16, 2)
contains
  subroutine prepare() bind(c)
    call random_number(spin)
    call random_number(bias)
  end subroutine

  subroutine flawed() bind(c)
    integer :: step, me
    real(8) :: field
    !$omp parallel num_threads(2) private(step, me, field)
    me = omp_get_thread_num() + 1
    do step = 1, steps
      field = sum(spin) / (2 * n)
      !$omp barrier
      spin(:, me) = 0.9d0 * spin(:, me) + 0.1d0 * (bias(:, me) - field)
      !$omp barrier
    end do
    !$omp end parallel
  end subroutine

  subroutine fixed() bind(c)
    integer :: step, me
    real(8) :: field
    !$omp parallel num_threads(2) private(step, me, field)
    me = omp_get_thread_num() + 1
    do step = 1, steps
      partial(1, me) = sum(spin(:, me))
      !$omp barrier
      field = sum(partial(1, :)) / (2 * n)
      spin(:, me) = 0.9d0 * spin(:, me) + 0.1d0 * (bias(:, me) - field)
      !$omp barrier
    end do
    !$omp end parallel
  end subroutine
end module
