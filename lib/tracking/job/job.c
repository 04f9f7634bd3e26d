/* Exclusive use of a job, and its sets by number. */
#include "tracking/job/job.h"

int32_t sxl_job_enter(sxl_job *job) {
  int idle = JOB_IDLE;
  SXL_CHECK(atomic_compare_exchange_strong(&job->activity, &idle, JOB_BUSY), SXL_ERROR_BUSY,
            "the job is tracking, or is in use on another thread");
  /* A callback or another thread may release the caller's reference meanwhile. */
  sxl_object_retain(job, job->object.class);
  job->outer_traffic = sxl_count_copies_in(&job->profile.traffic);
  return SXL_OK;
}

int32_t sxl_job_leave(sxl_job *job, int32_t status) {
  sxl_count_copies_in(job->outer_traffic);
  atomic_store(&job->activity, JOB_IDLE);
  sxl_object_release(job, job->object.class);
  return status;
}

int32_t sxl_find_beam(sxl_job *job, int64_t set, struct sxl_beam **beam) {
  SXL_CHECK(set >= 0 && set < job->beam_count, SXL_ERROR_ARGUMENT,
            "there is no set %" PRId64 ": the job has %" PRId64, set, job->beam_count);
  *beam = &job->beams[set];
  return SXL_OK;
}
