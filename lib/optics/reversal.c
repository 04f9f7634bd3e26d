#include "optics/reversal.h"

#include "base/memory.h"
#include "optics/matrix.h"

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

static bool changes_sign(const char *name) {
  static const char *const odd[] = {"x",      "py",  "zeta",     "dx",      "dx_inside",
                                    "dx_max", "dpy", "dpx_zeta", "dy_zeta", NULL};
  return strncmp(name, "alf", strlen("alf")) == 0 || is_listed(name, odd);
}

static void reverse_values(const char *name, const double *from, int64_t rows, double *to) {
  static const char *const cumulative[] = {"s", "mux", "muy", "muzeta", NULL};
  const double origin = is_listed(name, cumulative) ? from[rows - 1] : 0.0;
  const bool negated = is_listed(name, cumulative) || changes_sign(name);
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
    to[i] = changes_sign(name) ? -value : value;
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

static int32_t add_reals(struct sxl_table_builder *table, const sxl_table *proper, const char *name,
                         struct sxl_shape shape) {
  const double *from = NULL;
  int64_t count = 0;
  SXL_TRY(sxl_table_get_reals(proper, name, &from, &count));
  double *to = sxl_table_add_reals(table, name, shape);
  SXL_TRY(table->status);
  if (shape.rank == 0) {
    *to = changes_sign(name) ? -*from : *from;
  } else if (shape.rank == 1) {
    reverse_values(name, from, count, to);
  } else if (strcmp(name, "R_matrix") == 0) {
    reverse_turn(from, to);
  } else if (shape.rank == 2) {
    reverse_samples(name, from, shape, to);
  } else {
    SXL_CHECK(strcmp(name, "W_matrix") == 0, SXL_ERROR_UNSUPPORTED, "%s cannot be reversed", name);
    reverse_normalizers(from, shape.extents[0], to);
  }
  return SXL_OK;
}

/* A text belongs to the element that its row enters, and the last row enters none. */
static int32_t add_texts(struct sxl_table_builder *table, const sxl_table *proper, const char *name,
                         int64_t rows) {
  const int64_t column = sxl_table_add_texts(table, name, rows);
  for (int64_t row = 0; row < rows; ++row) {
    const char *text = NULL;
    SXL_TRY(sxl_table_get_text(proper, name, row < rows - 1 ? rows - 2 - row : row, &text));
    sxl_table_set_text(table, column, row, text);
  }
  return table->status;
}

static int32_t add_columns(struct sxl_table_builder *table, const sxl_table *proper) {
  int64_t count = 0;
  SXL_TRY(sxl_table_count(proper, &count));
  for (int64_t column = 0; column < count; ++column) {
    const char *name = NULL;
    int32_t type = 0;
    struct sxl_shape shape = SXL_SINGLE;
    const int64_t *extents = NULL;
    SXL_TRY(sxl_table_identify(proper, column, &name, &type, &shape.rank, &extents));
    memcpy(shape.extents, extents, (size_t)shape.rank * sizeof *extents);
    SXL_TRY(type == SXL_TEXT ? add_texts(table, proper, name, shape.extents[0])
                             : add_reals(table, proper, name, shape));
  }
  return SXL_OK;
}

int32_t sxl_reverse_optics(sxl_table *proper, sxl_table **reversed) {
  struct sxl_table_builder table = {0};
  table.status = add_columns(&table, proper);
  sxl_table_add_real(&table, "reverse", 1.0);
  sxl_table_set_original(&table, proper);
  return sxl_table_finish(&table, reversed);
}
