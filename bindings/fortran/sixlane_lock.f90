! One lock for the binding's own lists. Fortran 2008 has none for threads, so it is the C runtime's.
module sixlane_lock
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: lock, unlock

  ! It is large enough for any pthread_mutex_t. On Linux, its initialiser is all zeros.
  integer(c_int64_t), target :: mutex(16) = 0

  abstract interface
    function mutex_function(mutex) bind(C)
      import :: c_int, c_ptr
      type(c_ptr), value :: mutex
      integer(c_int) :: mutex_function
    end function
  end interface
  procedure(mutex_function), bind(C) :: pthread_mutex_lock, pthread_mutex_unlock

contains

  subroutine lock()
    if (pthread_mutex_lock(c_loc(mutex)) /= 0) error stop 'sixlane: cannot lock a mutex'
  end subroutine

  subroutine unlock()
    if (pthread_mutex_unlock(c_loc(mutex)) /= 0) error stop 'sixlane: cannot unlock a mutex'
  end subroutine
end module sixlane_lock
