! Tracks a few particles through a lattice. Usage: track LATTICE DEVICE
program track
  use, intrinsic :: iso_fortran_env, only: real64
  use sixlane
  implicit none

  integer, parameter :: particles = 5, turns = 1000
  character(4096) :: lattice, device
  type(sxl_elements) :: ring
  type(sxl_particles) :: beam
  type(sxl_controller) :: controller
  type(sxl_job) :: job
  real(real64) :: p0c, mass0, q0
  real(real64), pointer :: x(:)
  integer :: i

  if (command_argument_count() /= 2) error stop 'usage: track LATTICE DEVICE'
  call get_command_argument(1, lattice)
  call get_command_argument(2, device)

  ! With no stat=, a call that fails prints why and stops the program.
  call ring%load(lattice)
  call ring%get_reference(p0c, mass0, q0)
  call beam%create(particles, p0c, mass0, q0)
  call controller%create(device)
  call job%create(controller, ring, beam)

  ! A writable view stays current across track calls.
  call beam%view('x', x)
  x = [(1e-3_real64*i, i=0, particles - 1)]
  call job%track(turns)
  print '(es24.16e3)', x

  ! These may come in any order.
  call sxl_end_view(x)
  call job%release()
  call controller%release()
  call beam%release()
  call ring%release()
end program track
