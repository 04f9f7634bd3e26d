! The Poisson solver.
module poisson
  use checks
  implicit none
  private
  public :: test_poisson

contains

  subroutine test_poisson()
    real(dp), parameter :: coulomb = 1.43996455e-9_dp, spacing(3) = 0.1_dp
    type(sxl_controller) :: cpu
    type(sxl_poisson) :: solver
    type(sxl_table) :: solution
    real(dp) :: charges(4, 21, 6)
    real(dp), allocatable :: potential(:, :, :)

    call cpu%create('cpu')
    call solver%create(cpu, 3, shape(charges))
    call cpu%release()
    charges = 0
    charges(2, 1, 3) = 1
    call solver%solve(reshape(charges, [6, 21, 4]), spacing, solution, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'the shape of the nodes')
    call solver%solve(charges, spacing, solution)
    call solution%get('potential', potential)
    call expect(abs(potential(2, 21, 3)/coulomb - 0.5_dp) < 1e-6_dp, "Coulomb's potential")
    call solution%release()
    call solver%release()
  end subroutine
end module poisson
