/* SpaceChargeBiGaussian, where it measures the beam before each kick. */
#include "kernels/collective/adaptive.h"
#include "collective/kind.h"

enum { INSTRUCTIONS_TO_BIN = 40, INSTRUCTIONS_TO_KICK = 100 };

/* A GPU's compute unit has registers for this many. Any more would run in a second, shorter wave.
 */
enum { WORKERS_PER_UNIT = 768 };

enum { REPORT_CHARGE, REPORT_MEANS, REPORT_SIGMAS = REPORT_MEANS + 3 };

/* The workspace holds the charge at a table's points. */
static void release(void *profile) {
  sxl_mirror_free(profile);
}

static int32_t queue(const struct sxl_barrier *barrier, const struct sxl_collective *element,
                     void *profile, int32_t first) {
  const sxl_particles *particles = barrier->beam->particles;
  struct sxl_adaptive_pass settings = {
      .range = {.totals = first, .tally = moment_words(sizes_set())},
      .element = element->adaptive,
      .mass0 = particles->mass0,
      .q0 = particles->q0,
      .length = element->length};
  int64_t first_word = 0;
  struct sxl_mirror *tables = sxl_ensemble_tables(barrier->job, barrier->variant, &first_word);
  if (element->adaptive.density == DENSITY_TABLE) {
    settings.element.operands[SPACE_CHARGE_TABLE] += (double)first_word;
  }
  struct sxl_pass pass = {.kind = SXL_PASS_ADAPTIVE,
                          SXL_SETTINGS(settings),
                          .arrays = {[ADAPTIVE_TABLES] = tables},
                          .most_workers =
                              WORKERS_PER_UNIT * barrier->job->device->info.compute_units,
                          .cost = INSTRUCTIONS_TO_BIN};
  if (element->adaptive.points > 0) {
    settings.deposits = settings.range.sums = 1;
    SXL_TRY(
        sxl_barrier_deposit(barrier, &pass, &settings.range, element->adaptive.points, profile));
    settings.deposits = settings.range.sums = 0;
  }
  pass.cost = INSTRUCTIONS_TO_KICK;
  pass.written |= KICKED_FIELDS;
  return sxl_guard_update(barrier->job, sxl_barrier_sum(barrier, &pass, &settings.range));
}

static int32_t conclude(const struct sxl_collective *element, const int64_t *totals,
                        struct sxl_report *report) {
  const bool has_weight = weight_in(totals, sizes_set()) > 0.0;
  const struct beam_sizes sizes = sizes_in(totals);
  const int unusable = has_weight ? unusable_axis(&element->adaptive, &sizes) : SXL_NONE;
  SXL_CHECK(unusable == SXL_NONE, SXL_ERROR_ARGUMENT,
            "the tracked beam's sigma_%c is %g, but must be from %g to %g", "xyz"[unusable],
            sizes.sigmas[unusable], SMALLEST_BEAM_SIZE, 1.0 / SMALLEST_BEAM_SIZE);
  for (int axis = 0; axis < 3; ++axis) {
    report->reals[REPORT_MEANS + axis] = has_weight ? sizes.means[axis] : NAN;
    report->reals[REPORT_SIGMAS + axis] = has_weight ? sizes.sigmas[axis] : NAN;
  }
  report->reals[REPORT_CHARGE] = charge_in(totals, sizes_set());
  report->integers[0] = totals[moment_words(sizes_set())];
  return SXL_OK;
}

const struct sxl_collective_kind sxl_adaptive_kind = {.workspace_bytes = sizeof(struct sxl_mirror),
                                                      .measure = SXL_PASS_SIZES,
                                                      .queue = queue,
                                                      .conclude = conclude,
                                                      .release = release,
                                                      .integers = {"outside"},
                                                      .reals = {"number_of_particles", "mean_x",
                                                                "mean_y", "mean_zeta", "sigma_x",
                                                                "sigma_y", "sigma_z"}};
