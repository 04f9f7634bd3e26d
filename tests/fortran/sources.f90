! Sources, slots and secondaries.
module sources
  use, intrinsic :: iso_c_binding, only: c_int64_t
  use checks
  implicit none
  private
  public :: test_sources

  type, extends(sxl_map) :: radiator
    real(dp) :: mass_ratio = 0
  contains
    procedure :: apply
  end type

contains

  subroutine apply(self, block)
    class(radiator), intent(in) :: self
    type(sxl_block), intent(inout) :: block
    integer :: i
    do i = 1, size(block%x)
      call block%emit(i, 0.0_dp, 0.0_dp, -block%random(i, 0), self%mass_ratio, 0.0_dp)
    end do
  end subroutine

  subroutine test_sources()
    real(dp), parameter :: p0c = 1e9_dp, mass = 1e8_dp
    type(radiator), target :: photons
    type(sxl_controller) :: cpu
    type(sxl_elements) :: line
    type(sxl_optics) :: optics
    type(sxl_source) :: source
    type(sxl_particles) :: first, slots, finished
    type(sxl_job) :: job
    type(sxl_table) :: table
    integer(c_int64_t), allocatable :: counts(:), ids(:)
    integer(c_int64_t) :: born

    call cpu%create('cpu')
    call line%create()
    call line%set_reference(p0c, mass, 1.0_dp)
    call line%append('UserElement', 'u')
    call line%set('u', 'max_secondaries', 1)
    call line%set_map('u', photons)
    call source%create('kv', p0c, mass, 1.0_dp)
    call optics%create(line)
    call source%match(optics, stat=stat, errmsg=errmsg)
    call expect(stat == SXL_ERROR_NO_SOLUTION, 'a line without focusing has no matched beam')
    call source%generate(cpu, 3_c_int64_t, 4_c_int64_t, first)
    call first%get('particle_id', ids)
    call expect(size(ids) == 2 .and. ids(1) == 3, 'a range of ids includes its last')

    call slots%create_slots(first, 4)
    call job%create(cpu, line, slots)
    call job%inject(source, 10_c_int64_t, 27_c_int64_t)
    call job%add_histogram_axis('mass_ratio', 0.0_dp, 2.0_dp, 2)
    call job%finish(2)
    call job%get_census(table)
    call table%get('born', born)
    call job%get_finished(finished)
    call expect(born == 60, 'each primary emits on each turn')
    call expect(finished%count() == 60, 'every track is recorded')
    call table%release()
    call job%get_histogram(table)
    call table%get('counts', counts)
    call expect(all(counts == [40, 20]), 'photons and primaries are counted apart')

    call job%inject_particles(first, 100_c_int64_t, turn=2)
    call job%finish(3)
    call finished%release()
    call job%get_finished(finished)
    call expect(finished%count() == 64, 'given particles are injected, and emit on their one turn')

    call table%release()
    call job%release()
    call finished%release()
    call slots%release()
    call first%release()
    call source%release()
    call optics%release()
    call line%release()
    call cpu%release()
  end subroutine
end module sources
