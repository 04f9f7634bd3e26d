/* Injects given particles, such as those of a file, into a set of slots. */
#include "base/memory.h"
#include "base/options.h"
#include "tracking/slots/queue.h"

/* Copies the real fields of a claimed set's live particles, one particle after another. */
static int32_t list_live(sxl_particles *particles, double **rows, int64_t *count) {
  SXL_TRY(sxl_particles_validate(particles));
  SXL_TRY(sxl_particles_fetch(particles, particles->present, NULL));
  SXL_NEW(*rows, particles->count * SXL_REAL_FIELDS);
  for (int64_t i = 0; i < particles->count; ++i) {
    if (sxl_integers(particles, FIELD_STATE)[i] > 0) {
      for (int field = 0; field < SXL_REAL_FIELDS; ++field) {
        (*rows)[*count * SXL_REAL_FIELDS + field] = sxl_particle_get(particles, field, i).number;
      }
      ++*count;
    }
  }
  return SXL_OK;
}

static int32_t queue_listed(sxl_job *job, int64_t set, const struct sxl_primaries *primaries,
                            const double *rows) {
  const struct sxl_primaries_pass *pass = &primaries->pass;
  SXL_CHECK(pass->first_id >= 0 && pass->first_id <= SXL_PRIMARY_IDS - pass->count,
            SXL_ERROR_ARGUMENT, "%" PRId64 " ids from %" PRId64 " do not lie between 0 and 2^62",
            pass->count, pass->first_id);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, sxl_queue_primaries(job, set, primaries, rows));
}

SXL_EXPORT int32_t sxl_job_inject_particles(sxl_job *job, int64_t set, sxl_particles *particles,
                                            int64_t first_id, int64_t index, int64_t turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_TRY(sxl_check_range("the index", (double)index, 0.0, INT32_MAX, true));
  struct sxl_primaries primaries = {.pass = {.mass0 = particles->mass0,
                                             .position = {turn, index},
                                             .first_id = first_id,
                                             .is_listed = 1},
                                    .q0 = particles->q0};
  double *rows = NULL;
  SXL_TRY(sxl_particles_claim(particles));
  int32_t status =
      sxl_particles_unclaim(particles, list_live(particles, &rows, &primaries.pass.count));
  status = status == SXL_OK ? queue_listed(job, set, &primaries, rows) : status;
  free(rows);
  return status;
}
