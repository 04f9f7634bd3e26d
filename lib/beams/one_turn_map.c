/* A LineSegmentMap that stands for one turn of a ring. */
#include "base/memory.h"
#include "beams/taken_optics.h"
#include "kernels/math/maths.h"
#include "optics/twiss.h"

enum { N = SXL_PHASE_SPACE, MOST_WAVES = 1000 };

struct maker {
  const struct sxl_solution *ring;
  struct sxl_element *map;
  int32_t status;

  /* The cavities of one frequency add as phasors, at the synchronous particle. */
  int64_t waves;
  double frequencies[MOST_WAVES], cosines[MOST_WAVES], sines[MOST_WAVES];
};

/* After a failure these three do nothing. */
static double first_of(struct maker *maker, const char *name) {
  const double *column = NULL;
  if (maker->status == SXL_OK) {
    maker->status = sxl_read_columns(maker->ring->table, &name, 1, &column);
  }
  return column != NULL ? *column : NAN;
}

static void set_array(struct maker *maker, enum sxl_attribute_id id, const double *values,
                      int64_t count) {
  if (maker->status == SXL_OK) {
    maker->status = sxl_element_set_array(maker->map, id, (struct sxl_array){values, count});
  }
}

static void set_number(struct maker *maker, enum sxl_attribute_id id, double value) {
  if (sxl_attributes[id].kind == KIND_ARRAY) {
    set_array(maker, id, &value, 1);
  } else if (maker->status == SXL_OK) {
    maker->status = sxl_element_set_number(maker->map, id, value);
  }
}

/* The map has no coupling, so it takes the uncoupled modes of Edwards and Teng. */
static void set_betatron(struct maker *maker) {
  static const struct {
    enum sxl_attribute_id id;
    const char *column;
  } sources[] = {{ATTR_LENGTH, "length"},
                 {ATTR_QX, "qx"},
                 {ATTR_QY, "qy"},
                 {ATTR_DQX, "dqx"},
                 {ATTR_DQY, "dqy"},
                 {ATTR_DDQX, "ddqx"},
                 {ATTR_DDQY, "ddqy"},
                 {ATTR_BETX, "betx_edw_teng"},
                 {ATTR_BETY, "bety_edw_teng"},
                 {ATTR_ALFX, "alfx_edw_teng"},
                 {ATTR_ALFY, "alfy_edw_teng"},
                 {ATTR_DISPERSION_X, "dx"},
                 {ATTR_DISPERSION_PX, "dpx"},
                 {ATTR_DISPERSION_Y, "dy"},
                 {ATTR_DISPERSION_PY, "dpy"},
                 {ATTR_X_REF, "x"},
                 {ATTR_PX_REF, "px"},
                 {ATTR_Y_REF, "y"},
                 {ATTR_PY_REF, "py"}};
  for (int i = 0; i < SXL_COUNT_OF(sources); ++i) {
    set_number(maker, sources[i].id, first_of(maker, sources[i].column));
  }
}

static void add_wave(void *context, int64_t place, const struct sxl_ring_wave *wave) {
  struct maker *maker = context;
  const struct sxl_passage *passage = &maker->ring->passage;
  const int64_t row = (place - passage->first + passage->count) % passage->count;
  const double *zeta = maker->ring->rows->orbit[FIELD_ZETA];
  const double *s = passage->code->positions;
  const double clock = wave->counts_position ? 0.5 * (s[place] + s[place + 1]) : 0.0;
  const double lead = 0.5 * (zeta[row] + zeta[row + 1]) - zeta[0];
  const struct phasor phasor = sxl_phasor(wave->phase + TWO_PI * (clock - lead) / wave->wavelength);
  int64_t i = 0;
  while (i < maker->waves && maker->frequencies[i] != wave->frequency) {
    ++i;
  }
  if (i == MOST_WAVES) {
    maker->status =
        SXL_FAIL(SXL_ERROR_UNSUPPORTED, "the ring has over %d RF frequencies", MOST_WAVES);
    return;
  }
  maker->waves += i == maker->waves;
  maker->frequencies[i] = wave->frequency;
  maker->cosines[i] += wave->voltage * phasor.cos;
  maker->sines[i] += wave->voltage * phasor.sin;
}

static void set_longitudinal(struct maker *maker, double inverse_gamma_squared) {
  const struct sxl_passage *passage = &maker->ring->passage;
  if (passage->planes == SXL_PLANES) {
    sxl_visit_waves(passage->line, add_wave, maker);
  }
  double *voltages = maker->cosines;
  double *phases = maker->sines;
  for (int64_t i = 0; i < maker->waves; ++i) {
    const struct phasor sum = {.cos = maker->cosines[i], .sin = maker->sines[i]};
    voltages[i] = sqrt(sum.cos * sum.cos + sum.sin * sum.sin);
    phases[i] = sxl_atan2(sum.sin, sum.cos);
  }
  set_array(maker, ATTR_FREQUENCY_RF, maker->frequencies, maker->waves);
  set_array(maker, ATTR_VOLTAGE_RF, voltages, maker->waves);
  set_array(maker, ATTR_PHASE_RF, phases, maker->waves);
  set_array(maker, ATTR_LAG_RF, NULL, 0);
  set_number(maker, ATTR_ABSOLUTE_TIME, 0.0);
  set_number(maker, ATTR_SLIPPAGE_LENGTH, 0.0);
  const double slip = first_of(maker, "slip_factor");
  set_number(maker, ATTR_MOMENTUM_COMPACTION, slip + inverse_gamma_squared);

  /* A ring that is itself made of maps may focus without any wave. */
  const bool is_linear = passage->planes == SXL_PLANES && maker->waves == 0;
  const struct sxl_block own =
      sxl_get_block(sxl_normalizer_in(maker->ring->rows, 0), PLANE_ZETA, PLANE_ZETA);
  set_number(maker, ATTR_LONGITUDINAL_MODE,
             is_linear ? LONGITUDINAL_FIXED_TUNE : LONGITUDINAL_NONLINEAR);
  set_number(maker, ATTR_QS, is_linear ? first_of(maker, "qs") : 0.0);
  set_number(maker, ATTR_BETS, is_linear ? copysign(sxl_beta_of(own), slip) : 0.0);
}

/* Each mode shrinks by its decrement, and gets the noise that restores its equilibrium. */
static void set_radiation(struct maker *maker) {
  static const char *const names[SXL_PLANES][4] = {
      {"damping_time_x", "eq_gemitt_x", "betx_edw_teng", "alfx_edw_teng"},
      {"damping_time_y", "eq_gemitt_y", "bety_edw_teng", "alfy_edw_teng"},
      {"damping_time_zeta", "eq_sigma_delta"}};
  const bool radiates = sxl_table_has(maker->ring->table, "energy_loss");
  struct sxl_matrix damping = sxl_identity();
  struct sxl_matrix noise = {{{0}}};
  for (int mode = 0; radiates && mode < SXL_PLANES; ++mode) {
    const double decrement = first_of(maker, "t_rev0") / first_of(maker, names[mode][0]);
    const double kept = sxl_exp(mode == PLANE_ZETA ? -2.0 * decrement : -decrement);
    const double equilibrium = first_of(maker, names[mode][1]);
    if (maker->status == SXL_OK && !isfinite(equilibrium)) {
      maker->status = SXL_FAIL(SXL_ERROR_NO_SOLUTION, "radiation does not damp the ring's %s mode",
                               sxl_plane_name(mode));
    }
    if (mode == PLANE_ZETA) {
      damping.at[FIELD_DELTA][FIELD_DELTA] = kept;
      noise.at[FIELD_DELTA][FIELD_DELTA] = equilibrium * sqrt(1.0 - kept * kept);
      continue;
    }
    const double size = sqrt(first_of(maker, names[mode][2]));
    const struct sxl_block own = {size, 0.0, -first_of(maker, names[mode][3]) / size, 1.0 / size};
    sxl_set_block(&damping, mode, mode, (struct sxl_block){kept, 0.0, 0.0, kept});
    sxl_set_block(&noise, mode, mode,
                  sxl_block_scaled(own, sqrt(equilibrium * (1.0 - kept * kept))));
  }
  set_number(maker, ATTR_ENERGY_INCREMENT, radiates ? -first_of(maker, "energy_loss") : 0.0);
  set_array(maker, ATTR_DAMPING_FACTORS, (const double *)&damping, radiates ? N * N : 0);
  set_array(maker, ATTR_GAUSS_NOISE_MATRIX, (const double *)&noise, radiates ? N * N : 0);
  set_number(maker, ATTR_UNCORRELATED_RAD_DAMPING, radiates);
  set_number(maker, ATTR_CORRELATED_RAD_DAMPING, 0.0);
  set_number(maker, ATTR_UNCORRELATED_GAUSS_NOISE, 0.0);
  set_number(maker, ATTR_CORRELATED_GAUSS_NOISE, radiates);
}

static int32_t fill_map(const sxl_elements *line, const struct sxl_solution *ring,
                        struct sxl_element *map) {
  SXL_CHECK(ring->passage.count == ring->passage.line->count, SXL_ERROR_ARGUMENT,
            "a one-turn map needs the optics of the whole ring, and not of a range");
  struct maker *maker = NULL;
  SXL_NEW(maker, 1);
  maker->ring = ring;
  maker->map = map;
  sxl_elements_lock(line);
  const double inverse_gamma_squared = sxl_kinematics_in(line, 0.0).inverse_gamma0_squared;
  sxl_elements_unlock(line, SXL_OK);
  set_betatron(maker);
  set_longitudinal(maker, inverse_gamma_squared);
  set_radiation(maker);
  const int32_t status = maker->status;
  free(maker);
  return status;
}

int32_t sxl_make_one_turn_map(const sxl_elements *line, struct sxl_optics_order order,
                              struct sxl_element *map) {
  struct sxl_optics_request *request = &order.request;
  SXL_CHECK(request->synchrotron_motion || request->guess.at[FIELD_DELTA] == 0.0,
            SXL_ERROR_ARGUMENT, "a one-turn map needs the optics at a delta of 0");
  if (order.is_method_open) {
    SXL_TRY(sxl_has_rf(order.line, request->turn, &request->synchrotron_motion));
  }
  request->seeks_bucket = request->chromatic_functions = true;
  struct sxl_solution ring = {0};
  int32_t status = sxl_solve(&order, &ring);
  status = status == SXL_OK ? fill_map(line, &ring, map) : status;
  sxl_solution_free(&ring);
  return status;
}
