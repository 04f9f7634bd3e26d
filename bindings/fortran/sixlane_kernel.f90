! The kernels of users' programs, and their arguments.
module sixlane_kernel
  use sixlane_arguments
  use sixlane_buffer
  use sixlane_c
  use sixlane_errors
  use sixlane_handles
  use sixlane_particles
  use sixlane_program
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_kernel

  type, extends(sxl_handle) :: sxl_kernel
  contains
    procedure :: adopt, create, describe, set_field, set_bytes, set_local
    procedure :: set_work_group, get_work_group, launch, get_profile
    procedure, private :: set_long, set_int, set_double, set_float, set_buffer
    generic :: set => set_long, set_int, set_double, set_float, set_buffer
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_kernel), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_kernel_retain, sxl_kernel_release)
  end subroutine

  subroutine create(self, program, name, stat, errmsg)
    class(sxl_kernel), intent(inout) :: self
    type(sxl_program), intent(in) :: program
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_kernel_create(program%raw(), to_c(name), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine describe(self, parameters, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    type(sxl_table), intent(inout) :: parameters
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_kernel_describe(self%raw(), made), stat, errmsg)) call parameters%adopt(made)
  end subroutine

  subroutine set_long(self, parameter, value, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter
    integer(c_int64_t), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_kernel_set_integer(self%raw(), to_c(parameter), value), stat, errmsg)
  end subroutine

  subroutine set_int(self, parameter, value, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter
    integer(c_int32_t), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%set(parameter, int(value, c_int64_t), stat, errmsg)
  end subroutine

  subroutine set_double(self, parameter, value, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_kernel_set_real(self%raw(), to_c(parameter), value), stat, errmsg)
  end subroutine

  subroutine set_float(self, parameter, value, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter
    real(c_float), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%set(parameter, real(value, c_double), stat, errmsg)
  end subroutine

  subroutine set_buffer(self, parameter, value, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter
    type(sxl_buffer), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_kernel_set_buffer(self%raw(), to_c(parameter), value%raw()), stat, errmsg)
  end subroutine

  subroutine set_field(self, parameter, particles, field, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter, field
    type(sxl_particles), intent(in) :: particles
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_kernel_set_field(self%raw(), to_c(parameter), particles%raw(), to_c(field)), &
               stat, errmsg)
  end subroutine

  ! For a vector or a struct: transfer(value, [0_int8]) gives its bytes.
  subroutine set_bytes(self, parameter, bytes, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter
    integer(c_int8_t), target, contiguous, intent(in) :: bytes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address
    address = c_null_ptr
    if (size(bytes) > 0) address = c_loc(bytes)
    call check(sxl_kernel_set_bytes(self%raw(), to_c(parameter), long(size(bytes)), address), &
               stat, errmsg)
  end subroutine

  subroutine set_local(self, parameter, bytes, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    character(*), intent(in) :: parameter
    integer, intent(in) :: bytes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_kernel_set_local(self%raw(), to_c(parameter), long(bytes)), stat, errmsg)
  end subroutine

  ! One to three sizes. With none, the driver chooses.
  subroutine set_work_group(self, sizes, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    integer, intent(in) :: sizes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_kernel_set_work_group(self%raw(), size(sizes), long(sizes)), stat, errmsg)
  end subroutine

  subroutine get_work_group(self, sizes, largest, multiple, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    integer, intent(inout), optional :: sizes(3), largest, multiple
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: c_sizes(3), c_largest, c_multiple
    if (.not. ok(sxl_kernel_get_work_group(self%raw(), c_sizes, c_largest, c_multiple), &
                 stat, errmsg)) return
    if (present(sizes)) sizes = int(c_sizes)
    if (present(largest)) largest = int(c_largest)
    if (present(multiple)) multiple = int(c_multiple)
  end subroutine

  ! Runs on a grid of one to three sizes, such as the shape of an array.
  subroutine launch(self, sizes, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    integer, intent(in) :: sizes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_kernel_launch(self%raw(), size(sizes), long(sizes)), stat, errmsg)
  end subroutine

  subroutine get_profile(self, profile, stat, errmsg)
    class(sxl_kernel), intent(in) :: self
    type(sxl_table), intent(inout) :: profile
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_kernel_get_profile(self%raw(), made), stat, errmsg)) call profile%adopt(made)
  end subroutine
end module sixlane_kernel
