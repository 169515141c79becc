! build: gfortran -O3
! kind: repeated-division
! variable: spacing
! Every node divides by the grid spacing, the heat capacity and the melting range, none of which changes in the
! loop, so the divider sets the pace.
module snow
  implicit none
  integer, parameter :: dp = kind(1.0d0), nx = 160, nz = 120
  type :: material
    real(dp) :: conductivity, capacity, melting_range, melt_rate
  end type material
contains
  subroutine set_surface(temperature, hour)
    real(dp), intent(inout) :: temperature(nx, nz)
    real(dp), intent(in) :: hour
    temperature(:, 1) = -4.0_dp + 6.0_dp * sin(0.2618_dp * hour)
  end subroutine set_surface

  subroutine conduct(old, new, firn, spacing, thickness, dt)
    real(dp), intent(in) :: old(nx, nz), spacing, thickness, dt
    real(dp), intent(inout) :: new(nx, nz)
    type(material), intent(in) :: firn
    real(dp) :: along, down, wetness
    integer :: i, k
#ifdef FIXED
    real(dp) :: per_spacing2, per_thickness2, per_range, per_capacity
    per_spacing2 = 1.0_dp / spacing**2
    per_thickness2 = 1.0_dp / thickness**2
    per_range = 1.0_dp / firn%melting_range
    per_capacity = 1.0_dp / firn%capacity
#endif
    do k = 2, nz - 1
      do i = 2, nx - 1
#ifdef FIXED
        along = (old(i + 1, k) - 2.0_dp * old(i, k) + old(i - 1, k)) * per_spacing2
        down = (old(i, k + 1) - 2.0_dp * old(i, k) + old(i, k - 1)) * per_thickness2
        wetness = max(0.0_dp, old(i, k) + 1.0_dp) * per_range
        new(i, k) = old(i, k) + dt * (firn%conductivity * (along + down) - firn%melt_rate * wetness) * per_capacity
#else
        along = (old(i + 1, k) - 2.0_dp * old(i, k) + old(i - 1, k)) / spacing**2
        down = (old(i, k + 1) - 2.0_dp * old(i, k) + old(i, k - 1)) / thickness**2
        wetness = max(0.0_dp, old(i, k) + 1.0_dp) / firn%melting_range
        new(i, k) = old(i, k) + dt * (firn%conductivity * (along + down) - firn%melt_rate * wetness) / firn%capacity
#endif
      end do
    end do
  end subroutine conduct
end module snow

program snowpack
  use snow
  implicit none
  real(dp), allocatable :: even(:, :), odd(:, :)
  real(dp) :: scale, spacing, thickness
  real(dp), parameter :: dt = 60.0_dp
  type(material) :: firn
  character(32) :: argument
  integer :: step

  scale = 1.0_dp
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) scale
  end if
  firn = material(0.3_dp, 7.1e5_dp, 1.3_dp, 25.0_dp)
  spacing = 11.0_dp / (nx - 1)
  thickness = 2.5_dp / (nz - 1)
  allocate (even(nx, nz), odd(nx, nz), source=-6.0_dp)
  do step = 1, nint(40000 * scale)
    call set_surface(even, step / 30.0_dp)
    call conduct(even, odd, firn, spacing, thickness, dt)
    odd(:, 1) = even(:, 1)
    call conduct(odd, even, firn, spacing, thickness, dt)
  end do
  print '(a, es16.8)', 'checksum', sum(even)
end program snowpack
