! Strings on their way to and from C, and into messages.
!
! No result here has a deferred length: gfortran keeps such a length in a static variable of the
! caller, which threads would share.
module sixlane_strings
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: to_c, to_c_or_null, from_c, decimal

  interface
    pure function strlen(text) bind(C)
      import
      type(c_ptr), value :: text
      integer(c_size_t) :: strlen
    end function
  end interface

contains

  ! Trailing blanks are padding, as in a file name.
  pure function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c
    to_c = trim(text)//c_null_char
  end function

  ! The address of a copy of `text` in `storage`, or NULL if it is absent.
  function to_c_or_null(text, storage) result(address)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable, target, intent(out) :: storage(:)
    type(c_ptr) :: address
    address = c_null_ptr
    if (.not. present(text)) return
    allocate (storage(len_trim(text) + 1))
    storage(:) = transfer(to_c(text), storage)
    address = c_loc(storage)
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(strlen(address)) :: text
    character(kind=c_char), pointer :: characters(:)
    if (len(text) == 0) return
    call c_f_pointer(address, characters, [len(text)])
    text = transfer(characters, text)
  end function

  ! The digits of a number, padded with blanks.
  pure function decimal(number)
    integer, intent(in) :: number
    character(range(number) + 2) :: decimal
    write (decimal, '(i0)') number
  end function
end module sixlane_strings
