/* Records the steps of a line on tapes. The caller sets the modes of base/arithmetic.h. */
#ifndef SXL_DERIVATIVES_RECORDING_H
#define SXL_DERIVATIVES_RECORDING_H

#include "derivatives/flow.h"
#include "derivatives/tape.h"
#include "derivatives/varied.h"

/* The particle that the tapes are recorded about. Each call moves it on. */
struct sxl_recorded_particle {
  int64_t place;
  double point[SXL_COORDINATES]; /* x, px, y, py, zeta, delta and p0c */
  /* FIELD_BIT() of each coordinate that is to be a constant on the tape, such as delta in 4-D. */
  unsigned constants;
};

/* Records the longest step that starts at the particle's place and ends no later than `limit`, or
 * several short ones if the code has no segments. The point gets the bits that tracking gives it.
 * But a line with no global limit also has steps for parts of segments, which agree to rounding.
 * Losses are reported as by sxl_jet_advance(). */
int32_t sxl_record_step(const struct sxl_flow *flow, int64_t limit,
                        struct sxl_recorded_particle *particle, struct sxl_step_tape *tape);

/* Records the step of the particle's place alone. Input 6 + i of the tape is varied[i], which are
 * all different. The tape is right up to the total degree `order` in those. Attributes that the
 * place does not follow are unused inputs. One that has no derivative is SXL_ERROR_UNSUPPORTED, by
 * name. */
int32_t sxl_record_varied(const struct sxl_flow *flow, const struct sxl_varied *varied,
                          int64_t count, int order, struct sxl_recorded_particle *particle,
                          struct sxl_step_tape *tape);

#endif
