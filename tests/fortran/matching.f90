! Matching and response matrices.
module matching
  use checks
  implicit none
  private
  public :: test_matching

contains

  subroutine test_matching()
    real(dp), parameter :: pi = acos(-1.0_dp)
    type(sxl_elements) :: ring
    type(sxl_optics) :: optics
    type(sxl_match) :: match
    type(sxl_table) :: table
    real(dp), allocatable :: values(:), matrix(:, :)
    real(dp) :: strength

    call ring%create()
    call ring%set_reference(p0c, mass0, q0)
    call ring%append('Multipole', 'q')
    call ring%append('LineSegmentMap', 'arc')
    call ring%set('arc', 'qx', 0.31_dp)
    call ring%set('arc', 'qy', 0.22_dp)
    call optics%create(ring)
    call optics%compute_response('qx, qy, x@q', 'q.knl[1], q.hkick', table)
    call table%get('matrix', matrix)
    call expect(all(shape(matrix) == [2, 3]), 'a response has a column for each value')
    call expect(abs(matrix(1, 2) + 1/(4*pi)) < 1e-8_dp, 'a lens shifts the tune by beta / 4 pi')
    call table%release()

    strength = 2*(cos(2*pi*0.31_dp) - cos(2*pi*0.32_dp))/sin(2*pi*0.31_dp)
    call match%create()
    call match%add_line(optics)
    call match%add_variable('q.knl[1]')
    call match%add_target('qx=0.32')
    call match%evaluate(table, [strength], with_jacobian=.true.)
    call table%get('residual', values)
    call table%get('jacobian', matrix)
    call expect(abs(values(1)) < 1 .and. matrix(1, 1) > 0, 'the closed form leaves no residual')
    call table%release()
    call match%solve(table)
    call table%get('value', values)
    call expect(abs(values(1) - strength) < 1e-7_dp, 'a match finds the closed form')
    call table%release()

    call match%apply([0.0_dp])
    call match%make_knob('shift', 0.0_dp, 1.0_dp, table)
    call table%release()
    call match%evaluate(table)
    call table%get('reached', values)
    call expect(abs(values(1) - 0.31_dp) < 1e-12_dp, 'a new knob is left at its start')
    call table%release()
    call match%add_target('qy=0.3')
    call match%solve(table, stat=stat, errmsg=errmsg)
    call expect_error(SXL_ERROR_NO_SOLUTION, 'Missed: qx')
    call match%release()
    call optics%release()
    call ring%release()
  end subroutine
end module matching
