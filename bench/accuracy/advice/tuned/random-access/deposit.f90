! Particles in no order deposit charge on the four corners of their cells.
module deposit
  implicit none
  integer, parameter :: n = 400, particles = 200000
  real(8) :: charge(n + 1, n + 1)
  integer :: scattered(2, particles), sorted(2, particles)
contains
  subroutine prepare() bind(c)
    integer :: p, cell
    do p = 1, particles
      cell = int(mod(int(p, 8)**2 * 31 + p, 159979_8))
      scattered(:, p) = [mod(cell, n) + 1, cell / n + 1]
      cell = p * 4 / 5 - 1 + 1 / p
      sorted(:, p) = [mod(cell, n) + 1, cell / n + 1]
    end do
  end subroutine

  subroutine add(cells)
    integer, intent(in) :: cells(2, particles)
    integer :: p, i, j
    do p = 1, particles
      i = cells(1, p)
      j = cells(2, p)
      charge(i:i + 1, j:j + 1) = charge(i:i + 1, j:j + 1) + 0.25d0
    end do
  end subroutine

  subroutine flawed() bind(c)
    call add(scattered)
  end subroutine

  subroutine fixed() bind(c)
    call add(sorted)
  end subroutine
end module
