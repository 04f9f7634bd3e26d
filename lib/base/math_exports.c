/* Our maths, for users' C functions that must give the bits of their OpenCL source. */
#include "base/error.h"
#include "kernels/math/maths.h"

SXL_EXPORT double sxl_math_sin(double x) {
  return sxl_phasor(x).sin;
}

SXL_EXPORT double sxl_math_cos(double x) {
  return sxl_phasor(x).cos;
}

SXL_EXPORT double sxl_math_exp(double x) {
  return sxl_exp(x);
}

SXL_EXPORT double sxl_math_log(double x) {
  return sxl_log(x);
}

SXL_EXPORT double sxl_math_atan2(double y, double x) {
  return sxl_atan2(y, x);
}
