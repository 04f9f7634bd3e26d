! Point charges, their field and its lines. An array of points has the shape (3, count).
module sixlane_charges
  use sixlane_arguments
  use sixlane_c
  use sixlane_controller
  use sixlane_errors
  use sixlane_handles
  use sixlane_options
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_charges

  type, extends(sxl_configurable) :: sxl_charges
  contains
    procedure :: adopt, create, compute_field, trace_lines
    procedure, nopass :: c_set_option => sxl_charges_set_option
    procedure, nopass :: c_get_option => sxl_charges_get_option
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_charges), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_charges_retain, sxl_charges_release)
  end subroutine

  subroutine create(self, controller, positions, values, stat, errmsg)
    class(sxl_charges), intent(inout) :: self
    type(sxl_controller), intent(in) :: controller
    real(c_double), intent(in) :: positions(:, :), values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (.not. are_points(positions, stat, errmsg)) return
    if (size(values) /= size(positions, 2)) then
      call refuse('there are '//trim(decimal(size(values)))//' values for '// &
                  trim(decimal(size(positions, 2)))//' positions', stat, errmsg)
    else if (ok(sxl_charges_create(controller%raw(), long(size(values)), positions, values, made), &
                stat, errmsg)) then
      call self%adopt(made)
    end if
  end subroutine

  subroutine compute_field(self, places, field, stat, errmsg)
    class(sxl_charges), intent(in) :: self
    real(c_double), intent(in) :: places(:, :)
    type(sxl_table), intent(inout) :: field
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (.not. are_points(places, stat, errmsg)) return
    if (ok(sxl_charges_compute_field(self%raw(), long(size(places, 2)), places, made), &
           stat, errmsg)) call field%adopt(made)
  end subroutine

  ! `lower` and `upper` are the corners of the box.
  subroutine trace_lines(self, seeds, lower, upper, lines, stat, errmsg)
    class(sxl_charges), intent(in) :: self
    real(c_double), intent(in) :: seeds(:, :), lower(3), upper(3)
    type(sxl_table), intent(inout) :: lines
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (.not. are_points(seeds, stat, errmsg)) return
    if (ok(sxl_charges_trace_lines(self%raw(), long(size(seeds, 2)), seeds, [lower, upper], made), &
           stat, errmsg)) call lines%adopt(made)
  end subroutine

  logical function are_points(points, stat, errmsg)
    real(c_double), intent(in) :: points(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    are_points = size(points, 1) == 3
    if (.not. are_points) call refuse('points have the shape (3, count), but the first extent '// &
                                      'is '//decimal(size(points, 1)), stat, errmsg)
  end function
end module sixlane_charges
