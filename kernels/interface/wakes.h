/* A wake or a damper, as its passes get it. The struct has the same layout in C and in OpenCL C. */
#ifndef SXL_KERNELS_INTERFACE_WAKES_H
#define SXL_KERNELS_INTERFACE_WAKES_H

#include "kernels/interface/fields.h"

/* A source is the charge of a slice, or its first moment in one coordinate. */
enum { MOST_WAKE_SOURCES = 3 };

/* What a slice's field does to a particle. WAKE_XY changes px in proportion to the particle's y. */
enum { WAKE_Z, WAKE_X, WAKE_Y, WAKE_XX, WAKE_XY, WAKE_YX, WAKE_YY, WAKE_OUTPUTS };

/* A term takes a source to an output. It is either a resonator or a curve, which is any other
 * function of time. The element's table has a row of words for each. */
enum { TERM_SOURCE, TERM_OUTPUT, TERM_FACTOR, TERM_WORDS };
enum { RESONATOR_Q = TERM_WORDS, RESONATOR_FREQUENCY, RESONATOR_WORDS };

/* The points of a curve start at the word CURVE_START of the table. A wake table has times and then
 * values. A spectrum has frequencies from 0 on, and then real and imaginary parts. */
enum { CURVE_SHAPE = TERM_WORDS, CURVE_POINTS, CURVE_START, CURVE_WORDS };
enum { CURVE_LONGITUDINAL_WALL, CURVE_TRANSVERSE_WALL, CURVE_TABLE, CURVE_SPECTRUM };

enum { SLICES_GIVEN, SLICES_FITTED, SLICES_NONE };

enum { DAMPER_TAPS = 3 };

struct sxl_wake {
  /* Slot s lies s * spacing behind slot 0, which starts at the zeta `edge`. Only the particles from
   * `low` to `high` in their slots take part. Without a spacing there is one bunch. */
  double low, high, edge, spacing, circumference;
  double most_outside; /* The part of the charge that may be left out. */

  double taper_length; /* If not 0, curves fade out over the second half of this distance. */
  double least_window; /* The time that the slices must span, for the spectra to cover a bunch. */

  /* The frequency is that of the ring's RF, or 0. With beam loading, the generator makes up for
   * `gain` of the voltage's error on each turn. */
  double rf_frequency, gain;

  /* For a damper, in x and y. The taps weigh the readings from `delay` turns ago, and before. */
  double taps[2][DAMPER_TAPS], noise[2], reference[2];

  /* The table starts at this word of the job's. It has the resonators and the curves. If there are
   * empty slots, it goes on with the bunch in each slot or SXL_NONE, and the slot of each bunch. */
  int64_t table;

  int32_t slots, bunches, has_gaps;
  int32_t first_slot, slot_step; /* Each filled slot is the first plus a multiple of the step. */
  int32_t is_interleaved; /* particle_id gives the bunch, and zeta is relative to its slot. */
  int32_t slicing, slices;
  int32_t is_smooth; /* Particles are shared between two slices, and the wake is averaged. */

  int32_t sources, source_fields[MOST_WAKE_SOURCES]; /* The first source is the charge. */
  int32_t first_convolved;                           /* The first source that a curve takes. */
  int32_t outputs, output_columns[WAKE_OUTPUTS];     /* SXL_NONE marks an output with no term. */
  int32_t resonators, curves;

  int32_t turns;        /* The turns whose slices the curves act from, with the present one. */
  int32_t phasor_turns; /* Those of the resonators, or 0 if they never forget. */
  int32_t needs_weights, padding;
  int32_t is_loading, is_regulated, is_damper, delay;
};

#endif
