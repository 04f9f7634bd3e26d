! Usage: track LATTICE DEVICE COUNT TURNS, with the files that test_languages.py describes.
program track
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use sixlane
  implicit none

  character(*), parameter :: coordinates(6) = &
    [character(5) :: 'x', 'px', 'y', 'py', 'zeta', 'delta']
  character(*), parameter :: fate(3) = [character(10) :: 'state', 'at_turn', 'at_element']
  character(4096) :: arguments(4)
  type(sxl_elements) :: ring
  type(sxl_particles) :: beam
  type(sxl_controller) :: controller
  type(sxl_job) :: job
  real(real64) :: p0c, mass0, q0
  real(real64), pointer :: reals(:)
  integer(int64), pointer :: integers(:)
  integer :: particles, turns, unit, i

  do i = 1, size(arguments)
    call get_command_argument(i, arguments(i))
  end do
  read (arguments(3:4), *) particles, turns

  call ring%load(arguments(1))
  call ring%get_reference(p0c, mass0, q0)
  call beam%create(particles, p0c, mass0, q0)
  open (newunit=unit, file='start', access='stream', action='read')
  do i = 1, size(coordinates)
    call beam%view(coordinates(i), reals)
    read (unit) reals
    call sxl_end_view(reals)
  end do
  close (unit)

  call controller%create(arguments(2))
  call job%create(controller, ring, beam)
  call job%track(turns)

  open (newunit=unit, file='end', access='stream', action='write')
  do i = 1, size(coordinates)
    call beam%view(coordinates(i), reals)
    write (unit) reals
    call sxl_end_view(reals)
  end do
  do i = 1, size(fate)
    call beam%view(fate(i), integers)
    write (unit) integers
    call sxl_end_view(integers)
  end do
  close (unit)
end program track
