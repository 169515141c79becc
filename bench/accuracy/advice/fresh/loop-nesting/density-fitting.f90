! Contracts three-index integrals with a fitted density, with the last index innermost.
! The fix moves that loop outermost.
module density_fitting
  use iso_c_binding
  implicit none
  integer :: orbitals = 21, auxiliary = 2200
  real(8), pointer :: integrals(:, :, :), density(:), coulomb(:, :)
  interface
    subroutine keep(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    allocate (integrals(orbitals, orbitals, auxiliary), density(auxiliary), coulomb(orbitals, orbitals))
    call random_number(integrals)
    call random_number(density)
  end subroutine

  subroutine flawed() bind(c)
    integer :: iteration, m, n, p
    do iteration = 1, 4
      coulomb = 0
      do n = 1, orbitals
        do m = 1, orbitals
          do p = 1, auxiliary
            coulomb(m, n) = coulomb(m, n) + integrals(m, n, p) * density(p)
          end do
        end do
      end do
      call keep(coulomb(1, 1))
    end do
  end subroutine

  subroutine fixed() bind(c)
    integer :: iteration, m, n, p
    do iteration = 1, 4
      coulomb = 0
      do p = 1, auxiliary
        do n = 1, orbitals
          do m = 1, orbitals
            coulomb(m, n) = coulomb(m, n) + integrals(m, n, p) * density(p)
          end do
        end do
      end do
      call keep(coulomb(1, 1))
    end do
  end subroutine
end module
