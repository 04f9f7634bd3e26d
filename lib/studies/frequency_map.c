/* Frequency map analysis. An item is one point of a rectangular grid of amplitudes. */
#include "base/memory.h"
#include "model/radiation_state.h"
#include "studies/lyapunov.h"
#include "studies/orbit.h"
#include "studies/range.h"
#include "studies/tunes.h"

#include <string.h>

enum { FMA_X_MIN = AMPLITUDE_OPTIONS, FMA_Y_MIN, FMA_X_MAX, FMA_Y_MAX };
enum { FMA_X_STEPS = FMA_Y_MAX + 1, FMA_Y_STEPS, FMA_WINDOW_ORDER, FMA_FLI };

static const struct sxl_option options[] = {SXL_STUDY_OPTIONS(2000),
                                            SXL_AMPLITUDE_OPTIONS,
                                            [FMA_X_MIN] = {"x_min", 0, -1e9, 1e9, false},
                                            [FMA_Y_MIN] = {"y_min", 0, -1e9, 1e9, false},
                                            [FMA_X_MAX] = {"x_max", 0, -1e9, 1e9, false},
                                            [FMA_Y_MAX] = {"y_max", 0, -1e9, 1e9, false},
                                            [FMA_X_STEPS] = {"x_steps", 64, 1, 1e7, true},
                                            [FMA_Y_STEPS] = {"y_steps", 64, 1, 1e7, true},
                                            [FMA_WINDOW_ORDER] = {"window_order", 2, 1, 4, true},
                                            [FMA_FLI] = {"fli", 0, 0, 1, true},
                                            {0}};

/* An item's words. Its tunes are kept as offsets from those of the closed orbit. Those of the
 * Lyapunov indicator may follow. */
enum { SURVIVED, LINEAR_TUNES, SHIFTS = LINEAR_TUNES + NAFF_MODES };
enum { ITEM_WORDS = SHIFTS + NAFF_TUNES_EACH };

/* Each half of the turns must be longer than the main lobe of the widest window. */
enum { FEWEST_TURNS = 32 };

/* A smaller change of tune is rounding. */
#define LEAST_DRIFT 1e-16
/* Below this slip factor, the phase that chromaticity ties to zeta is not removed. */
#define LEAST_SLIP 1e-6
#define LOG_TEN 0x1.26bb1bbb55516p+1

static bool has_fli(const struct sxl_study_run *run) {
  return run->options[FMA_FLI] != 0.0;
}

static int64_t steps_in(const struct sxl_study_run *run, int plane) {
  return (int64_t)run->options[FMA_X_STEPS + plane];
}

/* Points lie in the middle of their cells, since a mode without amplitude shows no tune. */
static double amplitude_at(const struct sxl_study_run *run, int plane, int64_t step) {
  const double *option = run->options + plane;
  return option[FMA_X_MIN] +
         (option[FMA_X_MAX] - option[FMA_X_MIN]) * ((double)step + 0.5) / option[FMA_X_STEPS];
}

/* The monitor goes at the end, so that every element keeps its place, and with it its random
 * numbers. */
static int32_t append_monitor(sxl_elements *line, double turns) {
  int64_t place = 0;
  SXL_TRY(sxl_elements_append(line, "Monitor", NULL, &place));
  return sxl_elements_set_number(line, line->places[place]->name, "samples", turns);
}

static bool has_end(const struct sxl_study_run *run, int plane) {
  return run->is_set[FMA_X_MAX + plane];
}

static int32_t choose_grid(struct sxl_study_run *run) {
  double *option = run->options;
  if (!has_end(run, PLANE_X) || !has_end(run, PLANE_Y)) {
    struct sxl_range range;
    SXL_TRY(sxl_find_range(run, 0.01, HALF_PI - 0.01, &range));
    option[FMA_X_MAX] = has_end(run, PLANE_X) ? option[FMA_X_MAX] : range.x;
    option[FMA_Y_MAX] = has_end(run, PLANE_Y) ? option[FMA_Y_MAX] : range.y;
  }
  for (int plane = 0; plane < NAFF_MODES; ++plane) {
    SXL_CHECK(option[FMA_X_MAX + plane] > option[FMA_X_MIN + plane], SXL_ERROR_ARGUMENT,
              "set %s, the end of the grid, above %s", options[FMA_X_MAX + plane].name,
              options[FMA_X_MIN + plane].name);
  }
  return SXL_OK;
}

static int32_t plan(struct sxl_study_run *run) {
  SXL_CHECK(run->plan.last_turn >= FEWEST_TURNS, SXL_ERROR_ARGUMENT,
            "turns is %" PRId64 ", but finding tunes takes at least %d", run->plan.last_turn,
            FEWEST_TURNS);
  run->plan.items = steps_in(run, PLANE_X) * steps_in(run, PLANE_Y);
  run->plan.item_words = ITEM_WORDS + (has_fli(run) ? LYAPUNOV_WORDS : 0);
  run->plan.bytes_per_item =
      sxl_tune_search_bytes(run->plan.last_turn) + (has_fli(run) ? LYAPUNOV_BYTES : 0);
  bool has_range = false;
  for (int option = FMA_X_MIN; option <= FMA_Y_MAX; ++option) {
    has_range |= run->options[option] != 0.0;
  }
  SXL_TRY(sxl_plan_amplitudes(run, has_range));
  /* Damping would move each particle through the tunes of all smaller amplitudes. Release 0.1 left
   * damping on, and one map must not have points of both kinds. */
  for (int64_t variant = 0; !run->is_of_0_1 && variant < run->variants; ++variant) {
    SXL_TRY(sxl_elements_set_model(run->lines[variant], "radiation", "off"));
  }
  sxl_forget_optics(run);
  SXL_TRY(choose_grid(run));
  for (int64_t variant = 0; variant < run->variants; ++variant) {
    SXL_TRY(append_monitor(run->lines[variant], run->options[STUDY_TURNS]));
  }
  sxl_forget_optics(run);
  return SXL_OK;
}

static int32_t make(struct sxl_study_run *run, const struct sxl_study_part *part,
                    sxl_particles **particles) {
  SXL_TRY(sxl_study_create_particles(run, part, particles));
  const int64_t columns = steps_in(run, PLANE_X);
  for (int64_t i = 0; i < part->count; ++i) {
    sxl_reals(*particles, FIELD_X)[i] = amplitude_at(run, PLANE_X, (part->begin + i) % columns);
    sxl_reals(*particles, FIELD_Y)[i] = amplitude_at(run, PLANE_Y, (part->begin + i) / columns);
  }
  return sxl_place_at_amplitudes(run, part->variant, *particles);
}

/* The linear modes. Records hold delta for pzeta, which is right to first order; the error adds
 * weak spectral lines at harmonics of the synchrotron tune, and moves no line. */
static int32_t read_modes_of(const sxl_table *twiss, bool synchrotron_motion,
                             struct sxl_matrix *modes, struct sxl_matrix *normalizer,
                             double *tunes) {
  static const char *const names[] = {"qx", "qy", "W_matrix"};
  const double *columns[SXL_COUNT_OF(names)];
  SXL_TRY(sxl_read_columns(twiss, names, SXL_COUNT_OF(names), columns));
  memcpy(modes->at, columns[NAFF_MODES], sizeof modes->at);
  *normalizer = sxl_inverse(*modes);
  for (int row = 0; row < 2 * NAFF_MODES && !synchrotron_motion; ++row) {
    /* Without RF, zeta slips without bound. */
    normalizer->at[row][FIELD_ZETA] = 0.0;
  }
  tunes[PLANE_X] = *columns[PLANE_X];
  tunes[PLANE_Y] = *columns[PLANE_Y];
  return SXL_OK;
}

static int32_t equip(struct sxl_study_run *run, const struct sxl_study_part *part,
                     int64_t job_variant) {
  if (!has_fli(run)) {
    return SXL_OK;
  }
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_study_optics(run, part->variant, run->options[STUDY_DELTA], &twiss));
  struct sxl_matrix modes;
  struct sxl_matrix normalizer;
  double tunes[NAFF_MODES];
  SXL_TRY(read_modes_of(twiss, run->synchrotron_motion, &modes, &normalizer, tunes));
  return sxl_attach_lyapunov(run, part, job_variant, &modes, &normalizer);
}

/* In a turn, zeta changes by -slip_factor * length * delta, and the phase by chromaticity * delta.
 * So the phase follows zeta, except near transition. */
static int32_t read_chromatic_phases(const sxl_table *twiss, struct sxl_tune_search *search) {
  static const char *const names[] = {"dqx", "dqy", "slip_factor", "length"};
  const double *columns[SXL_COUNT_OF(names)];
  SXL_TRY(sxl_read_columns(twiss, names, SXL_COUNT_OF(names), columns));
  const double slip = -*columns[2] * *columns[3];
  for (int mode = 0; mode < NAFF_MODES; ++mode) {
    search->cycles_per_zeta[mode] = fabs(*columns[2]) > LEAST_SLIP ? *columns[mode] / slip : 0.0;
  }
  search->has_sidebands = true;
  return SXL_OK;
}

static double nearest_alias(double tune) {
  return tune - rint(tune);
}

static void keep_item(const struct sxl_study_part *part, int64_t i, const double *linear,
                      const double *found, union sxl_word *words) {
  const bool alive = sxl_integers(part->particles, FIELD_STATE)[part->first + i] > 0;
  words[SURVIVED].integer = sxl_integers(part->particles, FIELD_AT_TURN)[part->first + i];
  for (int which = 0; which < NAFF_TUNES_EACH; ++which) {
    const double tune = linear[which % NAFF_MODES];
    words[LINEAR_TUNES + which % NAFF_MODES].number = tune;
    words[SHIFTS + which].number = alive ? nearest_alias(found[which] - nearest_alias(tune)) : NAN;
    if (isnan(words[SHIFTS + which].number)) {
      words[SHIFTS + which].number = NAN; /* Devices differ in a NaN's other bits. */
    }
  }
}

static int32_t collect(struct sxl_study_run *run, const struct sxl_study_part *part) {
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_study_optics(run, part->variant, run->options[STUDY_DELTA], &twiss));
  struct sxl_tune_search search = {.window_order = (int)run->options[FMA_WINDOW_ORDER],
                                   .first = part->first,
                                   .count = part->count};
  const double *linear = search.linear_tunes;
  struct sxl_matrix modes;
  SXL_TRY(read_modes_of(twiss, run->synchrotron_motion, &modes, &search.normalizer,
                        search.linear_tunes));
  SXL_TRY(run->synchrotron_motion ? read_chromatic_phases(twiss, &search) : SXL_OK);
  search.drift =
      run->synchrotron_motion ? sxl_find_rf_systems(run->lines[part->variant]).drift : 0.0;
  double *found = NULL;
  SXL_NEW(found, part->count * NAFF_TUNES_EACH);
  const int32_t status = sxl_find_tunes(part->job, &search, found);
  for (int64_t i = 0; status == SXL_OK && i < part->count; ++i) {
    keep_item(part, i, linear, found + i * NAFF_TUNES_EACH,
              sxl_item_words(run, part->variant, part->begin + i));
  }
  free(found);
  return status;
}

/* ---- The result ----------------------------------------------------------------------------- */

static double diffusion_of(const union sxl_word *shifts) {
  const double x = nearest_alias(shifts[NAFF_MODES + PLANE_X].number - shifts[PLANE_X].number);
  const double y = nearest_alias(shifts[NAFF_MODES + PLANE_Y].number - shifts[PLANE_Y].number);
  const double drift = sqrt(x * x + y * y);
  return isnan(drift) ? NAN : sxl_log(fmax(drift, LEAST_DRIFT)) / LOG_TEN;
}

static int32_t add_plane(const struct sxl_study_run *run, int plane,
                         struct sxl_table_builder *table) {
  static const char *const names[NAFF_MODES][2] = {{"x", "linear_qx"}, {"y", "linear_qy"}};
  double *amplitudes = sxl_table_add_reals(table, names[plane][0], SXL_SHAPE(steps_in(run, plane)));
  double *linear = sxl_table_add_reals(table, names[plane][1], SXL_SHAPE(run->variants));
  SXL_TRY(table->status);
  for (int64_t step = 0; step < steps_in(run, plane); ++step) {
    amplitudes[step] = amplitude_at(run, plane, step);
  }
  for (int64_t variant = 0; variant < run->variants; ++variant) {
    linear[variant] = sxl_item_words(run, variant, 0)[LINEAR_TUNES + plane].number;
  }
  return SXL_OK;
}

static int32_t tabulate(struct sxl_study_run *run, struct sxl_table_builder *table) {
  static const char *const names[NAFF_TUNES_EACH] = {"qx", "qy", "qx_late", "qy_late"};
  sxl_tabulate_amplitudes(run, table);
  SXL_TRY(add_plane(run, PLANE_X, table));
  SXL_TRY(add_plane(run, PLANE_Y, table));
  sxl_table_add_integer(table, "is_damped", sxl_find_radiation(run->lines[0]) != RADIATION_NONE);
  const struct sxl_shape shape =
      SXL_SHAPE(run->variants, steps_in(run, PLANE_Y), steps_in(run, PLANE_X));
  double *tunes[NAFF_TUNES_EACH];
  for (int which = 0; which < NAFF_TUNES_EACH; ++which) {
    tunes[which] = sxl_table_add_reals(table, names[which], shape);
  }
  double *diffusion = sxl_table_add_reals(table, "diffusion", shape);
  int64_t *survived = sxl_table_add_integers(table, "survived", shape);
  double *fli = has_fli(run) ? sxl_table_add_reals(table, "fli", shape) : NULL;
  SXL_TRY(table->status);
  for (int64_t item = 0; item < run->variants * run->plan.items; ++item) {
    const union sxl_word *words = sxl_item_words(run, 0, item);
    for (int which = 0; which < NAFF_TUNES_EACH; ++which) {
      tunes[which][item] =
          words[LINEAR_TUNES + which % NAFF_MODES].number + words[SHIFTS + which].number;
    }
    diffusion[item] = diffusion_of(words + SHIFTS);
    survived[item] = words[SURVIVED].integer;
    if (fli != NULL) {
      fli[item] = survived[item] == run->plan.last_turn ? sxl_lyapunov_indicator(run, words) : NAN;
    }
  }
  return SXL_OK;
}

const struct sxl_study_kind sxl_frequency_map = {.name = "fma",
                                                 .options = options,
                                                 .plan = plan,
                                                 .make = make,
                                                 .equip = equip,
                                                 .collect = collect,
                                                 .tabulate = tabulate};
