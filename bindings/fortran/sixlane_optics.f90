! The optics of a ring or an open line.
module sixlane_optics
  use sixlane_arguments
  use sixlane_c
  use sixlane_elements
  use sixlane_errors
  use sixlane_handles
  use sixlane_options
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_optics

  type, extends(sxl_configurable) :: sxl_optics
  contains
    procedure :: adopt, create, set_range, set_initial, set_positions, compute
    procedure :: compute_response, compute_driving_terms, give_to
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

  ! The first and the last place, and the one at whose entrance initial values hold. An absent one
  ! has its default.
  subroutine set_range(self, first, last, init_at, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    integer, intent(in), optional :: first, last, init_at
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. ok(set_place(self, 'start', first), stat, errmsg)) return
    if (.not. ok(set_place(self, 'end', last), stat, errmsg)) return
    call check(set_place(self, 'init_at', init_at), stat, errmsg)
  end subroutine

  integer(c_int32_t) function set_place(self, name, place) result(status)
    class(sxl_optics), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(in), optional :: place
    real(c_double) :: index
    index = -1
    ! The place 0 must be refused, and not be taken for the default.
    if (present(place)) index = merge(place - 1, place - 2, place > 0)
    status = sxl_optics_set_option(self%raw(), to_c(name), index)
  end function

  subroutine set_initial(self, twiss, row, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    type(sxl_table), intent(in) :: twiss
    integer, intent(in) :: row
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_optics_set_initial(self%raw(), twiss%raw(), offset(row)), stat, errmsg)
  end subroutine

  ! An empty array brings back a row for each element.
  subroutine set_positions(self, s, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    real(c_double), intent(in) :: s(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_optics_set_positions(self%raw(), size(s, kind=c_int64_t), s), stat, errmsg)
  end subroutine

  subroutine compute(self, twiss, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    type(sxl_table), intent(inout) :: twiss
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_optics_compute(self%raw(), made), stat, errmsg)) call twiss%adopt(made)
  end subroutine

  ! The table's matrix has the shape (parameters, values).
  subroutine compute_response(self, values, parameters, response, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    character(*), intent(in) :: values, parameters
    type(sxl_table), intent(inout) :: response
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_optics_compute_response(self%raw(), to_c(values), to_c(parameters), made), &
           stat, errmsg)) call response%adopt(made)
  end subroutine

  ! Commas separate the names. A complex term has the shape (2, rows).
  subroutine compute_driving_terms(self, names, terms, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    character(*), intent(in) :: names
    type(sxl_table), intent(inout) :: terms
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_optics_compute_driving_terms(self%raw(), to_c(names), made), stat, errmsg)) &
      call terms%adopt(made)
  end subroutine

  ! Gives these optics to the IntrabeamScattering or the LineSegmentMap `name` of a line.
  subroutine give_to(self, elements, name, stat, errmsg)
    class(sxl_optics), intent(in) :: self
    type(sxl_elements), intent(in) :: elements
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_take_optics(elements%raw(), to_c(name), self%raw()), stat, errmsg)
  end subroutine
end module sixlane_optics
