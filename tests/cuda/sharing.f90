! Shares fields with the mock of CUDA's driver, whose memory is the host's. test_cuda.py runs this.
program sharing
  use, intrinsic :: iso_c_binding
  use sixlane
  implicit none

  interface
    type(c_ptr) function cuda_mock_allocate(device, bytes) bind(C)
      import
      integer(c_int), value :: device
      integer(c_size_t), value :: bytes
    end function

    type(c_ptr) function cuda_mock_first_argument() bind(C)
      import
    end function
  end interface

  character(4096) :: lattice
  character(200) :: errmsg
  type(sxl_elements) :: ring
  type(sxl_particles) :: beam
  type(sxl_controller) :: controller
  type(sxl_job) :: job
  type(c_ptr) :: memory
  integer(c_int64_t) :: byte_offset
  real(c_double) :: p0c, mass0, q0
  real(c_double), pointer :: x(:)
  real(c_double), allocatable :: copy(:)
  integer :: stat

  call get_command_argument(1, lattice)
  call ring%load(lattice)
  call ring%get_reference(p0c, mass0, q0)
  call beam%create(3, p0c, mass0, q0)
  call beam%set('x', [1.0_c_double, 2.0_c_double, 3.0_c_double])
  call controller%create('cuda:1')
  call job%create(controller, ring, beam)

  call beam%view_device(controller, 'x', SXL_DEVICE_WRITE, memory, byte_offset)
  call c_f_pointer(memory, x, [3])
  if (byte_offset /= 0 .or. any(nint(x) /= [1, 2, 3])) error stop 'a view shows the field'
  x(2) = 5
  call job%track(1)
  if (.not. c_associated(cuda_mock_first_argument(), memory)) error stop 'a view is tracked'
  call beam%end_device_view('x', SXL_DEVICE_WRITE)
  call beam%get('x', copy)
  if (any(nint(copy) /= [1, 5, 3])) error stop 'a view is written'

  memory = cuda_mock_allocate(1, 24_c_size_t)
  call beam%wrap_device('x', memory)
  call job%track(1)
  if (.not. c_associated(cuda_mock_first_argument(), memory)) error stop 'an array is tracked'
  call c_f_pointer(memory, x, [3])
  x = [7, 8, 9]
  call beam%get('x', copy)
  if (any(nint(copy) /= [7, 8, 9])) error stop 'an array is the field'
  call beam%wrap_device('px', cuda_mock_allocate(1, 16_c_size_t), stat, errmsg)
  if (stat /= SXL_ERROR_ARGUMENT .or. index(errmsg, 'room for 2') == 0) error stop 'a short array'

  call job%release()
  call controller%release()
  call beam%release()
  call ring%release()
end program sharing
