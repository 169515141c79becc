! build: gfortran -O2
! kind: fetch-utilization|writeback-utilization
! variable: cloud
! Settling uses only the height and the fall speed of each large droplet record, so most fetched bytes are wasted.
module microphysics
  implicit none
  integer, parameter :: dp = kind(1.0d0), ndroplets = 1000000
  real(dp), parameter :: cloud_top = 2500.0_dp
  type :: droplet
#ifndef FIXED
    real(dp) :: height, fall_speed
#endif
    real(dp) :: east, north, radius, dry_radius, multiplicity, temperature
    real(dp) :: solute(8)
  end type droplet
  type(droplet), allocatable :: cloud(:)
#ifdef FIXED
  real(dp), allocatable :: height(:), fall_speed(:)
#endif
contains
  subroutine nucleate()
    integer :: n
    allocate (cloud(ndroplets))
#ifdef FIXED
    allocate (height(ndroplets), fall_speed(ndroplets))
#endif
    do n = 1, ndroplets
      cloud(n)%east = mod(n, 1000)
      cloud(n)%north = n / 1000
      cloud(n)%radius = 1.0e-6_dp * (5 + mod(n, 61))
      cloud(n)%dry_radius = 1.0e-7_dp
      cloud(n)%multiplicity = 1.0e6_dp
      cloud(n)%temperature = 278.0_dp
      cloud(n)%solute = 1.0e-18_dp
#ifdef FIXED
      height(n) = 500 + mod(n, 1999)
      fall_speed(n) = 1.2e8_dp * cloud(n)%radius**2
#else
      cloud(n)%height = 500 + mod(n, 1999)
      cloud(n)%fall_speed = 1.2e8_dp * cloud(n)%radius**2
#endif
    end do
  end subroutine nucleate

  ! The droplets that have reached the ground warm the air, and so change the next step's updraught.
  subroutine settle(updraught, dt, landed)
    real(dp), intent(in) :: updraught, dt
    integer, intent(out) :: landed
    integer :: n
    landed = 0
    do n = 1, ndroplets
#ifdef FIXED
      height(n) = min(cloud_top, height(n) + dt * (updraught - fall_speed(n)))
      if (height(n) < 0.0_dp) landed = landed + 1
#else
      cloud(n)%height = min(cloud_top, cloud(n)%height + dt * (updraught - cloud(n)%fall_speed))
      if (cloud(n)%height < 0.0_dp) landed = landed + 1
#endif
    end do
  end subroutine settle

  real(dp) function water_moment()
#ifdef FIXED
    water_moment = sum(height * cloud%multiplicity * cloud%radius**3)
#else
    water_moment = sum(cloud%height * cloud%multiplicity * cloud%radius**3)
#endif
  end function water_moment
end module microphysics

program droplets
  use microphysics
  implicit none
  real(dp) :: scale
  character(32) :: argument
  integer :: step, landed

  scale = 1.0_dp
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) scale
  end if
  call nucleate()
  landed = 0
  do step = 1, nint(500 * scale)
    call settle(0.1_dp + 1.0e-7_dp * landed, 3.0_dp, landed)
  end do
  print '(a, es16.8)', 'checksum', water_moment()
end program droplets
