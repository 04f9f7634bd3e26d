/* SpaceChargeDirect: kicks each particle by the field of all the others.
 *
 * One close pair can outweigh the rest by any factor, so no fixed-point format would suit these
 * sums. Instead, the charges are sorted, so that the sums do not depend on the particles' order. */
#include "kernels/collective/direct_kick.h"
#include "base/memory.h"
#include "collective/kind.h"
#include "electrostatics/direct_sum.h"

#include <string.h>

struct workspace {
  struct sxl_direct_sum sum;
  struct sxl_mirror charges; /* By entry, as the sum's places are. */
};

static void release(void *held) {
  struct workspace *workspace = held;
  sxl_direct_sum_free(&workspace->sum);
  sxl_mirror_free(&workspace->charges);
}

static int compare(double a, double b) {
  return (a > b) - (a < b);
}

/* Charges that compare equal add the same terms, so their order does not matter. */
static int compare_charges(const void *left, const void *right) {
  const struct sxl_charge *a = left;
  const struct sxl_charge *b = right;
  for (int axis = 0; axis < SXL_AXES; ++axis) {
    if (a->position[axis] != b->position[axis]) {
      return compare(a->position[axis], b->position[axis]);
    }
  }
  return compare(a->charge, b->charge);
}

static int32_t list_particles(const struct sxl_barrier *barrier, double gamma0, int64_t entries,
                              struct workspace *workspace) {
  struct sxl_mirror *places = &workspace->sum.places;
  struct sxl_rest_frame_pass settings = {.gamma0 = gamma0};
  struct sxl_pass pass = {
      .kind = SXL_PASS_REST_FRAME,
      SXL_SETTINGS(settings),
      .arrays = {[DIRECT_PLACES] = places, [DIRECT_CHARGES] = &workspace->charges},
      .written = ARRAY_BIT(DIRECT_PLACES) | ARRAY_BIT(DIRECT_CHARGES)};
  SXL_TRY(sxl_mirror_reserve(places, entries, SXL_AXES * sizeof(double)));
  SXL_TRY(sxl_mirror_reserve(&workspace->charges, entries, sizeof(double)));
  SXL_TRY(sxl_barrier_run(barrier, &pass, &settings.range));
  SXL_TRY(sxl_mirror_fetch(places, NULL));
  return sxl_mirror_fetch(&workspace->charges, NULL);
}

/* Replaces this rank's `count` charges by those of all ranks. */
static int32_t gather_charges(struct sxl_ranks *ranks, struct sxl_direct_sum *sum,
                              struct sxl_charge **charges, int64_t *count) {
  enum { WORDS = sizeof(struct sxl_charge) / sizeof(int64_t) };
  int64_t *all = NULL;
  int64_t words = 0;
  int32_t status = sxl_ranks_gather(ranks, *charges, *count * WORDS, &all, &words);
  *count = words / WORDS;
  status = status == SXL_OK ? sxl_direct_sum_reserve(sum, *count, charges) : status;
  if (status == SXL_OK) {
    memcpy(*charges, all, (size_t)words * sizeof *all);
  }
  free(all);
  return status;
}

static int32_t sort_charges(struct sxl_ranks *ranks, struct workspace *workspace, int64_t entries) {
  struct sxl_charge *sorted = NULL;
  SXL_TRY(sxl_direct_sum_reserve(&workspace->sum, entries, &sorted));
  const double *place = workspace->sum.places.host;
  const double *charges = workspace->charges.host;
  int64_t count = 0;
  for (int64_t i = 0; i < entries; ++i, place += SXL_AXES) {
    /* A particle that is very far away must not make the other particles' sums overflow. */
    if (charges[i] != 0.0 && fabs(place[0]) + fabs(place[1]) + fabs(place[2]) <= SXL_FARTHEST) {
      sorted[count++] = (struct sxl_charge){{place[0], place[1], place[2]}, charges[i]};
    }
  }
  SXL_TRY(ranks != NULL ? gather_charges(ranks, &workspace->sum, &sorted, &count) : SXL_OK);
  qsort(sorted, (size_t)count, sizeof *sorted, compare_charges);
  sxl_direct_sum_commit(&workspace->sum, count);
  return SXL_OK;
}

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_population *population,
                   const struct sxl_collective *element, void *held, struct sxl_report *report) {
  (void)report;
  struct workspace *workspace = held;
  struct sxl_direct_sum *sum = &workspace->sum;
  sum->device = barrier->job->device;
  sum->engine = barrier->job->engine;
  sum->softening = element->direct.softening;
  const int64_t entries = sxl_barrier_entries(barrier);
  SXL_TRY(list_particles(barrier, population->gamma0, entries, workspace));
  SXL_TRY(sort_charges(barrier->job->ranks, workspace, entries));
  SXL_TRY(entries > 0 ? sxl_direct_sum_run(sum, entries) : SXL_OK);

  /* In the laboratory the transverse field is gamma0 times stronger. The longitudinal one is the
   * same, and no magnetic force offsets it. */
  const double across =
      kick_per_field_of(population, barrier->beam->particles->q0, element->length) *
      population->gamma0 * (barrier->beam->particles->q0 * COULOMB_CONSTANT);
  struct sxl_direct_kick_pass settings = {
      .across = across, .along = element->direct.kicks_z * across * population->gamma0};
  struct sxl_pass pass = {.kind = SXL_PASS_DIRECT_KICK,
                          SXL_SETTINGS(settings),
                          .arrays = {[DIRECT_SUMS] = &sum->sums},
                          .written = KICKED_FIELDS};
  return sxl_guard_update(barrier->job, sxl_barrier_run(barrier, &pass, &settings.range));
}

const struct sxl_collective_kind sxl_direct_kind = {.workspace_bytes = sizeof(struct workspace),
                                                    .measure = SXL_PASS_POPULATION,
                                                    .act = act,
                                                    .release = release};
