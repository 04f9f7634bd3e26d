! Results: named arrays that never change. Their dimensions are the reverse of those in C.
module sixlane_table
  use sixlane_arguments
  use sixlane_c
  use sixlane_errors
  use sixlane_handles
  use sixlane_strings
  implicit none
  private
  public :: sxl_table

  type, extends(sxl_handle) :: sxl_table
  contains
    procedure :: adopt, identify, rows, save_tfs, save, load, load_csv
    procedure :: count => count_of
    procedure, private :: get_real, get_reals_1, get_reals_2, get_reals_3, get_text
    procedure, private :: get_integer, get_integers_1, get_integers_2, get_integers_3
    ! Copies a column into a variable of its type and rank.
    generic :: get => get_real, get_reals_1, get_reals_2, get_reals_3, get_text, &
      get_integer, get_integers_1, get_integers_2, get_integers_3
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_table), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_table_retain, sxl_table_release)
  end subroutine

  ! The number of columns.
  integer function count_of(self, stat, errmsg)
    class(sxl_table), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: found
    count_of = 0
    if (ok(sxl_table_count(self%raw(), found), stat, errmsg)) count_of = int(found)
  end function

  ! `type` is SXL_REAL, SXL_INTEGER or SXL_TEXT. A single value has no extents.
  subroutine identify(self, column, name, type, extents, stat, errmsg)
    class(sxl_table), intent(in) :: self
    integer, intent(in) :: column
    character(:), allocatable, intent(inout) :: name
    integer, intent(inout) :: type
    integer(c_int64_t), allocatable, intent(inout) :: extents(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: text, address
    integer(c_int32_t) :: rank
    integer(c_int64_t), pointer :: c_shape(:)
    if (.not. ok(sxl_table_identify(self%raw(), offset(column), text, type, rank, address), &
                 stat, errmsg)) return
    name = from_c(text)
    call c_f_pointer(address, c_shape, [rank])
    extents = c_shape(rank:1:-1)
  end subroutine

  ! The last extent of a column, which is 1 for a single value.
  integer function rows(self, name, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), allocatable :: extents(:)
    rows = 0
    if (.not. measure(self, name, extents, stat, errmsg)) return
    rows = 1
    if (size(extents) > 0) rows = int(extents(size(extents)))
  end function

  subroutine save_tfs(self, path, title, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: path, title
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_table_save_tfs(self%raw(), to_c(path), to_c(title)), stat, errmsg)
  end subroutine

  subroutine save(self, path, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_table_save(self%raw(), to_c(path)), stat, errmsg)
  end subroutine

  subroutine load(self, path, stat, errmsg)
    class(sxl_table), intent(inout) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_table_load(to_c(path), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  ! Reads reals from a table in text. `columns` lists their names, as in 'x,y,z,charge'. The file
  ! may lack those that `optional` lists, which then hold zeros.
  subroutine load_csv(self, path, columns, optional, stat, errmsg)
    class(sxl_table), intent(inout) :: self
    character(*), intent(in) :: path, columns
    character(*), intent(in), optional :: optional
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: may_lack
    type(c_ptr) :: made
    may_lack = ''
    if (present(optional)) may_lack = optional
    if (ok(sxl_table_load_csv(to_c(path), to_c(columns), to_c(may_lack), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine get_text(self, name, text, row, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    character(:), allocatable, intent(inout) :: text
    integer, intent(in), optional :: row
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: found
    if (ok(sxl_table_get_text(self%raw(), to_c(name), offset(row), found), stat, errmsg)) &
      text = from_c(found)
  end subroutine

  subroutine get_real(self, name, value, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: column
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(0)
    if (.not. locate(self, name, sxl_table_get_reals, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column)
    value = column
  end subroutine

  subroutine get_reals_1(self, name, values, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), allocatable, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: column(:)
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(1)
    if (.not. locate(self, name, sxl_table_get_reals, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column, extents)
    values = column
  end subroutine

  subroutine get_reals_2(self, name, values, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), allocatable, intent(inout) :: values(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: column(:, :)
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(2)
    if (.not. locate(self, name, sxl_table_get_reals, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column, extents)
    values = column
  end subroutine

  subroutine get_reals_3(self, name, values, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), allocatable, intent(inout) :: values(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: column(:, :, :)
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(3)
    if (.not. locate(self, name, sxl_table_get_reals, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column, extents)
    values = column
  end subroutine

  subroutine get_integer(self, name, value, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), pointer :: column
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(0)
    if (.not. locate(self, name, sxl_table_get_integers, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column)
    value = column
  end subroutine

  subroutine get_integers_1(self, name, values, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), allocatable, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), pointer :: column(:)
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(1)
    if (.not. locate(self, name, sxl_table_get_integers, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column, extents)
    values = column
  end subroutine

  subroutine get_integers_2(self, name, values, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), allocatable, intent(inout) :: values(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), pointer :: column(:, :)
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(2)
    if (.not. locate(self, name, sxl_table_get_integers, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column, extents)
    values = column
  end subroutine

  subroutine get_integers_3(self, name, values, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), allocatable, intent(inout) :: values(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), pointer :: column(:, :, :)
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(3)
    if (.not. locate(self, name, sxl_table_get_integers, address, extents, stat, errmsg)) return
    call c_f_pointer(address, column, extents)
    values = column
  end subroutine

  ! Finds the values and extents of a column, whose rank must be the size of `extents`.
  logical function locate(self, name, get_values, address, extents, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    procedure(sxl_table_get_reals) :: get_values
    type(c_ptr), intent(out) :: address
    integer(c_int64_t), intent(out) :: extents(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), allocatable :: found(:)
    integer(c_int64_t) :: length

    locate = ok(get_values(self%raw(), to_c(name), address, length), stat, errmsg)
    if (locate) locate = measure(self, name, found, stat, errmsg)
    if (.not. locate) return
    locate = size(found) == size(extents)
    if (locate) then
      extents = found
    else
      call refuse("the column '"//trim(name)//"' has rank "//trim(decimal(size(found)))// &
                  ", but the variable has rank "//trim(decimal(size(extents))), stat, errmsg)
    end if
  end function

  logical function measure(self, name, extents, stat, errmsg)
    class(sxl_table), intent(in) :: self
    character(*), intent(in) :: name
    integer(c_int64_t), allocatable, intent(out) :: extents(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: found
    type(c_ptr) :: unused
    integer :: column, type

    measure = .true.
    do column = 1, self%count(stat, errmsg)
      call self%identify(column, found, type, extents)
      if (found == name) return
    end do
    ! No column has the name, so this call fails with the library's message.
    measure = ok(sxl_table_get_text(self%raw(), to_c(name), offset(), unused), stat, errmsg)
  end function
end module sixlane_table
