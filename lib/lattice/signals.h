/* The signal of a Drive: a table, plus sinusoids, plus noise. It is a pure function of the turn. */
#ifndef SXL_LATTICE_SIGNALS_H
#define SXL_LATTICE_SIGNALS_H

#include "lattice/element.h"

/* Checks that the attributes fit together. */
int32_t sxl_check_signal(const struct sxl_element *drive);

double sxl_signal_on(const struct sxl_element *drive, int64_t turn);

/* The last of the ascending `knots` that is not above `x`, or else the first. */
int64_t sxl_knot_before(struct sxl_array knots, double x);

#endif
