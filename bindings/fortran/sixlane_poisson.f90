! The Poisson solver. Its charges, and the columns of its solution, have the shape (nx, ny, nz).
module sixlane_poisson
  use sixlane_arguments
  use sixlane_c
  use sixlane_controller
  use sixlane_errors
  use sixlane_handles
  use sixlane_table
  implicit none
  private
  public :: sxl_poisson

  type, extends(sxl_handle) :: sxl_poisson
    integer, private :: nodes(3) = 0 ! Unknown, if the handle was adopted.
  contains
    procedure :: adopt, create, solve
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_poisson), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_poisson_retain, sxl_poisson_release)
    self%nodes = 0
  end subroutine

  subroutine create(self, controller, dimensions, nodes, stat, errmsg)
    class(sxl_poisson), intent(inout) :: self
    type(sxl_controller), intent(in) :: controller
    integer, intent(in) :: dimensions, nodes(3)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (.not. ok(sxl_poisson_create(controller%raw(), int(dimensions, c_int32_t), long(nodes(1)), &
                                    long(nodes(2)), long(nodes(3)), made), stat, errmsg)) return
    call self%adopt(made)
    self%nodes = nodes
  end subroutine

  subroutine solve(self, charges, spacing, solution, stat, errmsg)
    class(sxl_poisson), intent(in) :: self
    real(c_double), intent(in) :: charges(:, :, :), spacing(3)
    type(sxl_table), intent(inout) :: solution
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (any(self%nodes > 0 .and. self%nodes /= shape(charges))) then
      call refuse('the charges must have the shape of the nodes', stat, errmsg)
    else if (ok(sxl_poisson_solve(self%raw(), spacing(1), spacing(2), spacing(3), &
                                  long(size(charges)), charges, made), stat, errmsg)) then
      call solution%adopt(made)
    end if
  end subroutine
end module sixlane_poisson
