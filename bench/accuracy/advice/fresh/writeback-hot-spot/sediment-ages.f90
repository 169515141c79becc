! Each deposit moves every sediment layer down by one and ages it, rewriting the whole record.
! The fix changes the algorithm: a ring of deposition times, in which only the new layer is written.
module sediment_ages
  use iso_c_binding
  implicit none
  integer, parameter :: sites = 96, layers = 8000
  real(8) :: age(sites, layers), laid_at(sites, layers), clock(sites), interval(sites)
  integer :: newest = 1
  interface
    subroutine keep(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    call random_number(interval)
    age = 0
    laid_at = 0
  end subroutine

  subroutine flawed() bind(c)
    integer :: deposit, k
    do deposit = 1, 20
      do k = 1, layers - 1
        age(:, k) = age(:, k + 1) + interval
      end do
      age(:, layers) = 0
      call keep(age(1, 1))
    end do
  end subroutine

  subroutine fixed() bind(c)
    integer :: deposit
    do deposit = 1, 20
      clock = clock + interval
      newest = mod(newest, layers) + 1
      laid_at(:, newest) = clock
      call keep(clock(1) - laid_at(1, mod(newest, layers) + 1))
    end do
  end subroutine
end module
