/* Records the steps of a line on tapes. The caller sets the modes of base/arithmetic.h. */
#ifndef SXL_DERIVATIVES_RECORDING_H
#define SXL_DERIVATIVES_RECORDING_H

#include "derivatives/flow.h"
#include "derivatives/tape.h"

/* The particle that the tapes are recorded about. Each call moves it on. */
struct sxl_passage {
  int64_t place;
  double point[SXL_COORDINATES]; /* x, px, y, py, zeta, delta and p0c */
  /* FIELD_BIT() of each coordinate that is to be a constant on the tape, such as delta in 4-D. */
  unsigned constants;
};

/* Records the longest step that starts at the passage's place and ends no later than `limit`. The
 * point gets the bits that tracking gives it. Losses are reported as by sxl_jet_advance(). */
int32_t sxl_record_step(const struct sxl_flow *flow, int64_t limit, struct sxl_passage *passage,
                        struct sxl_step_tape *tape);

/* One number of an element of the flow's line. */
struct sxl_varied {
  const struct sxl_element *element;
  enum sxl_attribute_id id;
  int64_t entry; /* 0, unless the attribute is an array. It may lie beyond the array's end. */
};

/* Whether the element at a place is this one, or a replica or a slice of it. */
bool sxl_place_follows(const sxl_elements *line, int64_t place, const struct sxl_element *element);

/* Records the step of the passage's place alone. Input 6 + i of the tape is varied[i], which are
 * all different. The tape is right up to the total degree `order` in those. Attributes that the
 * place does not follow are unused inputs. One that has no derivative is SXL_ERROR_UNSUPPORTED, by
 * name. */
int32_t sxl_record_varied(const struct sxl_flow *flow, const struct sxl_varied *varied,
                          int64_t count, int order, struct sxl_passage *passage,
                          struct sxl_step_tape *tape);

#endif
