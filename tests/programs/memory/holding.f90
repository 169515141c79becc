! An allocatable array and a module's.
module fields
  real(8) :: pressure(2000000)
end module

program holding
  use fields
  real(8), allocatable :: density(:)
  allocate (density(5000000))
  call random_number(density)
  call random_number(pressure)
  if (sum(density) + sum(pressure) < 0) print *, "impossible"
  deallocate (density)
end program
