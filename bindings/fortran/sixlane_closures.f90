! Carries a Fortran object of any type through the `void *user` of a C callback.
module sixlane_closures
  use, intrinsic :: iso_c_binding
  use sixlane_lock
  implicit none
  private
  public :: sxl_closure, c_callback, user_of, closure_of

  type, abstract :: sxl_closure
  end type

  ! The two pointers of a C callback. Their defaults remove the callback.
  type :: c_callback
    type(c_funptr) :: function = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
  end type

  ! C cannot point to a polymorphic object. A pointer kept inside the object would not survive an
  ! assignment to it, so each one that was ever given has a link here.
  type :: link
    class(sxl_closure), pointer :: closure => null()
    type(link), pointer :: next => null()
  end type

  type(link), pointer :: links => null()

contains

  type(c_ptr) function user_of(closure)
    class(sxl_closure), target, intent(in) :: closure
    type(link), pointer :: found
    call lock()
    found => links
    do while (associated(found))
      if (associated(found%closure, closure) .and. same_type_as(found%closure, closure)) exit
      found => found%next
    end do
    if (.not. associated(found)) then
      allocate (found)
      found%closure => closure
      found%next => links
      links => found
    end if
    call unlock()
    user_of = c_loc(found)
  end function

  recursive function closure_of(user) result(closure)
    type(c_ptr), intent(in) :: user
    class(sxl_closure), pointer :: closure
    type(link), pointer :: found
    call c_f_pointer(user, found)
    closure => found%closure
  end function
end module sixlane_closures
