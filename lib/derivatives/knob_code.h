/* The segments that one knob changes, compiled for their derivative by it. */
#ifndef SXL_DERIVATIVES_KNOB_CODE_H
#define SXL_DERIVATIVES_KNOB_CODE_H

#include "derivatives/operands.h"

/* Such a segment is cut into pieces: each place that follows the knob, and the stretches between.
 */
struct sxl_knob_piece {
  int32_t offset; /* In the varied stream or the fixed one; or SXL_NONE. */
  int32_t end;
  int32_t varied_before; /* The count of earlier places that follow the knob. */
};

/* It starts zeroed, and is freed even after a failure. */
struct sxl_knob_code {
  struct sxl_knob_piece *pieces; /* By the place where each starts, and one more. */
  struct sxl_varied_stream varied;
  union sxl_word *fixed;
};

/* The line is locked, and the code is up to date with it. A knob that reaches an attribute with no
 * derivative, or an element that follows the turn, is SXL_ERROR_UNSUPPORTED, by name. */
int32_t sxl_knob_code_build(struct sxl_knob_code *knob, sxl_elements *line,
                            const struct sxl_code *code, const char *name);
void sxl_knob_code_free(struct sxl_knob_code *knob);

static inline bool sxl_knob_reaches(const struct sxl_knob_code *knob, int64_t begin, int64_t end) {
  return knob->pieces[end].varied_before > knob->pieces[begin].varied_before;
}

#endif
