/* Users' code on a `real` with derivatives: its Taylor polynomial about each lane's value. */
#ifndef SXL_DERIVATIVES_USERS_HPP
#define SXL_DERIVATIVES_USERS_HPP

#include "derivatives/maps.hpp"

extern "C" {
#include "derivatives/differences.h"
}

#ifdef SXL_TERMS
enum { USER_ORDER = SXL_TERMS };
#else
enum { USER_ORDER = SXL_DIFFERENCED_ORDER };
#endif

namespace {

static void run_user_code(const struct batch *batch, struct user_block *block, op_pointer k,
                          int parameters) {
#ifndef SXL_TERMS
  tape->differenced = place_of_loss_code(k[USER_LOSS_CODE].number);
#endif
  double numbers[SXL_RUN_WORDS];
  for (int i = 0; i < parameters; ++i) {
    numbers[i] = (double)k[USER_PARAMETERS + i].number;
  }
  struct sxl_user_arguments users[SXL_LANES];
  union lanes results[USER_VARIABLES];
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    users[lane] = {&batch->functions[(int64_t)k[USER_FUNCTION].number],
                   {},
                   {batch->mass0, batch->q0, batch->turn},
                   parameters,
                   (int64_t)k[USER_TABLE_COUNT].number,
                   numbers,
                   batch->tables + (int64_t)k[USER_TABLE].number};
    double *variables = users[lane].variables;
    for (int v = 0; v < USER_VARIABLES; ++v) {
      variables[v] = lane_of(block->values[v][0].all, lane);
    }
    /* As in tracking, users' code sees only finite particles. */
    if (!isfinite(variables[FIELD_X] + variables[FIELD_PX] + variables[FIELD_Y] +
                  variables[FIELD_PY])) {
      return;
    }
    double after[USER_VARIABLES];
    sxl_call_user(&users[lane], after);
    for (int v = 0; v < USER_VARIABLES; ++v) {
      results[v].lane[lane] = after[v];
    }
  }

  real changes[SXL_PHASE_SPACE];
  for (int v = 0; v < USER_VARIABLES; ++v) {
    if (v < SXL_PHASE_SPACE) {
      changes[v] = with_value(block->values[v][0].all, plain::splat(0.0));
    }
    block->values[v][0].all = results[v].all;
  }
  for (struct sxl_monomial monomial = {}; sxl_next_monomial(&monomial, USER_ORDER);) {
    union lanes coefficients[SXL_PHASE_SPACE];
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      double found[SXL_PHASE_SPACE];
      sxl_difference_user(&users[lane], &monomial, found);
      for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
        coefficients[field].lane[lane] = found[field];
      }
    }
    real product = 1.0;
    for (int i = 0; i < monomial.degree; ++i) {
      product *= changes[monomial.factors[i]];
    }
    for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      real &sum = block->values[field][0].all;
      sum = with_value(FMA(coefficients[field].all, product, sum), results[field].all);
    }
  }
}

} // namespace

#endif
