/* The signal of a Drive: a table, plus sinusoids, plus noise. It is a pure function of the turn. */
#ifndef SXL_LATTICE_SIGNALS_H
#define SXL_LATTICE_SIGNALS_H

#include "lattice/element.h"

#include <math.h>

/* Checks that the attributes fit together. */
int32_t sxl_check_signal(const struct sxl_element *drive);

double sxl_signal_on(const struct sxl_element *drive, int64_t turn);

struct sxl_interval {
  double least, greatest;
};

static inline struct sxl_interval sxl_interval_with(struct sxl_interval range, double value) {
  return (struct sxl_interval){fmin(range.least, value), fmax(range.greatest, value)};
}

/* The range of the signal over all turns, with six standard deviations of its noise. */
struct sxl_interval sxl_signal_range(const struct sxl_element *drive);

/* The last of the ascending `knots` that is not above `x`, or else the first. */
int64_t sxl_knot_before(struct sxl_array knots, double x);

#endif
