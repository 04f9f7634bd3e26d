#include "optics/reversal.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "lattice/strengths.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* x and s change their signs, and the beam is followed backwards in time. */
static const double coordinate_signs[N] = {-1, 1, 1, -1, -1, 1};

static bool is_listed(const char *name, const char *const *names) {
  while (*names != NULL && strcmp(*names, name) != 0) {
    ++names;
  }
  return *names != NULL;
}

bool sxl_changes_sign(const char *name) {
  static const char *const odd[] = {"x",    "py",    "zeta",     "dx",      "dx_inside", "dx_max",
                                    "dpy",  "ddx",   "dpx_zeta", "dy_zeta", "ax_chrom",  "ay_chrom",
                                    "ddpy", "angle", "k2l",      "k1sl",    NULL};
  return strncmp(name, "alf", strlen("alf")) == 0 || is_listed(name, odd);
}

struct reversal {
  struct sxl_object object;
  sxl_table *proper;
  struct sxl_origins origins;
  bool has_end;
};

static void finalize(struct sxl_object *object) {
  sxl_table_release(((struct reversal *)object)->proper);
}

static const struct sxl_class reversal_class = {"sxl_reversal", finalize};

static void reverse_values(const struct reversal *reversal, const char *name, const double *from,
                           int64_t rows, double *to) {
  static const char *const phases[] = {"mux", "muy", "muzeta"};
  static const char *const from_end[] = {"dmux", "dmuy", NULL};
  bool negated = sxl_changes_sign(name);
  double origin = 0.0;
  if (strcmp(name, "s") == 0 || is_listed(name, from_end)) {
    negated = true;
    origin = is_listed(name, from_end) ? from[rows - 1] : reversal->origins.s;
  }
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    if (strcmp(name, phases[mode]) == 0) {
      negated = true;
      origin = reversal->origins.phases[mode];
    }
  }
  for (int64_t row = 0; row < rows; ++row) {
    to[row] = negated ? origin - from[rows - 1 - row] : from[rows - 1 - row];
  }
}

/* A row's samples lie in the element that it enters, and the last row enters none. */
static void reverse_samples(const char *name, const double *from, struct sxl_shape shape,
                            double *to) {
  const int64_t each = shape.extents[1];
  const int64_t inside = (shape.extents[0] - 1) * each;
  for (int64_t i = 0; i < inside + each; ++i) {
    const double value = from[i < inside ? inside - 1 - i : i];
    to[i] = sxl_changes_sign(name) ? -value : value;
  }
}

static void reverse_normalizers(const double *from, int64_t rows, double *to) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int entry = 0; entry < N * N; ++entry) {
      to[row * N * N + entry] =
          coordinate_signs[entry / N] * from[(rows - 1 - row) * N * N + entry];
    }
  }
}

static void reverse_turn(const double *from, double *to) {
  struct sxl_matrix turn;
  memcpy(turn.at, from, sizeof turn.at);
  turn = sxl_inverse(turn);
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      to[i * N + j] = coordinate_signs[i] * turn.at[i][j] * coordinate_signs[j];
    }
  }
}

static int32_t reverse_reals(const struct reversal *reversal, const struct sxl_heading *heading,
                             double *to) {
  const char *name = heading->name;
  const double *from = NULL;
  int64_t count = 0;
  SXL_TRY(sxl_table_get_reals(reversal->proper, name, &from, &count));
  if (heading->shape.rank == 0) {
    *to = sxl_changes_sign(name) ? -*from : *from;
  } else if (sxl_index_of(SXL_STRINGS(sxl_strength_names, STRENGTHS), name) < STRENGTHS) {
    reverse_samples(name, from, SXL_SHAPE(count, 1), to);
  } else if (heading->shape.rank == 1) {
    reverse_values(reversal, name, from, count, to);
  } else if (strcmp(name, "R_matrix") == 0) {
    reverse_turn(from, to);
  } else if (heading->shape.rank == 2) {
    reverse_samples(name, from, heading->shape, to);
  } else {
    reverse_normalizers(from, heading->shape.extents[0], to);
  }
  return SXL_OK;
}

/* A name or a place belongs to the element that its row enters, and the end enters none. */
static int64_t row_of_element(const struct reversal *reversal, int64_t rows, int64_t row) {
  if (!reversal->has_end) {
    return rows - 1 - row;
  }
  return row < rows - 1 ? rows - 2 - row : row;
}

static int32_t fill(const void *source, int64_t column, void *const *values) {
  const struct reversal *reversal = source;
  struct sxl_heading heading;
  SXL_TRY(sxl_table_heading(reversal->proper, column, &heading));
  if (heading.type == SXL_REAL) {
    return reverse_reals(reversal, &heading, values[0]);
  }
  int64_t rows = heading.shape.extents[0];
  for (int64_t row = 0; heading.type == SXL_TEXT && row < rows; ++row) {
    const char *text = NULL;
    SXL_TRY(sxl_table_get_text(reversal->proper, heading.name, row_of_element(reversal, rows, row),
                               &text));
    if ((((char **)values[0])[row] = sxl_duplicate(text)) == NULL) {
      return SXL_ERROR_MEMORY;
    }
  }
  if (heading.type == SXL_INTEGER) {
    const int64_t *places = NULL;
    SXL_TRY(sxl_table_get_integers(reversal->proper, heading.name, &places, &rows));
    for (int64_t row = 0; row < rows; ++row) {
      const bool is_end = reversal->has_end && row == rows - 1;
      ((int64_t *)values[0])[row] =
          is_end ? places[0] - 1 : places[row_of_element(reversal, rows, row)];
    }
  }
  return SXL_OK;
}

static int32_t add_columns(struct sxl_table_builder *table, struct reversal *reversal) {
  int64_t count = 0;
  SXL_TRY(sxl_table_count(reversal->proper, &count));
  for (int64_t column = 0; column < count; ++column) {
    struct sxl_heading heading;
    SXL_TRY(sxl_table_heading(reversal->proper, column, &heading));
    sxl_table_defer(table, (struct sxl_deferral){reversal, fill, column}, &heading, 1);
  }
  return table->status;
}

struct sxl_origins sxl_origins_of(const struct sxl_rows *rows, const struct sxl_passage *passage,
                                  bool is_open) {
  const int64_t last = rows->count - 1;
  const double *positions = passage->code->positions;
  const double ahead = positions[passage->line->count] - positions[sxl_place_at(rows, last)];
  struct sxl_origins origins = {.s = rows->s[last] + ahead};
  for (int mode = 0; !is_open && rows->normalizers != NULL && mode < SXL_PLANES; ++mode) {
    origins.phases[mode] = rows->phases[mode][last];
  }
  return origins;
}

int32_t sxl_reverse_optics(sxl_table *proper, struct sxl_origins origins, bool has_end,
                           sxl_table **reversed) {
  struct reversal *reversal = sxl_object_create(&reversal_class, sizeof *reversal);
  if (reversal == NULL) {
    return SXL_ERROR_MEMORY;
  }
  sxl_table_retain(reversal->proper = proper);
  reversal->origins = origins;
  reversal->has_end = has_end;
  struct sxl_table_builder table = {0};
  table.status = add_columns(&table, reversal);
  sxl_object_release(reversal, &reversal_class);
  sxl_table_add_real(&table, "reverse", 1.0);
  sxl_table_set_original(&table, proper);
  return sxl_table_finish(&table, reversed);
}
