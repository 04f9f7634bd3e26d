! Lets heat spread along a rod, on an OpenCL device and in a Fortran loop, and compares the two.
! Usage: stencil PLATFORM, where PLATFORM is part of the platform's name, such as "nvidia".
program stencil
  use, intrinsic :: iso_fortran_env, only: real64
  use sixlane
  implicit none

  integer, parameter :: cells = 1000, steps = 100
  real(real64), parameter :: rate = 0.2_real64
  character(*), parameter :: nl = new_line('a')
  character(*), parameter :: source = &
    'kernel void diffuse(global const double *now, global double *next,'//nl// &
    '                    long cells, double rate) {'//nl// &
    '  const long i = get_global_id(0);'//nl// &
    '  const double left = now[max(i - 1, 0L)], right = now[min(i + 1, cells - 1)];'//nl// &
    '  next[i] = now[i] + rate * (left - 2 * now[i] + right);'//nl// &
    '}'
  character(256) :: platform
  real(real64) :: on_device(cells), on_host(cells), difference

  if (command_argument_count() /= 1) error stop 'usage: stencil PLATFORM'
  call get_command_argument(1, platform)

  on_host = 0
  on_host(1:cells:100) = 1
  on_device = on_host
  call diffuse_on_device(on_device)
  call diffuse_on_host(on_host)

  ! Either compiler may fuse a product and a sum, which changes the last bit of a step.
  difference = maxval(abs(on_device - on_host))
  print '(a, es8.2)', 'The largest difference from the Fortran loop is ', difference
  if (.not. all(abs(on_device - on_host) <= steps*epsilon(rate))) error stop 'the results differ'

contains

  subroutine diffuse_on_device(heat)
    real(real64), intent(inout) :: heat(:)
    type(sxl_controller) :: controller
    type(sxl_program) :: program
    type(sxl_kernel) :: diffuse
    type(sxl_buffer) :: now, next
    integer :: step

    call controller%create('opencl:'//platform)
    call program%create(controller, source)
    call program%build()
    call diffuse%create(program, 'diffuse')

    call now%create(controller, 'double', size(heat))
    call next%create(controller, 'double', size(heat))
    call now%write(heat)
    call diffuse%set('now', now)
    call diffuse%set('next', next)
    call diffuse%set('cells', size(heat))
    call diffuse%set('rate', rate)

    do step = 1, steps
      call diffuse%launch(shape(heat))
      call next%copy_to(now)
    end do
    call now%read(heat)

    call now%release()
    call next%release()
    call diffuse%release()
    call program%release()
    call controller%release()
  end subroutine

  subroutine diffuse_on_host(heat)
    real(real64), intent(inout) :: heat(:)
    integer :: step
    do step = 1, steps
      heat = heat + rate*(eoshift(heat, -1, heat(1)) - 2*heat + eoshift(heat, 1, heat(cells)))
    end do
  end subroutine
end program stencil
