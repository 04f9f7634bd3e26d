/* Finds a job's variants by number, and the variant that each particle follows. */
#include "tracking/job/job.h"

int64_t sxl_variant_count(const sxl_job *job) {
  return 1 + job->ensemble.count;
}

sxl_elements *sxl_variant_elements(const sxl_job *job, int64_t variant) {
  return variant > 0 ? job->ensemble.added[variant - 1]->elements : job->elements;
}

struct sxl_code *sxl_variant_code(sxl_job *job, int64_t variant) {
  return variant == 0 ? &job->code : &job->ensemble.added[variant - 1]->code;
}

int32_t sxl_variant_prefix_error(const sxl_job *job, int64_t variant, int32_t status) {
  if (status != SXL_OK && (variant > 0 || job->ensemble.count > 0)) {
    sxl_error_prefix("variant %" PRId64 ": ", variant);
  }
  return status;
}

int32_t sxl_check_variant(const sxl_job *job, int64_t variant) {
  SXL_CHECK(variant >= 0 && variant < sxl_variant_count(job), SXL_ERROR_ARGUMENT,
            "there is no variant %" PRId64 ": the job has %" PRId64, variant,
            sxl_variant_count(job));
  return SXL_OK;
}

int32_t sxl_ensemble_check_particles(const sxl_job *job, sxl_particles *particles) {
  if (!(particles->present & FIELD_BIT(FIELD_VARIANT))) {
    return SXL_OK;
  }
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_VARIANT) | FIELD_BIT(FIELD_STATE), NULL));
  const int64_t *variants = sxl_integers(particles, FIELD_VARIANT);
  const int64_t *states = sxl_integers(particles, FIELD_STATE);
  for (int64_t i = 0; i < particles->count; ++i) {
    if (variants[i] != 0 && (states[i] > 0 || states[i] == SXL_STATE_EMITTING) &&
        sxl_check_variant(job, variants[i]) != SXL_OK) {
      sxl_error_prefix("particle %" PRId64 ": ", i);
      return SXL_ERROR_ARGUMENT;
    }
  }
  return SXL_OK;
}

int32_t sxl_ensemble_fetch_variants(const sxl_job *job, sxl_particles *particles,
                                    const int64_t **variants) {
  const bool several = job->ensemble.count > 0 && (particles->present & FIELD_BIT(FIELD_VARIANT));
  *variants = several ? sxl_integers(particles, FIELD_VARIANT) : NULL;
  return several ? sxl_particles_fetch(particles, FIELD_BIT(FIELD_VARIANT), NULL) : SXL_OK;
}

int32_t sxl_job_gather(const sxl_job *job, struct sxl_cohorts *cohorts, sxl_particles *particles,
                       int64_t state) {
  const int64_t *variants = NULL;
  SXL_TRY(sxl_ensemble_fetch_variants(job, particles, &variants));
  /* A cohort's variant selects its code, and tracks may have come from a file. */
  SXL_TRY(variants != NULL ? sxl_ensemble_check_particles(job, particles) : SXL_OK);
  return sxl_cohorts_gather(cohorts, particles, state, variants);
}
