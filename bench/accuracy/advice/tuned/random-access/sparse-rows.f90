! A sparse matrix times a vector, with columns all over it.
module sparse_rows
  implicit none
  integer, parameter :: n = 100000, width = 7
  integer :: first(n + 1), scattered(n * width), banded(n * width)
  real(8) :: entries(n * width), x(n), y(n)
contains
  subroutine prepare() bind(c)
    integer :: k
    first = [(1 + width * k, k = 0, n)]
    do k = 1, n * width
      scattered(k) = int(mod(int(k, 8)**2 * 7919 + k, 99991_8)) + 1
      banded(k) = min(n, k / width + mod(k, width) + 1)
    end do
  end subroutine

  subroutine multiply(columns)
    integer, intent(in) :: columns(:)
    integer :: i, k
    do i = 1, n
      y(i) = 0
      do k = first(i), first(i + 1) - 1
        y(i) = y(i) + entries(k) * x(columns(k))
      end do
    end do
  end subroutine

  subroutine flawed() bind(c)
    call multiply(scattered)
  end subroutine

  subroutine fixed() bind(c)
    call multiply(banded)
  end subroutine
end module
