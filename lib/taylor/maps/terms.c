/* Reads a Taylor map: its description, and its coefficients. */
#include "base/memory_limit.h"
#include "base/table.h"
#include "taylor/maps/map.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

static void add_knobs(struct sxl_table_builder *table, const sxl_taylor_map *map) {
  const int count = map->algebra.knobs.variables;
  const int64_t names = sxl_table_add_texts(table, "knobs", count);
  double *values = sxl_table_add_reals(table, "knob_values", SXL_SHAPE(count));
  for (int knob = 0; table->status == SXL_OK && knob < count; ++knob) {
    sxl_table_set_text(table, names, knob, map->knobs[knob]);
    values[knob] = map->knob_values[knob];
  }
}

static void add_linear_part(struct sxl_table_builder *table, const sxl_taylor_map *map) {
  double *origin = sxl_table_add_reals(table, "origin", SXL_SHAPE(N));
  double *image = sxl_table_add_reals(table, "image", SXL_SHAPE(N));
  double *matrix = sxl_table_add_reals(table, "R_matrix", SXL_SHAPE(N, N));
  for (int64_t field = 0; table->status == SXL_OK && field < N; ++field) {
    origin[field] = map->frame.origin.at[field];
    image[field] = map->coordinates[field].terms[0];
    memcpy(matrix + field * N, map->coordinates[field].terms + 1, N * sizeof *matrix);
  }
}

SXL_EXPORT int32_t sxl_taylor_map_describe(const sxl_taylor_map *map, sxl_table **description) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK_POINTER(description);
  struct sxl_table_builder table = {0};
  sxl_table_add_integer(&table, "order", map->algebra.coordinates.order);
  sxl_table_add_integer(&table, "knob_order", map->algebra.knobs.order);
  sxl_table_add_integer(&table, "synchrotron_motion", map->frame.planes == SXL_PLANES);
  add_knobs(&table, map);
  add_linear_part(&table, map);
  sxl_table_add_real(&table, "length", map->frame.length);
  sxl_table_add_real(&table, "p0c", map->frame.entrance_p0c);
  sxl_table_add_real(&table, "exit_p0c", map->frame.exit_p0c);
  sxl_table_add_real(&table, "mass0", map->frame.mass0);
  sxl_table_add_real(&table, "q0", map->frame.q0);
  return sxl_table_finish(&table, description);
}

static bool has_term(const sxl_taylor_map *map, int32_t monomial, int32_t knob_monomial) {
  bool found = false;
  for (int field = 0; field < N; ++field) {
    found |= sxl_series_term(&map->algebra, &map->coordinates[field], monomial, knob_monomial) != 0;
  }
  return found;
}

static void count_powers(const struct sxl_monomials *monomials, int32_t number, int64_t *powers) {
  for (; number != 0; number = monomials->lower[number]) {
    ++powers[monomials->factor[number]];
  }
}

/* Gives the number of rows, and fills them if `powers` is not NULL. */
static int64_t list_terms(const sxl_taylor_map *map, int64_t *powers, double *const *columns) {
  const struct sxl_algebra *algebra = &map->algebra;
  int64_t row = 0;
  for (int32_t k = 0; k < algebra->knobs.count; ++k) {
    for (int32_t i = 0; i < algebra->coordinates.count; ++i) {
      if (!has_term(map, i, k)) {
        continue;
      }
      if (powers != NULL) {
        int64_t *own = powers + row * (N + algebra->knobs.variables);
        count_powers(&algebra->coordinates, i, own);
        count_powers(&algebra->knobs, k, own + N);
        for (int field = 0; field < N; ++field) {
          columns[field][row] = sxl_series_term(algebra, &map->coordinates[field], i, k);
        }
      }
      ++row;
    }
  }
  return row;
}

SXL_EXPORT int32_t sxl_taylor_map_list_terms(const sxl_taylor_map *map, sxl_table **terms) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK_POINTER(terms);
  const fenv_t callers = sxl_arithmetic_enter();
  const int64_t rows = list_terms(map, NULL, NULL);
  const int variables = N + map->algebra.knobs.variables;
  struct sxl_table_builder table = {
      .status =
          sxl_check_memory("the table of terms", (double)rows * (variables + N) * sizeof(double),
                           sxl_host_memory())};
  int64_t *powers = sxl_table_add_integers(&table, "powers", SXL_SHAPE(rows, variables));
  double *columns[N];
  for (int field = 0; field < N; ++field) {
    columns[field] = sxl_table_add_reals(&table, sxl_map_coordinates[field], SXL_SHAPE(rows));
  }
  if (table.status == SXL_OK) {
    list_terms(map, powers, columns);
  }
  sxl_arithmetic_leave(&callers);
  return sxl_table_finish(&table, terms);
}

/* `given` has the powers of the first `count` variables. */
static int32_t find_monomial(const struct sxl_monomials *monomials, const char *variables,
                             int64_t count, const int64_t *given, int32_t *number) {
  int powers[SXL_MOST_MAP_KNOBS] = {0};
  for (int64_t i = 0; i < count && i < monomials->variables; ++i) {
    SXL_CHECK(given[i] >= 0, SXL_ERROR_ARGUMENT, "a power is %" PRId64 ", which is negative",
              given[i]);
    powers[i] = given[i] <= monomials->order ? (int)given[i] : monomials->order + 1;
  }
  *number = sxl_monomial_number(monomials, powers);
  SXL_CHECK(*number >= 0, SXL_ERROR_ARGUMENT,
            "the map has the order %d in the %s, and these powers add up to more", monomials->order,
            variables);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_taylor_map_get_coefficient(const sxl_taylor_map *map, const char *coordinate,
                                                  int64_t count, const int64_t *powers,
                                                  double *value) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK_POINTER(coordinate);
  SXL_CHECK_POINTER(powers);
  SXL_CHECK_POINTER(value);
  const struct sxl_algebra *algebra = &map->algebra;
  SXL_CHECK(count == N || count == N + algebra->knobs.variables, SXL_ERROR_ARGUMENT,
            "there are %" PRId64 " powers, but the map has 6 coordinates and %d knobs", count,
            algebra->knobs.variables);
  int field = 0;
  while (field < N && strcmp(coordinate, sxl_map_coordinates[field]) != 0) {
    ++field;
  }
  SXL_CHECK(field < N, SXL_ERROR_NOT_FOUND,
            "a Taylor map has no coordinate '%.100s', but x, px, y, py, zeta and pzeta",
            coordinate);
  int32_t monomial = 0;
  int32_t knob_monomial = 0;
  SXL_TRY(find_monomial(&algebra->coordinates, "coordinates", N, powers, &monomial));
  SXL_TRY(find_monomial(&algebra->knobs, "knobs", count - N, powers + N, &knob_monomial));
  *value = sxl_series_term(algebra, &map->coordinates[field], monomial, knob_monomial);
  return SXL_OK;
}
