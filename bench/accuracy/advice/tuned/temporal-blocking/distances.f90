! Finds each query's nearest point, by a search through all of them.
module distances
  implicit none
  integer, parameter :: n = 20000, m = 60, block = 1000
  real(8) :: points(3, n), queries(3, m), nearest(m)
contains
  subroutine search(first, last)
    integer, intent(in) :: first, last
    integer :: q, i
    do q = 1, m
      do i = first, last
        nearest(q) = min(nearest(q), sum((points(:, i) - queries(:, q))**2))
      end do
    end do
  end subroutine

  subroutine flawed() bind(c)
    call search(1, n)
  end subroutine

  subroutine fixed() bind(c)
    integer :: first
    do first = 1, n, block
      call search(first, first + block - 1)
    end do
  end subroutine
end module
