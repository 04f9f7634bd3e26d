! What a user extends to give code to a UserElement or a Callback element.
module sixlane_user_elements
  use sixlane_arguments
  use sixlane_c
  use sixlane_closures
  use sixlane_particles
  implicit none
  private
  public :: sxl_block, sxl_map, sxl_visitor, call_map, call_visitor

  ! Some particles in a UserElement. The six coordinates and `state` may be changed.
  type :: sxl_block
    real(c_double), pointer, contiguous, dimension(:) :: x, px, y, py, zeta, delta, state
    real(c_double), pointer, contiguous, dimension(:) :: p0c, chi, mass_ratio, beta0
    real(c_double), pointer, contiguous, dimension(:) :: parameters, table
    real(c_double) :: mass0, q0, turn
    type(c_ptr), pointer, contiguous, private :: variables(:)
  contains
    procedure :: random, emit
  end type

  ! A UserElement's map on the CPU. It runs on several threads at once, and has no side effect.
  type, abstract, extends(sxl_closure) :: sxl_map
  contains
    procedure(apply), deferred :: apply
  end type

  ! Receives the particles at a Callback element. `cancel` starts false, and true ends the run.
  type, abstract, extends(sxl_closure) :: sxl_visitor
  contains
    procedure(visit), deferred :: visit
  end type

  abstract interface
    subroutine apply(self, block)
      import
      class(sxl_map), intent(in) :: self
      type(sxl_block), intent(inout) :: block
    end subroutine

    subroutine visit(self, particles, turn, cancel)
      import
      class(sxl_visitor), intent(inout) :: self
      type(sxl_particles), intent(in) :: particles
      integer(c_int64_t), intent(in) :: turn
      logical, intent(inout) :: cancel
    end subroutine
  end interface

  real(c_double), target :: nothing(0)

contains

  recursive subroutine call_map(user, count, variables, constants, parameter_count, parameters, &
                                table_count, table) bind(C, name='')
    type(c_ptr), value :: user, parameters, table
    integer(c_int64_t), value :: count, parameter_count, table_count
    type(c_ptr), intent(in), target :: variables(0:*)
    real(c_double), intent(in) :: constants(0:*)
    class(sxl_closure), pointer :: map
    type(sxl_block) :: block

    call point(block%x, variables(SXL_VARIABLE_X), count)
    call point(block%px, variables(SXL_VARIABLE_PX), count)
    call point(block%y, variables(SXL_VARIABLE_Y), count)
    call point(block%py, variables(SXL_VARIABLE_PY), count)
    call point(block%zeta, variables(SXL_VARIABLE_ZETA), count)
    call point(block%delta, variables(SXL_VARIABLE_DELTA), count)
    call point(block%state, variables(SXL_VARIABLE_STATE), count)
    call point(block%p0c, variables(SXL_VARIABLE_P0C), count)
    call point(block%chi, variables(SXL_VARIABLE_CHI), count)
    call point(block%mass_ratio, variables(SXL_VARIABLE_MASS_RATIO), count)
    call point(block%beta0, variables(SXL_VARIABLE_BETA0), count)
    call point(block%parameters, parameters, parameter_count)
    call point(block%table, table, table_count)
    block%variables => variables(0:0)
    block%mass0 = constants(SXL_CONSTANT_MASS0)
    block%q0 = constants(SXL_CONSTANT_Q0)
    block%turn = constants(SXL_CONSTANT_TURN)
    map => closure_of(user)
    select type (map)
    class is (sxl_map)
      call map%apply(block)
    end select
  end subroutine

  ! A number in (0, 1) for the block's particle `index`, and another for each `draw`.
  recursive real(c_double) function random(self, index, draw)
    class(sxl_block), intent(in) :: self
    integer, intent(in) :: index, draw
    random = sxl_element_random(self%variables, offset(index), long(draw))
  end function

  ! Emits a secondary where the block's particle `index` is.
  recursive subroutine emit(self, index, px, py, delta, mass_ratio, charge_ratio)
    class(sxl_block), intent(in) :: self
    integer, intent(in) :: index
    real(c_double), intent(in) :: px, py, delta, mass_ratio, charge_ratio
    call sxl_element_emit(self%variables, offset(index), px, py, delta, mass_ratio, charge_ratio)
  end subroutine

  recursive subroutine point(values, address, count)
    real(c_double), pointer, contiguous, intent(out) :: values(:)
    type(c_ptr), intent(in) :: address
    integer(c_int64_t), intent(in) :: count
    values => nothing
    if (count > 0) call c_f_pointer(address, values, [count])
  end subroutine

  recursive integer(c_int32_t) function call_visitor(user, set, turn) bind(C, name='')
    type(c_ptr), value :: user, set
    integer(c_int64_t), value :: turn
    class(sxl_closure), pointer :: visitor
    type(sxl_particles) :: particles
    logical :: cancel

    call sxl_particles_retain(set)
    call particles%adopt(set)
    cancel = .false.
    visitor => closure_of(user)
    select type (visitor)
    class is (sxl_visitor)
      call visitor%visit(particles, turn, cancel)
    end select
    call particles%release()
    call_visitor = merge(1, 0, cancel)
  end function
end module sixlane_user_elements
