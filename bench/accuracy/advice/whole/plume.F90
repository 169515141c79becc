! build: gfortran -O3 -g
! kind: loop-nesting|spatial-blocking|prefetcher-defeated|tlb-pressure
! variable: conc
! The inner loop runs over the second index of conc; the loops may not be interchanged, since each station needs
! the level above at the station before, so the array's dimensions must be swapped.
#ifdef FIXED
#define AT(station, level) level, station
#else
#define AT(station, level) station, level
#endif
module dispersion
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  integer, parameter :: nstations = 3000, nlevels = 2600
  real(dp), allocatable :: conc(:, :)
  real(dp) :: mixing(nlevels)
contains
  subroutine set_weather(hour)
    integer, intent(in) :: hour
    integer :: k
    real(dp) :: height
    do k = 1, nlevels
      height = real(k, dp) / nlevels
      mixing(k) = 0.05_dp + (1.0_dp + 0.02_dp * mod(hour, 24)) * height * (1.0_dp - height)
    end do
  end subroutine set_weather

  subroutine release(stack_level)
    integer, intent(in) :: stack_level
    integer :: k
    do k = 1, nlevels
      conc(AT(1, k)) = 1.0_dp / (1.0_dp + 0.01_dp * (k - stack_level)**2)
    end do
  end subroutine release

  subroutine march_downwind()
    integer :: i, k
    do i = 2, nstations
      do k = 2, nlevels - 1
        conc(AT(i, k)) = conc(AT(i - 1, k)) &
                         + mixing(k) * (conc(AT(i - 1, k + 1)) - conc(AT(i - 1, k))) &
                         - mixing(k - 1) * (conc(AT(i - 1, k)) - conc(AT(i - 1, k - 1)))
      end do
      conc(AT(i, 1)) = conc(AT(i, 2))
      conc(AT(i, nlevels)) = conc(AT(i, nlevels - 1))
    end do
  end subroutine march_downwind

  real(dp) function ground_dose()
    integer :: i
    ground_dose = 0.0_dp
    do i = 1, nstations, 10
      ground_dose = ground_dose + conc(AT(i, 1))
    end do
  end function ground_dose
end module dispersion

program plume
  use dispersion
  implicit none
  character(32) :: argument
  real(dp) :: factor, dose
  integer :: hour

  factor = 1.0_dp
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) factor
  end if
  allocate (conc(AT(nstations, nlevels)))
  dose = 0.0_dp
  do hour = 1, int(88 * factor)
    call set_weather(hour)
    call release(30 + mod(hour, 7))
    call march_downwind()
    dose = dose + ground_dose()
  end do
  print '(a, es17.9)', 'checksum', dose
end program plume
