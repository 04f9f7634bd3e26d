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
  const struct sxl_scattering_request *scattering = &work->request->scattering;
  const bool is_left_open = scattering->population > 0.0 || (count > 0 && count < SXL_PLANES);
  return work->request->beam_sizes &&
         ((is_left_open && is_light(work)) || scattering->steady_state) &&
         !work->request->is_open && !sxl_table_has(work->table->table, "eq_gemitt_x");
}

int32_t sxl_complete_sizes(const struct sxl_optics_work *work, int64_t row,
                           double sizes[SXL_PLANES]) {
  static const char *const natural[SXL_PLANES][2] = {{"eq_gemitt_x", "rad_int_eq_gemitt_x"},
                                                     {"eq_gemitt_y", "rad_int_eq_gemitt_y"},
                                                     {"eq_sigma_delta", "rad_int_sigma_delta"}};
  const struct sxl_emittances *given = &work->request->emittances;
  const double beta_gamma =
      work->rows->orbit[FIELD_P0C][row] / work->passage->line->reference.mass0;
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    sizes[mode] = mode == PLANE_ZETA              ? given->sigma_delta
                  : isnan(given->geometric[mode]) ? given->normalized[mode] / beta_gamma
                                                  : given->geometric[mode];
    SXL_TRY(default_to(work->table->table, natural[mode][0], &sizes[mode]));
    SXL_TRY(is_light(work) ? default_to(work->table->table, natural[mode][1], &sizes[mode])
                           : SXL_OK);
  }
  return SXL_OK;
}

void sxl_set_emittances(struct sxl_rows *rows, int64_t row, const double sizes[SXL_PLANES]) {
  const double p0c = rows->beam.p0c = rows->orbit[FIELD_P0C][row];
  double *modes = rows->beam.modes;
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    rows->beam.is_known[mode] = !isnan(sizes[mode]);
    modes[mode] = isnan(sizes[mode]) ? 0.0 : sizes[mode];
  }
  const struct sxl_block own = sxl_get_block(sxl_normalizer_in(rows, row), PLANE_ZETA, PLANE_ZETA);
  const double spread =
      modes[PLANE_ZETA] /
      sxl_kinematics(rows->orbit[FIELD_DELTA][row], p0c, rows->kinematic_mass).slowness;
  modes[PLANE_ZETA] = spread * spread / (own.c * own.c + own.d * own.d);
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
