! Taylor maps of rings and ranges.
module sixlane_taylor_map
  use sixlane_arguments
  use sixlane_c
  use sixlane_closures
  use sixlane_errors
  use sixlane_handles
  use sixlane_job
  use sixlane_optics
  use sixlane_particles
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_taylor_map

  type, extends(sxl_handle) :: sxl_taylor_map
  contains
    procedure :: adopt, compute, compose, invert, load, save
    procedure :: describe, list_terms, get_coefficient, evaluate, track, compute_normal_form
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_taylor_map), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_taylor_map_retain, sxl_taylor_map_release)
  end subroutine

  ! Commas separate the knobs, whose order is 1 by default.
  subroutine compute(self, optics, order, knobs, knob_order, progress, stat, errmsg)
    class(sxl_taylor_map), intent(inout) :: self
    type(sxl_optics), intent(in) :: optics
    integer, intent(in) :: order
    character(*), intent(in), optional :: knobs
    integer, intent(in), optional :: knob_order
    class(sxl_progress), target, intent(inout), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: listed
    integer(c_int32_t) :: degree
    type(c_callback) :: to
    type(c_ptr) :: made
    listed = ''
    if (present(knobs)) listed = knobs
    degree = 1
    if (present(knob_order)) degree = knob_order
    to = progress_callback(progress)
    if (ok(sxl_taylor_map_compute(optics%raw(), order, to_c(listed), degree, to%function, to%user, &
                                  made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine compose(self, first, second, progress, stat, errmsg)
    class(sxl_taylor_map), intent(inout) :: self
    type(sxl_taylor_map), intent(in) :: first, second
    class(sxl_progress), target, intent(inout), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    type(c_ptr) :: made
    to = progress_callback(progress)
    if (ok(sxl_taylor_map_compose(first%raw(), second%raw(), to%function, to%user, made), &
           stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine invert(self, original, progress, stat, errmsg)
    class(sxl_taylor_map), intent(inout) :: self
    type(sxl_taylor_map), intent(in) :: original
    class(sxl_progress), target, intent(inout), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    type(c_ptr) :: made
    to = progress_callback(progress)
    if (ok(sxl_taylor_map_invert(original%raw(), to%function, to%user, made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine load(self, path, stat, errmsg)
    class(sxl_taylor_map), intent(inout) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_taylor_map_load(to_c(path), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine save(self, path, stat, errmsg)
    class(sxl_taylor_map), intent(in) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_taylor_map_save(self%raw(), to_c(path)), stat, errmsg)
  end subroutine

  subroutine describe(self, table, stat, errmsg)
    class(sxl_taylor_map), intent(in) :: self
    type(sxl_table), intent(inout) :: table
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_taylor_map_describe(self%raw(), made), stat, errmsg)) call table%adopt(made)
  end subroutine

  subroutine list_terms(self, table, stat, errmsg)
    class(sxl_taylor_map), intent(in) :: self
    type(sxl_table), intent(inout) :: table
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_taylor_map_list_terms(self%raw(), made), stat, errmsg)) call table%adopt(made)
  end subroutine

  subroutine get_coefficient(self, coordinate, powers, value, stat, errmsg)
    class(sxl_taylor_map), intent(in) :: self
    character(*), intent(in) :: coordinate
    integer, intent(in) :: powers(:)
    real(c_double), intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_taylor_map_get_coefficient(self%raw(), to_c(coordinate), long(size(powers)), &
                                              long(powers), value), stat, errmsg)
  end subroutine

  ! Replaces each row of points(count, 6) by its image.
  subroutine evaluate(self, points, knob_values, stat, errmsg)
    class(sxl_taylor_map), intent(in) :: self
    real(c_double), intent(inout) :: points(:, :)
    real(c_double), intent(in), optional :: knob_values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), allocatable :: given(:, :), values(:)
    if (size(points, 2) /= 6) then
      call refuse('points must have 6 columns', stat, errmsg)
      return
    end if
    allocate (given, source=points)
    call copy_or_empty(knob_values, values)
    call check(sxl_taylor_map_evaluate(self%raw(), long(size(values)), values, &
                                       size(points, 1, c_int64_t), given, points), stat, errmsg)
  end subroutine

  subroutine track(self, particles, knob_values, stat, errmsg)
    class(sxl_taylor_map), intent(in) :: self
    type(sxl_particles), intent(in) :: particles
    real(c_double), intent(in), optional :: knob_values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), allocatable :: values(:)
    call copy_or_empty(knob_values, values)
    call check(sxl_taylor_map_track(self%raw(), long(size(values)), values, particles%raw()), &
               stat, errmsg)
  end subroutine

  subroutine compute_normal_form(self, table, stat, errmsg)
    class(sxl_taylor_map), intent(in) :: self
    type(sxl_table), intent(inout) :: table
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_taylor_map_compute_normal_form(self%raw(), made), stat, errmsg)) &
      call table%adopt(made)
  end subroutine

  subroutine copy_or_empty(given, values)
    real(c_double), intent(in), optional :: given(:)
    real(c_double), allocatable, intent(out) :: values(:)
    if (present(given)) then
      allocate (values, source=given)
    else
      allocate (values(0))
    end if
  end subroutine
end module sixlane_taylor_map
