/* The library ignores a loader that lacks any function that it knows. These stand in for those that
 * opencl.c does not define. */
#include "backends/opencl/api.h"

#include <stdio.h>
#include <stdlib.h>

#define STAND_IN(name) \
  __attribute__((weak)) void missing_##name(void) __asm__(#name); \
  void missing_##name(void) { \
    (void)fputs("the mock has no " #name "\n", stderr); \
    abort(); \
  }

SXL_CL_FUNCTIONS(STAND_IN)
