#include "studies/orbit.h"

#include "base/memory.h"
#include "optics/natural_beam.h"
#include "optics/solution.h"

#include <string.h>

/* A beam with less than this fraction of its emittance in y is too flat to be the unit of a
 * grid. */
#define LEAST_COUPLING 1e-3

int32_t sxl_study_choose_optics(struct sxl_study_run *run) {
  return run->options[STUDY_FREEZE_LONGITUDINAL] != 0.0
             ? SXL_OK
             : sxl_has_rf(run->lines[0], 0, &run->synchrotron_motion);
}

void sxl_forget_optics(struct sxl_study_run *run) {
  sxl_table_release(run->twiss);
  run->twiss = NULL;
}

int32_t sxl_study_optics(struct sxl_study_run *run, int64_t variant, double delta,
                         const sxl_table **twiss) {
  if (run->twiss == NULL || run->twiss_variant != variant) {
    sxl_forget_optics(run);
    run->twiss_variant = variant;
    const struct sxl_optics_request request = {.guess.at[FIELD_DELTA] =
                                                   run->synchrotron_motion ? 0.0 : delta,
                                               .synchrotron_motion = run->synchrotron_motion,
                                               .seeks_bucket = true};
    SXL_TRY(sxl_solve_optics(run->lines[variant], &request, &run->twiss, &run->well));
  }
  *twiss = run->twiss;
  return SXL_OK;
}

static int32_t find_equilibrium(struct sxl_study_run *run, double *emittances) {
  const sxl_table *twiss = NULL;
  struct sxl_natural_beam beam;
  SXL_TRY(sxl_study_optics(run, 0, run->options[STUDY_DELTA], &twiss));
  SXL_TRY(sxl_find_natural_beam(run->lines[0], twiss, &beam));
  const bool is_flat = beam.emittances[1] < LEAST_COUPLING * beam.emittances[0];
  emittances[0] = beam.emittances[0];
  emittances[1] = is_flat || emittances[0] == 0.0 ? emittances[0] : beam.emittances[1];
  return SXL_OK;
}

int32_t sxl_plan_amplitudes(struct sxl_study_run *run, bool has_range) {
  double *normalized = &run->options[STUDY_NEMITT_X];
  double geometric[2] = {run->options[STUDY_GEMITT_X], run->options[STUDY_GEMITT_Y]};
  const struct sxl_reference reference = run->lines[0]->reference;
  for (int plane = 0; plane < 2; ++plane) {
    /* A checkpoint restores both emittances, of which one was computed from the other. */
    SXL_CHECK(normalized[plane] * geometric[plane] == 0.0 ||
                  normalized[plane] == geometric[plane] * reference.p0c / reference.mass0,
              SXL_ERROR_ARGUMENT, "an emittance is given twice, as nemitt and as gemitt");
  }
  const bool has_emittances = normalized[0] + geometric[0] > 0.0;
  SXL_CHECK(has_emittances == (normalized[1] + geometric[1] > 0.0), SXL_ERROR_ARGUMENT,
            "amplitudes in sigmas need both nemitt_x and nemitt_y, or gemitt_x and gemitt_y, and "
            "those in metres neither");
  SXL_TRY(sxl_study_choose_optics(run));
  if (!has_emittances && !has_range) {
    SXL_TRY(sxl_blame_variant(run, 0, find_equilibrium(run, geometric)));
  }
  for (int plane = 0; plane < 2; ++plane) {
    if (geometric[plane] > 0.0) {
      normalized[plane] = geometric[plane] * reference.p0c / reference.mass0;
    }
  }
  return SXL_OK;
}

static void shift(sxl_particles *particles, enum sxl_field field, double offset) {
  for (int64_t i = 0; i < particles->count; ++i) {
    sxl_reals(particles, field)[i] += offset;
  }
}

/* With RF no orbit closes off momentum, so the particles start on the dispersive orbit. */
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
  for (int option = STUDY_OPTIONS; option < STUDY_GEMITT_X; ++option) {
    sxl_table_add_real(table, run->kind->options[option].name, run->options[option]);
  }
  const struct sxl_reference reference = run->lines[0]->reference;
  for (int plane = 0; plane < 2; ++plane) {
    sxl_table_add_real(table, run->kind->options[STUDY_GEMITT_X + plane].name,
                       run->options[STUDY_NEMITT_X + plane] * reference.mass0 / reference.p0c);
  }
  sxl_table_add_integer(table, "synchrotron_motion", run->synchrotron_motion);
}
