! Saving and loading jobs.
module checkpoints
  use checks
  implicit none
  private
  public :: test_checkpoints

contains

  subroutine test_checkpoints()
    type(sxl_controller) :: cpu
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job
    type(sxl_table) :: contents
    integer :: status

    call cpu%create('cpu')
    call make_kicker(line)
    call make_beam(beam)
    call job%create(cpu, line, beam)
    call job%track(2)
    call job%save('job.checkpoint', note='half')
    call line%remove(1, 1)

    call job%load(cpu, 'job.checkpoint')
    call job%load(cpu, 'job.checkpoint', contents)
    call delete('job.checkpoint')
    call expect(text_in(contents, 'note', 1) == 'half', 'the note is saved')
    call job%get_elements(line)
    call expect(line%count() == 1, 'a loaded job has the line as it was saved')
    call job%get_elements(line, variant=1, stat=status)
    call expect(status == SXL_ERROR_ARGUMENT, 'there is only variant 0')
    call job%track(1)
    call job%get_particles(beam)
    call expect(same(field_of(beam, 'px'), [0.375_dp, 0.375_dp, 0.375_dp]), 'the run goes on')

    call contents%release()
    call job%release()
    call beam%release()
    call line%release()
    call cpu%release()
  end subroutine
end module checkpoints
