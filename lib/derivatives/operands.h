/* The derivatives of one element's operands by a knob. The caller sets the modes of
 * base/arithmetic.h. */
#ifndef SXL_DERIVATIVES_OPERANDS_H
#define SXL_DERIVATIVES_OPERANDS_H

#include "derivatives/trials.h"

/* The attributes of one place that follow a knob, and their derivatives by it. */
struct sxl_changes {
  struct sxl_varied attributes[SXL_MOST_VARIED];
  double rates[SXL_MOST_VARIED];
  int count;
};

/* Steps, end to end, with the derivative of each word. It starts zeroed, and the owner frees both
 * arrays. */
struct sxl_varied_stream {
  union sxl_word *words;
  double *slopes;
  int64_t count, word_capacity, slope_capacity;
};

/* Appends the step of a place that does not follow the turn, with nothing dropped for being 0.
 * `offset` is SXL_NONE if the step does nothing. An attribute that has no derivative is
 * SXL_ERROR_UNSUPPORTED, by name. */
int32_t sxl_append_varied_step(const struct sxl_flow *flow, int64_t place,
                               const struct sxl_changes *changes, struct sxl_varied_stream *stream,
                               int32_t *offset);

#endif
