#include "optics/scattering.h"

#include "collective/scattering_rates.h"
#include "kernels/maps/synchrotron.h"
#include "optics/bucket.h"
#include "optics/bunch.h"
#include "optics/energy_loss.h"
#include "optics/lattice_functions.h"
#include "optics/natural_beam.h"
#include "optics/ring_samples.h"
#include "optics/twiss.h"

#include <stdlib.h>

enum { MOST_ITERATIONS = 2000 };

/* The steady state is reached when no variance would change by more than this fraction. */
#define TOLERANCE 1e-8

struct scattering {
  const struct sxl_optics_work *work;
  const struct sxl_scattering_request *request;
  struct sxl_ring_samples samples;
  struct sxl_ring_bucket bucket;
  bool is_light;

  struct sxl_scattering_beam beam;
  double sigma_zeta;
  struct sxl_scattering_rates rates;
};

/* Leaves `value` as it is if the table lacks the name. */
static int32_t read_value(const struct scattering *scattering, const char *name, double *value) {
  const sxl_table *table = scattering->work->table->table;
  const double *found = value;
  SXL_TRY(sxl_table_has(table, name) ? sxl_read_columns(table, &name, 1, &found) : SXL_OK);
  *value = *found;
  return SXL_OK;
}

/* ---- The beam ------------------------------------------------------------------------------- */

static int32_t find_bucket(struct scattering *scattering, const sxl_elements *original) {
  const struct sxl_optics_work *work = scattering->work;
  struct sxl_ring_bucket *bucket = &scattering->bucket;
  if (work->passage->planes == SXL_PLANES && sxl_radiates(work->passage->line)) {
    bucket->orbit = *work->orbit;
    const int32_t status =
        sxl_find_well(work->passage, work->orbit->start, &work->orbit->turn, &bucket->well);
    bucket->has_well = status == SXL_OK;
    return status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
  }
  double loss = 0.0;
  SXL_TRY(scattering->is_light ? read_value(scattering, "rad_int_energy_loss", &loss) : SXL_OK);
  return sxl_find_bucket(original, work->compiled->use, loss / work->passage->p0c, bucket);
}

/* The length of a bunch whose energy spread radiation maintains. */
static int32_t radiating_length(const struct scattering *scattering, double sigma_delta,
                                double *sigma_zeta) {
  *sigma_zeta =
      sxl_bunch_length(&scattering->bucket.well, &scattering->bucket.orbit.normalizer, sigma_delta);
  SXL_CHECK(*sigma_zeta > 0.0, SXL_ERROR_NO_SOLUTION,
            "the RF bucket cannot hold a sigma_delta of %g", sigma_delta);
  return SXL_OK;
}

/* Any other bunch is matched as a source's is. */
static int32_t match_bunch(const struct scattering *scattering, double *sigma_zeta,
                           double *sigma_delta) {
  const struct sxl_matrix *normalizer = &scattering->bucket.orbit.normalizer;
  const bool has_length = *sigma_zeta > 0.0;
  struct sxl_bunch bunch;
  SXL_TRY(sxl_fit_bunch(&scattering->bucket.well, normalizer, has_length ? FIELD_ZETA : FIELD_DELTA,
                        has_length ? *sigma_zeta : *sigma_delta, &bunch));
  *(has_length ? sigma_delta : sigma_zeta) =
      sxl_size_of_bunch(&bunch, normalizer, has_length ? FIELD_DELTA : FIELD_ZETA);
  return SXL_OK;
}

static int32_t complete_bunch(struct scattering *scattering, const sxl_elements *original,
                              double *sigma_delta) {
  const struct sxl_scattering_request *request = scattering->request;
  const bool has_length = request->sigma_zeta > 0.0;
  const bool has_spread = *sigma_delta > 0.0 && isfinite(*sigma_delta);
  scattering->sigma_zeta = request->sigma_zeta;
  SXL_CHECK(has_spread || has_length, SXL_ERROR_ARGUMENT,
            "intrabeam scattering needs sigma_delta%s", request->coasting ? "" : " or sigma_zeta");
  if (request->coasting || (has_length && has_spread)) {
    return SXL_OK;
  }
  SXL_TRY(find_bucket(scattering, original));
  SXL_CHECK(scattering->bucket.has_well, SXL_ERROR_ARGUMENT,
            "intrabeam scattering needs %s, since the ring has no RF bucket that gives it%s",
            has_length ? "sigma_delta" : "sigma_zeta",
            has_length ? "" : "; or say that the beam is coasting");
  return has_spread && (scattering->is_light || request->steady_state)
             ? radiating_length(scattering, *sigma_delta, &scattering->sigma_zeta)
             : match_bunch(scattering, &scattering->sigma_zeta, sigma_delta);
}

static int32_t describe_beam(struct scattering *scattering, const sxl_elements *original,
                             double *sizes) {
  const struct sxl_optics_work *work = scattering->work;
  const struct sxl_emittances *given = &work->request->emittances;
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    const bool is_natural = isnan(given->geometric[plane]) && isnan(given->normalized[plane]);
    const double least = is_natural && plane == PLANE_Y ? SXL_LEAST_COUPLING * sizes[PLANE_X] : 0.0;
    SXL_CHECK(
        sizes[plane] > least && isfinite(sizes[plane]), SXL_ERROR_ARGUMENT,
        "intrabeam scattering needs a nemitt_%c or gemitt_%c above 0%s", "xy"[plane], "xy"[plane],
        is_natural && scattering->is_light ? ", since radiation gives none in this ring" : "");
  }
  SXL_TRY(complete_bunch(scattering, original, &sizes[PLANE_ZETA]));
  const struct sxl_reference reference = work->passage->line->reference;
  const double mass = radiating_mass(reference.mass0);
  const double momentum = work->passage->p0c * (1.0 + sxl_mean_delta(work->rows)) / mass;
  scattering->beam = (struct sxl_scattering_beam){
      .mass0 = mass,
      .q0 = reference.q0,
      .p0c = work->passage->p0c,
      .gamma = sqrt(1.0 + momentum * momentum),
      .variances = {sizes[PLANE_X], sizes[PLANE_Y], sizes[PLANE_ZETA] * sizes[PLANE_ZETA]}};
  return SXL_OK;
}

/* ---- The rates ------------------------------------------------------------------------------ */

static int32_t find_rates(struct scattering *scattering) {
  const struct sxl_scattering_request *request = scattering->request;
  const struct sxl_passage *passage = scattering->work->passage;
  struct sxl_scattering_beam *beam = &scattering->beam;
  /* A coasting beam fills the whole line, of which the optics may cover one cell. */
  beam->line_density = request->coasting
                           ? request->population / passage->code->positions[passage->line->count]
                           : sxl_bunch_density(request->population, scattering->sigma_zeta);
  const struct sxl_scattering_means means = sxl_integrate_scattering(
      scattering->samples.items, scattering->samples.count, beam->gamma, beam->variances);
  return sxl_find_scattering_rates(beam, &means, request->coulomb_log, &scattering->rates);
}

/* ---- The steady state ----------------------------------------------------------------------- */

/* The rates at which radiation damps the variances, which are twice those of the amplitudes. */
static int32_t read_damping(const struct scattering *scattering, double *damping) {
  static const char *const names[SXL_PLANES][2] = {
      {"damping_time_x", "rad_int_damping_constant_x_s"},
      {"damping_time_y", "rad_int_damping_constant_y_s"},
      {"damping_time_zeta", "rad_int_damping_constant_zeta_s"}};
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    double time = NAN;
    double rate = 0.0;
    SXL_TRY(read_value(scattering, names[mode][0], &time));
    SXL_TRY(read_value(scattering, names[mode][1], &rate));
    damping[mode] = 2.0 * (isnan(time) ? rate : 1.0 / time);
    SXL_CHECK(damping[mode] > 0.0, SXL_ERROR_NO_SOLUTION,
              "there is no steady state, since radiation does not damp the %s mode",
              sxl_plane_name(mode));
  }
  return SXL_OK;
}

/* Moves each variance v halfway, in its logarithm, to the solution of
 *
 *   damping (v - v0) = diffusion v_now - friction v.
 *
 * A whole move would overshoot, since strong scattering falls as the cube of the variances. Gives
 * the largest relative change. */
static double relax(struct scattering *scattering, const double *damping, const double *natural) {
  const struct sxl_scattering_rates *rates = &scattering->rates;
  double *variances = scattering->beam.variances;
  const double coupled = scattering->request->coupled_share;
  const double sources[] = {natural[PLANE_X],
                            natural[PLANE_Y] *
                                (1.0 - coupled + coupled * variances[PLANE_X] / natural[PLANE_X]),
                            natural[PLANE_ZETA]};
  double change = 0.0;
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    const double ratio =
        (damping[mode] * sources[mode] / variances[mode] + rates->diffusion[mode]) /
        (damping[mode] + rates->friction[mode]);
    variances[mode] *= sqrt(ratio);
    /* Strong friction makes the moves small while the balance is still far away. */
    change = fmax(change, fabs(ratio - 1.0) * (1.0 + rates->friction[mode] / damping[mode]));
  }
  return change;
}

static int32_t find_steady_state(struct scattering *scattering) {
  double damping[SXL_PLANES];
  SXL_TRY(read_damping(scattering, damping));
  const struct sxl_scattering_beam natural = scattering->beam;
  const double *variances = scattering->beam.variances;
  for (int iteration = 0; iteration < MOST_ITERATIONS; ++iteration) {
    const double change = relax(scattering, damping, natural.variances);
    if (scattering->request->sigma_zeta > 0.0) {
      scattering->sigma_zeta = scattering->request->sigma_zeta *
                               sqrt(variances[PLANE_ZETA] / natural.variances[PLANE_ZETA]);
    } else {
      SXL_TRY(radiating_length(scattering, sqrt(variances[PLANE_ZETA]), &scattering->sigma_zeta));
    }
    SXL_TRY(find_rates(scattering));
    if (change < TOLERANCE) {
      return SXL_OK;
    }
  }
  return SXL_FAIL(SXL_ERROR_NO_SOLUTION,
                  "intrabeam scattering is so much faster than the damping that no steady state "
                  "was found");
}

/* ---- The table ------------------------------------------------------------------------------ */

static int32_t scatter(struct scattering *scattering, const sxl_elements *original, double *sizes) {
  static const char *const names[SXL_PLANES][2] = {{"ibs_amplitude_rate_x", "ibs_gemitt_x"},
                                                   {"ibs_amplitude_rate_y", "ibs_gemitt_y"},
                                                   {"ibs_amplitude_rate_zeta", "ibs_sigma_delta"}};
  const struct sxl_optics_work *work = scattering->work;
  const struct sxl_scattering_request *request = scattering->request;
  SXL_TRY(describe_beam(scattering, original, sizes));
  SXL_TRY(sxl_sample_ring(work->passage, work->rows, &scattering->samples));
  SXL_TRY(find_rates(scattering));
  SXL_TRY(request->steady_state ? find_steady_state(scattering) : SXL_OK);
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    const double variance = scattering->beam.variances[mode];
    sizes[mode] = mode == PLANE_ZETA ? sqrt(variance) : variance;
    sxl_table_add_real(work->table, names[mode][0],
                       sxl_amplitude_rate(&scattering->rates, mode, request->coasting));
    sxl_table_add_real(work->table, names[mode][1], sizes[mode]);
  }
  if (!request->coasting) {
    sxl_table_add_real(work->table, "ibs_sigma_zeta", scattering->sigma_zeta);
  }
  sxl_table_add_real(work->table, "ibs_coulomb_log", scattering->rates.coulomb_log);
  return work->table->status;
}

int32_t sxl_add_scattering(const struct sxl_optics_work *work, const sxl_elements *original,
                           double sizes[SXL_PLANES]) {
  struct scattering scattering = {.work = work,
                                  .request = &work->request->scattering,
                                  .is_light =
                                      work->passage->line->reference.mass0 < SXL_HEAVIEST_ELECTRON};
  const int32_t status = scatter(&scattering, original, sizes);
  free(scattering.samples.items);
  return status;
}
