! Writes an array again and again. Usage: records text|integers|items|whole
program records
  implicit none
  integer, parameter :: n = 20000
  real(8) :: a(n)
  real :: seconds
  integer :: u, i, pass
  character(len=16) :: how

  call get_command_argument(1, how)
  if (how == 'text' .or. how == 'integers') then
    open (newunit=u, file='values.dat')
  else
    open (newunit=u, file='values.dat', access='stream')
  end if
  a = 1
  seconds = 0
  do while (seconds < 1.2)
    do pass = 1, 30
      do i = 2, n
        a(i) = 0.5*a(i - 1) + i
      end do
    end do
    if (how == 'text') then
      write (u, '(es24.16)') a
    else if (how == 'integers') then
      do i = 1, n
        write (u, '(i8)') i
      end do
    else if (how == 'items') then
      do i = 1, n
        write (u) a(i)
      end do
    else
      write (u) a
    end if
    call cpu_time(seconds)
  end do
end program
