/* Carries the six coordinates along a line as series, in their starting values and in knobs. */
#ifndef SXL_TAYLOR_EXPANSION_EXPANDER_H
#define SXL_TAYLOR_EXPANSION_EXPANDER_H

#include "derivatives/recording.h"
#include "taylor/expansion/evaluation.h"

/* One term of an attribute's series in the knobs. */
struct sxl_variation_term {
  struct sxl_varied attribute; /* Of an element of the flow's line. */
  int32_t knob_monomial;
  double coefficient;
};

/* It starts zeroed, and the owner frees `items`. */
struct sxl_variations {
  struct sxl_variation_term *items;
  int64_t count, capacity;
};

struct sxl_expander {
  const struct sxl_flow *flow;
  struct sxl_recorded_particle particle;
  /* The coordinates at the particle's place. The caller may change them between calls, but their
   * values are always taken from the particle. Room for the attributes of one place follows them.
   */
  struct sxl_series **coordinates;
  int64_t differenced; /* The first place of a user's element that was passed, or SXL_NONE. */

  struct sxl_registers registers;
  struct sxl_step_tape tape;
  struct sxl_variation_term *variations; /* By element, attribute and entry. */
  int64_t *first_variation;              /* By the number of the element, and one more; or NULL. */
  int64_t unvaried_begin, unvaried_end;  /* Places that are known to follow no knob. */
  struct sxl_varied *attributes;
  int64_t attribute_capacity, coordinate_capacity;
};

/* Starts at `particle`, with coordinates that are constants. The flow and the algebra must outlive
 * the expander, which is to be closed even after a failure. */
int32_t sxl_expander_open(struct sxl_expander *expander, const struct sxl_flow *flow,
                          const struct sxl_algebra *algebra, struct sxl_recorded_particle particle,
                          const struct sxl_variations *variations);
void sxl_expander_close(struct sxl_expander *expander);

/* Goes on to the entrance of the place `end`. */
int32_t sxl_expander_advance(struct sxl_expander *expander, int64_t end);

/* The two halves of one step, for a caller with a particle and a tape of its own. Any expander with
 * the same variations can evaluate a tape; `place` is where the step began. */
int32_t sxl_expander_record(struct sxl_expander *expander, int64_t end,
                            struct sxl_recorded_particle *particle, struct sxl_step_tape *tape);
int32_t sxl_expander_evaluate(struct sxl_expander *expander, int64_t place,
                              const struct sxl_step_tape *tape);

#endif
