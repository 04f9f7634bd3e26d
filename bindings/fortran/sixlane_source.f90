! Sources of primaries. Ids count from 0, as in files, and a range of them includes its last.
module sixlane_source
  use sixlane_arguments
  use sixlane_c
  use sixlane_controller
  use sixlane_errors
  use sixlane_handles
  use sixlane_optics
  use sixlane_options
  use sixlane_particles
  use sixlane_strings
  implicit none
  private
  public :: sxl_source

  type, extends(sxl_configurable) :: sxl_source
  contains
    procedure :: adopt, create, match, generate
    procedure, nopass :: c_set_option => sxl_source_set_option
    procedure, nopass :: c_get_option => sxl_source_get_option
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_source), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_source_retain, sxl_source_release)
  end subroutine

  subroutine create(self, shape, p0c, mass0, q0, stat, errmsg)
    class(sxl_source), intent(inout) :: self
    character(*), intent(in) :: shape
    real(c_double), intent(in) :: p0c, mass0, q0
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_source_create(to_c(shape), p0c, mass0, q0, made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  ! An absent place is the first.
  subroutine match(self, optics, place, stat, errmsg)
    class(sxl_source), intent(in) :: self
    type(sxl_optics), intent(in) :: optics
    integer, intent(in), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_source_match(self%raw(), optics%raw(), offset(place)), stat, errmsg)
  end subroutine

  subroutine generate(self, controller, first_id, last_id, particles, stat, errmsg)
    class(sxl_source), intent(in) :: self
    type(sxl_controller), intent(in) :: controller
    integer(c_int64_t), intent(in) :: first_id, last_id
    type(sxl_particles), intent(inout) :: particles
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_source_generate(self%raw(), controller%raw(), first_id, last_id + 1, made), &
           stat, errmsg)) call particles%adopt(made)
  end subroutine
end module sixlane_source
