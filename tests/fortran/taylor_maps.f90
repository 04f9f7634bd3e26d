! Taylor maps.
module taylor_maps
  use checks
  implicit none
  private
  public :: test_taylor_maps

contains

  subroutine test_taylor_maps()
    type(sxl_elements) :: line
    type(sxl_optics) :: optics
    type(sxl_taylor_map) :: map, inverse, both, loaded
    type(sxl_table) :: table
    type(sxl_particles) :: beam
    real(dp), allocatable :: values(:)
    real(dp) :: points(2, 6), value
    integer :: status

    call line%create()
    call line%set_reference(1e9_dp, 938272088.16_dp, 1.0_dp)
    call line%append('Multipole', 'm')
    call line%set('m', 'knl', [0.0_dp, 0.0_dp, 2.0_dp])
    call optics%create(line)
    call optics%set_option('betx', 1)
    call optics%set_option('bety', 1)
    call map%compute(optics, 2, 'm.knl[2]')
    call map%get_coefficient('px', [2, 0, 0, 0, 0, 0, 1], value)
    call expect(same(value, -0.5_dp), 'a coefficient with a knob')
    call map%describe(table)
    call expect(integer_in(table, 'knob_order') == 1, 'the order in the knobs')
    call map%list_terms(table)
    call table%get('px', values)
    call expect(same(minval(values), -1.0_dp), 'the terms')

    points = 0
    points(:, 1) = [0.5_dp, 0.25_dp]
    call map%evaluate(points, knob_values=[4.0_dp])
    call expect(same(points(:, 2), [-0.5_dp, -0.125_dp]), 'the images of points')
    call map%evaluate(points(:, :5), stat=status)
    call expect(status == SXL_ERROR_ARGUMENT, 'points with five coordinates')
    call beam%create(1, 1e9_dp, 938272088.16_dp, 1.0_dp)
    call beam%set('x', [0.5_dp])
    call map%track(beam)
    call expect(same(field_of(beam, 'px'), [-0.25_dp]), 'the image of a particle')

    call inverse%invert(map)
    call both%compose(inverse, inverse)
    call both%save('inverse.map')
    call loaded%load('inverse.map')
    call delete('inverse.map')
    call loaded%get_coefficient('px', [2, 0, 0, 0, 0, 0], value)
    call expect(same(value, 2.0_dp), 'two inverses, from a file')
  end subroutine
end module taylor_maps
