/* SpaceChargeBiGaussian, where it measures the beam before each kick. */
#include "kernels/collective/adaptive.h"
#include "collective/kind.h"
#include "compiler/elements/gaussian_beams.h"

#include <string.h>

enum { INSTRUCTIONS_TO_WEIGH = 20, INSTRUCTIONS_TO_KICK = 100 };
enum { REPORT_CHARGE, REPORT_MEANS, REPORT_SIGMAS = REPORT_MEANS + 3 };

struct workspace {
  struct sxl_mirror operands, profile;
};

static void release(void *pointer) {
  struct workspace *workspace = pointer;
  sxl_mirror_free(&workspace->operands);
  sxl_mirror_free(&workspace->profile);
}

static int32_t prepare(sxl_job *job, const struct sxl_collective *element, void *pointer) {
  (void)job;
  (void)element;
  struct workspace *workspace = pointer;
  return sxl_mirror_reserve(&workspace->operands, SPACE_CHARGE_WORDS, sizeof(double));
}

static int32_t check_size(const char *name, double sigma) {
  SXL_CHECK(sigma >= SMALLEST_BEAM_SIZE && sigma <= 1.0 / SMALLEST_BEAM_SIZE, SXL_ERROR_ARGUMENT,
            "the tracked beam's %s is %g, but must be from %g to %g", name, sigma,
            SMALLEST_BEAM_SIZE, 1.0 / SMALLEST_BEAM_SIZE);
  return SXL_OK;
}

/* Puts the means and sizes that the element follows into its operands. */
static int32_t follow_beam(const struct sxl_adaptive *element, const double *means,
                           const double *sigmas, double *k) {
  if (element->follows_sizes) {
    SXL_TRY(check_size("sigma_x", sigmas[0]));
    SXL_TRY(check_size("sigma_y", sigmas[1]));
    write_gaussian(k + SPACE_CHARGE_BEAM, (struct transverse){means[0], means[1]},
                   (struct symmetric){sigmas[0] * sigmas[0], 0.0, sigmas[1] * sigmas[1]},
                   element->round_within);
  }
  if (element->follows_bunch) {
    SXL_TRY(check_size("sigma_z", sigmas[2]));
    k[SPACE_CHARGE_CENTRE] = means[2];
    sxl_write_bunch_length(k, sigmas[2], element->q);
  }
  return SXL_OK;
}

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_population *population,
                   const struct sxl_collective *collective, void *pointer,
                   struct sxl_report *report) {
  const struct sxl_adaptive *element = &collective->adaptive;
  struct workspace *workspace = pointer;
  struct sxl_moments moments = {0};
  SXL_TRY(sxl_barrier_sizes(
      barrier, FIELD_BIT(FIELD_X) | FIELD_BIT(FIELD_Y) | FIELD_BIT(FIELD_ZETA), &moments));
  for (int axis = 0; axis < 3; ++axis) {
    const int field = FIELD_X + 2 * axis;
    const double variance = moments.covariance[field][field];
    report->reals[REPORT_MEANS + axis] = moments.mean[field];
    report->reals[REPORT_SIGMAS + axis] = variance < 0.0 ? 0.0 : sqrt(variance);
  }
  report->reals[REPORT_CHARGE] = 0.0;
  report->integers[0] = 0;
  if (moments.weight == 0.0) {
    return SXL_OK;
  }
  double *k = workspace->operands.host;
  memcpy(k, element->operands, SPACE_CHARGE_WORDS * sizeof *k);
  SXL_TRY(follow_beam(element, &report->reals[REPORT_MEANS], &report->reals[REPORT_SIGMAS], k));
  sxl_mirror_wrote(&workspace->operands, NULL);

  struct sxl_adaptive_pass settings = {.range.sums = ADAPTIVE_SUMS,
                                       .charge_scale = population->charge_scale,
                                       .step = ADAPTIVE_WEIGH,
                                       .density = element->density,
                                       .binned = element->points > 0};
  struct sxl_pass pass = {.kind = SXL_PASS_ADAPTIVE,
                          SXL_SETTINGS(settings),
                          .arrays = {[ADAPTIVE_OPERANDS] = &workspace->operands,
                                     [ADAPTIVE_TABLES] = &barrier->job->code.tables.numbers},
                          .cost = INSTRUCTIONS_TO_WEIGH,
                          .stage_words = SPACE_CHARGE_WORDS};
  int64_t sums[ADAPTIVE_SUMS];
  SXL_TRY(sxl_barrier_tally(barrier, &pass, &settings.range, sums));
  const double charge = (double)sums[ADAPTIVE_CHARGE] / population->charge_scale;
  report->reals[REPORT_CHARGE] = charge;
  report->integers[0] = sums[ADAPTIVE_OUTSIDE];
  if (settings.binned) {
    settings.step = ADAPTIVE_DEPOSIT;
    settings.range.sums = 0;
    SXL_TRY(
        sxl_barrier_deposit(barrier, &pass, &settings.range, element->points, &workspace->profile));
    pass.arrays[ADAPTIVE_PROFILE] = &workspace->profile;
  }

  k[SPACE_CHARGE_STRENGTH] *= (settings.binned ? 1.0 / population->charge_scale : charge) *
                              barrier->beam->particles->q0 *
                              sxl_kick_per_field(barrier, population, collective->length);
  sxl_mirror_wrote(&workspace->operands, NULL);
  settings.step = ADAPTIVE_KICK;
  settings.range.sums = KICK_SUMS;
  pass.cost = INSTRUCTIONS_TO_KICK;
  return sxl_barrier_kick(barrier, &pass, &settings.range, sums);
}

const struct sxl_collective_kind sxl_adaptive_kind = {
    sizeof(struct workspace),
    prepare,
    act,
    release,
    {"outside"},
    {"number_of_particles", "mean_x", "mean_y", "mean_zeta", "sigma_x", "sigma_y", "sigma_z"}};
