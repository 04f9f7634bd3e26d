/* A table of optics in the making. */
#ifndef SXL_OPTICS_WORK_H
#define SXL_OPTICS_WORK_H

#include "optics/closed_orbit.h"
#include "optics/request.h"
#include "optics/rows.h"

struct sxl_optics_work {
  struct sxl_table_builder *table;
  const struct sxl_optics_request *request;
  struct sxl_compiled_line *compiled;
  struct sxl_passage *passage;
  struct sxl_rows *rows;
  struct sxl_closed_orbit *orbit;
};

static inline void sxl_add_matrix(struct sxl_table_builder *table, const char *name,
                                  const struct sxl_matrix *matrix) {
  double *entries = sxl_table_add_reals(table, name, SXL_SHAPE(SXL_PHASE_SPACE, SXL_PHASE_SPACE));
  if (entries != NULL) {
    *(struct sxl_matrix *)entries = *matrix;
  }
}

#endif
