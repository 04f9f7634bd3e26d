#include "optics/positions.h"

#include "base/memory.h"
#include "optics/advice.h"
#include "optics/beam_sizes.h"
#include "optics/lattice_functions.h"
#include "optics/parts.h"

#include <string.h>

/* Positions this close, in metres, are the same. Summing the lengths of a ring rounds by less. */
#define TOLERANCE 1e-9

struct sampling {
  const struct sxl_solution *solution;
  struct sxl_array positions;
  double *reach; /* The greatest s up to each row, which a negative drift does not lower. */
  int64_t *rows; /* For each position, the row at it or before it. */
  struct sxl_parts parts;
  struct sxl_rows *sampled;
};

/* The first row that reaches `s`. */
static int64_t row_reaching(const struct sampling *sampling, double s) {
  int64_t low = 0;
  for (int64_t high = sampling->solution->rows->count - 1; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (sampling->reach[middle] < s - TOLERANCE) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static bool is_inside(const struct sampling *sampling, int64_t index) {
  return sampling->positions.values[index] >
         sampling->solution->rows->s[sampling->rows[index]] + TOLERANCE;
}

static int32_t locate(struct sampling *sampling) {
  const struct sxl_rows *rows = sampling->solution->rows;
  SXL_NEW(sampling->reach, rows->count);
  SXL_NEW(sampling->rows, sampling->positions.count);
  for (int64_t row = 0; row < rows->count; ++row) {
    sampling->reach[row] = row > 0 ? fmax(sampling->reach[row - 1], rows->s[row]) : rows->s[0];
  }
  const double length = sampling->reach[rows->count - 1] - rows->s[0];
  for (int64_t i = 0; i < sampling->positions.count; ++i) {
    const double s = sampling->positions.values[i];
    SXL_CHECK(s >= rows->s[0] - TOLERANCE && s <= rows->s[0] + length + TOLERANCE,
              SXL_ERROR_ARGUMENT,
              "a position lies %.12g m from the start of the optics, which cover %.12g m",
              s - rows->s[0], length);
    const int64_t next = row_reaching(sampling, s);
    const int64_t row = sampling->rows[i] =
        next > 0 && rows->s[next] > s + TOLERANCE ? next - 1 : next;
    if (is_inside(sampling, i)) {
      const double whole = rows->bodies->at[sxl_place_at(rows, row)].length;
      SXL_TRY(sxl_add_part(&sampling->parts, row, (s - rows->s[row]) / whole));
    }
  }
  return SXL_OK;
}

static int32_t fill_rows(struct sampling *sampling) {
  const struct sxl_rows *rows = sampling->solution->rows;
  struct sxl_rows *sampled = sampling->sampled;
  for (int64_t i = 0, part = 0; i < sampled->count; ++i) {
    const int64_t row = sampling->rows[i];
    struct sxl_transfer map = {sxl_stored_orbit(rows, row), rows->orbit[FIELD_P0C][row],
                               sxl_identity()};
    struct sxl_linear_body body = {.tunes = {NAN, NAN}};
    if (is_inside(sampling, i)) {
      body = rows->bodies->at[sxl_place_at(rows, row)];
      body.length *= sampling->parts.items[part].fraction;
      SXL_TRY(sxl_pass_part(&sampling->parts, part++, &map));
    }
    sampled->s[i] = sampling->positions.values[i];
    sampled->places[i] = sxl_place_at(rows, row);
    sxl_store_orbit(sampled, i, &map);
    if (rows->normalizers != NULL) {
      sxl_continue_row(sampled, i, rows, row, &body, &map);
    }
  }
  return SXL_OK;
}

static int32_t copy_column(const void *source, int64_t column, void *const *values) {
  struct sxl_heading heading;
  SXL_TRY(sxl_table_heading(source, column, &heading));
  const double *reals = NULL;
  int64_t count = 0;
  SXL_TRY(sxl_table_get_reals(source, heading.name, &reals, &count));
  memcpy(values[0], reals, (size_t)count * sizeof *reals);
  return SXL_OK;
}

static int32_t add_single_values(struct sxl_table_builder *table, sxl_table *whole) {
  int64_t count = 0;
  SXL_TRY(sxl_table_count(whole, &count));
  for (int64_t column = 0; column < count; ++column) {
    struct sxl_heading heading;
    SXL_TRY(sxl_table_heading(whole, column, &heading));
    if (heading.shape.rank == 0 || strcmp(heading.name, "R_matrix") == 0) {
      sxl_table_defer(table, (struct sxl_deferral){whole, copy_column, column}, &heading, 1);
    }
  }
  sxl_table_add_real(table, "at_s", 1.0);
  sxl_table_set_advice(table, sxl_advise_on_optics);
  return table->status;
}

static int32_t add_columns(struct sxl_table_builder *table, struct sampling *sampling) {
  const struct sxl_solution *solution = sampling->solution;
  SXL_TRY(locate(sampling));
  SXL_TRY(sxl_compile_parts(&sampling->parts));
  const struct sxl_row_layout layout = {.count = sampling->positions.count,
                                        .has_places = true,
                                        .has_modes = solution->rows->normalizers != NULL};
  SXL_TRY(sxl_add_rows(table, solution->compiled, layout, &sampling->sampled));
  SXL_TRY(fill_rows(sampling));
  sampling->sampled->beam = solution->rows->beam;
  sxl_add_beam_sizes(table, sampling->sampled);
  return add_single_values(table, solution->table);
}

int32_t sxl_optics_at_positions(const struct sxl_solution *solution, struct sxl_array positions,
                                sxl_table **twiss) {
  struct sampling sampling = {.solution = solution,
                              .positions = positions,
                              .parts = {.passage = &solution->passage, .rows = solution->rows}};
  struct sxl_table_builder table = {0};
  table.status = add_columns(&table, &sampling);
  sxl_release_rows(sampling.sampled);
  sxl_parts_free(&sampling.parts);
  free(sampling.rows);
  free(sampling.reach);
  return sxl_table_finish(&table, twiss);
}
