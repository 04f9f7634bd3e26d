"""The constants of the C library.

Generated from include/sixlane.h by `python3 -m bindings.generate`; do not edit.
"""

from typing import Final

SXL_OK: Final = 0
SXL_ERROR_ARGUMENT: Final = 1
SXL_ERROR_NOT_FOUND: Final = 2
SXL_ERROR_MEMORY: Final = 3
SXL_ERROR_FILE: Final = 4
SXL_ERROR_FORMAT: Final = 5
SXL_ERROR_UNSUPPORTED: Final = 6
SXL_ERROR_DEVICE: Final = 7
SXL_ERROR_BUSY: Final = 8
SXL_CANCELLED: Final = 9
SXL_ERROR_NO_SOLUTION: Final = 10
SXL_REAL: Final = 1
SXL_INTEGER: Final = 2
SXL_TEXT: Final = 3
SXL_MAX_RANK: Final = 3
SXL_STATE_ALIVE: Final = 1
SXL_STATE_APERTURE: Final = 0
SXL_STATE_GLOBAL_LIMIT: Final = -1
SXL_STATE_LONGITUDINAL_LIMIT: Final = -2
SXL_STATE_UNPHYSICAL: Final = -3
SXL_STATE_ABSENT: Final = -999999999
SXL_READ: Final = 1
SXL_WRITE: Final = 2
SXL_DEVICE_READ: Final = 3
SXL_DEVICE_WRITE: Final = 4
SXL_OWN_ELEMENT: Final = -1
