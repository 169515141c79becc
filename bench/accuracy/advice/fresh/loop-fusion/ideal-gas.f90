! Three array statements derive velocity, pressure and enthalpy, each refetching what the one before used.
! The fix is one loop.
module ideal_gas
  use iso_c_binding
  implicit none
  integer :: n = 150000
  real(8), allocatable, dimension(:) :: density, momentum, energy, velocity, pressure, enthalpy
  interface
    subroutine keep(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    allocate (density(n), momentum(n), energy(n), velocity(n), pressure(n), enthalpy(n))
    call random_number(momentum)
    density = 1 + momentum
    energy = 3 + momentum
  end subroutine

  subroutine flawed() bind(c)
    integer :: stage
    do stage = 1, 12
      velocity(:) = momentum / density
      pressure(:) = 0.4d0 * (energy - momentum * velocity / 2)
      enthalpy(:) = (energy + pressure) / density
      call keep(enthalpy(stage))
    end do
  end subroutine

  subroutine fixed() bind(c)
    integer :: stage, i
    do stage = 1, 12
      do i = 1, n
        velocity(i) = momentum(i) / density(i)
        pressure(i) = 0.4d0 * (energy(i) - momentum(i) * velocity(i) / 2)
        enthalpy(i) = (energy(i) + pressure(i)) / density(i)
      end do
      call keep(enthalpy(stage))
    end do
  end subroutine
end module
