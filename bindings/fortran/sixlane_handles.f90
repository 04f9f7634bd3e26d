! One reference to a C object. A handle is a plain value, like a unit number: all copies of it name
! the same reference, and releasing any of them makes them all invalid.
!
! The reference lies in a holder, which is reused but never freed, and whose generation grows at
! each release. So a stale copy is always recognised, however it was made.
!
! Finalisers and a counting assignment cannot be relied on. allocate(source=) and constructors
! bypass the assignment. For a type that holds such a handle, gfortran 12 finalises the value that
! `a = b` has just stored, and `list = [list, item]` does not grow the list.
module sixlane_handles
  use, intrinsic :: iso_c_binding
  use sixlane_lock
  implicit none
  private
  public :: sxl_handle, hold

  abstract interface
    subroutine counter(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine
  end interface

  type :: holder
    type(c_ptr) :: object = c_null_ptr
    procedure(counter), pointer, nopass :: retain => null(), release => null()
    integer(c_int64_t) :: generation = 0
    type(holder), pointer :: next_free => null()
  end type

  type :: sxl_handle
    private
    type(holder), pointer :: held => null()
    integer(c_int64_t) :: generation = 0
  contains
    procedure :: is_valid, raw, retain, release
  end type

  type(holder), pointer :: free_holders => null()

contains

  ! Makes `self` name one reference to `object`. Its copies still name what it named before.
  subroutine hold(self, object, retain, release)
    class(sxl_handle), intent(inout) :: self
    type(c_ptr), value :: object
    procedure(counter) :: retain, release
    type(holder), pointer :: taken

    call lock()
    taken => free_holders
    if (associated(taken)) free_holders => taken%next_free
    call unlock()
    if (.not. associated(taken)) allocate (taken)
    taken%object = object
    taken%retain => retain
    taken%release => release
    self%held => taken
    self%generation = taken%generation
  end subroutine

  ! Whether it names an object: it was created, and has not been released.
  elemental logical function is_valid(self)
    class(sxl_handle), intent(in) :: self
    is_valid = associated(self%held)
    if (is_valid) is_valid = self%held%generation == self%generation
  end function

  ! The C handle, which is borrowed, or NULL.
  type(c_ptr) function raw(self)
    class(sxl_handle), intent(in) :: self
    raw = c_null_ptr
    if (self%is_valid()) raw = self%held%object
  end function

  ! Gives up the reference. It does nothing to an invalid handle.
  impure elemental subroutine release(self)
    class(sxl_handle), intent(inout) :: self
    type(holder) :: last

    if (.not. associated(self%held)) return
    call lock()
    if (self%is_valid()) then
      last = self%held
      self%held%generation = last%generation + 1
      self%held%next_free => free_holders
      free_holders => self%held
    end if
    call unlock()
    nullify (self%held)
    if (associated(last%release)) call last%release(last%object)
  end subroutine

  ! Gives this copy a reference of its own, which is released apart from the others.
  impure elemental subroutine retain(self)
    class(sxl_handle), intent(inout) :: self
    type(holder) :: shared

    if (.not. self%is_valid()) return
    shared = self%held
    call shared%retain(shared%object)
    call hold(self, shared%object, shared%retain, shared%release)
  end subroutine
end module sixlane_handles
