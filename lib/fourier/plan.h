/* The stages and the twiddle factors of kernels/fourier/transform.h. They follow from the length
 * alone, so they are the same on every machine. */
#ifndef SXL_FOURIER_PLAN_H
#define SXL_FOURIER_PLAN_H

#include "kernels/fourier/transform.h"

/* The shortest transform of at least `points`, which is from 1 to LONGEST_TRANSFORM. Its length is
 * at least 2, and has no prime factor above 5. */
struct sxl_transform sxl_plan_transform(int32_t points, int32_t first_twiddle);

/* Fills in a transform's part of the table. */
void sxl_find_twiddles(const struct sxl_transform *transform, double *all_twiddles);

#endif
