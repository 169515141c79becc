! A seven-point stencil whose planes are too large to stay in the cache from one to the next.
module planes
  implicit none
  integer, parameter :: n = 100, nz = 60, strip = 14
  real(8) :: u(n, n, nz), v(n, n, nz)
contains
  subroutine sweep(first, last)
    integer, intent(in) :: first, last
    integer :: i, j, k
    do k = 2, nz - 1
      do j = first, last
        do i = 2, n - 1
          v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) &
            + u(i, j, k - 1) + u(i, j, k + 1)
        end do
      end do
    end do
  end subroutine

  subroutine flawed() bind(c)
    call sweep(2, n - 1)
  end subroutine

  subroutine fixed() bind(c)
    integer :: first
    do first = 2, n - 1, strip
      call sweep(first, first + strip - 1)
    end do
  end subroutine
end module
