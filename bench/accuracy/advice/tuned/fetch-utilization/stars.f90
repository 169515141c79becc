! Finds the brightest star in a catalogue of large derived types.
module stars
  implicit none
  type star
    real(8) :: position(3), motion(3)
    real(4) :: brightness, colours(5)
    character(24) :: name
  end type
  type(star), allocatable :: catalogue(:)
  real(4), allocatable :: brightness(:)
  real(4) :: brightest
contains
  subroutine prepare() bind(c)
    allocate(catalogue(150000), brightness(150000))
  end subroutine

  subroutine flawed() bind(c)
    brightest = maxval(catalogue%brightness)
  end subroutine

  subroutine fixed() bind(c)
    brightest = maxval(brightness)
  end subroutine
end module
