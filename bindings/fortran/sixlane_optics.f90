! The optics of a ring.
module sixlane_optics
  use sixlane_c
  use sixlane_elements
  use sixlane_errors
  use sixlane_handles
  use sixlane_options
  use sixlane_table
  implicit none
  private
  public :: sxl_optics

  type, extends(sxl_configurable) :: sxl_optics
  contains
    procedure :: adopt, create, compute
    procedure, nopass :: c_set_option => sxl_optics_set_option
    procedure, nopass :: c_get_option => sxl_optics_get_option
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_optics), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_optics_retain, sxl_optics_release)
  end subroutine

  subroutine create(self, elements, stat, errmsg)
    class(sxl_optics), intent(inout) :: self
    type(sxl_elements), intent(in) :: elements
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_optics_create(elements%raw(), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine compute(self, twiss, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    type(sxl_table), intent(inout) :: twiss
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_optics_compute(self%raw(), made), stat, errmsg)) call twiss%adopt(made)
  end subroutine
end module sixlane_optics
