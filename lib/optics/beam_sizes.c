#include "optics/beam_sizes.h"

#include "optics/energy_loss.h"
#include "optics/twiss.h"

enum { N = SXL_PHASE_SPACE };

/* Leaves a value that is given, and one that the table lacks. */
static int32_t default_to(const sxl_table *table, const char *name, double *value) {
  if (isnan(*value) && sxl_table_has(table, name)) {
    const double *found = NULL;
    SXL_TRY(sxl_read_columns(table, &name, 1, &found));
    *value = *found;
  }
  return SXL_OK;
}

/* Heavier beams keep the emittances that they came with. */
static bool is_light(const struct sxl_optics_work *work) {
  return work->passage->line->reference.mass0 < SXL_HEAVIEST_ELECTRON;
}

bool sxl_sizes_need_integrals(const struct sxl_optics_work *work) {
  const struct sxl_emittances *given = &work->request->emittances;
  int count = !isnan(given->sigma_delta);
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    count += !isnan(given->geometric[mode]) || !isnan(given->normalized[mode]);
  }
  return work->request->beam_sizes && count > 0 && count < SXL_PLANES && is_light(work) &&
         !work->request->is_open && !sxl_table_has(work->table->table, "eq_gemitt_x");
}

int32_t sxl_choose_emittances(const struct sxl_optics_work *work, int64_t row) {
  static const char *const natural[SXL_PLANES][2] = {{"eq_gemitt_x", "rad_int_eq_gemitt_x"},
                                                     {"eq_gemitt_y", "rad_int_eq_gemitt_y"},
                                                     {"eq_sigma_delta", "rad_int_sigma_delta"}};
  const struct sxl_emittances *given = &work->request->emittances;
  struct sxl_rows *rows = work->rows;
  const double p0c = rows->orbit[FIELD_P0C][row];
  const double beta_gamma = p0c / work->passage->line->reference.mass0;
  rows->beam.p0c = p0c;
  double *modes = rows->beam.modes;
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    modes[mode] = mode == PLANE_ZETA              ? given->sigma_delta
                  : isnan(given->geometric[mode]) ? given->normalized[mode] / beta_gamma
                                                  : given->geometric[mode];
    SXL_TRY(default_to(work->table->table, natural[mode][0], &modes[mode]));
    SXL_TRY(is_light(work) ? default_to(work->table->table, natural[mode][1], &modes[mode])
                           : SXL_OK);
    rows->beam.is_known[mode] = !isnan(modes[mode]);
    modes[mode] = isnan(modes[mode]) ? 0.0 : modes[mode];
  }
  const struct sxl_block own = sxl_get_block(sxl_normalizer_in(rows, row), PLANE_ZETA, PLANE_ZETA);
  const double spread =
      modes[PLANE_ZETA] /
      sxl_kinematics(rows->orbit[FIELD_DELTA][row], p0c, rows->kinematic_mass).slowness;
  modes[PLANE_ZETA] = spread * spread / (own.c * own.c + own.d * own.d);
  return SXL_OK;
}

/* Whether a transverse coordinate belongs mostly to the other mode, whose emittance is unknown. */
static bool is_of_unknown_mode(const struct sxl_rows *rows, const double *entries, int64_t plane) {
  if (plane == PLANE_ZETA || rows->beam.is_known[1 - plane]) {
    return false;
  }
  const double *own = entries + 2 * plane;
  const double *other = entries + 2 * (1 - plane);
  return other[0] * other[0] + other[1] * other[1] > own[0] * own[0] + own[1] * own[1];
}

static int32_t fill_sizes(const void *source, int64_t field, void *const *values) {
  const struct sxl_rows *rows = source;
  double *sizes = values[0];
  for (int64_t row = 0; row < rows->count; ++row) {
    const double *entries = sxl_normalizer_in(rows, row)->at[field];
    double variance = is_of_unknown_mode(rows, entries, field / 2) ? NAN : 0.0;
    for (int j = 0; j < N; ++j) {
      /* A coasting beam has no size in zeta. */
      const bool counts = entries[j] != 0.0 && (j != FIELD_ZETA || rows->planes == SXL_PLANES);
      variance += counts ? rows->beam.modes[j / 2] * entries[j] * entries[j] : 0.0;
    }
    sizes[row] = sqrt(variance * rows->beam.p0c / rows->orbit[FIELD_P0C][row]);
  }
  return SXL_OK;
}

void sxl_add_beam_sizes(struct sxl_table_builder *table, struct sxl_rows *rows) {
  static const char *const names[N] = {"sigma_x",  "sigma_px",   "sigma_y",
                                       "sigma_py", "sigma_zeta", "sigma_pzeta"};
  for (int field = 0; field < N; ++field) {
    if (rows->beam.is_known[field / 2] && (field != FIELD_ZETA || rows->planes == SXL_PLANES)) {
      sxl_table_defer(table, (struct sxl_deferral){rows, fill_sizes, field},
                      &(struct sxl_heading){names[field], SXL_REAL, SXL_SHAPE(rows->count)}, 1);
    }
  }
}
