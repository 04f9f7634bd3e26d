! Varies knobs and attributes until the optics meet targets.
module sixlane_match
  use sixlane_arguments
  use sixlane_c
  use sixlane_closures
  use sixlane_errors
  use sixlane_handles
  use sixlane_job
  use sixlane_optics
  use sixlane_options
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_match

  type, extends(sxl_configurable) :: sxl_match
  contains
    procedure :: adopt, create, add_line, add_variable, add_target, solve, make_knob
    procedure :: evaluate, apply
    procedure, nopass :: c_set_option => sxl_match_set_option
    procedure, nopass :: c_get_option => sxl_match_get_option
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_match), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_match_retain, sxl_match_release)
  end subroutine

  subroutine create(self, stat, errmsg)
    class(sxl_match), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_match_create(made), stat, errmsg)) call self%adopt(made)
  end subroutine

  ! An only line needs no name.
  subroutine add_line(self, optics, name, stat, errmsg)
    class(sxl_match), intent(in) :: self
    type(sxl_optics), intent(in) :: optics
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(name)) then
      call check(sxl_match_add_line(self%raw(), optics%raw(), to_c(name)), stat, errmsg)
    else
      call check(sxl_match_add_line(self%raw(), optics%raw(), to_c('')), stat, errmsg)
    end if
  end subroutine

  subroutine add_variable(self, variable, stat, errmsg)
    class(sxl_match), intent(in) :: self
    character(*), intent(in) :: variable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_match_add_variable(self%raw(), to_c(variable)), stat, errmsg)
  end subroutine

  subroutine add_target(self, target, stat, errmsg)
    class(sxl_match), intent(in) :: self
    character(*), intent(in) :: target
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_match_add_target(self%raw(), to_c(target)), stat, errmsg)
  end subroutine

  subroutine solve(self, table, progress, stat, errmsg)
    class(sxl_match), intent(in) :: self
    type(sxl_table), intent(inout) :: table
    class(sxl_progress), target, intent(inout), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    type(c_ptr) :: made
    to = progress_callback(progress)
    if (ok(sxl_match_solve(self%raw(), to%function, to%user, made), stat, errmsg)) &
      call table%adopt(made)
  end subroutine

  subroutine make_knob(self, name, before, after, table, progress, stat, errmsg)
    class(sxl_match), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: before, after
    type(sxl_table), intent(inout) :: table
    class(sxl_progress), target, intent(inout), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    type(c_ptr) :: made
    to = progress_callback(progress)
    if (ok(sxl_match_make_knob(self%raw(), to_c(name), before, after, to%function, to%user, made), &
           stat, errmsg)) call table%adopt(made)
  end subroutine

  ! Without `values`, it takes the present ones. The Jacobian has the shape (variables, values).
  subroutine evaluate(self, table, values, with_jacobian, stat, errmsg)
    class(sxl_match), intent(in) :: self
    type(sxl_table), intent(inout) :: table
    real(c_double), intent(in), optional :: values(:)
    logical, intent(in), optional :: with_jacobian
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: switch, status
    type(c_ptr) :: made
    switch = 0
    if (present(with_jacobian)) switch = flag(with_jacobian)
    if (present(values)) then
      status = sxl_match_evaluate(self%raw(), long(size(values)), values, switch, made)
    else
      status = sxl_match_evaluate(self%raw(), long(0), [0.0_c_double], switch, made)
    end if
    if (ok(status, stat, errmsg)) call table%adopt(made)
  end subroutine

  subroutine apply(self, values, stat, errmsg)
    class(sxl_match), intent(in) :: self
    real(c_double), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_match_apply(self%raw(), long(size(values)), values), stat, errmsg)
  end subroutine
end module sixlane_match
