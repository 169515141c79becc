! For each shift, compares a source-receiver survey with its reciprocal: one array is read across its lines,
! and every shift rereads both. The fix tries all the shifts on one tile.
! target: --cache 32K
module reciprocity
  use iso_c_binding
  implicit none
  integer, parameter :: n = 744, shifts = 8, tile = 24
  real(8) :: forward(n, n), reverse(n, n + shifts), misfit(shifts)
  interface
    subroutine keep(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    call random_number(forward)
    call random_number(reverse)
  end subroutine

  subroutine compare(first_source, first_receiver, extent)
    integer, intent(in) :: first_source, first_receiver, extent
    integer :: shift, s, r
    do shift = 1, shifts
      do r = first_receiver, first_receiver + extent - 1
        do s = first_source, first_source + extent - 1
          misfit(shift) = misfit(shift) + (forward(s, r) - reverse(r, s + shift))**2
        end do
      end do
    end do
  end subroutine

  subroutine flawed() bind(c)
    misfit = 0
    call compare(1, 1, n)
    call keep(minval(misfit))
  end subroutine

  subroutine fixed() bind(c)
    integer :: s, r
    misfit = 0
    do r = 1, n, tile
      do s = 1, n, tile
        call compare(s, r, tile)
      end do
    end do
    call keep(minval(misfit))
  end subroutine
end module
