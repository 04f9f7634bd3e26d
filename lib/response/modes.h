/* The orbit and the modes of a solution, as series in an offset of delta and in the knobs. */
#ifndef SXL_RESPONSE_MODES_H
#define SXL_RESPONSE_MODES_H

#include "response/row_maps.h"
#include "taylor/series/matrices.h"

struct sxl_modes {
  const struct sxl_solution *solution;
  const struct sxl_row_maps *maps;
  struct sxl_algebra algebra; /* Its one coordinate is the offset of delta. */

  /* At the start: the offsets of the maps' variables, and the normalising matrix. */
  struct sxl_series *offsets, *first;

  /* At the row `row`: the orbit, with pzeta; and `first`, mapped there. */
  int64_t row;
  struct sxl_series *orbit, *carried;

  struct sxl_series *transfer, *work, *slopes;
};

/* `order` is that in delta. The matrices are right to one order less than the maps have, and are
 * left out if those have none. `modes` is to be closed even after a failure. */
int32_t sxl_modes_open(struct sxl_modes *modes, const struct sxl_solution *solution,
                       const struct sxl_optics_request *request, const struct sxl_row_maps *maps,
                       int order);
void sxl_modes_close(struct sxl_modes *modes);

/* Goes to any row that the maps keep. */
int32_t sxl_modes_move(struct sxl_modes *modes, int64_t row);

#endif
