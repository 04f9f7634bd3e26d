! Surveys, selections, and lines that are cycled, reversed and sliced.
module geometry
  use checks
  implicit none
  private
  public :: test_geometry

contains

  subroutine test_geometry()
    type(sxl_elements) :: line, other
    type(sxl_table) :: survey, chosen
    real(dp), allocatable :: values(:)
    real(dp) :: value
    integer :: place, status

    call line%create()
    call line%append('Bend', 'b')
    call line%set('b', 'length', 2.0_dp)
    call line%set('b', 'angle', 1.0_dp)
    call line%set('b', 'edge_entry_angle', 0.25_dp)
    call line%append('Quadrupole', 'q1')
    call line%append('Quadrupole', 'q2')

    call line%select(chosen, 'q.*', type='Quadrupole')
    call line%set(chosen, 'length', 1.0_dp)
    call line%set(chosen, 'k1', [0.25_dp, 0.5_dp])
    call line%set(chosen, 'integrator', 'teapot')
    call line%get(chosen, 'k1', values)
    call expect(same(values, [0.25_dp, 0.5_dp]), 'the selected strengths')
    call line%set(chosen, 'k1', '+= 0.25')
    call line%set_knob('q.*.k1', '*= 2')
    call line%get(chosen, 'k1', values)
    call expect(same(values, [1.0_dp, 1.5_dp]), 'relative changes')
    call line%select(survey, family='none', stat=status)
    call expect(status == SXL_ERROR_NOT_FOUND, 'an empty selection')

    call line%survey(survey, y0=3.0_dp, element0=2)
    call survey%get('theta', values)
    call expect(abs(values(1) - 1) + abs(values(2)) < 1e-15_dp, 'the angles of a survey')

    call other%cycle(line, 3)
    call expect(other%find('q2') == 1, 'the start of a cycled line')
    call other%reverse(line, retrace=.true.)
    call other%get('b', 'edge_exit_angle', value)
    call expect(same(value, 0.25_dp), 'the edge of a reversed bend')

    call line%slice(2, style='teapot', selection=chosen)
    call expect(line%count() == 15, 'thin slices')
    call other%slice(max_length=1.0_dp)
    call other%cut([2.5_dp])
    call other%define('Marker', 'm')
    call other%place_at(3.0_dp, 'm', place)
    call expect(place == 6, 'the place of a marker inside a bend')
    call survey%release()
    call chosen%release()
    call other%release()
    call line%release()
  end subroutine
end module geometry
