/* The functions of kernels/math/maths.h by number, in the kernels' dialect. */
#ifndef SXL_TESTS_MATHS_FUNCTIONS_H
#define SXL_TESTS_MATHS_FUNCTIONS_H

#include "kernels/math/maths.h"

enum function { SIN, COS, SIN_OF_CYCLES, COS_OF_CYCLES, EXP, LOG, ATAN2, FUNCTIONS };

INLINE real evaluate(int function, real a, real b) {
  switch (function) {
  case SIN:
    return sxl_phasor(a).sin;
  case COS:
    return sxl_phasor(a).cos;
  case SIN_OF_CYCLES:
    return sxl_phasor_of_cycles(a).sin;
  case COS_OF_CYCLES:
    return sxl_phasor_of_cycles(a).cos;
  case EXP:
    return sxl_exp(a);
  case LOG:
    return sxl_log(a);
  default:
    return sxl_atan2(a, b);
  }
}

#endif
