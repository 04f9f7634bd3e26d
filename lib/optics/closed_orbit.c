/* Newton's method, damped by the natural monotonicity test: a step is halved until the next
 * correction, computed with the old matrix, is smaller than the present one. */
#include "optics/closed_orbit.h"

#include "optics/coasting.h"
#include "optics/normal_form.h"
#include "optics/rf_potential.h"
#include "particles/particles.h"

enum { MOST_STEPS = 50, MOST_HALVINGS = 20 };

/* Corrections are measured in these units, within which a map is linear: a hundredth of the size of
 * the LHC's beam, and a thousandth of a short RF wave. */
static const struct sxl_vector units = {{0x1p-20, 0x1p-24, 0x1p-20, 0x1p-24, 0x1p-13, 0x1p-18}};

/* The search ends after a correction of the first size, and at once if it is below the second. */
#define TOLERANCE 1e-6
#define NEGLIGIBLE 1e-9

/* The rounding error that is allowed in energy changes that cancel. */
#define ENERGY_TOLERANCE 1e-12

/* An offset that grows by this factor shows an instability. It is ten times the greatest growth in
 * a stable ring with beta from 1 cm to 10 km. */
#define RUNAWAY_GROWTH 1e4

/* The limit on the first step in zeta, in metres: less than a quarter of any RF wavelength. */
#define FIRST_ZETA_REACH 2e-3

/* The relative growth of amplitude that is allowed in a turn. Rounded matrices need MOST_GROWTH.
 * The larger limit is for radiating rings, whose negative damping times tell more than an error
 * would, and for 4-D blocks with RF multipoles, which are not quite symplectic. */
#define MOST_GROWTH 1e-5
#define MOST_EXPLAINED_GROWTH 1e-3

/* A flat potential has no linear mode, so the closure raises its slope to this fraction of the
 * mean. */
#define LEAST_STIFFNESS 0.02

/* The phase advance of ideal RF, in radians a turn. */
#define IDEAL_ADVANCE 0.02

/* The greatest relative change of the reference momentum in a turn of a ramp. */
#define STEEPEST_RAMP 1e-3

struct attempt {
  struct sxl_vector start;
  struct sxl_transfer turn;
};

static double size_of(const struct sxl_passage *passage, struct sxl_vector vector) {
  double square = 0.0;
  for (int i = 0; i < 2 * passage->planes; ++i) {
    const double scaled = vector.at[i] / units.at[i];
    square += scaled * scaled;
  }
  return sqrt(square);
}

static struct sxl_vector residual_of(const struct attempt *attempt) {
  struct sxl_vector residual;
  for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    residual.at[i] = attempt->start.at[i] - attempt->turn.point.at[i];
  }
  return residual;
}

/* The correction to `attempt` by the matrix of `base`. */
static struct sxl_vector correction_of(const struct sxl_passage *passage,
                                       const struct attempt *base, const struct attempt *attempt) {
  const double rate = sxl_starting_rate(passage, base->start.at[FIELD_DELTA]);
  struct sxl_vector residual = residual_of(attempt);
  residual.at[FIELD_DELTA] *= rate;
  struct sxl_vector correction = sxl_solve_periodic(&base->turn.matrix, passage->planes, residual);
  correction.at[FIELD_DELTA] /= rate;
  return correction;
}

/* Moves `best` by `fraction` of the correction, halved until the step passes the monotonicity test.
 * If no step passes, `best` stays. */
static int32_t advance(const struct sxl_passage *passage, struct attempt *best,
                       struct sxl_vector correction, double fraction, int halvings,
                       bool *advanced) {
  *advanced = false;
  for (int halving = 0; halving <= halvings && !*advanced; ++halving) {
    struct attempt trial = *best;
    for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
      trial.start.at[i] += fraction * correction.at[i];
    }
    const int32_t status = sxl_pass(passage, trial.start, &trial.turn);
    if (status != SXL_ERROR_NO_SOLUTION) {
      SXL_TRY(status);
      *advanced = size_of(passage, correction_of(passage, best, &trial)) <
                  (1.0 - 0.5 * fraction) * size_of(passage, correction);
      *best = *advanced ? trial : *best;
    }
    fraction *= 0.5;
  }
  return SXL_OK;
}

static int32_t find_modes(const struct sxl_passage *passage, const struct sxl_matrix *turn,
                          struct sxl_matrix *normalizer) {
  bool explained = sxl_radiates(passage->line);
  for (int i = 0; passage->planes < SXL_PLANES && i < FIELD_ZETA; ++i) {
    explained |= turn->at[i][FIELD_ZETA] != 0.0;
  }
  return sxl_normal_form(turn, passage->planes, explained ? MOST_EXPLAINED_GROWTH : MOST_GROWTH,
                         normalizer);
}

static int32_t fail_to_close(const struct sxl_passage *passage, const struct attempt *best) {
  struct sxl_matrix normalizer;
  if (find_modes(passage, &best->turn.matrix, &normalizer) != SXL_OK) {
    sxl_error_prefix("; there, ");
  } else {
    sxl_error_set("%s", "");
  }
  const struct sxl_vector residual = residual_of(best);
  int worst = 0;
  for (int i = 1; i < 2 * passage->planes; ++i) {
    if (fabs(residual.at[i] / units.at[i]) > fabs(residual.at[worst] / units.at[worst])) {
      worst = i;
    }
  }
  sxl_error_prefix("no closed orbit was found in the %s plane: the best start misses itself by "
                   "%.3g in %s",
                   sxl_plane_name(worst / 2), fabs(residual.at[worst]), sxl_fields[worst].name);
  return SXL_ERROR_NO_SOLUTION;
}

static int32_t close_orbit(const struct sxl_passage *passage, struct attempt *best) {
  const double first_zeta = best->start.at[FIELD_ZETA];
  for (int step = 0; step < MOST_STEPS; ++step) {
    if (size_of(passage, residual_of(best)) == 0.0) {
      return SXL_OK;
    }
    const struct sxl_vector correction = correction_of(passage, best, best);
    if (!sxl_vector_is_finite(correction)) {
      break;
    }
    /* The map is linear within one unit, so there only rounding can make a whole
     * step fail. */
    const double size = size_of(passage, correction);
    if (size <= NEGLIGIBLE) {
      return SXL_OK;
    }
    const bool linear = size <= 1.0;
    bool advanced = false;
    /* Near the crest of the RF, a whole step would jump to another bucket. */
    const double reach = fabs(best->start.at[FIELD_ZETA] - first_zeta) + FIRST_ZETA_REACH;
    const double zeta_step = fabs(correction.at[FIELD_ZETA]);
    SXL_TRY(advance(passage, best, correction, zeta_step > reach ? reach / zeta_step : 1.0,
                    linear ? 0 : MOST_HALVINGS, &advanced));
    if (size <= TOLERANCE || (linear && !advanced)) {
      return SXL_OK;
    }
    if (!advanced) {
      break;
    }
  }
  return fail_to_close(passage, best);
}

struct runaway {
  int plane; /* SXL_PLANES until an offset has grown too much. */
  int64_t place;
};

static void note_growth(void *context, int64_t place, const struct sxl_transfer *map) {
  struct runaway *runaway = context;
  for (int plane = 0; runaway->plane == SXL_PLANES && plane < PLANE_ZETA; ++plane) {
    if (fabs(sxl_get_block(&map->matrix, plane, plane).a) > RUNAWAY_GROWTH) {
      *runaway = (struct runaway){plane, place};
    }
  }
}

/* A very unstable ring loses the particle, or has a matrix in which rounding and coupling have
 * mixed the planes. So the message names the plane in which offsets
 * grew first. */
static int32_t diagnose_instability(const struct sxl_passage *passage, struct sxl_vector guess) {
  struct runaway runaway = {SXL_PLANES, 0};
  const struct sxl_matrix identity = sxl_identity();
  const int32_t status = sxl_trace_passage(passage, guess, &identity, note_growth, &runaway);
  if (runaway.plane == SXL_PLANES || (status != SXL_OK && status != SXL_ERROR_NO_SOLUTION)) {
    return status != SXL_OK ? status : SXL_ERROR_NO_SOLUTION;
  }
  if (status == SXL_OK) {
    sxl_error_set("%s", "");
  } else {
    sxl_error_prefix("; ");
  }
  const int64_t place = sxl_place_of_row(passage, runaway.place - 1);
  sxl_error_prefix(
      "the motion is unstable in the %s plane, where offsets have grown by a factor of "
      "%g after element '%s' at index %" PRId64,
      sxl_plane_name(runaway.plane), RUNAWAY_GROWTH, passage->line->places[place]->name, place);
  return SXL_ERROR_NO_SOLUTION;
}

static int32_t check_energy(const struct sxl_passage *passage, const struct attempt *first) {
  const double p0c = passage->p0c;
  const bool has_rf = passage->rf.voltage > 0.0 || passage->has_ideal_rf ||
                      first->turn.matrix.at[FIELD_DELTA][FIELD_ZETA] != 0.0;
  const double most_change = passage->rf.voltage > 0.0 ? STEEPEST_RAMP : ENERGY_TOLERANCE;
  SXL_CHECK(fabs(first->turn.p0c - p0c) <= most_change * p0c, SXL_ERROR_NO_SOLUTION,
            "the line has no closed orbit: its reference momentum goes from %.15g to %.15g eV", p0c,
            first->turn.p0c);
  SXL_CHECK(has_rf || passage->planes < SXL_PLANES, SXL_ERROR_NO_SOLUTION,
            "No RF: nothing focuses in the longitudinal plane, since the line has no RF voltage. "
            "Optics in 6-D need it, and those in 4-D do not");
  SXL_CHECK(passage->rf.stray == NULL, SXL_ERROR_NO_SOLUTION,
            "the line has no closed orbit: the wave of '%s' slips against that of '%s' from turn "
            "to turn",
            passage->rf.stray->name, passage->rf.main->name);
  return SXL_OK;
}

static int32_t close_from_start(const struct sxl_passage *passage, struct attempt *best) {
  SXL_TRY(sxl_pass(passage, best->start, &best->turn));
  return close_orbit(passage, best);
}

static int32_t close_with_ideal_rf(struct sxl_passage *passage, struct attempt *best) {
  passage->closure.delta += residual_of(best).at[FIELD_DELTA];
  passage->closure.focusing =
      -IDEAL_ADVANCE * IDEAL_ADVANCE / sxl_coasting_slip(&best->turn.matrix);
  return close_from_start(passage, best);
}

/* Newton's method may end on a hump, and cannot end on a flat bottom. The bottom moves a little
 * with the rest of the orbit, so it is sought again from there. */
static int32_t close_in_potential(struct sxl_passage *passage, struct attempt *best) {
  const double slip = sxl_coasting_slip(&best->turn.matrix);
  const double sense = slip > 0.0 ? -1.0 : 1.0;
  const bool deepest = best->start.at[FIELD_ZETA] == 0.0;
  for (int round = 0; round < 3; ++round) {
    double stiffness = 0.0;
    passage->closure.focusing = 0.0;
    SXL_TRY(sxl_find_synchronous_point(passage, slip, deepest, &best->start, &stiffness));
    SXL_TRY(sxl_pass(passage, best->start, &best->turn));
    const struct sxl_block block = sxl_get_block(&best->turn.matrix, PLANE_ZETA, PLANE_ZETA);
    /* The oscillation must also be faster than its damping. */
    const double damping = 1.0 - sxl_determinant(block);
    const double least = fmax(LEAST_STIFFNESS * stiffness, 25.0 * damping * damping / fabs(slip));
    passage->closure.focusing = sense * fmax(fmin(least, stiffness) - sense * block.c, 0.0);
    passage->closure.centre = best->start.at[FIELD_ZETA];
    SXL_TRY(close_from_start(passage, best));
  }
  return SXL_OK;
}

/* Says so if the RF voltage is too low. The loss in a turn is the deficit of energy, averaged over
 * the phases of one wave. */
static int32_t diagnose_voltage(const struct sxl_passage *passage, struct sxl_vector start) {
  enum { PHASES = 12 };
  double deficit = 0.0;
  for (int phase = 0; phase < PHASES; ++phase) {
    struct attempt trial = {.start = start};
    trial.start.at[FIELD_ZETA] += passage->rf.longest * phase / PHASES;
    SXL_TRY(sxl_pass(passage, trial.start, &trial.turn));
    deficit += residual_of(&trial).at[FIELD_DELTA] / PHASES;
  }
  const struct sxl_reference reference = passage->line->reference;
  const double needed =
      fabs(deficit * sxl_kinematics_in(passage->line, 0.0).beta0 * reference.p0c / reference.q0);
  SXL_CHECK(needed < passage->rf.voltage, SXL_ERROR_NO_SOLUTION,
            "the cavities have %.6g V, but the ring needs more than %.6g V", passage->rf.voltage,
            needed);
  return SXL_ERROR_NO_SOLUTION;
}

int32_t sxl_find_fixed_point(struct sxl_passage *passage, struct sxl_vector guess,
                             struct sxl_closed_orbit *orbit) {
  struct attempt best = {.start = guess};
  orbit->is_closed = false;
  SXL_TRY(sxl_pass(passage, guess, &best.turn));
  SXL_TRY(check_energy(passage, &best));
  const int32_t closed = passage->has_ideal_rf             ? close_with_ideal_rf(passage, &best)
                         : sxl_has_harmonics(&passage->rf) ? close_in_potential(passage, &best)
                                                           : close_orbit(passage, &best);
  const bool has_waves = passage->rf.voltage > 0.0;
  SXL_TRY(closed == SXL_ERROR_NO_SOLUTION && has_waves ? diagnose_voltage(passage, guess) : closed);
  orbit->is_closed = true;
  orbit->start = best.start;
  orbit->turn = best.turn.matrix;
  return sxl_complete_turn(passage, orbit->start, &orbit->turn);
}

static int32_t search(struct sxl_passage *passage, struct sxl_vector guess,
                      struct sxl_closed_orbit *orbit) {
  SXL_TRY(sxl_find_fixed_point(passage, guess, orbit));
  const bool has_waves = passage->rf.voltage > 0.0;
  const struct sxl_matrix *turn = &orbit->turn;
  const int32_t status = find_modes(passage, turn, &orbit->normalizer);
  if (status != SXL_OK && has_waves &&
      sxl_coasting_slip(turn) * turn->at[FIELD_DELTA][FIELD_ZETA] > 0.0) {
    sxl_error_prefix("the RF's phase is not on the stable side, so ");
  }
  return status;
}

/* Samples the phases of the longest wave, and takes the one on a focusing slope that comes nearest
 * to closing. */
static int32_t find_focusing_phase(const struct sxl_passage *passage, struct sxl_vector *start) {
  enum { PHASES = 32 };
  double least = INFINITY;
  struct attempt trial = {.start = *start};
  for (int phase = 0; phase < PHASES; ++phase) {
    trial.start.at[FIELD_ZETA] = passage->rf.longest * (0.5 - (double)phase / PHASES);
    const int32_t status = sxl_pass(passage, trial.start, &trial.turn);
    SXL_TRY(status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status);
    const struct sxl_matrix *turn = &trial.turn.matrix;
    const double residual = fabs(residual_of(&trial).at[FIELD_DELTA]);
    if (status == SXL_OK && residual < least &&
        sxl_coasting_slip(turn) * turn->at[FIELD_DELTA][FIELD_ZETA] < 0.0) {
      least = residual;
      *start = trial.start;
    }
  }
  return SXL_OK;
}

static int32_t search_in_bucket(struct sxl_passage *passage, struct sxl_vector guess,
                                struct sxl_closed_orbit *orbit) {
  struct sxl_vector start = guess;
  SXL_TRY(find_focusing_phase(passage, &start));
  const int32_t status = search(passage, start, orbit);
  /* After a failure, the search is repeated so that the message refers to the caller's guess. */
  return status == SXL_ERROR_NO_SOLUTION ? search(passage, guess, orbit) : status;
}

int32_t sxl_find_closed_orbit(struct sxl_passage *passage, struct sxl_vector guess,
                              struct sxl_closed_orbit *orbit) {
  int32_t status = search(passage, guess, orbit);
  if (status == SXL_ERROR_NO_SOLUTION && passage->rf.voltage > 0.0 && guess.at[FIELD_ZETA] == 0.0 &&
      (passage->seeks_bucket || !orbit->is_closed)) {
    status = search_in_bucket(passage, guess, orbit);
  }
  return status == SXL_ERROR_NO_SOLUTION ? diagnose_instability(passage, guess) : status;
}
