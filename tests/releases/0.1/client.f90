! Run in its own folder, this prints some rows of expected.txt.
program client
  use, intrinsic :: iso_fortran_env, only: real64
  use sixlane
  implicit none

  type(sxl_controller) :: cpu
  type(sxl_elements) :: ring
  type(sxl_particles) :: beam
  type(sxl_job) :: job
  type(sxl_optics) :: optics
  type(sxl_table) :: twiss
  real(real64) :: p0c, mass0, q0, qx

  call cpu%create('cpu')
  call ring%load('ring.json')
  call ring%insert(1, 'Multipole', name='lens')
  call ring%set('lens', 'knl', [0.0_real64, 0.01_real64])
  call ring%get_reference(p0c, mass0, q0)
  call beam%load('particles.csv', p0c, mass0, q0)
  call show_x('stored/particles/x')
  call job%create(cpu, ring, beam)
  call job%track(20)
  call show_x('tracked/ring/x')
  call optics%create(ring)
  call optics%compute(twiss)
  call twiss%get('qx', qx)
  call show('tracked/ring/qx', [qx])

  call job%load(cpu, 'job.checkpoint')
  call job%get_particles(beam, set=1)
  call show_x('stored/job/x')
  call job%finish(4)
  call show_x('tracked/job/x')

  call twiss%release()
  call optics%release()
  call job%release()
  call beam%release()
  call ring%release()
  call cpu%release()

contains

  subroutine show(name, values)
    character(*), intent(in) :: name
    real(real64), intent(in) :: values(:)
    write (*, '(2a, *(es25.16e3, :, ","))', advance='no') name, ' [', values
    write (*, '(a)') ']'
  end subroutine

  subroutine show_x(name)
    character(*), intent(in) :: name
    real(real64), allocatable :: x(:)
    call beam%get('x', x)
    call show(name, x)
  end subroutine
end program client
