! Monte Carlo dose tallies have the thread as their first index, so both threads write every line.
! The fix makes it the last index and leaves a gap between the threads.
module dose_tallies
  use omp_lib
  implicit none
  integer, parameter :: slabs = 32
  real(8) :: interleaved(2, slabs), apart(slabs + 16, 2)
contains
  subroutine transport(dose, thread)
    real(8), intent(inout) :: dose(:)
    integer, intent(in) :: thread
    integer(8) :: seed
    integer :: photon, slab
    seed = 12345 + thread
    do photon = 1, 1500000
      seed = iand(seed * 1103515245_8 + 12345, 2147483647_8)
      slab = 1 + int(ishft(seed, -26))
      dose(slab) = dose(slab) + 1d-3 * iand(seed, 1023_8)
    end do
  end subroutine

  subroutine flawed() bind(c)
    !$omp parallel num_threads(2)
    call transport(interleaved(omp_get_thread_num() + 1, :), omp_get_thread_num())
    !$omp end parallel
  end subroutine

  subroutine fixed() bind(c)
    !$omp parallel num_threads(2)
    call transport(apart(:slabs, omp_get_thread_num() + 1), omp_get_thread_num())
    !$omp end parallel
  end subroutine
end module
