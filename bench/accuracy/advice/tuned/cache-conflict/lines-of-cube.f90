! Solves along the last index of a small cube whose planes are a power of two apart.
! target: --cache 32K --ways 8
module lines_of_cube
  implicit none
  real(8) :: tight(32, 32, 32), padded(32, 33, 32), total
contains
  subroutine solve(cube)
    real(8), intent(in) :: cube(:, :, :)
    integer :: pass, i, j, k
    do pass = 1, 20
      do j = 1, 32
        do i = 1, 32
          do k = 1, 32
            total = total / 2 + cube(i, j, k)
          end do
        end do
      end do
    end do
  end subroutine

  subroutine flawed() bind(c)
    call solve(tight)
  end subroutine

  subroutine fixed() bind(c)
    call solve(padded)
  end subroutine
end module
