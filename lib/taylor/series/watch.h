/* Lets the caller of a long computation on series follow it, and cancel it. */
#ifndef SXL_TAYLOR_SERIES_WATCH_H
#define SXL_TAYLOR_SERIES_WATCH_H

#include "base/arithmetic.h"
#include "base/error.h"

#include <stddef.h>

struct sxl_watch {
  sxl_progress_callback progress; /* It may be NULL. */
  void *user;
  int64_t done, total;
  int64_t terms; /* Worked on since the last report. */
};

static inline int32_t sxl_watch_report(struct sxl_watch *watch) {
  watch->terms = 0;
  if (watch->progress == NULL) {
    return SXL_OK;
  }
  const fenv_t ours = sxl_arithmetic_enter();
  const int32_t cancels = watch->progress(watch->user, watch->done, watch->total, 1);
  sxl_arithmetic_leave(&ours);
  SXL_CHECK(cancels == 0, SXL_CANCELLED, "the work on a Taylor map was cancelled");
  return SXL_OK;
}

/* Counts work on so many terms, and reports now and then. `watch` may be NULL. */
static inline int32_t sxl_watch_count(struct sxl_watch *watch, int64_t terms) {
  enum { TERMS_BETWEEN_REPORTS = 1 << 22 };
  if (watch == NULL || (watch->terms += terms) < TERMS_BETWEEN_REPORTS) {
    return SXL_OK;
  }
  return sxl_watch_report(watch);
}

#endif
