! Transposes and multiplies matrices that fit the cache.
module small_transpose
  implicit none
  integer, parameter :: n = 36
  real(8) :: a(n, n), b(n, n), c(n, n)
contains
  subroutine flawed() bind(c)
    integer :: pass, i, j
    do pass = 1, 20
      b = transpose(a) + pass
      do j = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + sum(a(i, :) * b(:, j))
        end do
      end do
    end do
  end subroutine
end module
