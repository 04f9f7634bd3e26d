/* The definition of a kind of collective element: what it does when a set's particles have reached
 * the barrier behind it. That barrier is for one variant, and the element is that variant's. */
#ifndef SXL_COLLECTIVE_KIND_H
#define SXL_COLLECTIVE_KIND_H

#include "tracking/barriers/barrier.h"
#include "tracking/job/recovery.h"

/* A job keeps one workspace for each kind, which all its elements, variants and sets share. The
 * workspace starts zeroed, and no result may depend on what earlier kicks left in it. */
struct sxl_collective_kind {
  size_t workspace_bytes;

  /* Does the work that can fail before a track call moves any particle. It may be NULL. */
  int32_t (*prepare)(sxl_job *job, const struct sxl_collective *element, void *workspace);

  /* The pass of kernels/collective/moments.h that measures the beam before each kick. */
  enum sxl_pass_kind measure;

  /* A kind has either the next two, or `act`. `queue` adds the kick to the backlog, with passes
   * that find what they need in the measured totals, which start at the word `first`. Once the host
   * has those, `conclude` updates its part of the report, or names the fault that made a pass halt.
   */
  int32_t (*queue)(const struct sxl_barrier *barrier, const struct sxl_collective *element,
                   void *workspace, int32_t first);
  int32_t (*conclude)(const struct sxl_collective *element, const int64_t *totals,
                      struct sxl_report *report);

  /* Takes the place of `queue` in a kind that has a memory, whose `measure` is SXL_PASS_KINDS. It
   * reserves the totals, which start with those of the population. */
  int32_t (*measure_and_queue)(const struct sxl_barrier *barrier,
                               const struct sxl_collective *element,
                               struct sxl_element_memory *memory, void *workspace, int32_t *first);

  /* For a kind that the host must steer. It kicks the particles, of which at least one is alive,
   * and updates its part of the report. */
  int32_t (*act)(const struct sxl_barrier *barrier, const struct sxl_population *population,
                 const struct sxl_collective *element, void *workspace, struct sxl_report *report);

  /* Frees what the workspace holds. It may be NULL. */
  void (*release)(void *workspace);

  /* The names of the report's values. Unused entries are NULL. */
  const char *integers[SXL_REPORT_VALUES], *reals[SXL_REPORT_VALUES];
};

static inline const struct sxl_code *sxl_barrier_code(const struct sxl_barrier *barrier) {
  return sxl_variant_code(barrier->job, barrier->variant);
}

#define SXL_DECLARE_COLLECTIVE(kind, name) \
  extern const struct sxl_collective_kind sxl_##name##_kind;
SXL_COLLECTIVES(SXL_DECLARE_COLLECTIVE)

#endif
