! Fortran objects that the library calls.
module callbacks
  use checks
  implicit none
  private
  public :: test_callbacks

  type, extends(sxl_map) :: scraper
    real(dp) :: limit
  contains
    procedure :: apply
  end type

  type, extends(sxl_visitor) :: damper
    integer :: last_turn
  contains
    procedure :: visit
  end type

  type, extends(sxl_progress) :: watcher
    integer(int64) :: seen(3) = 0
    logical :: impatient = .false.
  contains
    procedure :: report
  end type

  ! Acts as a second rank with the same values as the first. Rows come in pairs, and sums singly.
  type, extends(sxl_adder) :: twin
    integer :: status = 0
  contains
    procedure :: add
  end type

contains

  subroutine test_callbacks()
    call map_in_fortran()
    call visit_the_beam()
    call watch_progress()
    call span_ranks()
  end subroutine

  subroutine apply(self, block)
    class(scraper), intent(in) :: self
    type(sxl_block), intent(inout) :: block
    block%px = block%px + block%parameters(2)*block%x
    block%py = block%turn + size(block%table)
    block%y = block%mass0/block%p0c*block%chi*block%q0
    where (block%x > self%limit) block%state = -7
  end subroutine

  subroutine map_in_fortran()
    type(scraper), target :: map
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job
    integer(int64), allocatable :: state(:)
    real(dp), allocatable :: px(:), py(:), y(:)

    call line%create()
    call line%append('UserElement', 'mine')
    call line%set('mine', 'parameter_names', 'unused,k')
    call line%set('mine', 'parameters', [0.0_dp, 2.0_dp])
    call line%set_map('mine', map)
    map = scraper(2.5e-3_dp) ! The library sees the object, not a copy.
    call make_beam(beam)
    call make_job(job, line, beam)
    call job%track(2)
    call beam%get('state', state)
    call beam%get('px', px)
    call beam%get('py', py)
    call beam%get('y', y)
    call expect(all(state == [1, 1, -7]), 'a map loses particles')
    call expect(same(px(:2), [4e-3_dp, 8e-3_dp]), 'a map has its parameters')
    call expect(same([py(1), y(1)], [1.0_dp, mass0/p0c]), 'a map has its constants')
    call line%set_map('mine')
    call job%track(1, stat, errmsg)
    call expect(stat /= SXL_OK .and. index(errmsg, 'mine') > 0, 'a map is taken away')
    call line%release()
    call beam%release()
    call job%release()
  end subroutine

  subroutine visit(self, particles, turn, cancel)
    class(damper), intent(inout) :: self
    type(sxl_particles), intent(in) :: particles
    integer(int64), intent(in) :: turn
    logical, intent(inout) :: cancel
    call particles%set('px', field_of(particles, 'px')/2)
    if (turn == self%last_turn) cancel = .true.
  end subroutine

  subroutine visit_the_beam()
    type(damper), target :: visitor
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job

    visitor%last_turn = 1
    call make_kicker(line)
    call line%append('Callback', 'damper')
    call line%set_visitor('damper', visitor)
    call make_beam(beam)
    call make_job(job, line, beam)
    call job%track(5, stat)
    call expect(stat == SXL_CANCELLED, 'a visitor cancels')
    call expect(same(field_of(beam, 'px'), spread(0.09375_dp, 1, 3)), 'a visitor changes the beam')
    call line%release()
    call beam%release()
    call job%release()
  end subroutine

  subroutine report(self, turns_done, turns, alive, cancel)
    class(watcher), intent(inout) :: self
    integer(int64), intent(in) :: turns_done, turns, alive
    logical, intent(inout) :: cancel
    self%seen = [turns_done, turns, alive]
    cancel = self%impatient
  end subroutine

  subroutine watch_progress()
    type(watcher), target :: progress
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job

    call line%create()
    call line%append('Drift')
    call make_beam(beam)
    call make_job(job, line, beam)
    call job%set_progress(progress)
    call job%cancel() ! It does nothing to an idle job.
    call job%track(5)
    call expect(all(progress%seen == [5, 5, 3]), 'the last report')
    progress%impatient = .true.
    call job%track(2_int64**40, stat)
    call expect(stat == SXL_CANCELLED .and. progress%seen(1) < progress%seen(2), 'cancellation')
    call job%set_progress()
    call job%track(1)
    call expect(progress%seen(2) == 2_int64**40, 'progress is removed')
    call line%release()
    call beam%release()
    call job%release()
  end subroutine

  subroutine add(self, values, status)
    class(twin), intent(inout) :: self
    integer(int64), contiguous, intent(inout) :: values(:)
    integer, intent(inout) :: status
    if (size(values) == 1) then
      values = 2*values
    else
      values(size(values)/2 + 1:) = values(:size(values)/2)
    end if
    status = self%status
  end subroutine

  subroutine span_ranks()
    type(twin), target :: other
    type(watcher), target :: progress
    type(sxl_controller) :: cpu
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job

    call cpu%create('cpu')
    call cpu%set_ranks(0, 2, other)
    call line%create()
    call line%append('Drift')
    call make_beam(beam)
    call job%create(cpu, line, beam)
    call job%set_progress(progress)
    call job%track(5)
    call expect(all(progress%seen == [5, 5, 6]), 'the particles of both ranks')
    other%status = 1
    call job%track(1, stat)
    call expect(stat == SXL_ERROR_DEVICE, 'a sum that fails')
    call cpu%release()
    call line%release()
    call beam%release()
    call job%release()
  end subroutine
end module callbacks
