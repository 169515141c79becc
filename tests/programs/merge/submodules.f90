! A procedure that its module declares, and procedures and data that only submodules know.
module solver
  interface
    module subroutine relax(a)
      real :: a(100)
    end subroutine
  end interface
end module

submodule (solver) sweeps
  real :: work(100)
contains
  subroutine sweep(a, &
                   factor)
    real :: a(100), factor
    integer :: i
    !$omp parallel do
    do i = 1, 100
      a(i) = a(i) * factor + work(i)
    end do
  end subroutine
end submodule

submodule (solver:sweeps) driver
contains
  module procedure relax
    call sweep(a, 2.0)
    call clip(a)
  end procedure

  subroutine clip(a)
    real :: a(100)
    a = min(a, 1.0)
  end subroutine
end submodule

program main
  use solver
  real :: a(100) = 1
  call relax(a)
end program
