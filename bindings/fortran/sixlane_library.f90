! The library's version, and its lists of devices, types of element and particle fields.
module sixlane_library
  use sixlane_c
  use sixlane_errors
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_version_string, sxl_abi_major, sxl_abi_minor, sxl_status_string
  public :: sxl_list_devices, sxl_list_fields, sxl_list_types, sxl_describe_type
  public :: sxl_math_sin, sxl_math_cos, sxl_math_exp, sxl_math_log, sxl_math_atan2

contains

  function sxl_version_string() result(version)
    character(:), allocatable :: version
    version = from_c(sxl_version())
  end function

  function sxl_status_string(stat) result(name)
    integer, intent(in) :: stat
    character(:), allocatable :: name
    name = from_c(sxl_status_name(stat))
  end function

  subroutine sxl_list_devices(list, stat, errmsg)
    type(sxl_table), intent(inout) :: list
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_devices_list(made), stat, errmsg)) call list%adopt(made)
  end subroutine

  subroutine sxl_list_fields(list, stat, errmsg)
    type(sxl_table), intent(inout) :: list
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_fields_list(made), stat, errmsg)) call list%adopt(made)
  end subroutine

  subroutine sxl_list_types(list, stat, errmsg)
    type(sxl_table), intent(inout) :: list
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_types_list(made), stat, errmsg)) call list%adopt(made)
  end subroutine

  subroutine sxl_describe_type(type, attributes, stat, errmsg)
    character(*), intent(in) :: type
    type(sxl_table), intent(inout) :: attributes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_types_describe(to_c(type), made), stat, errmsg)) call attributes%adopt(made)
  end subroutine
end module sixlane_library
