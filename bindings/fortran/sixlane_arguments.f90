! From Fortran's integers, flags and indices to those of the C library.
module sixlane_arguments
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: long, offset, flag, or_zero

contains

  elemental integer(c_int64_t) function long(number)
    integer, intent(in) :: number
    long = number
  end function

  ! An index from 1, which is 1 if absent, as one from 0. The last index of a range is C's `end`.
  pure integer(c_int64_t) function offset(index)
    integer, intent(in), optional :: index
    offset = 0
    if (present(index)) offset = long(index) - 1
  end function

  ! 1 for true; 0 for false or absent.
  pure integer(c_int32_t) function flag(set)
    logical, intent(in), optional :: set
    flag = 0
    if (present(set)) flag = merge(1, 0, set)
  end function

  pure real(c_double) function or_zero(value)
    real(c_double), intent(in), optional :: value
    or_zero = 0
    if (present(value)) or_zero = value
  end function
end module sixlane_arguments
