! Modules, contained procedures, array syntax and a STOP.
module shapes
contains
  recursive integer function steps(n) result(count)
    integer, intent(in) :: n
    select case (n)
    case (1)
      count = 0
    case default
      count = 1 + steps(merge(n / 2, 3 * n + 1, mod(n, 2) == 0))
    end select
  end function
end module

program hard
  use shapes
  integer :: i, table(20)
  table = [(steps(i), i = 1, 20)]
  where (table > 9) table = 9
  do i = 1, 20
    if (table(i) == 7) cycle
    call show(i)
  end do
contains
  subroutine show(n)
    if (n == 18) stop
    print *, sum(table(1:n))
  end subroutine
end program
