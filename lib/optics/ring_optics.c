#include "optics/ring_optics.h"

#include "kernels/math/maths.h"
#include "lattice/parents.h"
#include "optics/bunch.h"
#include "optics/coasting.h"
#include "optics/equilibrium.h"
#include "optics/islands.h"
#include "optics/lattice_functions.h"
#include "optics/off_momentum.h"
#include "optics/partition.h"

enum { N = SXL_PHASE_SPACE };

static void add_period(struct sxl_table_builder *table, const struct sxl_passage *passage,
                       double length, double slip) {
  const struct particle particle =
      sxl_kinematics(0.0, passage->p0c, sxl_kinematic_mass(passage->line));
  const double slip_factor = length != 0.0 ? -slip / length : NAN;
  sxl_table_add_real(table, "momentum_compaction_factor",
                     slip_factor + particle.inverse_gamma0_squared);
  sxl_table_add_real(table, "slip_factor", slip_factor);
  sxl_table_add_real(table, "length", length);
  sxl_table_add_real(table, "t_rev0", length / (particle.beta0 * SPEED_OF_LIGHT));
}

static void add_equilibrium(struct sxl_table_builder *table, const sxl_elements *line,
                            double length, const struct sxl_equilibrium *equilibrium) {
  static const struct {
    const char *time, *partition, *geometric, *normalized;
  } names[SXL_PLANES] = {
      {"damping_time_x", "partition_number_x", "eq_gemitt_x", "eq_nemitt_x"},
      {"damping_time_y", "partition_number_y", "eq_gemitt_y", "eq_nemitt_y"},
      {"damping_time_zeta", "partition_number_zeta", "eq_gemitt_zeta", "eq_nemitt_zeta"}};
  const struct sxl_reference reference = line->reference;
  const double speed = sxl_kinematics_in(line, 0.0).beta0 * SPEED_OF_LIGHT;
  sxl_table_add_real(table, "energy_loss", equilibrium->energy_loss);
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    const double decrement = equilibrium->decrements[mode];
    const double emittance = equilibrium->emittances[mode];
    sxl_table_add_real(table, names[mode].time, length / speed / decrement);
    sxl_table_add_real(table, names[mode].partition, sxl_partition_number(equilibrium, mode));
    sxl_table_add_real(table, names[mode].geometric, emittance);
    sxl_table_add_real(table, names[mode].normalized, emittance * reference.p0c / reference.mass0);
  }
}

/* `well` is NULL if the bucket could not be traced. */
static void add_bunch(struct sxl_table_builder *table, const struct sxl_closed_orbit *orbit,
                      const struct sxl_well *well, double emittance) {
  const double *row = orbit->normalizer.at[FIELD_DELTA];
  const double spread =
      sqrt(emittance * (row[FIELD_ZETA] * row[FIELD_ZETA] + row[FIELD_DELTA] * row[FIELD_DELTA]));
  sxl_table_add_real(table, "eq_sigma_delta", spread);
  sxl_table_add_real(table, "eq_sigma_zeta",
                     well != NULL ? sxl_bunch_length(well, &orbit->normalizer, spread) : NAN);
}

static int32_t add_longitudinal(struct sxl_table_builder *table, const struct sxl_passage *passage,
                                const struct sxl_closed_orbit *orbit, double length,
                                struct sxl_well *wanted) {
  struct sxl_well own;
  struct sxl_well *well = wanted != NULL ? wanted : &own;
  const int32_t traced = sxl_find_well(passage, orbit->start, &orbit->turn, well);
  SXL_TRY(traced == SXL_ERROR_NO_SOLUTION && wanted == NULL ? SXL_OK : traced);
  sxl_table_add_real(table, "bucket_height", traced == SXL_OK ? sxl_bucket_height(well) : NAN);
  double partition[SXL_PLANES];
  SXL_TRY(sxl_find_weak_partition(passage, partition));
  struct sxl_equilibrium equilibrium = {0};
  SXL_TRY(sxl_find_equilibrium(passage, orbit, partition, &equilibrium));
  if (equilibrium.exists) {
    add_equilibrium(table, passage->line, length, &equilibrium);
    add_bunch(table, orbit, traced == SXL_OK ? well : NULL, equilibrium.emittances[PLANE_ZETA]);
  }
  return SXL_OK;
}

/* The one-turn matrix without the focusing that the search has added. */
static struct sxl_matrix true_turn(const struct sxl_passage *passage, struct sxl_matrix turn) {
  for (int j = 0; passage->closure.focusing != 0.0 && j < N; ++j) {
    turn.at[FIELD_DELTA][j] -= passage->closure.focusing * turn.at[FIELD_ZETA][j];
  }
  return turn;
}

static bool is_off_axis(struct sxl_vector guess) {
  return guess.at[FIELD_X] != 0.0 || guess.at[FIELD_PX] != 0.0 || guess.at[FIELD_Y] != 0.0 ||
         guess.at[FIELD_PY] != 0.0;
}

/* The taper of the magnet that is nearest to one end of the range, with no cavity between; or 0. */
static double taper_beside_end(const struct sxl_passage *passage, int way) {
  for (int64_t i = 0; i < passage->count; ++i) {
    const struct sxl_element *element = sxl_resolve(
        passage->line->places[sxl_place_of_row(passage, way > 0 ? i : passage->count - 1 - i)]);
    double weight = 0.0;
    if (sxl_cavity_of(element, &weight) != NULL || sxl_number(element, ATTR_DELTA_TAPER) != 0.0) {
      return sxl_number(element, ATTR_DELTA_TAPER);
    }
  }
  return 0.0;
}

/* A steeply tapered ring loses a particle that does not start with the energy of its magnets. */
static struct sxl_vector with_taper_delta(const struct sxl_passage *passage,
                                          struct sxl_vector guess) {
  for (int way = 1; way >= -1 && sxl_radiates(passage->line) && guess.at[FIELD_DELTA] == 0.0;
       way -= 2) {
    guess.at[FIELD_DELTA] = taper_beside_end(passage, way);
  }
  return guess;
}

static struct sxl_matrix first_normalizer_of(const struct sxl_closed_orbit *orbit, int planes) {
  struct sxl_matrix normalizer = orbit->normalizer;
  for (int field = 2 * planes; field < N; ++field) {
    const struct sxl_vector dispersion = sxl_coasting_dispersion(&orbit->turn, field);
    for (int i = 0; i < N; ++i) {
      normalizer.at[i][field] = dispersion.at[i];
    }
  }
  return normalizer;
}

static int32_t find_orbit(const struct sxl_optics_work *work) {
  const struct sxl_optics_request *request = work->request;
  const struct sxl_vector guess = with_taper_delta(work->passage, request->guess);
  if (request->only_orbit) {
    return sxl_find_fixed_point(work->passage, guess, work->orbit);
  }
  const int32_t status = sxl_find_closed_orbit(work->passage, guess, work->orbit);
  if (status == SXL_ERROR_NO_SOLUTION && work->orbit->is_closed && request->num_turns > 1) {
    sxl_error_append(". The orbit closes, and only_orbit gives it");
  }
  SXL_TRY(status);
  return request->num_turns == 0 && is_off_axis(request->guess)
             ? sxl_check_for_island(work->passage, request->guess, work->orbit)
             : SXL_OK;
}

static int32_t add_modes(const struct sxl_optics_work *work, const struct sxl_matrix *turn,
                         struct sxl_well *well) {
  struct sxl_table_builder *table = work->table;
  const struct sxl_passage *passage = work->passage;
  const double length = sxl_length_of_rows(work->rows);
  const double slip = sxl_slip_of(&work->orbit->turn, passage->planes);
  sxl_table_add_real(table, "qx", sxl_advance_of(work->rows, PLANE_X));
  sxl_table_add_real(table, "qy", sxl_advance_of(work->rows, PLANE_Y));
  sxl_table_add_real(table, "qs",
                     passage->closure.focusing != 0.0
                         ? sqrt(fmax(-slip * turn->at[FIELD_DELTA][FIELD_ZETA], 0.0)) / TWO_PI
                         : fabs(sxl_advance_of(work->rows, PLANE_ZETA)));
  SXL_TRY(work->request->skips_chromaticity ? SXL_OK : sxl_add_chromaticity(work));
  sxl_add_closest_approach(table, work->rows);
  add_period(table, passage, length, slip);
  return passage->planes == SXL_PLANES ? add_longitudinal(table, passage, work->orbit, length, well)
                                       : SXL_OK;
}

int32_t sxl_add_ring(const struct sxl_optics_work *work, struct sxl_well *well) {
  SXL_TRY(find_orbit(work));
  const struct sxl_matrix normalizer = first_normalizer_of(work->orbit, work->passage->planes);
  SXL_TRY(sxl_fill_rows(work->rows, work->passage, work->orbit->start, &normalizer));
  const struct sxl_matrix turn = true_turn(work->passage, work->orbit->turn);
  if (work->request->only_orbit) {
    sxl_table_add_real(work->table, "length", sxl_length_of_rows(work->rows));
  } else {
    SXL_TRY(add_modes(work, &turn, well));
  }
  sxl_add_matrix(work->table, "R_matrix", &turn);
  return work->table->status;
}
