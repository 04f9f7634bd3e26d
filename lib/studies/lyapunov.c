#include "studies/lyapunov.h"

#include "base/memory.h"

#include <string.h>

/* The vector has the length 1, and an equal part in each normalised coordinate. So it has a part
 * across the torus, which the shear of a regular orbit makes grow. */
static struct sxl_tangent first_vector(const struct sxl_study_run *run,
                                       const struct sxl_matrix *modes) {
  struct sxl_tangent vector = {.growth.peak = 1.0};
  for (int field = 0; field < (run->synchrotron_motion ? SXL_PHASE_SPACE : FIELD_ZETA); ++field) {
    for (int mode = 0; mode < SXL_NORM_ROWS; ++mode) {
      vector.slopes[field] += 0.5 * modes->at[field][mode];
    }
  }
  return vector;
}

static int64_t first_word(const struct sxl_study_run *run) {
  return run->plan.item_words - LYAPUNOV_WORDS;
}

int32_t sxl_attach_lyapunov(struct sxl_study_run *run, const struct sxl_study_part *part,
                            int64_t job_variant, const struct sxl_matrix *modes,
                            const struct sxl_matrix *normalizer) {
  sxl_job *job = part->job;
  if (job_variant == 0) {
    SXL_TRY(sxl_add_tangents(job));
    *job->tangents = (struct sxl_tangents){
        .columns = 1,
        .vectors = &sxl_item_words(run, part->variant, part->begin)[first_word(run)].number,
        .stride = run->plan.item_words};
    SXL_NEW(job->tangents->norms, run->variants - part->variant);
  }
  struct sxl_norm *norm = &job->tangents->norms[job_variant];
  memcpy(norm->at, normalizer->at, sizeof norm->at);
  const struct sxl_tangent first = first_vector(run, modes);
  for (int64_t i = 0; i < part->count; ++i) {
    struct sxl_tangent *vector = sxl_tangents_of(job->tangents, part->first + i);
    /* A resumed round finds its vectors under way. */
    *vector = vector->growth.peak == 0.0 ? first : *vector;
  }
  return SXL_OK;
}

double sxl_lyapunov_indicator(const struct sxl_study_run *run, const union sxl_word *item_words) {
  struct sxl_tangent vector;
  memcpy(&vector, item_words + first_word(run), sizeof vector);
  return sxl_log_of_peak(vector.growth);
}
