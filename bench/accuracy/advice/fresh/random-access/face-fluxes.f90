! An unstructured finite-volume solver visits its faces in arbitrary order. The fix sorts them by their left cell.
module face_fluxes
  use iso_c_binding
  implicit none
  integer, parameter :: cells = 150000, faces = 2 * cells, across = 50
  type face
    integer :: left, right
    real :: speed
  end type
  type(face) :: arbitrary(faces), sorted(faces)
  real(8) :: tracer(cells + across), residual(cells + across)
  interface
    subroutine shuffle(order, count) bind(c)
      import :: c_int
      integer(c_int) :: order(*)
      integer(c_int), value :: count
    end subroutine
  end interface
contains
  subroutine prepare() bind(c)
    integer(c_int), allocatable :: order(:)
    integer :: c
    do c = 1, cells
      sorted(2 * c - 1) = face(c, c + 1, 0.5)
      sorted(2 * c) = face(c, c + across, -0.25)
    end do
    allocate (order(faces))
    call shuffle(order, faces)
    arbitrary = sorted(order + 1)
    call random_number(tracer)
  end subroutine

  subroutine add_fluxes(list)
    type(face), intent(in) :: list(faces)
    integer :: stage, f
    real(8) :: flux
    do stage = 1, 4
      do f = 1, faces
        associate (l => list(f)%left, r => list(f)%right, u => list(f)%speed)
          flux = (u * (tracer(l) + tracer(r)) - abs(u) * (tracer(r) - tracer(l))) / 2
          residual(l) = residual(l) - flux
          residual(r) = residual(r) + flux
        end associate
      end do
    end do
  end subroutine

  subroutine flawed() bind(c)
    call add_fluxes(arbitrary)
  end subroutine

  subroutine fixed() bind(c)
    call add_fluxes(sorted)
  end subroutine
end module
