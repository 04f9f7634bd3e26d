! Assertions, and the objects that the tests share.
module checks
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  use sixlane
  implicit none

  real(dp), parameter :: p0c = 1e9_dp, mass0 = 938e6_dp, q0 = 1
  integer :: failures = 0, stat
  character(1000) :: errmsg = ''

  interface same
    module procedure same_real, same_reals
  end interface

contains

  subroutine expect(condition, claim)
    logical, intent(in) :: condition
    character(*), intent(in) :: claim
    if (condition) return
    print '(2a)', 'FAIL: ', claim
    failures = failures + 1
  end subroutine

  ! The last call that was given `stat` and `errmsg` failed so.
  subroutine expect_error(status, text)
    integer, intent(in) :: status
    character(*), intent(in) :: text
    call expect(stat == status .and. index(errmsg, text) > 0, &
                'an error with "'//text//'", not '//sxl_status_string(stat)//': '//trim(errmsg))
    errmsg = ''
  end subroutine

  logical function same_real(actual, expected)
    real(dp), intent(in) :: actual, expected
    same_real = same_reals([actual], [expected])
  end function

  logical function same_reals(actual, expected)
    real(dp), intent(in) :: actual(:), expected(:)
    same_reals = size(actual) == size(expected)
    if (same_reals) same_reals = all(transfer(actual, [0_int64]) == transfer(expected, [0_int64]))
  end function

  function field_of(beam, field) result(values)
    type(sxl_particles), intent(in) :: beam
    character(*), intent(in) :: field
    real(dp), allocatable :: values(:)
    call beam%get(field, values)
  end function

  integer(int64) function integer_in(table, name)
    type(sxl_table), intent(in) :: table
    character(*), intent(in) :: name
    integer_in = -1
    call table%get(name, integer_in)
  end function

  function text_in(table, name, row) result(text)
    type(sxl_table), intent(in) :: table
    character(*), intent(in) :: name
    integer, intent(in) :: row
    character(:), allocatable :: text
    call table%get(name, text, row)
  end function

  function environment(name) result(value)
    character(*), intent(in) :: name
    character(:), allocatable :: value
    integer :: length
    call get_environment_variable(name, length=length)
    allocate (character(length) :: value)
    if (length > 0) call get_environment_variable(name, value)
  end function

  subroutine delete(path)
    character(*), intent(in) :: path
    integer :: unit
    open (newunit=unit, file=path, status='old')
    close (unit, status='delete')
  end subroutine

  ! Three particles at x = 1, 2 and 3 mm.
  subroutine make_beam(beam)
    type(sxl_particles), intent(inout) :: beam
    call beam%create(3, p0c, mass0, q0)
    call beam%set('x', [1e-3_dp, 2e-3_dp, 3e-3_dp])
  end subroutine

  ! A line whose one element adds 0.125 to px.
  subroutine make_kicker(line)
    type(sxl_elements), intent(inout) :: line
    call line%create()
    call line%append('Multipole', 'kicker')
    call line%set('kicker', 'knl', [-0.125_dp])
  end subroutine

  subroutine make_job(job, line, beam)
    type(sxl_job), intent(inout) :: job
    type(sxl_elements), intent(in) :: line
    type(sxl_particles), intent(in) :: beam
    type(sxl_controller) :: cpu
    call cpu%create('cpu')
    call job%create(cpu, line, beam)
    call cpu%release()
  end subroutine
end module checks
