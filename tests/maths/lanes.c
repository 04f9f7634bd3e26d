#include "maths/samples.h"

#include <string.h>

#if defined(SXL_AVX512)
#define EVALUATE evaluate_avx512
#elif defined(SXL_AVX2)
#define EVALUATE evaluate_avx2
#elif defined(SXL_NEON)
#define EVALUATE evaluate_neon
#else
#define EVALUATE evaluate_portable
#endif

void EVALUATE(int function, const struct samples *samples, double *results) {
  for (int i = 0; i < SAMPLES; i += SXL_LANES) {
    real a;
    real b;
    memcpy(&a, &samples->a[i], sizeof a);
    memcpy(&b, &samples->b[i], sizeof b);
    a = evaluate(function, a, b);
    memcpy(&results[i], &a, sizeof a);
  }
}
