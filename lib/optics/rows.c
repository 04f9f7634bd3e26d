#include "optics/rows.h"

#include "base/memory.h"

enum { N = SXL_PHASE_SPACE };

enum quantity {
  POSITION,
  ORBIT,
  PHASE,
  PTAU, /* This and those below are deferred. */
  PZETA,
  BETA,
  ALPHA,
  GAMMA,
  DISPERSION,
  UNCOUPLED_BETA,
  UNCOUPLED_ALPHA
};

/* `of` is a plane or a coordinate, and `by` the mode or the coordinate that drives it. */
static const struct column {
  const char *name;
  enum quantity quantity;
  int of, by;
} columns[] = {
    {"s", POSITION, 0, 0},
    {"x", ORBIT, FIELD_X, 0},
    {"px", ORBIT, FIELD_PX, 0},
    {"y", ORBIT, FIELD_Y, 0},
    {"py", ORBIT, FIELD_PY, 0},
    {"zeta", ORBIT, FIELD_ZETA, 0},
    {"delta", ORBIT, FIELD_DELTA, 0},
    {"ptau", PTAU, 0, 0},
    {"pzeta", PZETA, 0, 0},
    {"local_p0c", ORBIT, FIELD_P0C, 0},
    {"betx", BETA, PLANE_X, PLANE_X},
    {"bety", BETA, PLANE_Y, PLANE_Y},
    {"alfx", ALPHA, PLANE_X, PLANE_X},
    {"alfy", ALPHA, PLANE_Y, PLANE_Y},
    {"gamx", GAMMA, PLANE_X, PLANE_X},
    {"gamy", GAMMA, PLANE_Y, PLANE_Y},
    {"mux", PHASE, PLANE_X, 0},
    {"muy", PHASE, PLANE_Y, 0},
    {"muzeta", PHASE, PLANE_ZETA, 0},
    {"dx", DISPERSION, FIELD_X, FIELD_DELTA},
    {"dpx", DISPERSION, FIELD_PX, FIELD_DELTA},
    {"dy", DISPERSION, FIELD_Y, FIELD_DELTA},
    {"dpy", DISPERSION, FIELD_PY, FIELD_DELTA},
    {"dx_zeta", DISPERSION, FIELD_X, FIELD_ZETA},
    {"dpx_zeta", DISPERSION, FIELD_PX, FIELD_ZETA},
    {"dy_zeta", DISPERSION, FIELD_Y, FIELD_ZETA},
    {"dpy_zeta", DISPERSION, FIELD_PY, FIELD_ZETA},
    {"betx2", BETA, PLANE_X, PLANE_Y},
    {"bety1", BETA, PLANE_Y, PLANE_X},
    {"alfx2", ALPHA, PLANE_X, PLANE_Y},
    {"alfy1", ALPHA, PLANE_Y, PLANE_X},
    {"gamx2", GAMMA, PLANE_X, PLANE_Y},
    {"gamy1", GAMMA, PLANE_Y, PLANE_X},
    {"betx_edw_teng", UNCOUPLED_BETA, PLANE_X, PLANE_X},
    {"bety_edw_teng", UNCOUPLED_BETA, PLANE_Y, PLANE_Y},
    {"alfx_edw_teng", UNCOUPLED_ALPHA, PLANE_X, PLANE_X},
    {"alfy_edw_teng", UNCOUPLED_ALPHA, PLANE_Y, PLANE_Y},
};

static void finalize(struct sxl_object *object) {
  struct sxl_rows *rows = (struct sxl_rows *)object;
  sxl_table_release(rows->names);
  sxl_release_bodies(rows->bodies);
}

static const struct sxl_class rows_class = {"sxl_rows", finalize};

void sxl_release_rows(struct sxl_rows *rows) {
  sxl_object_release(rows, &rows_class);
}

static double optical_function(const struct column *column, const struct sxl_matrix *normalizer) {
  if (column->quantity == DISPERSION) {
    const struct sxl_block block = sxl_dispersion_of(normalizer, column->of / 2);
    const double entries[2][2] = {{block.a, block.b}, {block.c, block.d}};
    return entries[column->of % 2][column->by % 2];
  }
  const struct sxl_block block = sxl_get_block(normalizer, column->of, column->by);
  const double own_share = fabs(sxl_determinant(sxl_get_block(normalizer, PLANE_X, PLANE_X)));
  switch (column->quantity) {
  case BETA:
    return sxl_beta_of(block);
  case ALPHA:
    return sxl_alpha_of(block);
  case GAMMA:
    return block.c * block.c + block.d * block.d;
  case UNCOUPLED_BETA:
    return sxl_beta_of(block) / own_share;
  default:
    return sxl_alpha_of(block) / own_share;
  }
}

static double energy_at(const struct column *column, const struct sxl_rows *rows, int64_t row) {
  const struct particle particle = sxl_kinematics(
      rows->orbit[FIELD_DELTA][row], rows->orbit[FIELD_P0C][row], rows->kinematic_mass);
  return column->quantity == PTAU ? ptau_of(&particle) : ptau_of(&particle) / particle.beta0;
}

static int32_t fill_column(const void *source, int64_t key, void *const *values) {
  const struct sxl_rows *rows = source;
  const struct column *column = &columns[key];
  double *filled = values[0];
  for (int64_t row = 0; row < rows->count; ++row) {
    filled[row] = column->quantity <= PZETA
                      ? energy_at(column, rows, row)
                      : optical_function(column, sxl_normalizer_in(rows, row));
  }
  return SXL_OK;
}

static const struct {
  const char *name, *at_end;
} text_columns[] = {{"name", "_end_point"}, {"type", "Marker"}};

static int32_t fill_texts(const void *source, int64_t key, void *const *values) {
  const struct sxl_rows *rows = source;
  char **texts = values[0];
  for (int64_t row = 0; row < rows->count; ++row) {
    const char *text = text_columns[key].at_end;
    if (sxl_place_at(rows, row) < rows->bodies->count &&
        !(rows->has_end && row == rows->count - 1)) {
      SXL_TRY(
          sxl_table_get_text(rows->names, text_columns[key].name, sxl_place_at(rows, row), &text));
    }
    texts[row] = sxl_duplicate(text);
    if (texts[row] == NULL) {
      return SXL_ERROR_MEMORY;
    }
  }
  return SXL_OK;
}

static int32_t fill_strengths(const void *source, int64_t key, void *const *values) {
  const struct sxl_rows *rows = source;
  double *filled = values[0];
  for (int64_t row = 0; row < rows->count - 1; ++row) {
    filled[row] = rows->bodies->at[sxl_place_at(rows, row) % rows->bodies->count].strengths[key];
  }
  return SXL_OK;
}

static void add_column(struct sxl_table_builder *table, struct sxl_rows *rows, int64_t index) {
  const struct column *column = &columns[index];
  const struct sxl_shape shape = SXL_SHAPE(rows->count);
  if (column->quantity >= PTAU) {
    sxl_table_defer(table, (struct sxl_deferral){rows, fill_column, index},
                    &(struct sxl_heading){column->name, SXL_REAL, shape}, 1);
    return;
  }
  double **stored = column->quantity == POSITION ? &rows->s
                    : column->quantity == ORBIT  ? &rows->orbit[column->of]
                                                 : &rows->phases[column->of];
  *stored = sxl_table_add_reals(table, column->name, shape);
}

int32_t sxl_add_rows(struct sxl_table_builder *table, const struct sxl_compiled_line *compiled,
                     struct sxl_row_layout layout, struct sxl_rows **rows) {
  struct sxl_rows *made = *rows = sxl_object_create(&rows_class, sizeof *made);
  if (made == NULL) {
    return SXL_ERROR_MEMORY;
  }
  made->count = layout.count;
  made->has_end = layout.has_end;
  made->planes = compiled->use.planes;
  made->kinematic_mass = sxl_kinematic_mass(compiled->line);
  made->bodies = sxl_retain_bodies(compiled->bodies);
  sxl_table_retain(made->names = compiled->names);
  for (int64_t i = 0; i < SXL_COUNT_OF(text_columns); ++i) {
    sxl_table_defer(table, (struct sxl_deferral){made, fill_texts, i},
                    &(struct sxl_heading){text_columns[i].name, SXL_TEXT, SXL_SHAPE(made->count)},
                    1);
  }
  if (layout.has_places) {
    made->places = sxl_table_add_integers(table, "place", SXL_SHAPE(made->count));
  }
  for (int64_t i = 0; i < SXL_COUNT_OF(columns); ++i) {
    const enum quantity quantity = columns[i].quantity;
    if (layout.has_modes || (quantity <= PZETA && quantity != PHASE)) {
      add_column(table, made, i);
    }
  }
  /* Rows at given positions stand for no elements. */
  for (int i = 0; layout.has_end && i < STRENGTHS; ++i) {
    sxl_table_defer(table, (struct sxl_deferral){made, fill_strengths, i},
                    &(struct sxl_heading){sxl_strength_names[i], SXL_REAL, SXL_SHAPE(made->count)},
                    1);
  }
  if (layout.has_modes) {
    made->normalizers = sxl_table_add_reals(table, "W_matrix", SXL_SHAPE(made->count, N, N));
  }
  return table->status;
}

void sxl_store_orbit(struct sxl_rows *rows, int64_t row, const struct sxl_transfer *map) {
  for (int field = 0; field < N; ++field) {
    rows->orbit[field][row] = map->point.at[field];
  }
  rows->orbit[FIELD_P0C][row] = map->p0c;
}

struct sxl_vector sxl_stored_orbit(const struct sxl_rows *rows, int64_t row) {
  struct sxl_vector orbit;
  for (int field = 0; field < N; ++field) {
    orbit.at[field] = rows->orbit[field][row];
  }
  return orbit;
}
