! build: gfortran -O3 -march=native
! kind: none
! variable: none
! Nothing is worth fixing: each bounce streams once through the view factors, vectorised and in storage order,
! and needs the whole result of the bounce before it.
module enclosure
  implicit none
  integer, parameter :: npatches = 6000
  real, allocatable :: view(:, :)
  real :: emitted(npatches), albedo(npatches), leaving(npatches)
contains
  subroutine survey()
    integer :: i, j
    allocate (view(npatches, npatches))
    do j = 1, npatches
      do i = 1, npatches
        view(i, j) = (0.5 + iand(i * 7 + j * 13, 255) / 256.0) * (1.0 / npatches)
      end do
      albedo(j) = 0.3 + 0.05 * mod(j, 11)
    end do
    leaving = 0.0
  end subroutine survey

  subroutine shine(bounce)
    integer, intent(in) :: bounce
    emitted = 20.0
    emitted(1 + mod(7 * bounce, npatches / 2):npatches / 2) = 600.0
  end subroutine shine

  subroutine reflect()
    real :: arriving(npatches)
    integer :: i, j
    arriving = 0.0
    do j = 1, npatches, 4
      do i = 1, npatches
        arriving(i) = arriving(i) + ((view(i, j) * leaving(j) + view(i, j + 1) * leaving(j + 1)) &
                                     + (view(i, j + 2) * leaving(j + 2) + view(i, j + 3) * leaving(j + 3)))
      end do
    end do
    leaving = emitted + albedo * arriving
  end subroutine reflect
end module enclosure

program radiosity
  use enclosure
  implicit none
  real :: scale
  character(32) :: argument
  integer :: bounce

  scale = 1.0
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) scale
  end if
  call survey()
  do bounce = 1, nint(450 * scale)
    call shine(bounce)
    call reflect()
  end do
  print '(a, es14.5)', 'checksum', sum(dble(leaving))
end program radiosity
