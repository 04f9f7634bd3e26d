/* Carries particles along a line, turn after turn, each with a tangent vector. The caller sets the
 * modes of base/arithmetic.h. */
#ifndef SXL_DERIVATIVES_TANGENTS_H
#define SXL_DERIVATIVES_TANGENTS_H

#include "derivatives/knob_code.h"

/* The length of a vector is that of its product with this matrix. */
enum { SXL_NORM_ROWS = 4 };
struct sxl_norm {
  double at[SXL_NORM_ROWS][SXL_PHASE_SPACE];
};

/* How far a vector has grown. The true vector is 2^halvings times the one that is carried. */
struct sxl_growth {
  double peak; /* The greatest square of the carried vector's length, at the end of a turn. */
  double halvings;
};

/* The natural logarithm of the true vector's greatest length. */
double sxl_log_of_peak(struct sxl_growth growth);

struct sxl_tangent_walk {
  const struct sxl_code *code; /* Its schedule covers the turns. */
  struct sxl_conditions conditions;
  struct sxl_position start, stop;
  int lanes;                        /* Of the widest vectors to use, which changes no bit. */
  const struct sxl_knob_code *knob; /* If not NULL, the vectors are derivatives by this knob. */
  const struct sxl_norm *norm;      /* If not NULL, the vectors are measured and renormalised. */
};

/* Refuses, by name, an element of a locked line that has no tangent map. */
int32_t sxl_check_tangent_maps(const sxl_elements *line, const struct sxl_code *code);

/* A survivor's values get the bits that tracking gives them. Only tracking tells who survives, but
 * most losses are seen here too, and end the work on their lanes. `growth` has an item for each
 * lane. */
void sxl_carry_tangents(const struct sxl_tangent_walk *walk, struct sxl_tangent_block *block,
                        struct sxl_growth *growth);

#endif
