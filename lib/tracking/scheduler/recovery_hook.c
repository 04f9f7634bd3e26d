/* After a failure, makes sure that the next track call does not skip a barrier. */
#include "tracking/job/recovery.h"
#include "tracking/scheduler/hooks.h"

static void fail(const struct sxl_advance *advance) {
  if (!advance->is_final) {
    sxl_undo_arrivals(advance->round->job, advance->round->beam, advance->barrier_at);
  }
}

const struct sxl_hook sxl_recovery_hook = {.fail = fail};
