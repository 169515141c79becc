! A land model's water budget needs only the top layer of each soil column, through array syntax on a derived type.
! The fix stores the top layer as a plain array.
module soil_water
  use iso_c_binding
  implicit none
  integer, parameter :: n = 60000
  type column
    real :: moisture(10), temperature(10), ice(4)
  end type
  type(column), allocatable :: land(:)
  real, allocatable :: top_moisture(:), area(:)
  interface
    subroutine keep(x) bind(c)
      import :: c_double
      real(c_double), value :: x
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    integer :: i
    allocate (land(n), top_moisture(n), area(n))
    do i = 1, n
      land(i) = column(0.01 * mod(i, 40), 280.0, 0.0)
      area(i) = 1 + 0.1 * mod(i, 5)
    end do
    top_moisture = land%moisture(1)
  end subroutine

  subroutine flawed() bind(c)
    integer :: hour
    do hour = 1, 48
      call keep(dble(sum(land%moisture(1) * area)))
    end do
  end subroutine

  subroutine fixed() bind(c)
    integer :: hour
    do hour = 1, 48
      call keep(dble(sum(top_moisture * area)))
    end do
  end subroutine
end module
