#include "optics/twiss.h"

#include "base/memory.h"
#include "base/table.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

int32_t sxl_read_columns(const sxl_table *table, const char *const *names, int64_t count,
                         const double **columns) {
  for (int64_t column = 0; column < count; ++column) {
    int64_t rows = 0;
    SXL_TRY(sxl_table_get_reals(table, names[column], &columns[column], &rows));
  }
  return SXL_OK;
}

int32_t sxl_read_twiss(const sxl_table *table, struct sxl_twiss *twiss) {
  static const char *const orbit_names[SXL_COORDINATES] = {"x",    "px",    "y",        "py",
                                                           "zeta", "delta", "local_p0c"};
  static const char *const names[] = {"s", "pzeta", "p0c", "mass0", "q0", "beta0"};
  table = sxl_table_original(table);
  /* Only a table of optics has this column, so the shapes of the other columns need no check. */
  int64_t entries = 0;
  SXL_TRY(sxl_table_get_reals(table, "W_matrix", &twiss->normalizers, &entries));
  twiss->rows = entries / N / N;
  const double *columns[SXL_COUNT_OF(names)];
  SXL_TRY(sxl_read_columns(table, names, SXL_COUNT_OF(names), columns));
  twiss->s = columns[0];
  twiss->pzeta = columns[1];
  twiss->reference = (struct sxl_reference){*columns[2], *columns[3], *columns[4]};
  twiss->kinematic_mass = *columns[5] < 1.0 ? twiss->reference.mass0 : 0.0;
  return sxl_read_columns(table, orbit_names, SXL_COORDINATES, twiss->orbit);
}

struct sxl_vector sxl_orbit_at(const struct sxl_twiss *twiss, int64_t row) {
  struct sxl_vector orbit;
  for (int field = 0; field < N; ++field) {
    orbit.at[field] = twiss->orbit[field][row];
  }
  return orbit;
}

struct sxl_matrix sxl_normalizer_at(const struct sxl_twiss *twiss, int64_t row) {
  struct sxl_matrix normalizer;
  memcpy(normalizer.at, twiss->normalizers + row * N * N, sizeof normalizer.at);
  return normalizer;
}
