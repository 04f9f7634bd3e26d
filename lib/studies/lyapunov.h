/* The fast Lyapunov indicator of Froeschle, Lega and Gonczi (Celest. Mech. Dyn. Astron. 67, 41):
 * the logarithm of the greatest length that a tangent vector has reached. */
#ifndef SXL_STUDIES_LYAPUNOV_H
#define SXL_STUDIES_LYAPUNOV_H

#include "optics/matrix.h"
#include "studies/kind.h"
#include "tracking/job/tangents.h"

/* An item of one particle ends with these words. The job carries the vector in them, so that the
 * runner saves it with the job. */
enum { LYAPUNOV_WORDS = sizeof(struct sxl_tangent) / sizeof(union sxl_word) };

/* What the job needs for each particle, besides. */
enum { LYAPUNOV_BYTES = SXL_PHASE_SPACE * sizeof(double) };

/* Makes the job carry a vector for each particle of a part. Lengths are measured in the transverse
 * modes, which `normalizer` gives and `modes` undoes. */
int32_t sxl_attach_lyapunov(struct sxl_study_run *run, const struct sxl_study_part *part,
                            int64_t job_variant, const struct sxl_matrix *modes,
                            const struct sxl_matrix *normalizer);

/* The indicator of an item whose particle has survived. */
double sxl_lyapunov_indicator(const struct sxl_study_run *run, const union sxl_word *item_words);

#endif
