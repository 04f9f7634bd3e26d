/* Finds the operands of a step as polynomials in its attributes, from trial lowerings. */
#ifndef SXL_DERIVATIVES_FITTING_H
#define SXL_DERIVATIVES_FITTING_H

#include "derivatives/tape.h"
#include "derivatives/trials.h"

struct sxl_fitted_operand {
  int64_t word;
  uint64_t follows; /* A bit for each of the trials' numbers that it depends on. */
};

/* A fit starts zeroed, and is freed even after a failure. */
struct sxl_fit {
  struct sxl_trials *trials;
  struct sxl_fitted_operand *operands; /* Those that vary. */
  int64_t count;
  uint64_t curved; /* A bit for each number in which some operand is not linear. */
  int32_t *nodes;  /* For each word of the step, its node or SXL_NONE. */
  double *samples;
};

/* Lists the operands that vary, and says whether each is linear in each attribute. If not, the
 * caller may strike operands from the list, and must then call sxl_fit_find_radii(). */
int32_t sxl_fit_begin(struct sxl_fit *fit, struct sxl_trials *trials, bool *is_linear);

/* Narrows each attribute's trials until a polynomial gives all operands to rounding. */
int32_t sxl_fit_find_radii(struct sxl_fit *fit);

/* Writes the polynomials, up to a total degree, on a tape that has the attributes for inputs. */
int32_t sxl_fit_record(struct sxl_fit *fit, int order, struct sxl_step_tape *tape);

/* Adds to each word's slope its derivative along a direction, in which the attributes that the
 * trials were opened with change at `rates`. */
int32_t sxl_fit_differentiate(struct sxl_fit *fit, const double *rates, double *slopes);

void sxl_fit_free(struct sxl_fit *fit);

#endif
