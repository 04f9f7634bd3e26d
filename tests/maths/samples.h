/* Arguments for each function, and its results as each target computes them. */
#ifndef SXL_TESTS_MATHS_SAMPLES_H
#define SXL_TESTS_MATHS_SAMPLES_H

#include "maths/functions.h"

enum { SAMPLES = 1 << 17 };

struct samples {
  double a[SAMPLES], b[SAMPLES];
};

/* Within the function's stated range, and the same on every machine. */
const struct samples *samples_for(enum function function);

/* lanes.c, as compiled for each instruction set. */
typedef void evaluator(int function, const struct samples *samples, double *results);
evaluator evaluate_portable, evaluate_avx2, evaluate_avx512, evaluate_neon;

/* On the OpenCL device of the back end under test. */
evaluator evaluate_opencl;

#endif
