! OpenCL controllers, and users' programs on them.
module devices
  use, intrinsic :: iso_c_binding
  use checks
  implicit none
  private
  public :: test_devices

  type, extends(sxl_error_handler) :: listener
    character(200) :: heard = ''
  contains
    procedure :: report
  end type

contains

  subroutine test_devices()
    type(sxl_controller) :: device
    call device%create('opencl', stat, errmsg)
    if (stat == SXL_ERROR_NOT_FOUND) then
      print '(2a)', 'SKIP opencl: ', trim(errmsg)
      return
    end if
    call device%set_option('emulate_gpu', .true.)
    call share_the_queue(device)
    call move_numbers(device)
    call run_a_kernel(device)
    call device%release()
  end subroutine

  subroutine report(self, message)
    class(listener), intent(inout) :: self
    character(*), intent(in) :: message
    self%heard = message
  end subroutine

  subroutine share_the_queue(device)
    type(sxl_controller), intent(in) :: device
    type(sxl_controller) :: guest
    type(listener), target :: handler
    type(sxl_particles) :: beam
    type(sxl_table) :: ours, theirs
    type(c_ptr) :: context, id, queue, memory
    integer(int64) :: byte_offset

    call device%set_error_handler(handler)
    call device%get_opencl(context, id, queue)
    call guest%adopt_opencl(context, queue)
    call device%describe(ours)
    call guest%describe(theirs)
    call expect(text_in(ours, 'name', 1) == text_in(theirs, 'name', 1), 'an adopted queue')

    call make_beam(beam)
    memory = c_null_ptr
    call beam%view_device(device, 'x', SXL_DEVICE_WRITE, memory, byte_offset)
    call expect(c_associated(memory), 'a view on the device')
    call beam%set('x', [0.0_dp, 0.0_dp, 0.0_dp], stat)
    call expect(stat == SXL_ERROR_BUSY, 'it keeps the host from writing')
    call beam%end_device_view('x', SXL_DEVICE_WRITE)
    call beam%set('x', [0.0_dp, 0.0_dp, 0.0_dp])
    call device%set_error_handler()
    call expect(handler%heard == '', 'the driver has no complaint')
    call guest%release()
    call ours%release()
    call theirs%release()
    call beam%release()
  end subroutine

  subroutine move_numbers(device)
    type(sxl_controller), intent(in) :: device
    type(sxl_buffer) :: source, target
    type(sxl_table) :: profile
    type(c_ptr) :: memory
    character(:), allocatable :: type
    integer(int64) :: items
    integer :: numbers(6), spaced(12)
    integer(c_int16_t) :: halves(2)

    call source%create(device, 'uint', 6)
    call target%create(device, 'uint', 6)
    numbers = [1, 2, 3, 4, 5, 6]
    call source%write(numbers(6:2:-2), first=2)
    call source%write(numbers(:0))
    call source%fill(9, first=6)
    call target%fill(-1)
    call source%copy_to(target, first=3, last=6, at=2)
    spaced = 7
    call target%read(spaced(::2))
    call expect(all(spaced(::2) == [-1, 4, 2, 0, 9, -1]) .and. all(spaced(2::2) == 7), 'ranges')
    call target%get_profile(profile)
    call expect(integer_in(profile, 'to_host_bytes') == 24, 'the profile of a buffer')

    call source%write([1.0_dp], stat=stat, errmsg=errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'holds uint')
    call source%fill(1.0, stat=stat, errmsg=errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'holds uint')
    call source%read(numbers, first=2, stat=stat)
    call expect(stat == SXL_ERROR_ARGUMENT, 'reading past the end')

    call source%release()
    call source%create(device, 'half', 2)
    call source%fill(15360_c_int16_t)
    call source%read(halves)
    call source%identify(type, items)
    memory = c_null_ptr
    call source%get_opencl(memory)
    call expect(all(halves == 15360) .and. type == 'half' .and. items == 2, 'a buffer of halves')
    call expect(c_associated(memory), 'its cl_mem')
    call source%release()
    call target%release()
    call profile%release()
  end subroutine

  subroutine run_a_kernel(device)
    type(sxl_controller), intent(in) :: device
    character(*), parameter :: source = &
      'kernel void blend(global double *x, local double *spare, float a, int n, double2 pair) {'// &
      '  const size_t i = get_global_id(0);'// &
      '  spare[get_local_id(0)] = a * n + pair.y + FIRST + SECOND + get_local_size(0);'// &
      '  x[i] = spare[get_local_id(0)] + i;'// &
      '}'
    type(sxl_program) :: program
    type(sxl_kernel) :: kernel
    type(sxl_particles) :: beam
    type(sxl_table) :: table
    character(:), allocatable :: log
    integer :: sizes(3), largest
    logical :: rebuilt

    call program%create(device, source, '-DFIRST=100')
    call program%define('SECOND', '1000')
    call program%load('absent.bin', rebuilt)
    call program%get_log(log)
    call expect(rebuilt .and. index(log, 'absent.bin') > 0, 'source stands in for a binary')
    call program%save('blend.bin')
    call program%release()
    call program%create(device)
    call program%load('blend.bin', rebuilt)
    call delete('blend.bin')
    call program%describe(table)
    call expect(text_in(table, 'name', 1) == 'blend' .and. .not. rebuilt, 'a saved binary')

    call make_beam(beam)
    call kernel%create(program, 'blend')
    call table%release()
    call kernel%describe(table)
    call expect(text_in(table, 'space', 2) == 'local', 'the parameters')
    call kernel%set_field('x', beam, 'x')
    call kernel%set_local('spare', 24)
    call kernel%set('a', 0.5)
    call kernel%set('n', 5)
    call kernel%set_bytes('pair', transfer([1.0_dp, 20.0_dp], [0_c_int8_t]))
    call kernel%set_work_group([3])
    call kernel%get_work_group(sizes, largest)
    call expect(sizes(1) == 3 .and. largest >= 3, 'the work-group')
    call kernel%launch([beam%count()])
    call expect(same(field_of(beam, 'x'), [1125.5_dp, 1126.5_dp, 1127.5_dp]), 'every argument')
    call table%release()
    call kernel%get_profile(table)
    call expect(integer_in(table, 'launches') == 1, 'the profile of a kernel')
    call kernel%set('n', 2_int64**40, stat)
    call expect(stat == SXL_ERROR_ARGUMENT, 'an integer out of range')
    call program%release()
    call table%release()
    call beam%release()
    call kernel%release()
  end subroutine
end module devices
