! Users' OpenCL programs.
module sixlane_program
  use sixlane_c
  use sixlane_controller
  use sixlane_errors
  use sixlane_handles
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_program

  type, extends(sxl_handle) :: sxl_program
  contains
    procedure :: adopt, create, define, build, get_log, save, load, describe
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_program), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_program_retain, sxl_program_release)
  end subroutine

  subroutine create(self, controller, source, options, stat, errmsg)
    class(sxl_program), intent(inout) :: self
    type(sxl_controller), intent(in) :: controller
    character(*), intent(in), optional :: source, options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: c_source(:), c_options(:)
    type(c_ptr) :: made
    if (ok(sxl_program_create(controller%raw(), to_c_or_null(source, c_source), &
                              to_c_or_null(options, c_options), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine define(self, name, value, stat, errmsg)
    class(sxl_program), intent(in) :: self
    character(*), intent(in) :: name, value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_program_define(self%raw(), to_c(name), to_c(value)), stat, errmsg)
  end subroutine

  subroutine build(self, stat, errmsg)
    class(sxl_program), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_program_build(self%raw()), stat, errmsg)
  end subroutine

  subroutine get_log(self, log, stat, errmsg)
    class(sxl_program), intent(in) :: self
    character(:), allocatable, intent(inout) :: log
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: found
    if (ok(sxl_program_get_log(self%raw(), found), stat, errmsg)) log = from_c(found)
  end subroutine

  subroutine save(self, path, stat, errmsg)
    class(sxl_program), intent(in) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_program_save(self%raw(), to_c(path)), stat, errmsg)
  end subroutine

  subroutine load(self, path, rebuilt, stat, errmsg)
    class(sxl_program), intent(in) :: self
    character(*), intent(in) :: path
    logical, intent(inout), optional :: rebuilt
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: built
    if (.not. ok(sxl_program_load(self%raw(), to_c(path), built), stat, errmsg)) return
    if (present(rebuilt)) rebuilt = built /= 0
  end subroutine

  subroutine describe(self, kernels, stat, errmsg)
    class(sxl_program), intent(in) :: self
    type(sxl_table), intent(inout) :: kernels
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_program_describe(self%raw(), made), stat, errmsg)) call kernels%adopt(made)
  end subroutine
end module sixlane_program
