! The triad of the STREAM benchmark.
module triad
  implicit none
  integer, parameter :: n = 300000
  real(8) :: a(n), b(n), c(n), scale = 3
contains
  subroutine flawed() bind(c)
    a = b + scale * c
  end subroutine
end module
