/* The resonances that a map drives, and their distances from its tunes. */
#ifndef SXL_TAYLOR_NORMAL_FORM_RESONANCES_H
#define SXL_TAYLOR_NORMAL_FORM_RESONANCES_H

#include "base/table.h"
#include "taylor/normal_form/basis.h"

/* The first term of a kind that drives a resonance on which the tunes lie. */
struct sxl_obstacle {
  int degree; /* Of the term in the map, or 0 if there is none. */
  struct sxl_harmonic harmonic;
};

/* It starts zeroed, and the owner frees `items`. */
struct sxl_resonances {
  /* The phase of each eigenvalue in turns: from 0 to 1, but from -0.5 to 0.5 in the longitudinal
   * plane, where it is negative above transition. */
  double tunes[SXL_PLANES];
  struct sxl_harmonic *items; /* Those that are near, as they were met. */
  int64_t count, capacity;
  struct sxl_obstacle any, linear; /* The second is at most linear in the amplitudes. */
};

/* Notes a resonance that is driven, if it is near. */
int32_t sxl_note_resonance(struct sxl_resonances *resonances, struct sxl_harmonic harmonic);

/* Whether a driven resonance with that harmonic was noted. */
bool sxl_is_noted(const struct sxl_resonances *resonances, struct sxl_harmonic harmonic);

double sxl_distance_of(const struct sxl_resonances *resonances, struct sxl_harmonic harmonic);

/* Such as "Qx - 2 Qy = -1", for the fractional tunes. */
struct sxl_resonance_name {
  char text[64];
};

struct sxl_resonance_name sxl_name_resonance(const struct sxl_resonances *resonances,
                                             struct sxl_harmonic harmonic);

void sxl_add_resonances(struct sxl_table_builder *table, const struct sxl_resonances *resonances);

#endif
