/* A loop of one operation, with enough independent chains to keep the arithmetic units full.
 * floor.py builds it for each instruction set, and with each STEP. */
#include "kernels/dialect/real.h"

#ifndef STEP
#define STEP FMA(x, a, b)
#endif

enum { CHAINS = 12 };

/* Returns the number of results. `sum` keeps the compiler from dropping them. */
int64_t run_chains(int64_t rounds, double a, double b, double *sum);

int64_t run_chains(int64_t rounds, double a, double b, double *sum) {
  real chains[CHAINS];
  UNROLLED for (int i = 0; i < CHAINS; ++i) {
    chains[i] = SPLAT(a + i);
  }
  for (int64_t round = 0; round < rounds; ++round) {
    UNROLLED for (int i = 0; i < CHAINS; ++i) {
      const real x = chains[i];
      chains[i] = STEP;
    }
  }
  real total = SPLAT(0.0);
  UNROLLED for (int i = 0; i < CHAINS; ++i) {
    total += chains[i];
  }
  *sum = first_lane(total);
  return rounds * CHAINS * SXL_LANES;
}
