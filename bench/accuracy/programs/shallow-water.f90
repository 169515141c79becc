! Rotating shallow water over a seamount, on a doubly periodic Arakawa C grid, in vector-invariant form with
! Adams-Bashforth time stepping. The 14 fields take about 215 MB. Usage: shallow-water STEPS
module ocean
  implicit none
  integer, parameter :: dp = kind(1d0), nx = 1600, ny = 1200
  real(dp), parameter :: g = 9.81_dp, coriolis = 1e-4_dp, dx = 1000, dt = 2, viscosity = 2000
  real(dp), allocatable, dimension(:, :) :: h, u, v, bed, fu, fv, pv, head, dh, du, dv, dh_old, du_old, dv_old
contains
  subroutine initialise
    integer :: i, j
    allocate (h(0:nx + 1, 0:ny + 1), source=0.0_dp)
    allocate (u, v, bed, fu, fv, pv, head, dh, du, dv, dh_old, du_old, dv_old, source=h)
    do j = 1, ny
      do i = 1, nx
        bed(i, j) = 40 / (1 + ((i - 0.6_dp * nx)**2 + (j - 0.5_dp * ny)**2) / 150**2)
        h(i, j) = 100 - bed(i, j) + 2 / (1 + ((i - 0.3_dp * nx)**2 + (j - 0.4_dp * ny)**2) / 40**2)
        u(i, j) = 0.3_dp
      end do
    end do
  end subroutine

  subroutine wrap(a)
    real(dp), intent(inout) :: a(0:nx + 1, 0:ny + 1)
    a(0, 1:ny) = a(nx, 1:ny)
    a(nx + 1, 1:ny) = a(1, 1:ny)
    a(:, 0) = a(:, ny)
    a(:, ny + 1) = a(:, 1)
  end subroutine

  subroutine mass_fluxes
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        fu(i, j) = 0.5_dp * (h(i - 1, j) + h(i, j)) * u(i, j)
        fv(i, j) = 0.5_dp * (h(i, j - 1) + h(i, j)) * v(i, j)
      end do
    end do
  end subroutine

  subroutine potential_vorticity
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        pv(i, j) = 4 * (coriolis + (v(i, j) - v(i - 1, j) - u(i, j) + u(i, j - 1)) / dx) &
                   / (h(i, j) + h(i - 1, j) + h(i, j - 1) + h(i - 1, j - 1))
      end do
    end do
  end subroutine

  subroutine bernoulli_head
    head(1:nx, 1:ny) = g * (h(1:nx, 1:ny) + bed(1:nx, 1:ny)) &
                       + 0.25_dp * (u(1:nx, 1:ny)**2 + u(2:, 1:ny)**2 + v(1:nx, 1:ny)**2 + v(1:nx, 2:)**2)
  end subroutine

  subroutine tendencies
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        dh(i, j) = -(fu(i + 1, j) - fu(i, j) + fv(i, j + 1) - fv(i, j)) / dx
        du(i, j) = 0.25_dp * (pv(i, j) * (fv(i, j) + fv(i - 1, j)) &
                   + pv(i, j + 1) * (fv(i, j + 1) + fv(i - 1, j + 1))) - (head(i, j) - head(i - 1, j)) / dx
        dv(i, j) = -0.25_dp * (pv(i, j) * (fu(i, j) + fu(i, j - 1)) &
                   + pv(i + 1, j) * (fu(i + 1, j) + fu(i + 1, j - 1))) - (head(i, j) - head(i, j - 1)) / dx
      end do
    end do
  end subroutine

  subroutine diffuse(a, rate)
    real(dp), intent(in) :: a(0:nx + 1, 0:ny + 1)
    real(dp), intent(inout) :: rate(0:nx + 1, 0:ny + 1)
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        rate(i, j) = rate(i, j) &
                     + viscosity / dx**2 * (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1) - 4 * a(i, j))
      end do
    end do
  end subroutine

  ! The weights are off centre by 0.1, without which gravity waves grow.
  subroutine advance(a, rate, old_rate)
    real(dp), intent(inout) :: a(0:nx + 1, 0:ny + 1), old_rate(0:nx + 1, 0:ny + 1)
    real(dp), intent(in) :: rate(0:nx + 1, 0:ny + 1)
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        a(i, j) = a(i, j) + dt * (1.6_dp * rate(i, j) - 0.6_dp * old_rate(i, j))
        old_rate(i, j) = rate(i, j)
      end do
    end do
  end subroutine
end module

program shallow_water
  use ocean
  implicit none
  integer :: step, steps
  character(32) :: arg

  if (command_argument_count() /= 1) error stop 'usage: shallow-water STEPS'
  call get_command_argument(1, arg)
  read (arg, *) steps
  call initialise
  do step = 1, steps
    call wrap(h); call wrap(u); call wrap(v)
    call mass_fluxes
    call potential_vorticity
    call bernoulli_head
    call wrap(fu); call wrap(fv); call wrap(pv); call wrap(head)
    call tendencies
    call diffuse(u, du)
    call diffuse(v, dv)
    call advance(h, dh, dh_old)
    call advance(u, du, du_old)
    call advance(v, dv, dv_old)
  end do
  print '(a, es22.14)', 'checksum', sum(h(1:nx, 1:ny) * (u(1:nx, 1:ny)**2 + v(1:nx, 1:ny)**2))
end program
