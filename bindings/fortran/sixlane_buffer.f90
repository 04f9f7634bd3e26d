! Arrays of numbers on a device. Items count from 1, and ranges include their last item.
module sixlane_buffer
  use sixlane_arguments
  use sixlane_c
  use sixlane_controller
  use sixlane_errors
  use sixlane_handles
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_buffer

  type, extends(sxl_handle) :: sxl_buffer
  contains
    procedure :: adopt, create, identify, get_opencl, fill, copy_to, get_profile
    procedure, private :: write_double, write_float, write_long, write_int, write_short, write_char
    procedure, private :: read_double, read_float, read_long, read_int, read_short, read_char
    ! These copy a whole array, to or from the items that start at `first`.
    generic :: write => write_double, write_float, write_long, write_int, write_short, write_char
    generic :: read => read_double, read_float, read_long, read_int, read_short, read_char
  end type

  ! The OpenCL types of each kind. Fortran has no unsigned or half, so integers carry their bits.
  character(*), parameter :: doubles = 'double'
  character(*), parameter :: floats = 'float'
  character(*), parameter :: longs = 'long ulong'
  character(*), parameter :: ints = 'int uint'
  character(*), parameter :: shorts = 'short ushort half'
  character(*), parameter :: chars = 'char uchar'

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_buffer), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_buffer_retain, sxl_buffer_release)
  end subroutine

  subroutine create(self, controller, type, count, stat, errmsg)
    class(sxl_buffer), intent(inout) :: self
    type(sxl_controller), intent(in) :: controller
    character(*), intent(in) :: type
    integer, intent(in) :: count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_buffer_create(controller%raw(), to_c(type), long(count), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine identify(self, type, count, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    character(:), allocatable, intent(inout) :: type
    integer(c_int64_t), intent(inout) :: count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: found
    if (ok(sxl_buffer_identify(self%raw(), found, count), stat, errmsg)) type = from_c(found)
  end subroutine

  subroutine get_opencl(self, memory, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    type(c_ptr), intent(inout) :: memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_buffer_get_opencl(self%raw(), memory), stat, errmsg)
  end subroutine

  subroutine get_profile(self, profile, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    type(sxl_table), intent(inout) :: profile
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_buffer_get_profile(self%raw(), made), stat, errmsg)) call profile%adopt(made)
  end subroutine

  ! Copies a range, by default all, to the items of `target` that start at `at`, within the device.
  subroutine copy_to(self, target, first, last, at, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    type(sxl_buffer), intent(in) :: target
    integer, intent(in), optional :: first, last, at
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_buffer_copy(self%raw(), offset(first), end_of(self, last), target%raw(), &
                               offset(at)), stat, errmsg)
  end subroutine

  ! Sets a range, by default all, to one number of the buffer's kind.
  subroutine fill(self, value, first, last, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    class(*), target, intent(in) :: value
    integer, intent(in), optional :: first, last
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    select type (value)
    type is (real(c_double))
      call fill_from(doubles, c_loc(value))
    type is (real(c_float))
      call fill_from(floats, c_loc(value))
    type is (integer(c_int64_t))
      call fill_from(longs, c_loc(value))
    type is (integer(c_int32_t))
      call fill_from(ints, c_loc(value))
    type is (integer(c_int16_t))
      call fill_from(shorts, c_loc(value))
    type is (integer(c_int8_t))
      call fill_from(chars, c_loc(value))
    class default
      call refuse('a buffer is filled with a real or an integer', stat, errmsg)
    end select
  contains
    subroutine fill_from(types, address)
      character(*), intent(in) :: types
      type(c_ptr), intent(in) :: address
      call move(sxl_buffer_fill, self, types, address, offset(first), end_of(self, last), &
                stat, errmsg)
    end subroutine
  end subroutine

  subroutine write_double(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    real(c_double), target, contiguous, intent(in) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_write, self, doubles, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine write_float(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    real(c_float), target, contiguous, intent(in) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_write, self, floats, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine write_long(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int64_t), target, contiguous, intent(in) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_write, self, longs, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine write_int(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int32_t), target, contiguous, intent(in) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_write, self, ints, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine write_short(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int16_t), target, contiguous, intent(in) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_write, self, shorts, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine write_char(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int8_t), target, contiguous, intent(in) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_write, self, chars, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine read_double(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    real(c_double), target, contiguous, intent(inout) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_read, self, doubles, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine read_float(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    real(c_float), target, contiguous, intent(inout) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_read, self, floats, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine read_long(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int64_t), target, contiguous, intent(inout) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_read, self, longs, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine read_int(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int32_t), target, contiguous, intent(inout) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_read, self, ints, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine read_short(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int16_t), target, contiguous, intent(inout) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_read, self, shorts, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  subroutine read_char(self, values, first, stat, errmsg)
    class(sxl_buffer), intent(in) :: self
    integer(c_int8_t), target, contiguous, intent(inout) :: values(:)
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (size(values) > 0) call move(sxl_buffer_read, self, chars, c_loc(values), offset(first), &
                                    offset(first) + size(values), stat, errmsg)
  end subroutine

  ! The library takes an address with no type, so the type is checked here.
  subroutine move(operation, self, types, address, begin, end, stat, errmsg)
    procedure(sxl_buffer_write) :: operation
    class(sxl_buffer), intent(in) :: self
    character(*), intent(in) :: types
    type(c_ptr), intent(in) :: address
    integer(c_int64_t), intent(in) :: begin, end
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: type
    integer(c_int64_t) :: count

    if (.not. ok(sxl_buffer_identify(self%raw(), type, count), stat, errmsg)) return
    if (index(' '//types//' ', ' '//from_c(type)//' ') == 0) then
      call refuse('the buffer holds '//from_c(type)//', but values of this kind are for: '//types, &
                  stat, errmsg)
    else
      call check(operation(self%raw(), begin, end, address), stat, errmsg)
    end if
  end subroutine

  ! `last`, or else the buffer's last item. The call that follows reports an invalid buffer.
  integer(c_int64_t) function end_of(self, last)
    class(sxl_buffer), intent(in) :: self
    integer, intent(in), optional :: last
    type(c_ptr) :: type
    if (present(last)) then
      end_of = last
    else if (sxl_buffer_identify(self%raw(), type, end_of) /= SXL_OK) then
      end_of = 0
    end if
  end function
end module sixlane_buffer
