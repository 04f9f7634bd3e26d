/* The options of a source of particles. */
#ifndef SXL_BEAMS_SOURCE_OPTIONS_H
#define SXL_BEAMS_SOURCE_OPTIONS_H

#include "base/options.h"
#include "kernels/interface/launch.h"

/* The offsets of the centre come first, in the order of the fields. */
enum sxl_source_option {
  SOURCE_MASS_RATIO = SXL_PHASE_SPACE,
  SOURCE_CHARGE_RATIO,
  SOURCE_WEIGHT,
  SOURCE_SEED,
  SOURCE_NEMITT, /* For x, and then for y. */
  SOURCE_SIGMA_ZETA = SOURCE_NEMITT + 2,
  SOURCE_SIGMA_DELTA,
  SOURCE_LENGTH,
  SOURCE_PLACE,
  SOURCE_VARIANT,
  SOURCE_BUNCHES,
  SOURCE_BUNCH_SPACING,
  SOURCE_BUNCHES_PER_TRAIN,
  SOURCE_TRAIN_GAP,
  SOURCE_INTENSITY,
  SOURCE_TWISS, /* Beta, alpha, dispersion and its slope, for x and then for y. */
  SOURCE_SPANS = SOURCE_TWISS + 8, /* Least, greatest and count, for x, y, r and the angle. */
  SOURCE_OPTIONS = SOURCE_SPANS + 12
};

enum { TWISS_VALUES = 4, SPAN_VALUES = 3 };

extern const struct sxl_option sxl_source_options[SOURCE_OPTIONS + 1];

#endif
