/* IntrabeamScattering. Each turn it measures the beam's emittances and its line density, and gives
 * the friction and the diffusion of a whole turn. */
#include "kernels/collective/scattering.h"
#include "base/memory.h"
#include "collective/kind.h"
#include "collective/scattering_grid.h"
#include "kernels/maps/synchrotron.h"

#include <string.h>

enum { INSTRUCTIONS_TO_BIN = 30, INSTRUCTIONS_TO_KICK = 400 };
enum { REPORT_LOG, REPORT_DENSITY, REPORT_SIZES, REPORT_RATES = REPORT_SIZES + SCATTERING_MODES };

/* Slices of a sixth of a sigma lower the mean density by 0.1%. */
enum { SLICES_PER_SIGMA = 6, SLICES_PER_BUCKET = 128, MOST_SLICES = 1 << 24 };

/* The variances of a beam must lie between this and its inverse. */
#define LEAST_VARIANCE 1e-40

_Static_assert(sizeof(struct sxl_scattering_pass) <= SXL_PASS_SETTINGS_BYTES, "it must fit");

struct workspace {
  struct sxl_mirror slices;
  struct sxl_scattering_grid *grids; /* One for each variant. */
  int64_t count, capacity;
};

struct kick {
  const struct sxl_barrier *barrier;
  const struct sxl_scattering *element;
  struct workspace *workspace;
  struct sxl_scattering_pass settings;
  struct sxl_scattering_beam beam;
  double weight, circumference;
  int64_t count;
};

static int32_t prepare(sxl_job *job, const struct sxl_collective *element, void *held) {
  struct workspace *workspace = held;
  SXL_RESERVE(workspace->grids, workspace->capacity, sxl_variant_count(job));
  while (workspace->count < sxl_variant_count(job)) {
    workspace->grids[workspace->count++].computed = 0;
  }
  SXL_CHECK(element->scattering.samples > 0 || element->scattering.strength == 0.0,
            SXL_ERROR_ARGUMENT, "it has no optics yet; take_optics gives it those of the ring");
  return SXL_OK;
}

static void release(void *held) {
  struct workspace *workspace = held;
  sxl_mirror_free(&workspace->slices);
  free(workspace->grids);
}

/* The inverse of a symplectic matrix is -J M^T J. */
static void set_optics(const struct sxl_scattering *element, struct sxl_scattering_pass *settings) {
  memcpy(settings->normalizer, element->normalizer, sizeof settings->normalizer);
  memcpy(settings->dispersion, element->dispersion, sizeof settings->dispersion);
  for (int i = 0; i < FIELD_ZETA; ++i) {
    for (int j = 0; j < FIELD_ZETA; ++j) {
      settings->inverse[i][j] = ((i + j) % 2 == 0 ? 1.0 : -1.0) * element->normalizer[j ^ 1][i ^ 1];
    }
  }
}

static double normalized_variance(const struct sxl_scattering_pass *settings, int row,
                                  const int64_t *totals, const struct moment_basis *basis) {
  double weights[SXL_PHASE_SPACE] = {0.0};
  for (int a = 0; a < FIELD_ZETA; ++a) {
    weights[a] = settings->inverse[row][a];
    weights[FIELD_DELTA] -= weights[a] * settings->dispersion[a];
  }
  double variance = 0.0;
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    for (int b = a; b < SXL_PHASE_SPACE; ++b) {
      variance += (a == b ? 1.0 : 2.0) * weights[a] * weights[b] *
                  covariance_in(totals, moments_set(), basis, a, b);
    }
  }
  return variance;
}

static int32_t read_variances(struct kick *kick, const int64_t *totals,
                              const struct moment_basis *basis) {
  static const char *const names[] = {"horizontal emittance", "vertical emittance",
                                      "variance of delta"};
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    kick->settings.centre[a] = mean_in(totals, moments_set(), basis, a);
  }
  double *variances = kick->beam.variances;
  for (int row = 0; row < FIELD_ZETA; ++row) {
    variances[row / 2] += 0.5 * normalized_variance(&kick->settings, row, totals, basis);
  }
  variances[SCATTERING_DELTA] =
      covariance_in(totals, moments_set(), basis, FIELD_DELTA, FIELD_DELTA);
  for (int mode = 0; mode < SCATTERING_MODES; ++mode) {
    SXL_CHECK(variances[mode] >= LEAST_VARIANCE && variances[mode] <= 1.0 / LEAST_VARIANCE,
              SXL_ERROR_ARGUMENT, "the tracked beam's %s is %g, but must be from %g to %g",
              names[mode], variances[mode], LEAST_VARIANCE, 1.0 / LEAST_VARIANCE);
  }
  const double momentum = kick->beam.p0c * (1.0 + kick->settings.centre[FIELD_DELTA]);
  kick->beam.gamma = sqrt(1.0 + momentum * momentum / (kick->beam.mass0 * kick->beam.mass0));
  return SXL_OK;
}

/* The rms length of a train says nothing of its bunches, so the RF limits the width too. */
static double slice_width(const struct kick *kick, double sigma_zeta) {
  const struct sxl_scattering *element = kick->element;
  const double matched = element->bets * sqrt(kick->beam.variances[SCATTERING_DELTA]);
  const double width = fmin(fmin(sigma_zeta, kick->circumference / SLICES_PER_SIGMA),
                            matched > 0.0 ? matched : INFINITY) /
                       SLICES_PER_SIGMA;
  const double bucket = element->bucket_length > 0.0 ? element->bucket_length : INFINITY;
  return element->slice_width > 0.0 ? element->slice_width
                                    : fmin(width, bucket / SLICES_PER_BUCKET);
}

static int32_t choose_slices(struct kick *kick, const int64_t *totals,
                             const struct moment_basis *basis) {
  struct sxl_scattering_pass *settings = &kick->settings;
  const int64_t *extents = totals + extent_word(moments_set(), FIELD_ZETA);
  settings->low = -greatest_number(extents[1]);
  const double extent = greatest_number(extents[0]) - settings->low;
  const double width = slice_width(kick, deviation_in(totals, moments_set(), basis, FIELD_ZETA));
  SXL_CHECK(extent > 0.0 && width > 0.0, SXL_ERROR_ARGUMENT,
            "the tracked beam has no length in zeta");
  settings->period = extent > kick->circumference ? kick->circumference : 0.0;
  const double span = fmin(extent, kick->circumference);
  const double slices = ceil(span / width);
  SXL_CHECK(slices <= MOST_SLICES, SXL_ERROR_UNSUPPORTED,
            "the beam spans %g m, which is more than %d slices of %g m; give a larger slice_width",
            span, MOST_SLICES, width);
  settings->slices = (int64_t)slices;
  settings->slices_per_metre = slices / span;
  return SXL_OK;
}

/* Leaves the weight at 0 if there is no beam to scatter. */
static int32_t measure_beam(struct kick *kick) {
  const struct sxl_barrier *barrier = kick->barrier;
  int32_t first = 0;
  SXL_TRY(sxl_barrier_measure(barrier, SXL_PASS_MOMENTS, NULL, &first));
  SXL_TRY(sxl_drain(barrier->job, barrier->beam));
  const int64_t *totals = sxl_barrier_totals(barrier, first);
  kick->weight = weight_in(totals, moments_set());
  if (kick->weight == 0.0) {
    return SXL_OK;
  }
  const struct moment_basis basis = final_basis(totals, moments_set());
  SXL_TRY(read_variances(kick, totals, &basis));
  return choose_slices(kick, totals, &basis);
}

static int32_t measure_density(struct kick *kick) {
  const struct sxl_barrier *barrier = kick->barrier;
  struct sxl_scattering_pass settings = kick->settings;
  struct sxl_mirror *slices = &kick->workspace->slices;
  settings.deposits = settings.range.sums = 1;
  SXL_TRY(sxl_backlog_reserve(barrier->job, 1, &settings.range.totals));
  struct sxl_pass pass = {
      .kind = SXL_PASS_SCATTERING, SXL_SETTINGS(settings), .cost = INSTRUCTIONS_TO_BIN};
  SXL_TRY(sxl_barrier_deposit(barrier, &pass, &settings.range, settings.slices, slices));
  SXL_TRY(sxl_drain(barrier->job, barrier->beam));
  const int64_t others = *sxl_barrier_totals(barrier, settings.range.totals);
  SXL_CHECK(others == 0, SXL_ERROR_UNSUPPORTED,
            "it scatters only the reference species, but %" PRId64
            " particles have another charge_ratio or mass_ratio",
            others);
  SXL_TRY(sxl_mirror_peek(slices, (size_t)settings.slices * sizeof(int64_t)));
  const int64_t *deposit = slices->host;
  double squares = 0.0;
  for (int64_t slice = 0; slice < settings.slices; ++slice) {
    squares += (double)deposit[slice] * (double)deposit[slice];
  }
  /* As in the kick, a particle is not its own neighbour. No beam is thinner than a uniform one. */
  const double neighbours = squares / settings.charge_scale / settings.charge_scale / kick->weight -
                            kick->weight / (double)kick->count;
  kick->beam.line_density =
      fmax(neighbours, kick->weight / (double)settings.slices) * settings.slices_per_metre;
  return SXL_OK;
}

static int32_t scatter(struct kick *kick, const struct sxl_scattering_rates *rates,
                       double seconds) {
  struct sxl_scattering_pass *settings = &kick->settings;
  const double density_per_deposit =
      settings->slices_per_metre / (settings->charge_scale * kick->beam.line_density);
  for (int mode = 0; mode < SCATTERING_MODES; ++mode) {
    SXL_CHECK(rates->friction[mode] > 0.0 && rates->diffusion[mode] >= 0.0, SXL_ERROR_ARGUMENT,
              "its ring_optics give no positive friction and diffusion");
    /* Here delta takes the whole change, which the RF may later share with zeta. */
    settings->decrements[mode] = (mode == SCATTERING_DELTA ? 1.0 : 0.5) * rates->friction[mode] *
                                 seconds * density_per_deposit;
    settings->variances[mode] =
        kick->beam.variances[mode] * rates->diffusion[mode] / rates->friction[mode];
  }
  struct sxl_pass pass = {.kind = SXL_PASS_SCATTERING,
                          SXL_SETTINGS(*settings),
                          .arrays = {[BARRIER_DEPOSIT] = &kick->workspace->slices},
                          .written = KICKED_FIELDS | FIELD_BIT(FIELD_X) | FIELD_BIT(FIELD_Y),
                          .cost = INSTRUCTIONS_TO_KICK};
  return sxl_guard_update(kick->barrier->job,
                          sxl_barrier_run(kick->barrier, &pass, &settings->range));
}

static void write_report(const struct kick *kick, const struct sxl_scattering_rates *rates,
                         struct sxl_report *report) {
  report->integers[0] = kick->settings.slices;
  report->reals[REPORT_LOG] = rates->coulomb_log;
  report->reals[REPORT_DENSITY] = kick->beam.line_density;
  for (int mode = 0; mode < SCATTERING_MODES; ++mode) {
    const double variance = kick->beam.variances[mode];
    report->reals[REPORT_SIZES + mode] = mode == SCATTERING_DELTA ? sqrt(variance) : variance;
    report->reals[REPORT_RATES + mode] =
        sxl_amplitude_rate(rates, mode, kick->element->bets == 0.0);
  }
}

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_population *population,
                   const struct sxl_collective *collective, void *held, struct sxl_report *report) {
  const struct sxl_scattering *element = &collective->scattering;
  const sxl_particles *particles = barrier->beam->particles;
  struct kick kick = {.barrier = barrier,
                      .element = element,
                      .workspace = held,
                      .settings = {.seed = sxl_seed_of(barrier->job, barrier->beam),
                                   .turn = barrier->at.turn,
                                   .charge_scale = population->charge_scale},
                      .beam = {.mass0 = radiating_mass(particles->mass0),
                               .q0 = particles->q0,
                               .p0c = population->p0c},
                      .circumference = collective->length,
                      .count = population->count};
  set_optics(element, &kick.settings);
  const bool is_on = element->strength > 0.0 && particles->q0 != 0.0 && population->count > 1;
  SXL_TRY(is_on ? measure_beam(&kick) : SXL_OK);
  struct sxl_scattering_rates rates = {0};
  if (kick.weight > 0.0) {
    SXL_TRY(measure_density(&kick));
    const struct sxl_scattering_means means =
        sxl_interpolate_scattering(&kick.workspace->grids[barrier->variant], element,
                                   sxl_barrier_code(barrier)->tables.numbers.host, &kick.beam);
    SXL_TRY(sxl_find_scattering_rates(&kick.beam, &means, element->coulomb_log, &rates));
    const double period = kick.circumference / (population->beta0 * SPEED_OF_LIGHT);
    SXL_TRY(scatter(&kick, &rates, element->strength * period));
  }
  write_report(&kick, &rates, report);
  return SXL_OK;
}

const struct sxl_collective_kind sxl_scattering_kind = {
    .workspace_bytes = sizeof(struct workspace),
    .prepare = prepare,
    .measure = SXL_PASS_POPULATION,
    .act = act,
    .release = release,
    .integers = {"slices"},
    .reals = {"coulomb_log", "line_density", "gemitt_x", "gemitt_y", "sigma_delta",
              "amplitude_rate_x", "amplitude_rate_y", "amplitude_rate_zeta"}};
