! Studies.
module studies
  use checks
  implicit none
  private
  public :: test_studies

  type, extends(sxl_progress) :: impatience
    integer :: reports = 0
  contains
    procedure :: report
  end type

contains

  subroutine report(self, turns_done, turns, alive, cancel)
    class(impatience), intent(inout) :: self
    integer(int64), intent(in) :: turns_done, turns, alive
    logical, intent(inout) :: cancel
    self%reports = self%reports + 1
    cancel = alive > 0 .and. turns_done < turns
  end subroutine

  subroutine make_ring(ring, wall)
    type(sxl_elements), intent(inout) :: ring
    real(dp), intent(in) :: wall
    call ring%create()
    call ring%set_reference(1e9_dp, 938.27e6_dp, 1.0_dp)
    call ring%append('LimitRect', 'pipe')
    call ring%set('pipe', 'max_x', wall)
    call ring%append('LineSegmentMap', 'arc')
    call ring%set('arc', 'qx', 0.31_dp)
    call ring%set('arc', 'qy', 0.22_dp)
  end subroutine

  integer(int64) function losses(study, controller)
    type(sxl_study), intent(in) :: study
    type(sxl_controller), intent(in) :: controller
    type(sxl_table) :: table
    call study%run(controller, table)
    call table%get('lost_count', losses)
    call table%release()
  end function

  subroutine test_studies()
    type(sxl_controller) :: cpu
    type(sxl_elements) :: wide, narrow
    type(sxl_study) :: study
    type(sxl_table) :: table
    type(impatience), target :: impatient
    type(sxl_source) :: source
    type(sxl_particles) :: beam
    real(dp), allocatable :: mean(:, :), tunes(:, :, :), limits(:, :)

    call cpu%create('cpu')
    call make_ring(wide, 0.0305_dp)
    call make_ring(narrow, 0.0105_dp)
    call study%create('da', wide)
    call study%add_variant(narrow)
    call study%set_option('r_max', 0.1_dp)
    call study%set_option('angle_max', 0)
    call study%set_option('angles', 1)
    call study%run(cpu, table, progress=impatient, stat=stat, errmsg=errmsg)
    call expect_error(SXL_CANCELLED, 'cancelled')
    call expect(impatient%reports == 1, 'a cancelled study reports no more')
    call study%run(cpu, table)
    call table%get('mean', mean)
    call expect(all(abs(mean - 0.02_dp) < 1e-15_dp), 'the mean aperture of two variants')
    call table%release()
    call study%release()

    call study%create('fma', wide)
    call study%set_option('x_max', 0.01_dp)
    call study%set_option('y_max', 0.01_dp)
    call study%set_option('x_steps', 2)
    call study%set_option('fli', 1)
    call study%run(cpu, table)
    call table%get('fli', tunes)
    call expect(all(abs(tunes) < 1e-10_dp), 'no vector grows in a linear ring')
    call table%get('qx', tunes)
    call expect(all(abs(tunes - 0.31_dp) < 1e-12_dp), 'the tunes of a linear ring')
    call table%release()
    call study%release()

    call wide%set('arc', 'length', 10.0_dp)
    call study%create('acceptance', wide)
    call study%run(cpu, table)
    call table%get('positive', limits)
    call expect(all(abs(limits - 0.1_dp) < 1e-15_dp), 'without dispersion, nothing is lost')
    call table%release()
    call study%release()

    call source%create('gaussian', 1e9_dp, 938.27e6_dp, 1.0_dp)
    call source%set_option('x', 0.02_dp)
    call source%generate(cpu, 0_int64, 2_int64, beam)
    call study%create('lossmap', narrow)
    call study%set_source(source, 0_int64, 4_int64)
    call expect(losses(study, cpu) == 5, 'the loss map of a source')
    call study%set_particles(beam)
    call expect(losses(study, cpu) == 3, 'the loss map of a set')
    call beam%release()
    call source%release()
    call study%release()
    call narrow%release()
    call wide%release()
    call cpu%release()
  end subroutine
end module studies
