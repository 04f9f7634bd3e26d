/* What an element function may ask of the kernel that called it. */
#include "base/error.h"
#include "kernels/interface/launch.h"

#include <math.h>
#include <stddef.h>

/* The array of variables is the first member of its call. */
static const struct sxl_user_call *call_of(double **variables, int64_t index) {
  const struct sxl_user_call *call = (const struct sxl_user_call *)variables;
  return call != NULL && index >= 0 && index < call->count ? call : NULL;
}

SXL_EXPORT double sxl_element_random(double **variables, int64_t index, int64_t draw) {
  const struct sxl_user_call *call = call_of(variables, index);
  return call != NULL ? call->random(call, index, draw) : NAN;
}

SXL_EXPORT void sxl_element_emit(double **variables, int64_t index, double px, double py,
                                 double delta, double mass_ratio, double charge_ratio) {
  const struct sxl_user_call *call = call_of(variables, index);
  if (call != NULL) {
    call->emit(call, index, (const double[]){px, py, delta, mass_ratio, charge_ratio});
  }
}
