! Normal forms and driving terms.
module normal_forms
  use checks
  implicit none
  private
  public :: test_normal_forms

contains

  subroutine test_normal_forms()
    real(dp), parameter :: pi = acos(-1.0_dp)
    type(sxl_elements) :: line
    type(sxl_optics) :: optics
    type(sxl_taylor_map) :: map
    type(sxl_table) :: table
    real(dp), allocatable :: values(:), parts(:, :)
    real(dp) :: detuning
    integer :: status

    call line%create()
    call line%set_reference(1e9_dp, 938272088.16_dp, 1.0_dp)
    call line%append('Multipole', 'm')
    call line%set('m', 'knl', [0.0_dp, 0.0_dp, 0.0_dp, 384.0_dp])
    call line%append('LineSegmentMap', 'arc')
    call line%set('arc', 'qx', 0.27_dp)
    call line%set('arc', 'qy', 0.18_dp)
    call optics%create(line)
    call map%compute(optics, 3)
    call map%compute_normal_form(table)
    call table%get('det_xx', detuning)
    call expect(abs(detuning - 24 / pi) < 1e-12_dp, 'the detuning of an octupole')
    call optics%compute_driving_terms('h40000_abs,h40000', table)
    call table%get('h40000_abs', values)
    call expect(size(values) == 3 .and. all(abs(values - 1) < 1e-12_dp), 'its term at each row')
    call table%get('h40000', parts)
    call expect(all(abs(parts(:, 1) - [-1, 0]) < 1e-12_dp), 'its parts at the start')
    call optics%compute_driving_terms('f300', table, stat=status)
    call expect(status == SXL_ERROR_NOT_FOUND, 'a name with three digits')
  end subroutine
end module normal_forms
