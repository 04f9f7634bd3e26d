/* Cuts a line into segments, and lowers its steps. Each result depends only on the current values,
 * which is what lets a patched stream equal a fresh one. */
#ifndef SXL_COMPILER_SEGMENTS_H
#define SXL_COMPILER_SEGMENTS_H

#include "compiler/driven/schedule.h"
#include "compiler/elements/lowering.h"
#include "lattice/elements.h"

struct sxl_layout {
  struct sxl_line_context line;
  const struct sxl_schedule *schedule;
  double *instructions; /* If not NULL, receives a segment's running total after each place. */
  bool tests_every_exit;
};

/* Whether fused steps test the global limit behind every thick element. Beams keep far from the
 * default limit, so on a long line only the particles that come near it are tested so often. */
bool sxl_tests_every_exit(const sxl_elements *elements);

/* Lowers the element at `place` alone. */
int32_t sxl_lower_single(struct sxl_emitter *out, struct sxl_layout layout, int64_t place,
                         int32_t *offset);

/* Lowers the segment that starts at `begin`, and says where it ends. */
int32_t sxl_lower_segment(struct sxl_emitter *out, struct sxl_layout layout, int64_t begin,
                          int32_t *offset, int32_t *end);

#endif
