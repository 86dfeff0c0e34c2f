! Procedures that debug information and gcov's notes name differently.
module tools
contains
  subroutine in_module(x)
    real(8) :: x
    do i = 1, 30000000
      x = x * 0.99d0 + 1
    end do
  end subroutine
end module

program kinds
  use tools
  real(8) :: x = 0
  call in_module(x)
  call contained()
  do i = 1, 30000000
    x = x * 0.99d0 + 1
  end do
  print *, x
contains
  subroutine contained()
    do i = 1, 30000000
      x = x * 0.99d0 + 1
    end do
  end subroutine
end program
