#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef int int32_t;
typedef long int64_t;

/* embed.awk looks for every file from the root of the project. */
#include "tests/maths/functions.h"

__kernel void evaluate_all(__global real *a, __global const real *b, int function) {
  const size_t i = get_global_id(0);
  a[i] = evaluate(function, a[i], b[i]);
}
