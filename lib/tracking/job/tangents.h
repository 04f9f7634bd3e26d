/* The tangent vectors that a job carries with the particles of one set.
 *
 * Before each launch the host takes the same particles through the same steps, with their vectors.
 * The launch itself is an ordinary one, and alone moves particles, loses them and records them. */
#ifndef SXL_TRACKING_JOB_TANGENTS_H
#define SXL_TRACKING_JOB_TANGENTS_H

#include "derivatives/tangents.h"
#include "tracking/job/job.h"

struct sxl_tangent {
  double slopes[SXL_COORDINATES];
  struct sxl_growth growth;
};

/* The caller sets the first six members, of which all but `norms` are borrowed. */
struct sxl_tangents {
  int64_t set;
  /* Each particle has `columns` free vectors, and then one for each knob. A lost particle's are
   * undefined. */
  int64_t columns, knob_count;
  const char *const *knobs;
  double *vectors; /* Those of particle i start at i * stride. */
  int64_t stride;
  struct sxl_norm *norms; /* NULL, or one for each variant. */

  struct sxl_knob_code *knob_codes; /* By variant, and then by knob. */
  int64_t knob_code_count;
  double (*arrivals)[SXL_PHASE_SPACE]; /* Where the vectors' own particles have come to. */
};

/* Gives the job a zeroed struct sxl_tangents, which the job owns. */
int32_t sxl_add_tangents(sxl_job *job);
void sxl_drop_tangents(sxl_job *job);

static inline struct sxl_tangent *sxl_tangents_of(const struct sxl_tangents *tangents,
                                                  int64_t particle) {
  return (struct sxl_tangent *)(tangents->vectors + particle * tangents->stride);
}

/* These do nothing for a job, or a set, without tangents. The first refuses a compiled job that
 * cannot carry them. The others come before and after the launch of the moving cohorts. */
int32_t sxl_plan_tangents(sxl_job *job);
int32_t sxl_launch_tangents(sxl_job *job, struct sxl_beam *beam);
int32_t sxl_check_arrivals(const sxl_job *job, struct sxl_beam *beam);

#endif
