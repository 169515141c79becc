! As names.c.
module fields
  implicit none
  type cell
    real(8) :: mass, charge, spare(6)
  end type
  type mesh
    integer :: side
    real(8), allocatable :: density(:, :), energy(:, :)
  end type
  real(8), allocatable :: heat(:, :)
contains
  subroutine advance(m, speed, work, n)
    type(mesh) :: m
    integer :: n, i, j
    real(8) :: speed(:, :), work(n, n)
    !$omp parallel do
    do j = 1, n
      do i = 1, n
        m%energy(i, j) = m%density(i, j) * speed(j, i) + &
                         heat(i, j) * work(i, j)
      end do
    end do
  end subroutine

  real(8) function weigh(cells, n)
    integer :: n, k
    type(cell) :: cells(n)
    weigh = 0
    do k = 1, n
      weigh = weigh + cells(k)%charge
    end do
  end function
end module

program names
  use fields
  implicit none
  integer, volatile :: side = 64
  type(mesh) :: m
  type(cell), allocatable :: cells(:)
  real(8), allocatable :: speed(:, :), work(:, :), first(:), second(:)
  integer :: n, round
  real(8) :: total
  n = side
  allocate (m%density(n, n)) ! m%density
  allocate (m%energy(n, n)) ! m%energy
  allocate (heat(n, n)) ! heat
  allocate (speed(n, n)) ! speed
  allocate (work(n, n)) ! work
  allocate (cells(n * n)) ! cells
  allocate (first(1000 + n), second(2000 + n)) ! first,second
  call random_number(first)
  call random_number(second)
  m%density = 1
  heat = 2
  speed = 3
  work = 4
  cells = cell(1, 2, 3)
  total = 0
  do round = 1, 3
    call advance(m, speed, work, n)
    total = total + weigh(cells, n * n) + sum(first) + sum(second)
  end do
  print *, total, m%energy(1, 1)
end program
