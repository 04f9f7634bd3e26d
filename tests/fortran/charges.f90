! Point charges.
module charges
  use checks
  implicit none
  private
  public :: test_charges

contains

  subroutine test_charges()
    real(dp), parameter :: coulomb = 1.43996455e-9_dp ! The field of e at 1 m, in V/m.
    real(dp), parameter :: places(3, 2) = reshape([1, 0, 0, 0, 0, 2], [3, 2]), corner(3) = 4
    type(sxl_controller) :: cpu
    type(sxl_charges) :: proton
    type(sxl_table) :: table
    real(dp), allocatable :: field(:, :), x(:), z(:)
    integer :: unit

    call cpu%create('cpu')
    call proton%create(cpu, places, [1.0_dp], stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, '1 values for 2 positions')
    call proton%create(cpu, 0*places(:, :1), [1.0_dp])
    call proton%compute_field(transpose(places), table, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'the first extent is 2')
    call proton%compute_field(places, table)
    call table%get('field', field)
    call expect(all(abs([field/coulomb] - [1., 0., 0., 0., 0., 0.25]) < 1e-8_dp), "Coulomb's law")
    call table%release()

    call proton%set_option('backward', .true.)
    call proton%trace_lines(places, -corner, corner, table)
    call expect(text_in(table, 'end', 2) == 'charge', 'a line leads back to its charge')
    call table%release()

    open (newunit=unit, file='points.csv')
    write (unit, '(a)') 'y x', '1 2.5D0'
    close (unit)
    call table%load_csv('points.csv', 'x,y,z', stat=stat, errmsg=errmsg)
    call expect_error(SXL_ERROR_FORMAT, 'the header must be x,y,z')
    call table%load_csv('points.csv', 'x,y,z', optional='z')
    call delete('points.csv')
    call table%get('x', x)
    call table%get('z', z)
    call expect(same([x, z], [2.5_dp, 0.0_dp]), 'a table of points')
    call table%release()
    call proton%release()
    call cpu%release()
  end subroutine
end module charges
