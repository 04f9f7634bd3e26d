/* Expands the passage of a solution of the optics, row after row, in canonical coordinates. */
#ifndef SXL_TAYLOR_EXPANSION_ROW_EXPANDER_H
#define SXL_TAYLOR_EXPANSION_ROW_EXPANDER_H

#include "optics/passage.h"
#include "taylor/expansion/expander.h"

struct sxl_row_expander {
  const struct sxl_passage *passage;
  struct sxl_flow flow;
  struct sxl_expander expander;
  int64_t row;
  struct sxl_series *work;
};

/* Starts at row 0 on the point `start`, which holds delta. `offsets` are six series with the value
 * 0, which are added to x, px, y, py, zeta and pzeta. `rows` must stay where it is, and is to be
 * closed even after a failure. */
int32_t sxl_row_expander_open(struct sxl_row_expander *rows, const struct sxl_passage *passage,
                              const struct sxl_algebra *algebra, struct sxl_vector start,
                              const struct sxl_series *offsets,
                              const struct sxl_variations *variations);
void sxl_row_expander_close(struct sxl_row_expander *rows);

/* Goes on to a row, and gives the six coordinates there, with pzeta for the last. */
int32_t sxl_row_expander_advance(struct sxl_row_expander *rows, int64_t row,
                                 struct sxl_series *map);

/* The reference's speed at the present row. */
double sxl_row_expander_beta0(const struct sxl_row_expander *rows);

#endif
