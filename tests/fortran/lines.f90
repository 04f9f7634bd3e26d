! Lines of elements, and what the library says of itself.
module lines
  use checks
  implicit none
  private
  public :: test_lines

contains

  subroutine test_lines()
    call ask_the_library()
    call edit_places()
    call set_attributes()
    call turn_knobs()
    call save_and_load()
    call radiate()
  end subroutine

  subroutine ask_the_library()
    type(sxl_table) :: table
    character(:), allocatable :: name
    integer(int64), allocatable :: extents(:)
    integer :: type, row

    call expect(sxl_version_string() == environment('VERSION'), 'the version')
    call expect(sxl_status_string(SXL_ERROR_FILE) == 'SXL_ERROR_FILE', 'the name of a status')
    call expect(abs(sxl_math_atan2(1.0_dp, 2.0_dp) - atan(0.5_dp)) < 1e-15_dp, 'the maths')
    call sxl_list_devices(table)
    call expect(text_in(table, 'kind', 1) == 'cpu', 'the first device')
    call table%release()
    call sxl_list_types(table)
    call expect(any([(text_in(table, 'name', row) == 'Drift', row=1, table%rows('name'))]), 'types')
    call table%identify(table%count(), name, type, extents)
    call expect(name == 'summary' .and. type == SXL_TEXT .and. size(extents) == 1, 'a column')
    call table%release()
    call sxl_describe_type('Drift', table)
    call expect(text_in(table, 'name', 1) == 'length', 'the first attribute')
    row = table%rows('absent', stat, errmsg)
    call expect_error(SXL_ERROR_NOT_FOUND, 'absent')
    call table%release()
  end subroutine

  subroutine turn_knobs()
    type(sxl_elements) :: line, other
    type(sxl_table) :: table
    real(dp) :: value

    call line%create()
    call line%append('Quadrupole', 'qf')
    call line%define_knob('trim', -1/3.0_dp)
    call line%get_knob('trim', value)
    call expect(same(value, -1/3.0_dp), 'a knob keeps its bits')
    call line%define_function('ramp', reshape([0.0_dp, 1.0_dp, 0.0_dp, 4.0_dp], [2, 2]))
    call line%define_knob('kqf', '0.5 + ramp(trim)')
    call line%set_knob('qf.k1', '2 * kqf')
    call line%set_knob('trim', 0.25_dp)
    call line%get('qf', 'k1', value)
    call expect(same(value, 3.0_dp), 'an attribute follows its knob')
    call line%describe_knobs(table, 'kqf')
    call expect(text_in(table, 'expression', 1) == '0.5 + ramp(trim)', 'the expression')
    call line%trace_knob('trim', table)
    call expect(text_in(table, 'name', 2) == 'qf.k1', 'what a knob drives')
    call line%remove_knob('kqf', stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'drives qf.k1')
    call line%append('Quadrupole', 'twin')
    call line%set_knob('twin.k1', 3.0_dp)
    call line%copy_expressions('twin', 'qf')
    call other%create()
    call other%append('Quadrupole', 'twin')
    call other%set_knob('twin.k1', 3.0_dp)
    call other%append('Quadrupole', 'qf')
    call other%copy_knobs(line)
    call other%set_knob('trim', 0.5_dp)
    call other%get('twin', 'k1', value)
    call expect(same(value, 5.0_dp), 'a copy follows copied knobs')
    call other%release()
    call table%release()
    call line%release()
  end subroutine

  subroutine edit_places()
    type(sxl_elements) :: line, alias, copy
    type(sxl_table) :: table
    character(:), allocatable :: name, type
    character(20) :: padded = 'd'
    real(dp), allocatable :: s(:)
    real(dp) :: length
    integer :: place

    call line%create()
    call line%append('Drift', padded)
    call line%set('d', 'length', 2)
    call line%append('Marker', place=place)
    call line%insert(1, 'Marker', 'début')
    call line%repeat(4, 'd')
    call line%define('Cavity', 'spare')
    call expect(place == 2, 'append tells the place')
    call expect(all([line%find('début'), line%find('d'), line%find('d', 3)] == [1, 2, 4]), 'find')
    call line%identify(2, name, type)
    call expect(name == 'd' .and. len(name) == 1 .and. type == 'Drift', 'padding is dropped')
    call line%get_type('spare', type)
    call expect(type == 'Cavity', 'an element with no place')
    call line%describe(table)
    call table%get('s', s)
    call expect(same(s, [0.0_dp, 0.0_dp, 2.0_dp, 2.0_dp]), 'the positions')
    call table%release()
    call line%summarize(table)
    call table%get('length', length)
    call expect(same(length, 4.0_dp), 'the length')

    alias = line
    call copy%copy(line)
    call line%remove(2, 3)
    call expect(all([alias%count(), copy%count(), line%find('d')] == [2, 4, 2]), 'remove')
    place = line%find('spare', stat=stat, errmsg=errmsg)
    call expect_error(SXL_ERROR_NOT_FOUND, 'spare')
    call expect(place == 0, 'nothing is found')
    call line%release()
    call table%release()
    call copy%release()
  end subroutine

  subroutine set_attributes()
    type(sxl_elements) :: line
    character(:), allocatable :: text
    character(5) :: short
    real(dp), allocatable :: values(:)
    real(dp) :: strengths(4) = [1, 2, 3, 4], value

    call make_kicker(line)
    call line%set('kicker', 'knl', strengths(4:1:-2))
    call line%get('kicker', 'knl', values)
    call expect(same(values, [4.0_dp, 2.0_dp]), 'an array section')
    call line%get('kicker', 'ksl', values)
    call expect(size(values) == 0, 'an empty array')
    call line%set('kicker', 'isthick', .true.)
    call line%get('kicker', 'isthick', value)
    call expect(same(value, 1.0_dp), 'a flag')
    call line%set('kicker', 'integrator', 'teapot')
    call line%get('kicker', 'integrator', text)
    call expect(text == 'teapot', 'a choice')
    call line%set_option('global_limit', 0.5_dp)
    call line%get_option('global_limit', value)
    call expect(same(value, 0.5_dp), 'an option')

    call line%set('kicker', 'colour', 1.0_dp, stat, errmsg)
    call expect_error(SXL_ERROR_NOT_FOUND, 'colour')
    short = 'kept'
    call line%set_option('exact_drifts', .true., stat, short)
    call expect(stat == SXL_OK .and. short == 'kept', 'success leaves errmsg alone')
    call line%get('kicker', 'colour', text, stat, short)
    call expect(stat /= SXL_OK .and. short /= 'kept' .and. text == 'teapot', 'a short errmsg')
    call line%release()
  end subroutine

  subroutine save_and_load()
    type(sxl_elements) :: line
    real(dp) :: reference(3)
    call line%parse('{"elements": {"m": {"__class__": "Marker"}}, "element_names": ["m", "m"]}')
    call line%set_reference(p0c, mass0, q0)
    call line%save('line.json')
    call line%release()
    call line%load('line.json')
    call line%get_reference(reference(1), reference(2), reference(3))
    call expect(line%count() == 2, 'the places are saved')
    call expect(same(reference, [p0c, mass0, q0]), 'the reference is saved')
    call line%load('line.json', 'other', stat, errmsg)
    call expect(stat /= SXL_OK .and. index(errmsg, 'other') > 0, 'the name of a line is passed on')
    call delete('line.json')
    call line%release()
  end subroutine

  subroutine radiate()
    type(sxl_elements) :: line
    type(sxl_table) :: findings
    real(dp) :: value
    character(:), allocatable :: text
    call line%parse('{"elements": {"b": {"__class__": "Bend"}}, "element_names": ["b"]}')
    call line%taper(stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'does not radiate')
    call line%configure_radiation('quantum')
    call line%get('b', 'radiation_flag', value)
    call expect(same(value, 2.0_dp), 'a model of radiation')
    call line%set_model('radiation', 'mean')
    call line%get_model('radiation', text)
    call expect(text == 'mean', 'a part of the model')
    call line%set_reference(p0c, mass0, q0)
    call line%check(findings)
    call findings%get('topic', text, 1)
    call expect(text == 'optics', 'the check of a lattice')
    call findings%release()
    call line%release()
  end subroutine
end module lines
