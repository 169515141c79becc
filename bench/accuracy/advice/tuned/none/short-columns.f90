! Crosses the columns of a large array, but there are only five, so their lines stay in the cache.
module short_columns
  implicit none
  integer, parameter :: n = 100003
  real(8) :: state(n, 5)
  integer :: fields = 5
contains
  subroutine flawed() bind(c)
    integer :: i, f
    do i = 1, n
      do f = 1, fields
        state(i, f) = 1 / sqrt(1 + state(i, f))
      end do
    end do
  end subroutine
end module
