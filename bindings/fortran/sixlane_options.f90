! Options by name, for each type that binds its pair of C functions.
module sixlane_options
  use sixlane_arguments
  use sixlane_c
  use sixlane_errors
  use sixlane_handles
  use sixlane_strings
  implicit none
  private
  public :: sxl_configurable

  type, abstract, extends(sxl_handle) :: sxl_configurable
  contains
    procedure(sxl_job_set_option), deferred, nopass :: c_set_option
    procedure(sxl_job_get_option), deferred, nopass :: c_get_option
    procedure, private :: set_real_option, set_integer_option, set_logical_option
    generic :: set_option => set_real_option, set_integer_option, set_logical_option
    procedure :: get_option
  end type

contains

  subroutine set_real_option(self, name, value, stat, errmsg)
    class(sxl_configurable), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(self%c_set_option(self%raw(), to_c(name), value), stat, errmsg)
  end subroutine

  subroutine set_integer_option(self, name, value, stat, errmsg)
    class(sxl_configurable), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%set_option(name, real(value, c_double), stat, errmsg)
  end subroutine

  subroutine set_logical_option(self, name, value, stat, errmsg)
    class(sxl_configurable), intent(in) :: self
    character(*), intent(in) :: name
    logical, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%set_option(name, real(flag(value), c_double), stat, errmsg)
  end subroutine

  subroutine get_option(self, name, value, stat, errmsg)
    class(sxl_configurable), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(self%c_get_option(self%raw(), to_c(name), value), stat, errmsg)
  end subroutine
end module sixlane_options
