! The constants of the C library.
! Generated from include/sixlane.h by `python3 -m bindings.generate`; do not edit.
module sixlane_constants
  implicit none

  integer, parameter :: SXL_OK = 0
  integer, parameter :: SXL_ERROR_ARGUMENT = 1
  integer, parameter :: SXL_ERROR_NOT_FOUND = 2
  integer, parameter :: SXL_ERROR_MEMORY = 3
  integer, parameter :: SXL_ERROR_FILE = 4
  integer, parameter :: SXL_ERROR_FORMAT = 5
  integer, parameter :: SXL_ERROR_UNSUPPORTED = 6
  integer, parameter :: SXL_ERROR_DEVICE = 7
  integer, parameter :: SXL_ERROR_BUSY = 8
  integer, parameter :: SXL_CANCELLED = 9
  integer, parameter :: SXL_ERROR_NO_SOLUTION = 10
  integer, parameter :: SXL_REAL = 1
  integer, parameter :: SXL_INTEGER = 2
  integer, parameter :: SXL_TEXT = 3
  integer, parameter :: SXL_STATE_ALIVE = 1
  integer, parameter :: SXL_STATE_APERTURE = 0
  integer, parameter :: SXL_STATE_GLOBAL_LIMIT = -1
  integer, parameter :: SXL_STATE_LONGITUDINAL_LIMIT = -2
  integer, parameter :: SXL_STATE_UNPHYSICAL = -3
  integer, parameter :: SXL_STATE_DECAYED = -4
  integer, parameter :: SXL_STATE_STRIPPED = -5
  integer, parameter :: SXL_STATE_MASSLESS = -6
  integer, parameter :: SXL_STATE_BACKWARD = -7
  integer, parameter :: SXL_STATE_OUTSIDE_MAP = -11
  integer, parameter :: SXL_STATE_EMITTING = -63
  integer, parameter :: SXL_STATE_ABSENT = -999999999
  integer, parameter :: SXL_READ = 1
  integer, parameter :: SXL_WRITE = 2
  integer, parameter :: SXL_DEVICE_READ = 3
  integer, parameter :: SXL_DEVICE_WRITE = 4
  integer, parameter :: SXL_VARIABLE_X = 0
  integer, parameter :: SXL_VARIABLE_PX = 1
  integer, parameter :: SXL_VARIABLE_Y = 2
  integer, parameter :: SXL_VARIABLE_PY = 3
  integer, parameter :: SXL_VARIABLE_ZETA = 4
  integer, parameter :: SXL_VARIABLE_DELTA = 5
  integer, parameter :: SXL_VARIABLE_P0C = 6
  integer, parameter :: SXL_VARIABLE_CHI = 7
  integer, parameter :: SXL_VARIABLE_BETA0 = 8
  integer, parameter :: SXL_VARIABLE_STATE = 9
  integer, parameter :: SXL_VARIABLE_MASS_RATIO = 10
  integer, parameter :: SXL_CONSTANT_MASS0 = 0
  integer, parameter :: SXL_CONSTANT_Q0 = 1
  integer, parameter :: SXL_CONSTANT_TURN = 2
  integer, parameter :: SXL_OWN_ELEMENT = -1
end module sixlane_constants
