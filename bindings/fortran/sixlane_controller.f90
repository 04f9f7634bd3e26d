! The devices to work on.
module sixlane_controller
  use sixlane_c
  use sixlane_closures
  use sixlane_errors
  use sixlane_handles
  use sixlane_options
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_controller, sxl_error_handler, sxl_adder

  type, extends(sxl_configurable) :: sxl_controller
  contains
    procedure :: adopt, create, describe, adopt_opencl, get_opencl, set_error_handler, set_ranks
    procedure, nopass :: c_set_option => sxl_controller_set_option
    procedure, nopass :: c_get_option => sxl_controller_get_option
  end type

  ! Receives what an OpenCL driver reports, on any thread. It must not call sixlane.
  type, abstract, extends(sxl_closure) :: sxl_error_handler
  contains
    procedure(report), deferred :: report
  end type

  ! Replaces each value by its sum over all ranks. `status` starts as 0, and any other is a failure.
  type, abstract, extends(sxl_closure) :: sxl_adder
  contains
    procedure(add), deferred :: add
  end type

  abstract interface
    subroutine add(self, values, status)
      import
      class(sxl_adder), intent(inout) :: self
      integer(c_int64_t), contiguous, intent(inout) :: values(:)
      integer, intent(inout) :: status
    end subroutine

    subroutine report(self, message)
      import
      class(sxl_error_handler), intent(inout) :: self
      character(*), intent(in) :: message
    end subroutine
  end interface

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_controller), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_controller_retain, sxl_controller_release)
  end subroutine

  subroutine create(self, selection, stat, errmsg)
    class(sxl_controller), intent(inout) :: self
    character(*), intent(in) :: selection
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_controller_create(to_c(selection), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine describe(self, devices, stat, errmsg)
    class(sxl_controller), intent(in) :: self
    type(sxl_table), intent(inout) :: devices
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_controller_describe(self%raw(), made), stat, errmsg)) call devices%adopt(made)
  end subroutine

  subroutine adopt_opencl(self, context, queue, stat, errmsg)
    class(sxl_controller), intent(inout) :: self
    type(c_ptr), intent(in) :: context, queue
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_controller_adopt_opencl(context, queue, made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine get_opencl(self, context, device, queue, stat, errmsg)
    class(sxl_controller), intent(in) :: self
    type(c_ptr), intent(inout) :: context, device, queue
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_controller_get_opencl(self%raw(), context, device, queue), stat, errmsg)
  end subroutine

  ! Without `handler`, removes it.
  subroutine set_error_handler(self, handler, stat, errmsg)
    class(sxl_controller), intent(in) :: self
    class(sxl_error_handler), target, intent(inout), optional :: handler
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    if (present(handler)) to = c_callback(c_funloc(call_handler), user_of(handler))
    call check(sxl_controller_set_error_callback(self%raw(), to%function, to%user), stat, errmsg)
  end subroutine

  recursive subroutine call_handler(user, message) bind(C, name='')
    type(c_ptr), value :: user, message
    class(sxl_closure), pointer :: handler
    handler => closure_of(user)
    select type (handler)
    class is (sxl_error_handler)
      call handler%report(from_c(message))
    end select
  end subroutine

  ! Ranks count from 0, as MPI's do. One rank needs no `adder`.
  subroutine set_ranks(self, rank, size, adder, stat, errmsg)
    class(sxl_controller), intent(in) :: self
    integer, intent(in) :: rank, size
    class(sxl_adder), target, intent(inout), optional :: adder
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    if (present(adder)) to = c_callback(c_funloc(call_adder), user_of(adder))
    call check(sxl_controller_set_ranks(self%raw(), rank, size, to%function, to%user), stat, errmsg)
  end subroutine

  recursive integer(c_int32_t) function call_adder(user, count, values) bind(C, name='')
    type(c_ptr), value :: user
    integer(c_int64_t), value :: count
    integer(c_int64_t), intent(inout) :: values(count)
    class(sxl_closure), pointer :: adder
    integer :: status
    status = 0
    adder => closure_of(user)
    select type (adder)
    class is (sxl_adder)
      call adder%add(values, status)
    end select
    call_adder = status
  end function
end module sixlane_controller
