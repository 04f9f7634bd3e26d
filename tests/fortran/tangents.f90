! Tangents of tracking.
module tangents
  use checks
  implicit none
  private
  public :: test_tangents

contains

  subroutine test_tangents()
    type(sxl_controller) :: cpu
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job
    type(sxl_table) :: table
    real(dp), allocatable :: jacobian(:, :, :)
    integer :: status

    call cpu%create('cpu')
    call line%create()
    call line%append('Multipole', 'm')
    call line%set('m', 'knl', [0.0_dp, 0.0_dp, 3.0_dp])
    call beam%create(2, 1e9_dp, 938272088.16_dp, 1.0_dp)
    call beam%set('x', [0.25_dp, 0.5_dp])
    call job%create(cpu, line, beam)
    call job%track_tangents(2, table, knobs='m.knl[1]')
    call table%get('jacobian', jacobian)
    call expect(all(abs(jacobian(1, 2, :) - [-1.5_dp, -3.0_dp]) < 1e-15_dp), 'px by x')
    call table%get('knob_jacobian', jacobian)
    call expect(all(abs(jacobian(1, 2, :) - [-0.5_dp, -1.0_dp]) < 1e-15_dp), 'px by a gradient')
    call job%track_tangents(1, table, knobs='k', stat=status)
    call expect(status == SXL_ERROR_NOT_FOUND, 'a knob that the line lacks')
  end subroutine
end module tangents
