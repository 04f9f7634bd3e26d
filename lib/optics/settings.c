#include "optics/settings.h"

#include "lattice/frozen.h"
#include "optics/lattice_functions.h"
#include "optics/reversal.h"
#include "optics/twiss.h"

enum { N = SXL_PHASE_SPACE, VALUES_PER_PLANE = OPTICS_BETY - OPTICS_BETX };

#define ANY(name) \
  { name, 0, -1e30, 1e30, false }
#define PLACE(name) \
  { name, SXL_NONE, SXL_NONE, SXL_MAX_PLACES, true }
#define SWITCH(name) \
  { name, 0, 0, 1, true }
#define SIZE(name) \
  { name, 0, 0, 1e30, false }

const struct sxl_option sxl_optics_options[] = {
    [FIELD_X] = {"x", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_PX] = {"px", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_Y] = {"y", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_PY] = {"py", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_ZETA] = {"zeta", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_DELTA] = {"delta", 0, -0.999, DBL_MAX, false},
    [OPTICS_BETX] = SIZE("betx"),
    [OPTICS_ALFX] = ANY("alfx"),
    [OPTICS_DX] = ANY("dx"),
    [OPTICS_DPX] = ANY("dpx"),
    [OPTICS_BETY] = SIZE("bety"),
    [OPTICS_ALFY] = ANY("alfy"),
    [OPTICS_DY] = ANY("dy"),
    [OPTICS_DPY] = ANY("dpy"),
    [OPTICS_MUX] = ANY("mux"),
    [OPTICS_MUY] = ANY("muy"),
    [OPTICS_MUZETA] = ANY("muzeta"),
    [OPTICS_AX_CHROM] = ANY("ax_chrom"),
    [OPTICS_AY_CHROM] = ANY("ay_chrom"),
    [OPTICS_BX_CHROM] = ANY("bx_chrom"),
    [OPTICS_BY_CHROM] = ANY("by_chrom"),
    [OPTICS_DDX] = ANY("ddx"),
    [OPTICS_DDPX] = ANY("ddpx"),
    [OPTICS_DDY] = ANY("ddy"),
    [OPTICS_DDPY] = ANY("ddpy"),
    [OPTICS_BETS] = {"bets", 1, 1e-30, 1e30, false},
    [OPTICS_INIT_AT] = PLACE("init_at"),
    [OPTICS_START] = PLACE("start"),
    [OPTICS_END] = PLACE("end"),
    [OPTICS_SYNCHROTRON_MOTION] = SWITCH("synchrotron_motion"),
    [OPTICS_TURN] = {"turn", 0, 0, 1e15, true},
    [OPTICS_NUM_TURNS] = {"num_turns", 1, 1, 1000, true},
    [OPTICS_REVERSE] = SWITCH("reverse"),
    [OPTICS_ONLY_ORBIT] = SWITCH("only_orbit"),
    [OPTICS_RADIATION_INTEGRALS] = SWITCH("radiation_integrals"),
    [OPTICS_GEMITT_X] = SIZE("gemitt_x"),
    [OPTICS_GEMITT_Y] = SIZE("gemitt_y"),
    [OPTICS_NEMITT_X] = SIZE("nemitt_x"),
    [OPTICS_NEMITT_Y] = SIZE("nemitt_y"),
    [OPTICS_SIGMA_DELTA] = SIZE("sigma_delta"),
    [OPTICS_POPULATION] = SIZE("population"),
    [OPTICS_SIGMA_ZETA] = SIZE("sigma_zeta"),
    [OPTICS_COASTING] = SWITCH("coasting"),
    [OPTICS_COULOMB_LOG] = {"coulomb_log", 0, 0, 1000, false},
    [OPTICS_STEADY_STATE] = SWITCH("steady_state"),
    [OPTICS_COUPLED_SHARE] = {"coupled_share", 0, 0, 1, false},
    [OPTICS_OPTIONS] = {0}};

static bool is_phase(int option) {
  return option >= OPTICS_MUX && option <= OPTICS_MUZETA;
}

int32_t sxl_read_initial_row(const sxl_table *twiss, int64_t row, struct sxl_initial_row *initial) {
  struct sxl_twiss columns;
  SXL_TRY(sxl_read_twiss(twiss, &columns));
  SXL_CHECK(row >= 0 && row < columns.rows, SXL_ERROR_ARGUMENT,
            "row %" PRId64 " is outside the table's %" PRId64 " rows", row, columns.rows);
  const sxl_table *proper = sxl_table_original(twiss);
  const int64_t proper_row = proper != twiss ? columns.rows - 1 - row : row;
  *initial = (struct sxl_initial_row){.is_given = true,
                                      .synchrotron_motion = sxl_table_has(proper, "bucket_height"),
                                      .is_reversed = proper != twiss,
                                      .normalizer = sxl_normalizer_at(&columns, proper_row)};
  const double *values = NULL;
  if (sxl_table_has(proper, "synchrotron_motion")) {
    SXL_TRY(
        sxl_read_columns(proper, &sxl_optics_options[OPTICS_SYNCHROTRON_MOTION].name, 1, &values));
    initial->synchrotron_motion = *values != 0.0;
  }
  for (int option = 0; option < OPTICS_INITIAL_VALUES; ++option) {
    const char *name = sxl_optics_options[option].name;
    if (option < OPTICS_AX_CHROM || sxl_table_has(proper, name)) {
      SXL_TRY(sxl_read_columns(is_phase(option) ? twiss : proper, &name, 1, &values));
      initial->values[option] = values[is_phase(option) ? row : proper_row];
      SXL_CHECK(isfinite(initial->values[option]), SXL_ERROR_ARGUMENT,
                "row %" PRId64 " of the table has no finite %s", row, name);
    }
  }
  return SXL_OK;
}

/* An initial value in the beam's own frame. An option takes the place of the row's value. */
static double initial_value(const struct sxl_optics_settings *settings, int option) {
  const bool reverse = settings->options[OPTICS_REVERSE] != 0.0;
  const bool is_set = settings->is_set[option];
  const double value = is_set ? settings->options[option] : settings->row.values[option];
  const bool is_negated =
      is_phase(option) ? (is_set ? reverse : settings->row.is_reversed)
                       : is_set && reverse && sxl_changes_sign(sxl_optics_options[option].name);
  return is_negated ? 0.0 - value : value;
}

static int32_t stated_normalizer(const struct sxl_optics_settings *settings, bool in_6d,
                                 struct sxl_matrix *normalizer) {
  *normalizer = sxl_identity();
  const double root_bets = in_6d ? sqrt(settings->options[OPTICS_BETS]) : 1.0;
  sxl_set_block(normalizer, PLANE_ZETA, PLANE_ZETA,
                (struct sxl_block){root_bets, 0.0, 0.0, 1.0 / root_bets});
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    const int shift = VALUES_PER_PLANE * plane;
    const double beta = initial_value(settings, OPTICS_BETX + shift);
    SXL_CHECK(beta > 0.0, SXL_ERROR_ARGUMENT,
              "an open line needs both betx and bety, above 0, but %s is %s",
              sxl_optics_options[OPTICS_BETX + shift].name,
              settings->is_set[OPTICS_BETX + shift] ? "0" : "not given");
    const double size = sqrt(beta);
    const double alpha = initial_value(settings, OPTICS_ALFX + shift);
    sxl_set_block(normalizer, plane, plane,
                  (struct sxl_block){size, 0.0, (0.0 - alpha) / size, 1.0 / size});
    sxl_set_block(normalizer, plane, PLANE_ZETA,
                  (struct sxl_block){0.0, initial_value(settings, OPTICS_DX + shift) / root_bets,
                                     0.0, initial_value(settings, OPTICS_DPX + shift) / root_bets});
  }
  return SXL_OK;
}

static bool sets_any(const struct sxl_optics_settings *settings, int first, int last) {
  bool is_set = false;
  for (int option = first; option <= last; ++option) {
    is_set |= settings->is_set[option];
  }
  return is_set;
}

static struct sxl_optional_place place_of(const struct sxl_optics_settings *settings, int option) {
  const int64_t place = (int64_t)settings->options[option];
  return (struct sxl_optional_place){place != SXL_NONE, place};
}

static int32_t open_request(const struct sxl_optics_settings *settings, bool is_frozen,
                            struct sxl_optics_request *request) {
  struct sxl_initial_values *initial = &request->initial;
  if (!settings->is_set[OPTICS_SYNCHROTRON_MOTION]) {
    request->synchrotron_motion =
        !is_frozen && (!settings->row.is_given || settings->row.synchrotron_motion);
  }
  for (int field = 0; field < N; ++field) {
    request->guess.at[field] = initial_value(settings, field);
  }
  for (int plane = 0; plane < SXL_PLANES; ++plane) {
    initial->phases[plane] = initial_value(settings, OPTICS_MUX + plane);
  }
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    initial->chromatic_a[plane] = initial_value(settings, OPTICS_AX_CHROM + plane);
    initial->chromatic_b[plane] = initial_value(settings, OPTICS_BX_CHROM + plane);
  }
  for (int field = 0; field < FIELD_ZETA; ++field) {
    initial->second_dispersion[field] = initial_value(settings, OPTICS_DDX + field);
  }
  initial->at = place_of(settings, OPTICS_INIT_AT);
  if (!settings->row.is_given || sets_any(settings, OPTICS_BETX, OPTICS_DPY) ||
      settings->is_set[OPTICS_BETS]) {
    return stated_normalizer(settings, request->synchrotron_motion, &initial->normalizer);
  }
  initial->normalizer = settings->row.normalizer;
  if (!request->synchrotron_motion) {
    sxl_remove_third_mode(&initial->normalizer);
  }
  return SXL_OK;
}

static int32_t read_emittances(const struct sxl_optics_settings *settings,
                               struct sxl_emittances *emittances) {
  double given[OPTICS_OPTIONS];
  for (int option = OPTICS_GEMITT_X; option <= OPTICS_SIGMA_DELTA; ++option) {
    given[option] = settings->is_set[option] ? settings->options[option] : NAN;
  }
  *emittances = (struct sxl_emittances){{given[OPTICS_GEMITT_X], given[OPTICS_GEMITT_Y]},
                                        {given[OPTICS_NEMITT_X], given[OPTICS_NEMITT_Y]},
                                        given[OPTICS_SIGMA_DELTA]};
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    SXL_CHECK(isnan(emittances->geometric[plane]) || isnan(emittances->normalized[plane]),
              SXL_ERROR_ARGUMENT, "both %s and %s are given",
              sxl_optics_options[OPTICS_GEMITT_X + plane].name,
              sxl_optics_options[OPTICS_NEMITT_X + plane].name);
  }
  return SXL_OK;
}

static int32_t read_scattering(const double *options, struct sxl_optics_request *request) {
  for (int option = OPTICS_SIGMA_ZETA; option <= OPTICS_COUPLED_SHARE; ++option) {
    SXL_CHECK(options[option] == 0.0 || options[OPTICS_POPULATION] > 0.0, SXL_ERROR_ARGUMENT,
              "%s is for intrabeam scattering, which also needs the population",
              sxl_optics_options[option].name);
  }
  const struct sxl_scattering_request given = {.population = options[OPTICS_POPULATION],
                                               .sigma_zeta = options[OPTICS_SIGMA_ZETA],
                                               .coulomb_log = options[OPTICS_COULOMB_LOG],
                                               .coasting = options[OPTICS_COASTING] != 0.0,
                                               .steady_state = options[OPTICS_STEADY_STATE] != 0.0,
                                               .coupled_share = options[OPTICS_COUPLED_SHARE]};
  SXL_CHECK(given.population == 0.0 || !request->is_open, SXL_ERROR_UNSUPPORTED,
            "intrabeam scattering needs the periodic optics of a ring");
  SXL_CHECK(!given.coasting || (given.sigma_zeta == 0.0 && !given.steady_state), SXL_ERROR_ARGUMENT,
            "a coasting beam has no %s", given.steady_state ? "steady_state" : "sigma_zeta");
  SXL_CHECK(given.coupled_share == 0.0 || given.steady_state, SXL_ERROR_ARGUMENT,
            "coupled_share is for the steady_state");
  request->scattering = given;
  return SXL_OK;
}

int32_t sxl_make_order(const struct sxl_optics_settings *settings, const sxl_elements *line,
                       struct sxl_optics_order *order) {
  const double *options = settings->options;
  const bool is_open = settings->row.is_given || sets_any(settings, OPTICS_BETX, OPTICS_BETS) ||
                       options[OPTICS_INIT_AT] != SXL_NONE;
  sxl_elements_lock(line);
  const bool converges = line->options[LINE_CONVERGED_OPTICS] != 0.0;
  const bool is_frozen = sxl_frozen_in(line) != 0;
  sxl_elements_unlock(line, SXL_OK);
  *order = (struct sxl_optics_order){
      .line = line,
      .request = {.synchrotron_motion = options[OPTICS_SYNCHROTRON_MOTION] != 0.0,
                  .turn = (int64_t)options[OPTICS_TURN],
                  .num_turns =
                      settings->is_set[OPTICS_NUM_TURNS] ? (int64_t)options[OPTICS_NUM_TURNS] : 0,
                  .start = place_of(settings, OPTICS_START),
                  .end = place_of(settings, OPTICS_END),
                  .reverse = options[OPTICS_REVERSE] != 0.0,
                  .is_open = is_open,
                  .only_orbit = options[OPTICS_ONLY_ORBIT] != 0.0,
                  .chromatic_functions = true,
                  .radiation_integrals = options[OPTICS_RADIATION_INTEGRALS] != 0.0,
                  .beam_sizes = true},
      .is_method_open = !is_open && !settings->is_set[OPTICS_SYNCHROTRON_MOTION] &&
                        options[FIELD_ZETA] == 0.0 && options[FIELD_DELTA] == 0.0,
      .converges = converges};
  for (int field = 0; field < N; ++field) {
    order->request.guess.at[field] = options[field];
  }
  SXL_TRY(read_emittances(settings, &order->request.emittances));
  SXL_TRY(read_scattering(options, &order->request));
  return is_open ? open_request(settings, is_frozen, &order->request) : SXL_OK;
}
