! Arrays that are aligned so that a device can share them, for particle sets to wrap.
module sixlane_arrays
  use sixlane_arguments
  use sixlane_c
  use sixlane_errors
  use sixlane_strings
  implicit none
  private
  public :: sxl_allocate, sxl_free

  interface sxl_allocate
    module procedure allocate_reals, allocate_integers
  end interface

  interface sxl_free
    module procedure free_reals, free_integers
  end interface

  integer, parameter :: item_bytes = 8

contains

  subroutine allocate_reals(values, count, stat, errmsg)
    real(c_double), pointer, intent(inout) :: values(:)
    integer, intent(in) :: count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address
    if (reserve(count, address, stat, errmsg)) call c_f_pointer(address, values, [count])
  end subroutine

  subroutine free_reals(values)
    real(c_double), pointer, intent(inout) :: values(:)
    if (associated(values)) call sxl_array_free(c_loc(values(lbound(values, 1))))
    nullify (values)
  end subroutine

  subroutine allocate_integers(values, count, stat, errmsg)
    integer(c_int64_t), pointer, intent(inout) :: values(:)
    integer, intent(in) :: count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address
    if (reserve(count, address, stat, errmsg)) call c_f_pointer(address, values, [count])
  end subroutine

  subroutine free_integers(values)
    integer(c_int64_t), pointer, intent(inout) :: values(:)
    if (associated(values)) call sxl_array_free(c_loc(values(lbound(values, 1))))
    nullify (values)
  end subroutine

  logical function reserve(count, address, stat, errmsg)
    integer, intent(in) :: count
    type(c_ptr), intent(out) :: address
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    reserve = count > 0
    if (reserve) then
      reserve = ok(sxl_array_allocate(long(count)*item_bytes, address), stat, errmsg)
    else
      call refuse('an aligned array needs at least one item, not '//decimal(count), stat, errmsg)
    end if
  end function
end module sixlane_arrays
