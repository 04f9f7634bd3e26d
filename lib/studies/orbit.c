#include "studies/orbit.h"

#include "analysis/probes.h"
#include "analysis/standstill.h"
#include "base/memory.h"

#include <string.h>

static int32_t probe_for_rf(struct sxl_probes *probes, sxl_elements *copy, bool *has_rf) {
  SXL_TRY(sxl_hold_still(copy, 0));
  SXL_TRY(sxl_probes_open(probes, copy, SXL_PLANES));
  struct sxl_transfer turn;
  const int32_t status = sxl_probe_turn(probes, (struct sxl_vector){{0}}, &turn);
  *has_rf = status == SXL_OK && turn.matrix.at[FIELD_DELTA][FIELD_ZETA] != 0.0;
  /* The optics will say better what is wrong with such a ring. */
  return status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
}

int32_t sxl_study_choose_optics(struct sxl_study_run *run) {
  if (run->options[STUDY_FREEZE_LONGITUDINAL] != 0.0) {
    return SXL_OK;
  }
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(run->lines[0], &copy));
  struct sxl_probes probes = {0};
  const int32_t status = probe_for_rf(&probes, copy, &run->synchrotron_motion);
  sxl_probes_close(&probes);
  sxl_elements_release(copy);
  return status;
}

static int32_t compute_optics(struct sxl_study_run *run, sxl_optics *optics, double delta) {
  SXL_TRY(sxl_optics_set_option(optics, "synchrotron_motion", run->synchrotron_motion));
  SXL_TRY(sxl_optics_set_option(optics, "delta", run->synchrotron_motion ? 0.0 : delta));
  return sxl_optics_compute(optics, &run->twiss);
}

int32_t sxl_study_optics(struct sxl_study_run *run, int64_t variant, double delta,
                         const sxl_table **twiss) {
  if (run->twiss == NULL || run->twiss_variant != variant) {
    sxl_table_release(run->twiss);
    run->twiss = NULL;
    run->twiss_variant = variant;
    sxl_optics *optics = NULL;
    SXL_TRY(sxl_optics_create(run->lines[variant], &optics));
    const int32_t status = compute_optics(run, optics, delta);
    sxl_optics_release(optics);
    SXL_TRY(status);
  }
  *twiss = run->twiss;
  return SXL_OK;
}

int32_t sxl_plan_amplitudes(struct sxl_study_run *run) {
  SXL_CHECK((run->options[STUDY_NEMITT_X] > 0.0) == (run->options[STUDY_NEMITT_Y] > 0.0),
            SXL_ERROR_ARGUMENT,
            "amplitudes in sigmas need both nemitt_x and nemitt_y, and those in metres neither");
  return sxl_study_choose_optics(run);
}

static void shift(sxl_particles *particles, enum sxl_field field, double offset) {
  for (int64_t i = 0; i < particles->count; ++i) {
    sxl_reals(particles, field)[i] += offset;
  }
}

/* With RF no orbit closes off momentum, so the particles start on the dispersive one. */
static int32_t add_momentum(const sxl_table *twiss, double delta, sxl_particles *particles) {
  static const char *const dispersions[] = {"dx", "dpx", "dy", "dpy"};
  const double *columns[FIELD_ZETA];
  SXL_TRY(sxl_read_columns(twiss, dispersions, FIELD_ZETA, columns));
  for (int field = FIELD_X; field < FIELD_ZETA; ++field) {
    shift(particles, field, delta * *columns[field]);
  }
  shift(particles, FIELD_DELTA, delta);
  return SXL_OK;
}

static int32_t place_in_sigmas(const sxl_table *twiss, const double *nemitt,
                               sxl_particles *particles) {
  const int64_t count = particles->count;
  double *sigmas = NULL;
  SXL_NEW(sigmas, SXL_PHASE_SPACE * count);
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    memcpy(sigmas + field * count, sxl_reals(particles, field), (size_t)count * sizeof *sigmas);
  }
  const double emittances[SXL_PLANES] = {nemitt[0], nemitt[1], 1.0};
  const int32_t status = sxl_particles_denormalize(particles, twiss, emittances, count, sigmas);
  free(sigmas);
  return status;
}

static int32_t place_in_metres(const sxl_table *table, sxl_particles *particles) {
  struct sxl_twiss twiss;
  SXL_TRY(sxl_read_twiss(table, &twiss));
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    shift(particles, field, *twiss.orbit[field]);
  }
  for (int64_t i = 0; i < particles->count; ++i) {
    sxl_reals(particles, FIELD_P0C)[i] = *twiss.orbit[FIELD_P0C];
  }
  return SXL_OK;
}

int32_t sxl_place_at_amplitudes(struct sxl_study_run *run, int64_t variant,
                                sxl_particles *particles) {
  const double delta = run->options[STUDY_DELTA];
  const double *nemitt = &run->options[STUDY_NEMITT_X];
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_study_optics(run, variant, delta, &twiss));
  SXL_TRY(nemitt[0] > 0.0 ? place_in_sigmas(twiss, nemitt, particles)
                          : place_in_metres(twiss, particles));
  return run->synchrotron_motion ? add_momentum(twiss, delta, particles) : SXL_OK;
}

void sxl_tabulate_amplitudes(const struct sxl_study_run *run, struct sxl_table_builder *table) {
  for (int option = STUDY_OPTIONS; option < AMPLITUDE_OPTIONS; ++option) {
    sxl_table_add_real(table, run->kind->options[option].name, run->options[option]);
  }
  sxl_table_add_integer(table, "synchrotron_motion", run->synchrotron_motion);
}
