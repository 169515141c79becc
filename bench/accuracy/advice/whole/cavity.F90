! build: gfortran -Ofast -march=native -g
! kind: none
! variable: none
! Nothing is worth fixing: one vectorised pass uses every byte that it fetches, and passes cannot be blocked in
! time because each needs the field that the whole of the last one produced.
module ensemble
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  integer, parameter :: nspins = 16000000
  real, allocatable :: in_phase(:), quadrature(:), detuning(:), coupling(:)
contains
  subroutine prepare()
    integer :: s
    allocate (in_phase(nspins), quadrature(nspins), detuning(nspins), coupling(nspins))
    do s = 1, nspins
      detuning(s) = 0.5 + real(mod(s, 1009)) / 1009.0
      coupling(s) = 0.2 + real(mod(s, 613)) / 613.0
      in_phase(s) = 0.1
      quadrature(s) = 0.2
    end do
  end subroutine prepare

  subroutine precess(field, dt, polarisation)
    real, intent(in) :: field, dt
    real(dp), intent(out) :: polarisation
    integer :: s
    polarisation = 0.0_dp
    do s = 1, nspins
      quadrature(s) = quadrature(s) + dt * (coupling(s) * field - detuning(s) * in_phase(s))
      in_phase(s) = in_phase(s) + dt * detuning(s) * quadrature(s)
      polarisation = polarisation + coupling(s) * quadrature(s)
    end do
    polarisation = polarisation / nspins
  end subroutine precess

  pure real function cavity_response(field, polarisation, time, dt)
    real, intent(in) :: field, time, dt
    real(dp), intent(in) :: polarisation
    cavity_response = field + dt * (cos(time) - 0.3 * field - real(polarisation))
  end function cavity_response
end module ensemble

program cavity
  use ensemble
  implicit none
  real, parameter :: dt = 0.05
  character(32) :: argument
  real(dp) :: factor, polarisation, emitted
  real :: field
  integer :: step

  factor = 1.0_dp
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) factor
  end if
  call prepare()
  field = 0.0
  emitted = 0.0_dp
  do step = 1, int(300 * factor)
    call precess(field, dt, polarisation)
    field = cavity_response(field, polarisation, step * dt, dt)
    emitted = emitted + dt * field**2
  end do
  print '(a, es14.6)', 'checksum', emitted
end program cavity
