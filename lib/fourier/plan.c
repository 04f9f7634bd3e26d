#include "fourier/plan.h"

#include "kernels/math/maths.h"

/* Returns 0 if no radix divides the length. Two stages of 4 take less time than 8 and 2. The odd
 * radices come last, where their strides spread a GPU's threads over its banks of local memory. */
static int32_t first_radix(int32_t length) {
  static const int32_t radices[] = {8, 4, 2, 5, 3};
  for (int i = length % 32 == 16; i < (int)(sizeof radices / sizeof *radices); ++i) {
    if (length % radices[i] == 0) {
      return radices[i];
    }
  }
  return 0;
}

struct sxl_transform sxl_plan_transform(int32_t points, int32_t first_twiddle) {
  for (int32_t length = points > 2 ? points : 2;; ++length) {
    struct sxl_transform transform = {.length = length, .first_twiddle = first_twiddle};
    int32_t rest = length;
    for (int32_t radix = first_radix(rest); radix != 0; radix = first_radix(rest)) {
      transform.radices |= radix << RADIX_BITS * transform.stages++;
      rest /= radix;
    }
    if (rest == 1) {
      return transform;
    }
  }
}

/* The digits of a block's number, in the radices of the stages before it, in reverse. */
static int32_t reversed(const struct sxl_transform *transform, int32_t stage, int32_t block) {
  int32_t number = 0;
  while (stage-- > 0) {
    const int32_t radix = radix_of(transform, stage);
    number = number * radix + block % radix;
    block /= radix;
  }
  return number;
}

/* A block is a remainder modulo t^m - exp(-2 pi i (reversed + 1/4) / blocks). */
void sxl_find_twiddles(const struct sxl_transform *transform, double *all_twiddles) {
  double *twiddle = all_twiddles + 2 * (int64_t)transform->first_twiddle;
  int32_t blocks = 1;
  for (int32_t stage = 0; stage < transform->stages; ++stage) {
    const int32_t radix = radix_of(transform, stage);
    const int32_t cycle = 4 * blocks * radix;
    for (int32_t block = 0; block < blocks; ++block) {
      for (int32_t power = 1; power < radix; ++power) {
        /* The smaller the fraction, the less its rounding matters. */
        const int32_t angle = (4 * reversed(transform, stage, block) + 1) * power;
        const struct phasor root =
            sxl_phasor_of_cycles((double)(2 * angle > cycle ? cycle - angle : -angle) / cycle);
        *twiddle++ = root.cos;
        *twiddle++ = root.sin;
      }
    }
    blocks *= radix;
  }
}
