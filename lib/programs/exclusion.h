/* Exclusive use of an object by one thread, without waiting. */
#ifndef SXL_PROGRAMS_EXCLUSION_H
#define SXL_PROGRAMS_EXCLUSION_H

#include "base/object.h"

/* Gives this thread an object, or fails with SXL_ERROR_BUSY. */
static inline int32_t sxl_enter(atomic_bool *busy, const char *what) {
  SXL_CHECK(!atomic_exchange(busy, true), SXL_ERROR_BUSY, "the %s is in use on another thread",
            what);
  return SXL_OK;
}

/* Ends the exclusive use, and returns `status`. */
static inline int32_t sxl_leave(atomic_bool *busy, int32_t status) {
  *busy = false;
  return status;
}

#endif
