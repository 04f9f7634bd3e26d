! Pointer arrays onto particle fields. A view keeps its set alive, and is ended by its pointer
! alone, so it may outlast every handle of the set.
module sixlane_views
  use sixlane_c
  use sixlane_errors
  use sixlane_lock
  use sixlane_strings
  implicit none
  private
  public :: begin_view, sxl_end_view

  interface begin_view
    module procedure view_reals, view_integers
  end interface

  ! Ends a view and nullifies its pointer. A pointer that is null already is left so.
  interface sxl_end_view
    module procedure end_reals, end_integers
  end interface

  type :: view
    type(c_ptr) :: set, address
    integer(c_int64_t) :: count
    character(:), allocatable :: field
    integer :: access
    type(view), pointer :: next => null()
  end type

  ! Heads the list of the views that are open.
  type(view), target, save :: views

  ! An empty array has no address to be found by, so the view of an empty set is one of these.
  real(c_double), target :: no_reals(0)
  integer(c_int64_t), target :: no_integers(0)

contains

  subroutine view_reals(set, field, access, values, stat, errmsg)
    type(c_ptr), intent(in) :: set
    character(*), intent(in) :: field
    integer, intent(in) :: access
    real(c_double), pointer, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(view) :: new
    if (.not. begin(set, field, access, sxl_particles_view_reals, new, stat, errmsg)) return
    values => no_reals
    if (new%count > 0) call c_f_pointer(new%address, values, [new%count])
  end subroutine

  subroutine end_reals(values, stat, errmsg)
    real(c_double), pointer, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address
    address = c_null_ptr
    if (associated(values)) then
      if (size(values) > 0) address = c_loc(values(lbound(values, 1)))
    end if
    if (finish(address, stat, errmsg)) nullify (values)
  end subroutine

  subroutine view_integers(set, field, access, values, stat, errmsg)
    type(c_ptr), intent(in) :: set
    character(*), intent(in) :: field
    integer, intent(in) :: access
    integer(c_int64_t), pointer, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(view) :: new
    if (.not. begin(set, field, access, sxl_particles_view_integers, new, stat, errmsg)) return
    values => no_integers
    if (new%count > 0) call c_f_pointer(new%address, values, [new%count])
  end subroutine

  subroutine end_integers(values, stat, errmsg)
    integer(c_int64_t), pointer, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: address
    address = c_null_ptr
    if (associated(values)) then
      if (size(values) > 0) address = c_loc(values(lbound(values, 1)))
    end if
    if (finish(address, stat, errmsg)) nullify (values)
  end subroutine

  logical function begin(set, field, access, borrow, new, stat, errmsg)
    type(c_ptr), intent(in) :: set
    character(*), intent(in) :: field
    integer, intent(in) :: access
    procedure(sxl_particles_view_reals) :: borrow
    type(view), intent(out) :: new
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    begin = ok(sxl_particles_count(set, new%count), stat, errmsg)
    if (begin) begin = ok(borrow(set, to_c(field), access, new%address), stat, errmsg)
    if (.not. begin) return
    if (new%count == 0) then
      begin = ok(sxl_particles_end_view(set, to_c(field), access), stat, errmsg)
      return
    end if
    new%set = set
    new%field = field
    new%access = access
    call lock()
    new%next => views%next
    allocate (views%next)
    views%next = new
    call unlock()
  end function

  logical function finish(address, stat, errmsg)
    type(c_ptr), intent(in) :: address
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(view), pointer :: old

    if (.not. c_associated(address)) then
      finish = ok(SXL_OK, stat, errmsg)
      return
    end if
    old => unlisted(address)
    if (associated(old)) then
      finish = ok(sxl_particles_end_view(old%set, to_c(old%field), old%access), stat, errmsg)
      deallocate (old)
    else
      finish = .false.
      call refuse('the pointer is not an open view of a particle field', stat, errmsg)
    end if
  end function

  ! Takes a view at `address` off the list. Views of one field cannot be told apart, so those that
  ! only read go first, and the field stays writable for whichever pointer is left.
  function unlisted(address) result(old)
    type(c_ptr), intent(in) :: address
    type(view), pointer :: old, each, before

    nullify (old, before)
    call lock()
    each => views
    do while (associated(each%next))
      if (c_associated(each%next%address, address)) then
        before => each
        if (each%next%access == SXL_READ) exit
      end if
      each => each%next
    end do
    if (associated(before)) then
      old => before%next
      before%next => old%next
    end if
    call unlock()
  end function
end module sixlane_views
