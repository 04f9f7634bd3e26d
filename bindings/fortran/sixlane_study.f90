! Whole studies of a line and its variants.
module sixlane_study
  use sixlane_c
  use sixlane_closures
  use sixlane_controller
  use sixlane_elements
  use sixlane_errors
  use sixlane_handles
  use sixlane_job
  use sixlane_options
  use sixlane_particles
  use sixlane_source
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_study

  type, extends(sxl_configurable) :: sxl_study
  contains
    procedure :: adopt, create, add_variant, set_particles, set_source, run
    procedure, nopass :: c_set_option => sxl_study_set_option
    procedure, nopass :: c_get_option => sxl_study_get_option
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_study), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_study_retain, sxl_study_release)
  end subroutine

  subroutine create(self, kind, elements, stat, errmsg)
    class(sxl_study), intent(inout) :: self
    character(*), intent(in) :: kind
    type(sxl_elements), intent(in) :: elements
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_study_create(to_c(kind), elements%raw(), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine add_variant(self, elements, variant, stat, errmsg)
    class(sxl_study), intent(in) :: self
    type(sxl_elements), intent(in) :: elements
    integer, intent(inout), optional :: variant
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: number
    if (.not. ok(sxl_study_add_variant(self%raw(), elements%raw(), number), stat, errmsg)) return
    if (present(variant)) variant = int(number)
  end subroutine

  subroutine set_particles(self, particles, stat, errmsg)
    class(sxl_study), intent(in) :: self
    type(sxl_particles), intent(in) :: particles
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_study_set_particles(self%raw(), particles%raw()), stat, errmsg)
  end subroutine

  subroutine set_source(self, source, first_id, last_id, stat, errmsg)
    class(sxl_study), intent(in) :: self
    type(sxl_source), intent(in) :: source
    integer(c_int64_t), intent(in) :: first_id, last_id
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_study_set_source(self%raw(), source%raw(), first_id, last_id + 1), stat, errmsg)
  end subroutine

  subroutine run(self, controller, table, checkpoint, progress, stat, errmsg)
    class(sxl_study), intent(in) :: self
    type(sxl_controller), intent(in) :: controller
    type(sxl_table), intent(inout) :: table
    character(*), intent(in), optional :: checkpoint
    class(sxl_progress), target, intent(inout), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: path(:)
    type(c_callback) :: to
    type(c_ptr) :: made
    to = progress_callback(progress)
    if (ok(sxl_study_run(self%raw(), controller%raw(), to_c_or_null(checkpoint, path), &
                         to%function, to%user, made), stat, errmsg)) call table%adopt(made)
  end subroutine
end module sixlane_study
