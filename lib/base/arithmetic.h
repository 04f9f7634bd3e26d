/* The host's floating-point modes. Another library may have set flush-to-zero, a rounding mode or
 * traps, so whatever computes a result does it between these two calls. */
#ifndef SXL_BASE_ARITHMETIC_H
#define SXL_BASE_ARITHMETIC_H

#include <fenv.h>

static inline fenv_t sxl_arithmetic_enter(void) {
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  return callers;
}

static inline void sxl_arithmetic_leave(const fenv_t *callers) {
  fesetenv(callers);
}

#endif
