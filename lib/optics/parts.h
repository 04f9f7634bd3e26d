/* The first parts of thick elements, whose maps give the optics inside them. */
#ifndef SXL_OPTICS_PARTS_H
#define SXL_OPTICS_PARTS_H

#include "optics/rows.h"

/* The element that a row enters, from its entrance to a fraction of its length. */
struct sxl_part {
  int64_t row;
  double fraction;
  int64_t first, count; /* Its places in the line of parts. `count` is 0 if it has no inside. */
};

/* The caller sets the first three members, and zeroes the rest. */
struct sxl_parts {
  const struct sxl_passage *passage;
  const struct sxl_rows *rows;
  bool keeps_straight_frames; /* A bend with a straight body is seen in that body's frame. */

  struct sxl_part *items;
  int64_t count, capacity;
  sxl_elements *line;
  struct sxl_code code;
};

int32_t sxl_add_part(struct sxl_parts *parts, int64_t row, double fraction);

/* Is called once, after the last part has been added. */
int32_t sxl_compile_parts(struct sxl_parts *parts);

/* The map through a part, about the orbit of its row. It is NaN if the element is only a map from
 * its entrance to its exit. */
int32_t sxl_pass_part(const struct sxl_parts *parts, int64_t index, struct sxl_transfer *map);

void sxl_parts_free(struct sxl_parts *parts);

#endif
