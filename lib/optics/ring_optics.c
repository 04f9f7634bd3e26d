#include "optics/ring_optics.h"

#include "kernels/math/maths.h"
#include "lattice/frozen.h"
#include "lattice/parents.h"
#include "optics/bunch.h"
#include "optics/equilibrium.h"
#include "optics/interior.h"
#include "optics/islands.h"
#include "optics/lattice_functions.h"
#include "optics/off_momentum.h"
#include "optics/partition.h"
#include "optics/static_line.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

static void add_names(struct sxl_table_builder *table, const sxl_elements *line) {
  const int64_t names = sxl_table_add_texts(table, "name", line->count + 1);
  const int64_t types = sxl_table_add_texts(table, "type", line->count + 1);
  for (int64_t row = 0; row < line->count; ++row) {
    sxl_table_set_text(table, names, row, line->places[row]->name);
    sxl_table_set_text(table, types, row, line->places[row]->type->name);
  }
  sxl_table_set_text(table, names, line->count, "_end_point");
  sxl_table_set_text(table, types, line->count, "Marker");
}

static void add_summary(struct sxl_table_builder *table, const sxl_elements *line,
                        const struct sxl_ring_totals *totals,
                        const struct sxl_off_momentum *off_momentum) {
  const struct sxl_reference reference = line->reference;
  const struct particle particle = sxl_kinematics_in(line, 0.0);
  const double true_beta0 = sxl_kinematics(0.0, reference.p0c, reference.mass0).beta0;
  const double slip_factor = totals->length != 0.0 ? -off_momentum->slip / totals->length : NAN;
  sxl_table_add_real(table, "qx", totals->tunes[PLANE_X]);
  sxl_table_add_real(table, "qy", totals->tunes[PLANE_Y]);
  sxl_table_add_real(table, "qs", fabs(totals->tunes[PLANE_ZETA]));
  sxl_table_add_real(table, "dqx", off_momentum->chromaticity[PLANE_X]);
  sxl_table_add_real(table, "dqy", off_momentum->chromaticity[PLANE_Y]);
  sxl_table_add_real(table, "c_minus", totals->closest_approach);
  sxl_table_add_real(table, "momentum_compaction_factor",
                     slip_factor + particle.inverse_gamma0_squared);
  sxl_table_add_real(table, "slip_factor", slip_factor);
  sxl_table_add_real(table, "length", totals->length);
  sxl_table_add_real(table, "t_rev0", totals->length / (particle.beta0 * SPEED_OF_LIGHT));
  sxl_table_add_real(table, "p0c", reference.p0c);
  sxl_table_add_real(table, "mass0", reference.mass0);
  sxl_table_add_real(table, "q0", reference.q0);
  sxl_table_add_real(table, "beta0", particle.beta0);
  sxl_table_add_real(table, "gamma0", reference.p0c / (true_beta0 * reference.mass0));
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

static int32_t add_longitudinal(struct sxl_table_builder *table, const struct sxl_probes *probes,
                                const struct sxl_closed_orbit *orbit, double length,
                                struct sxl_well *wanted) {
  struct sxl_well own;
  struct sxl_well *well = wanted != NULL ? wanted : &own;
  const int32_t traced = sxl_find_well(probes, orbit->start, &orbit->turn, well);
  SXL_TRY(traced == SXL_ERROR_NO_SOLUTION && wanted == NULL ? SXL_OK : traced);
  sxl_table_add_real(table, "bucket_height", traced == SXL_OK ? sxl_bucket_height(well) : NAN);
  double partition[SXL_PLANES];
  SXL_TRY(sxl_find_weak_partition(probes, partition));
  struct sxl_equilibrium equilibrium = {0};
  SXL_TRY(sxl_find_equilibrium(probes, orbit, partition, &equilibrium));
  if (equilibrium.exists) {
    add_equilibrium(table, probes->line, length, &equilibrium);
    add_bunch(table, orbit, traced == SXL_OK ? well : NULL, equilibrium.emittances[PLANE_ZETA]);
  }
  return SXL_OK;
}

/* The one-turn matrix without the focusing that the search has added. */
static struct sxl_matrix true_turn(const struct sxl_probes *probes, struct sxl_matrix turn) {
  for (int j = 0; probes->closure.focusing != 0.0 && j < N; ++j) {
    turn.at[FIELD_DELTA][j] -= probes->closure.focusing * turn.at[FIELD_ZETA][j];
  }
  return turn;
}

static bool is_off_axis(struct sxl_vector guess) {
  return guess.at[FIELD_X] != 0.0 || guess.at[FIELD_PX] != 0.0 || guess.at[FIELD_Y] != 0.0 ||
         guess.at[FIELD_PY] != 0.0;
}

/* The taper of the magnet that is nearest to one end of the line, with no cavity between; or 0. */
static double taper_beside_end(const sxl_elements *line, int way) {
  for (int64_t i = 0; i < line->count; ++i) {
    const struct sxl_element *element =
        sxl_resolve(line->places[way > 0 ? i : line->count - 1 - i]);
    double weight = 0.0;
    if (sxl_cavity_of(element, &weight) != NULL || sxl_number(element, ATTR_DELTA_TAPER) != 0.0) {
      return sxl_number(element, ATTR_DELTA_TAPER);
    }
  }
  return 0.0;
}

/* A steeply tapered ring loses a particle that does not start with the energy of its magnets. */
static struct sxl_vector with_taper_delta(const sxl_elements *line, struct sxl_vector guess) {
  for (int way = 1; way >= -1 && sxl_radiates(line) && guess.at[FIELD_DELTA] == 0.0; way -= 2) {
    guess.at[FIELD_DELTA] = taper_beside_end(line, way);
  }
  return guess;
}

static int32_t add_optics(struct sxl_table_builder *table, struct sxl_probes *probes,
                          const struct sxl_optics_request *request, struct sxl_well *well) {
  struct sxl_closed_orbit orbit;
  struct sxl_off_momentum off_momentum;
  struct sxl_ring_totals totals;
  SXL_TRY(sxl_find_closed_orbit(probes, with_taper_delta(probes->line, request->guess), &orbit));
  if (request->num_turns == 0 && is_off_axis(request->guess)) {
    SXL_TRY(sxl_check_for_island(probes, request->guess, &orbit));
  }
  SXL_TRY(sxl_find_off_momentum(probes, &orbit, &off_momentum));
  SXL_TRY(sxl_add_lattice_functions(table, probes, &orbit, &totals));
  SXL_TRY(sxl_add_interior(table, probes->line));
  const struct sxl_matrix turn = true_turn(probes, orbit.turn);
  if (probes->closure.focusing != 0.0) {
    const double square = -off_momentum.slip * turn.at[FIELD_DELTA][FIELD_ZETA];
    totals.tunes[PLANE_ZETA] = sqrt(fmax(square, 0.0)) / TWO_PI;
  }
  add_summary(table, probes->line, &totals, &off_momentum);
  if (request->synchrotron_motion) {
    SXL_TRY(add_longitudinal(table, probes, &orbit, totals.length, well));
  }
  double *entries = sxl_table_add_reals(table, "R_matrix", SXL_SHAPE(N, N));
  SXL_TRY(table->status);
  memcpy(entries, turn.at, sizeof turn.at);
  return SXL_OK;
}

static int32_t solve(struct sxl_table_builder *table, sxl_elements *copy,
                     const struct sxl_optics_request *request, struct sxl_probes *probes,
                     struct sxl_well *well) {
  SXL_TRY(sxl_check_supported(copy, USE_OPTICS));
  SXL_TRY(request->synchrotron_motion ? sxl_check_supported(copy, USE_OPTICS_6D) : SXL_OK);
  SXL_TRY(request->synchrotron_motion ? sxl_check_synchrotron_motion(copy) : SXL_OK);
  copy->options[LINE_FREEZE_ZETA] = 0.0; /* The slip and the momentum compaction are the ring's. */
  const int64_t turns = request->num_turns > 1 ? request->num_turns : 1;
  struct sxl_ramp ramp = {0};
  SXL_TRY(request->synchrotron_motion ? sxl_find_ramp(copy, request->turn, &ramp) : SXL_OK);
  SXL_TRY(turns > 1 ? sxl_make_static(copy, request->turn) : SXL_OK);
  SXL_TRY(turns > 1 ? sxl_repeat_line(copy, turns) : SXL_OK);
  add_names(table, copy);
  sxl_table_add_real(table, "turn", (double)request->turn);
  SXL_TRY(table->status);
  SXL_TRY(sxl_make_static(copy, request->turn));
  SXL_TRY(request->ideal_rf ? sxl_remove_voltages(copy) : SXL_OK);
  SXL_TRY(sxl_probes_open(probes, copy, request->synchrotron_motion ? SXL_PLANES : PLANE_ZETA));
  probes->closure.zeta += (double)turns * ramp.zeta;
  probes->closure.delta += (double)turns * ramp.delta;
  probes->seeks_bucket = request->seeks_bucket;
  probes->has_ideal_rf = request->ideal_rf;
  return add_optics(table, probes, request, well);
}

int32_t sxl_solve_optics(const sxl_elements *line, const struct sxl_optics_request *request,
                         sxl_table **twiss, struct sxl_well *well) {
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(line, &copy));
  struct sxl_table_builder table = {0};
  struct sxl_probes probes = {0};
  table.status = solve(&table, copy, request, &probes, well);
  sxl_probes_close(&probes);
  sxl_elements_release(copy);
  return sxl_table_finish(&table, twiss);
}

static int32_t probe_for_rf(struct sxl_probes *probes, sxl_elements *copy, int64_t turn,
                            bool *has_rf) {
  if (sxl_frozen_in(copy) != 0) {
    *has_rf = false;
    return SXL_OK;
  }
  SXL_TRY(sxl_make_static(copy, turn));
  SXL_TRY(sxl_probes_open(probes, copy, SXL_PLANES));
  struct sxl_transfer map;
  const int32_t status = sxl_probe_turn(probes, (struct sxl_vector){{0}}, &map);
  *has_rf = probes->rf.voltage > 0.0 ||
            (status == SXL_OK && map.matrix.at[FIELD_DELTA][FIELD_ZETA] != 0.0);
  /* Solving the optics gives a better message for such a ring. */
  return status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
}

int32_t sxl_has_rf(const sxl_elements *line, int64_t turn, bool *has_rf) {
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(line, &copy));
  struct sxl_probes probes = {0};
  const int32_t status = probe_for_rf(&probes, copy, turn, has_rf);
  sxl_probes_close(&probes);
  sxl_elements_release(copy);
  return status;
}
