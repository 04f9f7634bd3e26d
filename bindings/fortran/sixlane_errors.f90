! Reports failures as Fortran's own statements do: through `stat` and `errmsg`, or else by stopping.
module sixlane_errors
  use, intrinsic :: iso_fortran_env, only: error_unit
  use sixlane_c
  use sixlane_strings
  implicit none
  private
  public :: check, ok, refuse

contains

  ! Reports the status of a call to the C library.
  subroutine check(status, stat, errmsg)
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = SXL_OK
    if (status /= SXL_OK) call fail(status, from_c(sxl_error_message()), stat, errmsg)
  end subroutine

  ! As check(), and tells whether the call succeeded.
  logical function ok(status, stat, errmsg)
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(status, stat, errmsg)
    ok = status == SXL_OK
  end function

  ! Reports a bad argument that the C library cannot see, such as an array of the wrong size.
  subroutine refuse(message, stat, errmsg)
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call fail(SXL_ERROR_ARGUMENT, message, stat, errmsg)
  end subroutine

  subroutine fail(status, message, stat, errmsg)
    integer(c_int32_t), intent(in) :: status
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) then
      write (error_unit, '(2a)') 'sixlane: ', message
      flush (error_unit)
      error stop 1
    end if
    stat = status
    if (present(errmsg)) errmsg = message
  end subroutine
end module sixlane_errors
