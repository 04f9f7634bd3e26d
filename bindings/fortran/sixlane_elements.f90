! Lines of elements. Places count from 1, and ranges include their last place.
module sixlane_elements
  use sixlane_arguments
  use sixlane_c
  use sixlane_closures
  use sixlane_errors
  use sixlane_handles
  use sixlane_options
  use sixlane_strings
  use sixlane_table
  use sixlane_user_elements
  implicit none
  private
  public :: sxl_elements

  type, extends(sxl_configurable) :: sxl_elements
  contains
    procedure :: adopt, create, load, parse, save, copy, describe, summarize
    procedure :: count => count_of
    procedure :: define, insert, append, remove, find, identify, get_type
    procedure :: repeat => repeat_element
    procedure :: set_reference, get_reference, set_map, set_visitor, place_space_charge
    procedure :: load_kick_map
    procedure :: get_knob, remove_knob, define_function, describe_knobs, trace_knob
    procedure :: copy_knobs, copy_expressions
    procedure, private :: define_knob_real, define_knob_text, set_knob_real, set_knob_text
    ! A knob, or a number such as 'qf.k1', takes a value or an expression. Only defining makes one.
    generic :: define_knob => define_knob_real, define_knob_text
    generic :: set_knob => set_knob_real, set_knob_text
    procedure :: survey => survey_line
    procedure :: cycle => cycle_line
    procedure :: select => select_elements
    procedure :: reverse, slice, cut, place_at
    procedure :: configure_radiation, taper, set_model, get_model
    procedure :: check => check_lattice
    procedure, private :: set_real, set_integer, set_logical, set_array, set_text
    procedure, private :: get_real, get_array, get_text
    ! An attribute of the element of a name.
    generic :: set => set_real, set_integer, set_logical, set_array, set_text
    generic :: get => get_real, get_array, get_text
    procedure, private :: set_selected_real, set_selected_array, set_selected_text, get_selected
    ! An attribute of each element of a selection.
    generic :: set => set_selected_real, set_selected_array, set_selected_text
    generic :: get => get_selected
    procedure, nopass :: c_set_option => sxl_elements_set_option
    procedure, nopass :: c_get_option => sxl_elements_get_option
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_elements), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_elements_retain, sxl_elements_release)
  end subroutine

  subroutine create(self, stat, errmsg)
    class(sxl_elements), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_create(made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine load(self, path, line, stat, errmsg)
    class(sxl_elements), intent(inout) :: self
    character(*), intent(in) :: path
    character(*), intent(in), optional :: line
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    type(c_ptr) :: made
    if (ok(sxl_elements_load(to_c(path), to_c_or_null(line, text), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine parse(self, json, line, stat, errmsg)
    class(sxl_elements), intent(inout) :: self
    character(*), intent(in) :: json
    character(*), intent(in), optional :: line
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    type(c_ptr) :: made
    if (ok(sxl_elements_parse(to_c(json), to_c_or_null(line, text), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine save(self, path, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_save(self%raw(), to_c(path)), stat, errmsg)
  end subroutine

  ! Becomes an independent copy of `original`, whereas assignment shares one object.
  subroutine copy(self, original, stat, errmsg)
    class(sxl_elements), intent(inout) :: self
    type(sxl_elements), intent(in) :: original
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_copy(original%raw(), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  integer function count_of(self, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: found
    count_of = 0
    if (ok(sxl_elements_count(self%raw(), found), stat, errmsg)) count_of = int(found)
  end function

  subroutine describe(self, places, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(inout) :: places
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_describe(self%raw(), made), stat, errmsg)) call places%adopt(made)
  end subroutine

  subroutine summarize(self, summary, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(inout) :: summary
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_summarize(self%raw(), made), stat, errmsg)) call summary%adopt(made)
  end subroutine

  subroutine check_lattice(self, findings, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(inout) :: findings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_check(self%raw(), made), stat, errmsg)) call findings%adopt(made)
  end subroutine

  ! The model is 'none', 'mean' or 'quantum'.
  subroutine configure_radiation(self, model, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: model
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_configure_radiation(self%raw(), to_c(model)), stat, errmsg)
  end subroutine

  ! Defines a KickMapTable from a text file in Radia's format.
  subroutine load_kick_map(self, path, name, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: path, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_load_kick_map(self%raw(), to_c(path), to_c(name)), stat, errmsg)
  end subroutine

  subroutine define_knob_text(self, name, expression, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, expression
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_define_knob(self%raw(), to_c(name), to_c(expression)), stat, errmsg)
  end subroutine

  subroutine define_knob_real(self, name, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(32) :: digits
    write (digits, '(es32.17e3)') value
    call self%define_knob(name, digits, stat, errmsg)
  end subroutine

  subroutine set_knob_text(self, name, expression, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, expression
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_expression(self%raw(), to_c(name), to_c(expression)), stat, errmsg)
  end subroutine

  subroutine set_knob_real(self, name, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_knob(self%raw(), to_c(name), value), stat, errmsg)
  end subroutine

  subroutine get_knob(self, name, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_get_knob(self%raw(), to_c(name), value), stat, errmsg)
  end subroutine

  subroutine remove_knob(self, name, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_remove_knob(self%raw(), to_c(name)), stat, errmsg)
  end subroutine

  ! `points` has two columns, x and y. Any other shape counts as no points, which is an error.
  subroutine define_function(self, name, points, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: points(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: count
    real(c_double) :: x(size(points, 1)), y(size(points, 1))
    count = 0
    if (size(points, 2) == 2) then
      count = size(points, 1)
      x = points(:, 1)
      y = points(:, 2)
    end if
    call check(sxl_elements_define_function(self%raw(), to_c(name), count, x, y), stat, errmsg)
  end subroutine

  subroutine describe_knobs(self, knobs, name, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(inout) :: knobs
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    type(c_ptr) :: made
    if (ok(sxl_elements_describe_knobs(self%raw(), to_c_or_null(name, text), made), stat, errmsg)) &
      call knobs%adopt(made)
  end subroutine

  subroutine trace_knob(self, name, reached, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    type(sxl_table), intent(inout) :: reached
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_trace_knob(self%raw(), to_c(name), made), stat, errmsg)) &
      call reached%adopt(made)
  end subroutine

  subroutine copy_knobs(self, source, stat, errmsg)
    class(sxl_elements), intent(in) :: self, source
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_copy_knobs(self%raw(), source%raw()), stat, errmsg)
  end subroutine

  subroutine copy_expressions(self, name, source, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, source
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_copy_expressions(self%raw(), to_c(name), to_c(source)), stat, errmsg)
  end subroutine

  subroutine taper(self, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_taper(self%raw()), stat, errmsg)
  end subroutine

  ! The part is 'rf', 'radiation' or 'taper'.
  subroutine set_model(self, part, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: part, value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_model(self%raw(), to_c(part), to_c(value)), stat, errmsg)
  end subroutine

  subroutine get_model(self, part, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: part
    character(:), allocatable, intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: found
    if (ok(sxl_elements_get_model(self%raw(), to_c(part), found), stat, errmsg)) &
      value = from_c(found)
  end subroutine

  ! The position and the angles are 0 if absent, and hold at the entrance of the place `element0`.
  subroutine survey_line(self, survey, x0, y0, z0, theta0, phi0, psi0, element0, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(inout) :: survey
    real(c_double), intent(in), optional :: x0, y0, z0, theta0, phi0, psi0
    integer, intent(in), optional :: element0
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_survey(self%raw(), offset(element0), or_zero(x0), or_zero(y0), &
                               or_zero(z0), or_zero(theta0), or_zero(phi0), or_zero(psi0), made), &
           stat, errmsg)) call survey%adopt(made)
  end subroutine

  ! Becomes a copy of `original` that starts at its place `first`.
  subroutine cycle_line(self, original, first, stat, errmsg)
    class(sxl_elements), intent(inout) :: self
    type(sxl_elements), intent(in) :: original
    integer, intent(in) :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_cycle(original%raw(), offset(first), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  ! Becomes the mirror image of `original`.
  subroutine reverse(self, original, retrace, stat, errmsg)
    class(sxl_elements), intent(inout) :: self
    type(sxl_elements), intent(in) :: original
    logical, intent(in), optional :: retrace
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_elements_reverse(original%raw(), flag(retrace), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  ! It needs `count` or `max_length`. The style is 'thick' if absent.
  subroutine slice(self, count, max_length, style, selection, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    integer, intent(in), optional :: count
    real(c_double), intent(in), optional :: max_length
    character(*), intent(in), optional :: style
    type(sxl_table), intent(in), optional :: selection
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: least, columns
    real(c_double) :: limit
    type(c_ptr) :: chosen
    least = flag(present(max_length))
    if (present(count)) least = count
    limit = huge(limit)
    if (present(max_length)) limit = max_length
    chosen = c_null_ptr
    if (present(selection)) then
      ! A table that was never made must not stand for all elements.
      chosen = selection%raw()
      if (.not. ok(sxl_table_count(chosen, columns), stat, errmsg)) return
    end if
    if (present(style)) then
      call check(sxl_elements_slice(self%raw(), chosen, to_c(style), least, limit), stat, errmsg)
    else
      call check(sxl_elements_slice(self%raw(), chosen, to_c('thick'), least, limit), stat, errmsg)
    end if
  end subroutine

  subroutine cut(self, s, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    real(c_double), intent(in) :: s(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_cut(self%raw(), size(s, kind=c_int64_t), s), stat, errmsg)
  end subroutine

  subroutine place_at(self, s, name, place, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    real(c_double), intent(in) :: s
    character(*), intent(in) :: name
    integer, intent(inout), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: index
    if (.not. ok(sxl_elements_place_at(self%raw(), s, to_c(name), index), stat, errmsg)) return
    if (present(place)) place = int(index) + 1
  end subroutine

  ! `set` and `get` take the selection in place of a name. Its column `place` counts from 0.
  subroutine select_elements(self, selection, name, type, family, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(inout) :: selection
    character(*), intent(in), optional :: name, type, family
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: c_name(:), c_type(:), c_family(:)
    type(c_ptr) :: made
    if (ok(sxl_elements_select(self%raw(), to_c_or_null(name, c_name), to_c_or_null(type, c_type), &
                               to_c_or_null(family, c_family), made), stat, errmsg)) &
      call selection%adopt(made)
  end subroutine

  subroutine set_selected_real(self, selection, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(in) :: selection
    character(*), intent(in) :: attribute
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call set_selected_array(self, selection, attribute, [value], stat, errmsg)
  end subroutine

  subroutine set_selected_array(self, selection, attribute, values, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(in) :: selection
    character(*), intent(in) :: attribute
    real(c_double), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_selected(self%raw(), selection%raw(), to_c(attribute), &
                                         size(values, kind=c_int64_t), values), stat, errmsg)
  end subroutine

  subroutine set_selected_text(self, selection, attribute, text, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(in) :: selection
    character(*), intent(in) :: attribute
    character(*), intent(in) :: text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_selected_text(self%raw(), selection%raw(), to_c(attribute), &
                                              to_c(text)), stat, errmsg)
  end subroutine

  subroutine get_selected(self, selection, attribute, values, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    type(sxl_table), intent(in) :: selection
    character(*), intent(in) :: attribute
    real(c_double), allocatable, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), allocatable :: found(:)
    integer(c_int64_t) :: rows
    type(c_ptr) :: places
    if (.not. ok(sxl_table_get_integers(selection%raw(), to_c('place'), places, rows), stat, &
                 errmsg)) return
    allocate (found(rows))
    if (ok(sxl_elements_get_selected(self%raw(), selection%raw(), to_c(attribute), rows, found), &
           stat, errmsg)) call move_alloc(found, values)
  end subroutine

  subroutine define(self, type, name, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: type, name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_define(self%raw(), to_c(type), to_c(name)), stat, errmsg)
  end subroutine

  ! The new element stands at `place`.
  subroutine insert(self, place, type, name, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    integer, intent(in) :: place
    character(*), intent(in) :: type
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    call check(sxl_elements_insert(self%raw(), offset(place), to_c(type), &
                                   to_c_or_null(name, text)), stat, errmsg)
  end subroutine

  subroutine append(self, type, name, place, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: type
    character(*), intent(in), optional :: name
    integer, intent(inout), optional :: place
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    integer(c_int64_t) :: index
    if (.not. ok(sxl_elements_append(self%raw(), to_c(type), to_c_or_null(name, text), index), &
                 stat, errmsg)) return
    if (present(place)) place = int(index) + 1
  end subroutine

  subroutine repeat_element(self, place, name, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    integer, intent(in) :: place
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_repeat(self%raw(), offset(place), to_c(name)), stat, errmsg)
  end subroutine

  subroutine remove(self, first, last, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    integer, intent(in) :: first, last
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_remove(self%raw(), offset(first), long(last)), stat, errmsg)
  end subroutine

  ! The first place of `name`, from `first` on. It is 0 on failure.
  integer function find(self, name, first, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(in), optional :: first
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: index
    find = 0
    if (ok(sxl_elements_find(self%raw(), to_c(name), offset(first), index), stat, errmsg)) &
      find = int(index) + 1
  end function

  subroutine identify(self, place, name, type, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    integer, intent(in) :: place
    character(:), allocatable, intent(inout) :: name, type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: c_name, c_type
    if (.not. ok(sxl_elements_identify(self%raw(), offset(place), c_name, c_type), stat, errmsg)) &
      return
    name = from_c(c_name)
    type = from_c(c_type)
  end subroutine

  subroutine get_type(self, name, type, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    character(:), allocatable, intent(inout) :: type
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: found
    if (ok(sxl_elements_get_type(self%raw(), to_c(name), found), stat, errmsg)) type = from_c(found)
  end subroutine

  subroutine set_real(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_number(self%raw(), to_c(name), to_c(attribute), value), &
               stat, errmsg)
  end subroutine

  subroutine set_integer(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute
    integer, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%set(name, attribute, real(value, c_double), stat, errmsg)
  end subroutine

  subroutine set_logical(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute
    logical, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%set(name, attribute, real(flag(value), c_double), stat, errmsg)
  end subroutine

  subroutine set_array(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute
    real(c_double), intent(in) :: value(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_array(self%raw(), to_c(name), to_c(attribute), &
                                      size(value, kind=c_int64_t), value), stat, errmsg)
  end subroutine

  subroutine set_text(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute, value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_text(self%raw(), to_c(name), to_c(attribute), to_c(value)), &
               stat, errmsg)
  end subroutine

  subroutine get_real(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute
    real(c_double), intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_get_number(self%raw(), to_c(name), to_c(attribute), value), &
               stat, errmsg)
  end subroutine

  subroutine get_array(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute
    real(c_double), allocatable, intent(inout) :: value(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), allocatable :: found(:)
    integer(c_int64_t) :: capacity, length

    ! The first pass learns the length, which another thread may change before the second.
    capacity = 0
    do
      allocate (found(capacity))
      if (.not. ok(sxl_elements_get_array(self%raw(), to_c(name), to_c(attribute), capacity, &
                                          found, length), stat, errmsg)) return
      if (length == capacity) exit
      capacity = length
      deallocate (found)
    end do
    call move_alloc(found, value)
  end subroutine

  subroutine get_text(self, name, attribute, value, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name, attribute
    character(:), allocatable, intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: found
    if (ok(sxl_elements_get_text(self%raw(), to_c(name), to_c(attribute), found), stat, errmsg)) &
      value = from_c(found)
  end subroutine

  ! Spreads `count` copies of the kick of space charge `model` around a ring, by its optics.
  subroutine place_space_charge(self, model, count, nemitt_x, nemitt_y, sigma_delta, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: model
    integer, intent(in) :: count
    real(c_double), intent(in) :: nemitt_x, nemitt_y, sigma_delta
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_place_space_charge(self%raw(), to_c(model), long(count), nemitt_x, &
                                               nemitt_y, sigma_delta), stat, errmsg)
  end subroutine

  subroutine set_reference(self, p0c, mass0, q0, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    real(c_double), intent(in) :: p0c, mass0, q0
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_set_reference(self%raw(), p0c, mass0, q0), stat, errmsg)
  end subroutine

  subroutine get_reference(self, p0c, mass0, q0, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    real(c_double), intent(inout) :: p0c, mass0, q0
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_elements_get_reference(self%raw(), p0c, mass0, q0), stat, errmsg)
  end subroutine

  ! Gives a UserElement its map. Without `map`, takes it away.
  subroutine set_map(self, name, map, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    class(sxl_map), target, intent(inout), optional :: map
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    if (present(map)) to = c_callback(c_funloc(call_map), user_of(map))
    call check(sxl_elements_set_function(self%raw(), to_c(name), to%function, to%user), &
               stat, errmsg)
  end subroutine

  ! Gives a Callback element its visitor. Without `visitor`, takes it away.
  subroutine set_visitor(self, name, visitor, stat, errmsg)
    class(sxl_elements), intent(in) :: self
    character(*), intent(in) :: name
    class(sxl_visitor), target, intent(inout), optional :: visitor
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    if (present(visitor)) to = c_callback(c_funloc(call_visitor), user_of(visitor))
    call check(sxl_elements_set_callback(self%raw(), to_c(name), to%function, to%user), &
               stat, errmsg)
  end subroutine
end module sixlane_elements
