! A coupler relaxes air(longitude, latitude) towards sea(latitude, longitude): no loop order suits both.
! The fix works in tiles.
module coupler
  use iso_c_binding
  implicit none
  integer, parameter :: n = 1296, tile = 48
  real :: air(n, n), sea(n, n)
  interface
    subroutine keep(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    air = 285
    call random_number(sea)
    sea = 280 + 10 * sea
  end subroutine

  subroutine flawed() bind(c)
    integer :: step
    do step = 1, 3
      air = air + 0.01 * (transpose(sea) - air)
      call keep(dble(air(step, 1)))
    end do
  end subroutine

  subroutine fixed() bind(c)
    integer :: step, i, j
    do step = 1, 3
      do j = 1, n, tile
        do i = 1, n, tile
          air(i:i + tile - 1, j:j + tile - 1) = air(i:i + tile - 1, j:j + tile - 1) &
            + 0.01 * (transpose(sea(j:j + tile - 1, i:i + tile - 1)) - air(i:i + tile - 1, j:j + tile - 1))
        end do
      end do
      call keep(dble(air(step, 1)))
    end do
  end subroutine
end module
