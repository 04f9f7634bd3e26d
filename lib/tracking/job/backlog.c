#include "tracking/job/backlog.h"

#include "backends/common/pass.h"
#include "base/memory.h"
#include "tracking/job/recovery.h"

#include <string.h>

/* A drain idles the device for about as long as two small kicks take, and these words last for
 * hundreds. */
enum { TOTAL_WORDS = 64 * SXL_BARRIER_WORDS };

void sxl_backlog_free(struct sxl_backlog *backlog) {
  sxl_mirror_free(&backlog->counts);
  sxl_mirror_free(&backlog->totals);
  free(backlog->pending);
}

int32_t sxl_backlog_open(struct sxl_backlog *backlog) {
  static const int32_t zeros[SXL_COUNTS];
  struct sxl_mirror *counts = &backlog->counts;
  if (backlog->is_open) {
    return SXL_OK;
  }
  SXL_TRY(sxl_mirror_reserve(counts, SXL_COUNTS, sizeof(int32_t)));
  /* Most launches count nothing, and the next then needs no copy to the device. */
  if (!counts->defined || counts->host_stale || memcmp(counts->host, zeros, sizeof zeros) != 0) {
    memcpy(counts->host, zeros, sizeof zeros);
    sxl_mirror_wrote(counts, NULL);
  }
  backlog->is_open = true;
  return SXL_OK;
}

static int32_t clear_totals(sxl_job *job) {
  struct sxl_backlog *backlog = &job->backlog;
  if (backlog->totals.host == NULL) {
    SXL_TRY(sxl_mirror_reserve(&backlog->totals, TOTAL_WORDS, sizeof(int64_t)));
    backlog->dirty_words = TOTAL_WORDS;
  }
  if (backlog->dirty_words > 0) {
    SXL_TRY(sxl_clear_words(job->device, job->engine, &backlog->totals, backlog->dirty_words));
    backlog->dirty_words = 0;
  }
  return SXL_OK;
}

int32_t sxl_backlog_reserve(sxl_job *job, int words, int32_t *first) {
  struct sxl_backlog *backlog = &job->backlog;
  SXL_RESERVE(backlog->pending, backlog->pending_capacity, backlog->pending_count + 1);
  SXL_TRY(clear_totals(job));
  SXL_TRY(sxl_backlog_open(backlog));
  *first = backlog->used_words;
  backlog->used_words += words;
  return SXL_OK;
}

void sxl_backlog_add(struct sxl_backlog *backlog, struct sxl_pending pending) {
  backlog->pending[backlog->pending_count++] = pending;
}

bool sxl_backlog_is_full(const struct sxl_backlog *backlog) {
  return backlog->used_words + SXL_BARRIER_WORDS > TOTAL_WORDS;
}

static int32_t fetch_results(sxl_job *job, int32_t *counts) {
  struct sxl_backlog *backlog = &job->backlog;
  const struct sxl_backend *backend = job->device->backend;
  const double start = sxl_now();
  SXL_TRY(backend->finish != NULL ? backend->finish(job->engine) : SXL_OK);
  job->profile.run_seconds += sxl_now() - start;
  SXL_TRY(sxl_mirror_fetch(&backlog->counts, NULL));
  SXL_TRY(backlog->used_words > 0
              ? sxl_mirror_peek(&backlog->totals, (size_t)backlog->used_words * sizeof(int64_t))
              : SXL_OK);
  memcpy(counts, backlog->counts.host, SXL_COUNTS * sizeof *counts);
  return SXL_OK;
}

static int32_t conclude_barriers(sxl_job *job, struct sxl_beam *beam) {
  const struct sxl_backlog *backlog = &job->backlog;
  for (int64_t i = 0; i < backlog->pending_count; ++i) {
    const struct sxl_pending *pending = &backlog->pending[i];
    const int32_t status = pending->conclude(
        pending, job, beam, (const int64_t *)backlog->totals.host + pending->totals);
    if (status != SXL_OK) {
      /* Every cohort takes part in a backlog of launches, whatever has been planned since. */
      for (int64_t n = 0; n < beam->cohorts.count; ++n) {
        struct sxl_cohort *cohort = &beam->cohorts.items[n];
        cohort->moving =
            (cohort->moving || backlog->launches > 0) && cohort->variant >= pending->variant;
      }
      sxl_undo_arrivals(job, beam, pending->at);
      return sxl_blame_barrier(job, pending->record, pending->variant, pending->at, status);
    }
  }
  return SXL_OK;
}

int32_t sxl_backlog_close(sxl_job *job, struct sxl_beam *beam, int32_t *counts) {
  struct sxl_backlog *backlog = &job->backlog;
  memset(counts, 0, SXL_COUNTS * sizeof *counts);
  if (!backlog->is_open) {
    return SXL_OK;
  }
  int32_t status = sxl_guard_update(job, fetch_results(job, counts));
  status = status == SXL_OK ? conclude_barriers(job, beam) : status;
  if (backlog->used_words > backlog->dirty_words) {
    backlog->dirty_words = backlog->used_words;
  }
  backlog->used_words = 0;
  backlog->pending_count = backlog->launches = 0;
  backlog->is_open = false;
  return status;
}
