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
  twiss->is_at_positions = sxl_table_has(table, "at_s");
  twiss->places = NULL;
  if (sxl_table_has(table, "place")) {
    SXL_TRY(sxl_table_get_integers(table, "place", &twiss->places, &entries));
  }
  twiss->s = columns[0];
  twiss->pzeta = columns[1];
  twiss->reference = (struct sxl_reference){*columns[2], *columns[3], *columns[4]};
  twiss->kinematic_mass = *columns[5] < 1.0 ? twiss->reference.mass0 : 0.0;
  return sxl_read_columns(table, orbit_names, SXL_COORDINATES, twiss->orbit);
}

int64_t sxl_row_of_place(const struct sxl_twiss *twiss, int64_t place) {
  if (twiss->places == NULL) {
    return place >= 0 && place < twiss->rows ? place : SXL_NONE;
  }
  /* Places rise by one a row, but for the step back to 0 at the end of the line. */
  const int64_t last = twiss->rows - 1;
  const int64_t row =
      place >= twiss->places[0] ? place - twiss->places[0] : last - (twiss->places[last] - place);
  const bool is_found = row >= 0 && row <= last && twiss->places[row] == place;
  return is_found && !twiss->is_at_positions ? row : SXL_NONE;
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
