/* The sxl_optics handle, and the table that it computes. */
#include "analysis/optics.h"
#include "analysis/equilibrium.h"

#include "analysis/lattice_functions.h"
#include "analysis/off_momentum.h"
#include "analysis/standstill.h"
#include "base/arithmetic.h"
#include "base/options.h"
#include "maths.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* The start of the search comes first, in the order of the fields. */
enum { OPTICS_SYNCHROTRON_MOTION = N, OPTICS_TURN, OPTICS_OPTIONS };

static const struct sxl_option optics_options[] = {
    [FIELD_X] = {"x", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_PX] = {"px", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_Y] = {"y", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_PY] = {"py", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_ZETA] = {"zeta", 0, -DBL_MAX, DBL_MAX, false},
    [FIELD_DELTA] = {"delta", 0, -0.999, DBL_MAX, false},
    [OPTICS_SYNCHROTRON_MOTION] = {"synchrotron_motion", 0, 0, 1, true},
    [OPTICS_TURN] = {"turn", 0, 0, 1e15, true},
    [OPTICS_OPTIONS] = {0}};

struct sxl_optics {
  struct sxl_object object;
  sxl_elements *elements;
  _Atomic double options[OPTICS_OPTIONS];
};

static void finalize(struct sxl_object *object) {
  sxl_elements_release(((sxl_optics *)object)->elements);
}

static const struct sxl_class optics_class = {"sxl_optics", finalize};

SXL_EXPORT int32_t sxl_optics_create(sxl_elements *elements, sxl_optics **optics) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(optics);
  sxl_optics *created = sxl_object_create(&optics_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  created->elements = sxl_object_retain(elements, &sxl_elements_class);
  SXL_RESET_OPTIONS(created->options, optics_options);
  *optics = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_optics_retain(sxl_optics *optics) {
  sxl_object_retain(optics, &optics_class);
}

SXL_EXPORT void sxl_optics_release(sxl_optics *optics) {
  sxl_object_release(optics, &optics_class);
}

SXL_EXPORT int32_t sxl_optics_set_option(sxl_optics *optics, const char *name, double value) {
  SXL_CHECK_HANDLE(optics, optics_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(optics_options, name, value, &option));
  optics->options[option] = value;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_optics_get_option(const sxl_optics *optics, const char *name,
                                         double *value) {
  SXL_CHECK_HANDLE(optics, optics_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(optics_options, name, &option));
  *value = optics->options[option];
  return SXL_OK;
}

int32_t sxl_optics_copy_line(const sxl_optics *optics, sxl_elements **copy,
                             struct sxl_reference *reference) {
  SXL_TRY(sxl_elements_copy(optics->elements, copy));
  *reference = (*copy)->reference;
  return sxl_hold_still(*copy, (int64_t)optics->options[OPTICS_TURN]);
}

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
  const double loss = equilibrium->relative_loss;
  sxl_table_add_real(table, "energy_loss", equilibrium->energy_loss);
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    const double decrement = equilibrium->decrements[mode];
    const double emittance = equilibrium->emittances[mode];
    sxl_table_add_real(table, names[mode].time, length / speed / decrement);
    sxl_table_add_real(table, names[mode].partition, loss != 0.0 ? 2.0 * decrement / loss : NAN);
    sxl_table_add_real(table, names[mode].geometric, emittance);
    sxl_table_add_real(table, names[mode].normalized, emittance * reference.p0c / reference.mass0);
  }
}

static int32_t add_optics(struct sxl_table_builder *table, struct sxl_probes *probes,
                          struct sxl_vector guess) {
  struct sxl_closed_orbit orbit;
  struct sxl_off_momentum off_momentum;
  struct sxl_ring_totals totals;
  SXL_TRY(sxl_find_closed_orbit(probes, guess, &orbit));
  SXL_TRY(sxl_find_off_momentum(probes, &orbit, &off_momentum));
  SXL_TRY(sxl_add_lattice_functions(table, probes, &orbit, &totals));
  add_summary(table, probes->line, &totals, &off_momentum);
  struct sxl_equilibrium equilibrium = {0};
  SXL_TRY(probes->planes == SXL_PLANES ? sxl_find_equilibrium(probes, &orbit, &equilibrium)
                                       : SXL_OK);
  if (equilibrium.exists) {
    add_equilibrium(table, probes->line, totals.length, &equilibrium);
  }
  double *turn = sxl_table_add_reals(table, "R_matrix", SXL_SHAPE(N, N));
  SXL_TRY(table->status);
  memcpy(turn, orbit.turn.at, sizeof orbit.turn.at);
  return SXL_OK;
}

static int32_t compute(struct sxl_table_builder *table, const sxl_optics *optics,
                       sxl_elements *copy) {
  struct sxl_vector guess;
  for (int field = 0; field < N; ++field) {
    guess.at[field] = optics->options[field];
  }
  const int planes = optics->options[OPTICS_SYNCHROTRON_MOTION] != 0.0 ? SXL_PLANES : PLANE_ZETA;
  const double turn = optics->options[OPTICS_TURN];
  add_names(table, copy);
  sxl_table_add_real(table, "turn", turn);
  SXL_TRY(table->status);
  SXL_TRY(sxl_hold_still(copy, (int64_t)turn));
  struct sxl_probes probes = {0};
  int32_t status = sxl_probes_open(&probes, copy, planes);
  if (status == SXL_OK) {
    status = add_optics(table, &probes, guess);
  }
  sxl_probes_close(&probes);
  return status;
}

SXL_EXPORT int32_t sxl_optics_compute(const sxl_optics *optics, sxl_table **twiss) {
  SXL_CHECK_HANDLE(optics, optics_class);
  SXL_CHECK_POINTER(twiss);
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(optics->elements, &copy));
  struct sxl_table_builder table = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  table.status = compute(&table, optics, copy);
  sxl_arithmetic_leave(&callers);
  sxl_elements_release(copy);
  return sxl_table_finish(&table, twiss);
}
