! Differentiates one spectral element along each index. Two of the contractions are strided, but all is in cache.
module spectral_element
  use iso_c_binding
  implicit none
  integer, parameter :: p = 9
  real(8) :: derivative(p, p), u(p, p, p), divergence(p, p, p)
  interface
    subroutine keep(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    call random_number(derivative)
    call random_number(u)
  end subroutine

  subroutine flawed() bind(c)
    integer :: stage, i, j, k
    do stage = 1, 1000
      do k = 1, p
        do j = 1, p
          do i = 1, p
            divergence(i, j, k) = sum(derivative(i, :) * u(:, j, k)) + sum(derivative(j, :) * u(i, :, k)) &
              + sum(derivative(k, :) * u(i, j, :))
          end do
        end do
      end do
      call keep(divergence(1, 1, 1))
    end do
  end subroutine
end module
