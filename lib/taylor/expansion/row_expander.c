#include "taylor/expansion/row_expander.h"

#include "optics/kinematics.h"
#include "taylor/expansion/energy.h"

#include <stdlib.h>

enum { N = SXL_PHASE_SPACE };

double sxl_row_expander_beta0(const struct sxl_row_expander *rows) {
  return sxl_kinematics(0.0, rows->expander.particle.point[FIELD_P0C],
                        sxl_kinematic_mass(rows->passage->line))
      .beta0;
}

int32_t sxl_row_expander_open(struct sxl_row_expander *rows, const struct sxl_passage *passage,
                              const struct sxl_algebra *algebra, struct sxl_vector start,
                              const struct sxl_series *offsets,
                              const struct sxl_variations *variations) {
  *rows = (struct sxl_row_expander){.passage = passage,
                                    .flow = {.line = passage->line,
                                             .code = passage->code,
                                             .coasting = passage->planes < SXL_PLANES}};
  struct sxl_recorded_particle particle = {.place = passage->first};
  for (int i = 0; i < N; ++i) {
    particle.point[i] = start.at[i];
  }
  particle.point[FIELD_P0C] = passage->p0c;
  SXL_TRY(sxl_expander_open(&rows->expander, &rows->flow, algebra, particle, variations));
  SXL_TRY(sxl_series_create(algebra, 2, &rows->work));
  struct sxl_series **coordinates = rows->expander.coordinates;
  sxl_series_to_pzeta(algebra, coordinates[FIELD_DELTA], sxl_row_expander_beta0(rows), rows->work);
  for (int i = 0; i < N; ++i) {
    sxl_series_combine(algebra, coordinates[i], 1.0, coordinates[i], 1.0, &offsets[i]);
  }
  sxl_series_to_delta(algebra, coordinates[FIELD_DELTA], sxl_row_expander_beta0(rows), rows->work);
  return SXL_OK;
}

void sxl_row_expander_close(struct sxl_row_expander *rows) {
  sxl_expander_close(&rows->expander);
  free(rows->work);
}

int32_t sxl_row_expander_advance(struct sxl_row_expander *rows, int64_t row,
                                 struct sxl_series *map) {
  struct sxl_expander *expander = &rows->expander;
  const struct sxl_algebra *algebra = expander->registers.algebra;
  const int64_t places = rows->passage->line->count;
  while (rows->row < row) {
    if (expander->particle.place == places) {
      expander->particle.place = 0;
      expander->particle.point[FIELD_ZETA] += rows->passage->closure.zeta;
      expander->particle.point[FIELD_DELTA] += rows->passage->closure.delta;
    }
    const int64_t begin = expander->particle.place;
    const int64_t end = begin + row - rows->row < places ? begin + row - rows->row : places;
    SXL_TRY(sxl_expander_advance(expander, end));
    rows->row += end - begin;
  }
  for (int i = 0; i < N; ++i) {
    sxl_series_copy(algebra, &map[i], expander->coordinates[i]);
    map[i].terms[0] = expander->particle.point[i];
  }
  sxl_series_to_pzeta(algebra, &map[FIELD_DELTA], sxl_row_expander_beta0(rows), rows->work);
  return SXL_OK;
}
