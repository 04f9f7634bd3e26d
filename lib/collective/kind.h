/* The definition of a kind of collective element: what it does when a set's particles have reached
 * the barrier behind it. */
#ifndef SXL_COLLECTIVE_KIND_H
#define SXL_COLLECTIVE_KIND_H

#include "tracking/barriers/barrier.h"

/* A job keeps one workspace for each kind, which all its elements and sets share. The workspace
 * starts zeroed, and no result may depend on what earlier kicks left in it. */
struct sxl_collective_kind {
  size_t workspace_bytes;

  /* Does the work that can fail before a track call moves any particle. It may be NULL. */
  int32_t (*prepare)(sxl_job *job, const struct sxl_collective *element, void *workspace);

  /* Kicks the particles, of which at least one is alive, and updates its part of the report. */
  int32_t (*act)(const struct sxl_barrier *barrier, const struct sxl_population *population,
                 const struct sxl_collective *element, void *workspace, struct sxl_report *report);

  /* Frees what the workspace holds. */
  void (*release)(void *workspace);

  /* The names of the report's values. Unused entries are NULL. */
  const char *integers[SXL_REPORT_VALUES], *reals[SXL_REPORT_VALUES];
};

#define SXL_DECLARE_COLLECTIVE(kind, name) \
  extern const struct sxl_collective_kind sxl_##name##_kind;
SXL_COLLECTIVES(SXL_DECLARE_COLLECTIVE)

/* The change of px of the reference species, per V/m of the beam's transverse electric field in the
 * laboratory: q0 L / (p0c beta0 gamma0^2). The factor 1 / gamma0^2 comes from the magnetic
 * force. */
static inline double sxl_kick_per_field(const struct sxl_barrier *barrier,
                                        const struct sxl_population *population, double length) {
  return barrier->beam->particles->q0 * length /
         (population->p0c * population->beta0 * population->gamma0 * population->gamma0);
}

#endif
