/* A knob moves the start of the orbit by an amount that is known only at the fixed row. So the
 * start gets knobs of its own, and their terms are shared out among the caller's afterwards. That
 * takes one pass, at no higher order in the coordinates. */
#include "response/row_maps.h"

#include "base/memory.h"
#include "taylor/expansion/row_expander.h"

enum { N = SXL_PHASE_SPACE };

/* The number of coordinates in which the start can move. */
static int freedoms_of(const struct sxl_solution *solution) {
  if (solution->is_open) {
    return solution->initial_row == 0 ? 0 : N;
  }
  return 2 * solution->passage.planes;
}

static int32_t choose_rows(struct sxl_row_maps *maps, const struct sxl_solution *solution,
                           const bool *is_wanted) {
  SXL_NEW(maps->index_of_row, solution->passage.count + 1);
  for (int64_t row = 0; row <= solution->passage.count; ++row) {
    const bool is_kept = is_wanted[row] || row == 0 || row == sxl_fixed_row(solution);
    maps->index_of_row[row] = is_kept ? maps->count++ : SXL_NONE;
  }
  SXL_NEW(maps->beta0, maps->count);
  return sxl_series_create(&maps->algebra, maps->count * N, &maps->series);
}

static int32_t expand(struct sxl_row_maps *maps, struct sxl_row_expander *rows,
                      const struct sxl_solution *solution, int knobs,
                      const struct sxl_variations *variations) {
  const struct sxl_algebra *algebra = &maps->algebra;
  struct sxl_series *offsets = sxl_map_to(maps, 0);
  for (int i = 0; i < N; ++i) {
    if (algebra->coordinates.order > 0 && sxl_variable_of(i) < algebra->coordinates.variables) {
      sxl_series_add_term(algebra, &offsets[i], 1 + sxl_variable_of(i), 0, 1.0);
    }
    if (i < freedoms_of(solution)) {
      sxl_series_add_term(algebra, &offsets[i], 0, 1 + knobs + i, 1.0);
    }
  }
  SXL_TRY(sxl_row_expander_open(rows, &solution->passage, algebra, solution->orbit.start, offsets,
                                variations));
  for (int64_t row = 0; row <= solution->passage.count; ++row) {
    if (maps->index_of_row[row] != SXL_NONE) {
      SXL_TRY(sxl_row_expander_advance(rows, row, sxl_map_to(maps, row)));
      maps->beta0[maps->index_of_row[row]] = sxl_row_expander_beta0(rows);
    }
  }
  return SXL_OK;
}

/* Gives shifts[i * knobs + k], the change of the start's coordinate i by knob k. */
static void find_shifts(const struct sxl_row_maps *maps, const struct sxl_solution *solution,
                        int knobs, double *shifts) {
  const int freedoms = freedoms_of(solution);
  const struct sxl_series *fixed = sxl_map_to(maps, sxl_fixed_row(solution));
  struct sxl_matrix system = sxl_identity();
  for (int i = 0; i < freedoms; ++i) {
    for (int j = 0; j < freedoms; ++j) {
      system.at[i][j] = sxl_series_term(&maps->algebra, &fixed[i], 0, 1 + knobs + j) -
                        (i == j && !solution->is_open ? 1.0 : 0.0);
    }
  }
  const struct sxl_matrix inverse = sxl_inverse(system);
  for (int k = 0; k < knobs; ++k) {
    struct sxl_vector miss = {{0}};
    for (int i = 0; i < freedoms; ++i) {
      miss.at[i] = -sxl_series_term(&maps->algebra, &fixed[i], 0, 1 + k);
    }
    const struct sxl_vector shift = sxl_apply(&inverse, miss);
    for (int i = 0; i < freedoms; ++i) {
      shifts[(int64_t)i * knobs + k] = shift.at[i];
    }
  }
}

static void share_out(const struct sxl_algebra *algebra, struct sxl_series *series, int freedoms,
                      int knobs, const double *shifts) {
  for (int32_t monomial = 0; series->has_knobs && monomial < algebra->coordinates.count;
       ++monomial) {
    double *row = sxl_series_row(algebra, series, monomial);
    for (int i = 0; i < freedoms; ++i) {
      for (int k = 0; k < knobs; ++k) {
        row[k] += row[knobs + i] * shifts[(int64_t)i * knobs + k];
      }
      row[knobs + i] = 0.0;
    }
  }
}

static int32_t follow_orbit(const struct sxl_row_maps *maps, const struct sxl_solution *solution,
                            int knobs) {
  double *shifts = NULL;
  SXL_NEW(shifts, (int64_t)N * knobs);
  find_shifts(maps, solution, knobs, shifts);
  for (int64_t i = 0; i < maps->count * N; ++i) {
    share_out(&maps->algebra, &maps->series[i], freedoms_of(solution), knobs, shifts);
  }
  free(shifts);
  return SXL_OK;
}

int32_t sxl_row_maps_find(struct sxl_row_maps *maps, const struct sxl_solution *solution,
                          struct sxl_orders orders, const struct sxl_variations *variations,
                          const bool *is_wanted) {
  const int knobs = orders.knobs;
  *maps = (struct sxl_row_maps){0};
  orders.knobs += freedoms_of(solution);
  SXL_TRY(sxl_algebra_open(&maps->algebra, orders));
  SXL_TRY(choose_rows(maps, solution, is_wanted));
  struct sxl_row_expander rows = {0};
  const int32_t status = expand(maps, &rows, solution, knobs, variations);
  sxl_row_expander_close(&rows);
  return status == SXL_OK ? follow_orbit(maps, solution, knobs) : status;
}

void sxl_row_maps_free(struct sxl_row_maps *maps) {
  sxl_algebra_close(&maps->algebra);
  free(maps->index_of_row);
  free(maps->series);
  free(maps->beta0);
}
