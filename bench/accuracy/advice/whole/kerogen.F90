! build: gfortran -O2 -g
! kind: math-calls
! variable: rate
! The Arrhenius rate is worked out with a power and an exponential in every substep, although the temperature
! changes only between epochs.
module maturation
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  integer, parameter :: nlayers = 300, nbonds = 21, nsubsteps = 25
  real(dp), parameter :: gas_constant = 8.314462_dp
  real(dp) :: activation(nbonds), prefactor(nbonds), bend(nbonds)
  real(dp) :: temperature(nlayers), oil(nlayers), kerogen(nbonds, nlayers)
contains
  subroutine deposit()
    integer :: bond
    do bond = 1, nbonds
      activation(bond) = 1.9e5_dp + 2.5e3_dp * bond
      prefactor(bond) = 3.0e19_dp * (1.0_dp + 0.1_dp * bond)
      bend(bond) = 0.4_dp + 0.03_dp * bond
      kerogen(bond, :) = 1.0_dp / (1.0_dp + 0.1_dp * (bond - 10)**2)
    end do
    oil = 0.0_dp
  end subroutine deposit

  subroutine bury(progress)
    real(dp), intent(in) :: progress
    integer :: layer
    do layer = 1, nlayers
      temperature(layer) = 330.0_dp + 0.2_dp * layer + 45.0_dp * progress
    end do
  end subroutine bury

  subroutine crack(layer, dt)
    integer, intent(in) :: layer
    real(dp), intent(in) :: dt
    real(dp) :: rate(nbonds), released, expelled
    integer :: substep, bond
#ifdef FIXED
    rate = prefactor * (temperature(layer) / 298.0_dp)**bend &
           * exp(-activation / (gas_constant * temperature(layer)))
#endif
    do substep = 1, nsubsteps
      expelled = 1.0e-6_dp * dt * oil(layer)**2
      do bond = 1, nbonds
#ifndef FIXED
        rate(bond) = prefactor(bond) * (temperature(layer) / 298.0_dp)**bend(bond) &
                     * exp(-activation(bond) / (gas_constant * temperature(layer)))
#endif
        released = dt * rate(bond) * kerogen(bond, layer)
        kerogen(bond, layer) = kerogen(bond, layer) - released
        oil(layer) = oil(layer) + released
      end do
      oil(layer) = oil(layer) - expelled
    end do
  end subroutine crack
end module maturation

program basin
  use maturation
  implicit none
  character(32) :: argument
  real(dp) :: factor
  integer :: epoch, nepochs, layer

  factor = 1.0_dp
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) factor
  end if
  nepochs = int(1500 * factor)
  call deposit()
  do epoch = 1, nepochs
    call bury(real(epoch, dp) / nepochs)
    do layer = 1, nlayers
      call crack(layer, 1.0_dp)
    end do
  end do
  print '(a, es17.9)', 'checksum', sum(oil)
end program basin
